/* With an audit library, the loader sets up thread-local storage before it loads the program's libraries, and
 * those must then fit into a small surplus. One such as jemalloc does not, and the program would not start.
 * So it is started again with a larger surplus, while none of it has run yet. */

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "recorder/agent/tl-agent.h"
#include "recorder/common/tl-exec.h"

/* What glibc keeps by default, which the program would have had for the libraries that it opens later. */
#define SURPLUS 1664
#define DEFAULT_OPTIONAL_TLS 512

static gboolean
needs_static_tls (const struct link_map *library)
{
  for (const Elf64_Dyn *entry = library->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_STATIC_TLS)
      return TRUE;
  return FALSE;
}

/* The name that exec was given keeps the process's name. That of a script would repeat its interpreter. */
static const char *
find_own_path (const TlAgentStart *start)
{
  static char path[PATH_MAX];
  struct stat given, own;

  if (tl_syscall (SYS_newfstatat, AT_FDCWD, start->path, &given, 0) == 0
      && tl_syscall (SYS_newfstatat, AT_FDCWD, "/proc/self/exe", &own, 0) == 0 && given.st_dev == own.st_dev
      && given.st_ino == own.st_ino)
    return start->path;
  tl_syscall (SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
  return path;
}

void
tl_agent_make_room_for_tls (const TlAgentStart *start, const struct link_map *library,
                            const Elf64_Phdr *segments, guint n_segments)
{
  static guint64 needed;
  long room;

  /* Any library may turn out to need static storage. One that says so counts double, to leave some surplus.
   */
  for (guint i = 0; i < n_segments; i++)
    if (segments[i].p_type == PT_TLS)
      needed += segments[i].p_memsz + segments[i].p_align
                + (needs_static_tls (library) ? MIN (segments[i].p_memsz, SURPLUS) : 0);
  if (needed <= SURPLUS + start->extra_tls)
    return;

  room = tl_syscall (SYS_mmap, 0, tl_exec_measure_environment (start->environment), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!tl_syscall_failed (room))
    tl_syscall (SYS_execve, find_own_path (start), start->arguments,
                tl_exec_build_environment (tl_ring, tl_agent_identify_thread (), start->environment,
                                           needed + DEFAULT_OPTIONAL_TLS, (gpointer) room));
}
