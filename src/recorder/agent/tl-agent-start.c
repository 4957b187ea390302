/* What the loader calls: the constructor, and the functions of its audit interface. */

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "recorder/agent/tl-agent.h"

static const Elf64_Phdr *program_segments;
static guint n_program_segments;
static const struct link_map *program;
static char program_name[16];
static const char *users_preload = "";
static TlAgentStart how_started;
static gboolean is_loaded;

static guint64
take_number (const char **text)
{
  guint64 number = 0;

  for (; **text >= '0' && **text <= '9'; ++*text)
    number = number * 10 + (**text - '0');
  *text += **text == ':';
  return number;
}

static void
read_auxiliary_vector (const Elf64_auxv_t *entry)
{
  for (; entry->a_type != AT_NULL; entry++)
    if (entry->a_type == AT_PHDR)
      program_segments = (const Elf64_Phdr *) entry->a_un.a_val;
    else if (entry->a_type == AT_PHNUM)
      n_program_segments = entry->a_un.a_val;
    else if (entry->a_type == AT_EXECFN)
      how_started.path = (const char *) entry->a_un.a_val;
    else if (entry->a_type == AT_SYSINFO_EHDR)
      tl_agent_find_clock ((const Elf64_Ehdr *) entry->a_un.a_val);
}

/* Some programs look for the auxiliary vector right after the environment, so the gap is filled with entries
 * that they skip. Each takes the place of two variables. */
static void
hide_variables (char **first, guint count)
{
  first[0] = NULL;
  for (guint i = 1; i < count; i += 2)
    first[i] = (char *) AT_IGNORE;
}

static long
map_file (const char *path)
{
  long file = tl_syscall (SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  long address = tl_syscall (SYS_mmap, 0, sizeof (TlRing), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

  tl_syscall (SYS_close, file);
  return address;
}

static TlRing *
map_ring (const char *path)
{
  long ring = path[0] == '/' ? map_file (path) : tl_syscall (SYS_shmat, take_number (&path), 0, 0);

  if (tl_syscall_failed (ring))
    return NULL;
  tl_syscall (SYS_madvise, ring, sizeof (TlRing), MADV_DONTDUMP);
  return (TlRing *) ring;
}

__attribute__ ((constructor)) static void
start (int n_arguments, char **arguments, char **environment)
{
  char **end = environment;
  const char *value;
  guint64 n_added, thread;
  struct
  {
    gint64 time;
    char name[16];
  } body = { 0 };

  for (; *end != NULL; end++)
    if (tl_has_prefix (*end, "LD_PRELOAD="))
      users_preload = *end;
  if (end == environment || !tl_has_prefix (end[-1], TL_RECORDING_VARIABLE))
    return;
  value = end[-1] + strlen (TL_RECORDING_VARIABLE);
  n_added = take_number (&value);
  thread = take_number (&value);
  how_started = (TlAgentStart){ arguments, environment, .extra_tls = take_number (&value) };
  if (n_added % 2 != 0 || n_added > (guint64) (end - environment))
    return;

  read_auxiliary_vector ((const Elf64_auxv_t *) (end + 1));
  hide_variables (end - n_added, n_added);
  if ((tl_ring = map_ring (value)) == NULL)
    return;

  tl_agent_adopt_thread (thread);
  tl_agent_hook_calls ();
  body.time = tl_agent_get_time ();
  tl_syscall (SYS_prctl, PR_GET_NAME, body.name);
  tl_append_text (program_name, body.name);
  tl_agent_send (TL_RING_PROGRAM, thread, n_arguments, &body, sizeof body, (const char *const *) arguments,
                 n_arguments);
}

TL_EXPORT unsigned
la_version (unsigned version)
{
  return MIN (version, LAV_CURRENT);
}

static gboolean
makes_system_calls (const char *path)
{
  static const char *const prefixes[] = { "libc.so", "libc-2.", "libpthread", "ld-linux", "ld-2." };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (tl_has_prefix (tl_find_base_name (path), prefixes[i]))
      return TRUE;
  return FALSE;
}

/* Only the loader's thread calls this, under the loader's lock. */
static const char *
find_path (const struct link_map *map)
{
  static char path[2 * PATH_MAX];
  long length;

  if (map->l_name[0] == '\0')
    {
      length = tl_syscall (SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, PATH_MAX);
      path[MAX (length, 0)] = '\0';
      return path;
    }
  if (tl_has_prefix (map->l_name, "linux-vdso"))
    return "[vdso]";
  if (map->l_name[0] == '/' || strlen (map->l_name) >= PATH_MAX
      || (length = tl_syscall (SYS_getcwd, path, PATH_MAX)) <= 0)
    return map->l_name;
  tl_append_text (tl_append_text (path + length - 1, "/"), map->l_name);
  return path;
}

static const TlAgentModule *
add_module (const struct link_map *map)
{
  const Elf64_Ehdr *header = (const Elf64_Ehdr *) map->l_addr;
  const Elf64_Phdr *segments;

  if (map == program)
    return tl_agent_add_module (find_path (map), map->l_addr, program_segments, n_program_segments);
  if (!tl_agent_can_read (map->l_addr) || !tl_has_prefix ((const char *) header->e_ident, ELFMAG)
      || !tl_agent_can_read (map->l_addr + header->e_phoff + header->e_phnum * sizeof (Elf64_Phdr) - 8))
    return NULL;
  segments = (const Elf64_Phdr *) (map->l_addr + header->e_phoff);
  if (!is_loaded)
    tl_agent_make_room_for_tls (&how_started, map, segments, header->e_phnum);
  return tl_agent_add_module (find_path (map), map->l_addr, segments, header->e_phnum);
}

/* The first time comes before any constructor of the program runs. */
TL_EXPORT void
la_activity (uintptr_t *cookie, unsigned flag)
{
  is_loaded |= flag == LA_ACT_CONSISTENT;
}

TL_EXPORT unsigned
la_objopen (struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
  const TlAgentModule *module;

  if (!tl_agent_is_recording ())
    return 0;
  program = program != NULL ? program : map;
  module = add_module (map);
  if (!makes_system_calls (map->l_name) || (module != NULL && tl_agent_patch (module)) || space != LM_ID_BASE)
    return 0;

  /* None of the program has run yet, so ptrace can take over. */
  tl_agent_ask_for_ptrace (TL_NOTICE_UNKNOWN_LIBC, FALSE, program_name);
  tl_agent_has_left = TRUE;
  return 0;
}

static gboolean
contains_any (const char *text, const char *const *words)
{
  for (; *text != '\0'; text++)
    for (const char *const *word = words; *word != NULL; word++)
      if (tl_has_prefix (text, *word))
        return TRUE;
  return FALSE;
}

/* Returns the first library that the program needs, of those whose name has one of @words. */
static const char *
find_needed (const char *const *words)
{
  const char *strings = NULL;

  for (const Elf64_Dyn *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_STRTAB)
      strings = (const char *) (entry->d_un.d_ptr < program->l_addr ? program->l_addr + entry->d_un.d_ptr
                                                                    : entry->d_un.d_ptr);
  for (const Elf64_Dyn *entry = program->l_ld; strings != NULL && entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED && contains_any (strings + entry->d_un.d_val, words))
      return strings + entry->d_un.d_val;
  return NULL;
}

/* Chooses what is preloaded in place of the allocator library. */
TL_EXPORT char *
la_objsearch (const char *name, uintptr_t *cookie, unsigned flag)
{
  static const char *const sanitizers[] = { "libasan", "libtsan", "liblsan", "libclang_rt.", NULL };
  static const char *const allocators[] = { "jemalloc", "tcmalloc", "mimalloc", NULL };
  const char *sanitizer;

  if (tl_ring == NULL || tl_agent_has_left || !tl_ring->records_memory || program == NULL
      || flag != LA_SER_ORIG || !tl_has_prefix (name, tl_ring->allocator_path))
    return (char *) name;

  /* A sanitizer ends the program unless it is the first library. */
  if ((sanitizer = find_needed (sanitizers)) != NULL)
    {
      tl_agent_send_notice (TL_NOTICE_NO_ALLOCATIONS, program_name);
      return (char *) sanitizer;
    }
  /* The operator new of these does not go through malloc(). */
  return find_needed (allocators) != NULL || contains_any (users_preload, allocators)
             ? tl_ring->cxx_allocator_path
             : (char *) name;
}
