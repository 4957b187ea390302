#include "recorder/common/tl-exec.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* These are the kernel's limits. */
#define MAX_INTERPRETERS 5
#define HEAD_SIZE 256

#define MAX_SEGMENTS 32
#define PRELOAD_VARIABLE "LD_PRELOAD="
#define AUDIT_VARIABLE "LD_AUDIT="
#define PADDING_VARIABLE "TRACELATHE_PADDING="
/* The leading zero tells it from one of the user's, and makes the number hexadecimal. */
#define TLS_VARIABLE "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0x0"

char *
tl_append_text (char *out, const char *text)
{
  while ((*out = *text++) != '\0')
    out++;
  return out;
}

char *
tl_append_number (char *out, guint64 number)
{
  char digits[21] = { 0 }, *first = digits + sizeof digits - 1;

  do
    *--first = (char) ('0' + number % 10);
  while ((number /= 10) > 0);
  return tl_append_text (out, first);
}

gboolean
tl_has_prefix (const char *text, const char *prefix)
{
  while (*prefix != '\0' && *text == *prefix)
    text++, prefix++;
  return *prefix == '\0';
}

const char *
tl_find_base_name (const char *path)
{
  const char *name = path;

  for (; *path != '\0'; path++)
    name = *path == '/' ? path + 1 : name;
  return name;
}

static gboolean
read_at (long file, gpointer buffer, gsize size, guint64 offset)
{
  return tl_syscall (SYS_pread64, file, buffer, size, offset) == (long) size;
}

static gboolean
has_go_note (long file, const Elf64_Phdr *segment)
{
  struct
  {
    Elf64_Nhdr header;
    char name[4];
  } note = { 0 };

  for (guint64 at = 0;
       at < MIN (segment->p_filesz, 1024) && read_at (file, &note, sizeof note, segment->p_offset + at);
       at += sizeof note.header + ((guint64) note.header.n_namesz + 3) / 4 * 4
             + ((guint64) note.header.n_descsz + 3) / 4 * 4)
    if (note.name[0] == 'G' && note.name[1] == 'o' && note.name[2] == '\0')
      return TRUE;
  return FALSE;
}

static TlNotice
inspect_elf (long file, const Elf64_Ehdr *header)
{
  TlNotice obstacle = TL_NOTICE_STATIC_PROGRAM;
  Elf64_Phdr segments[MAX_SEGMENTS];
  guint n_segments = MIN (header->e_phnum, MAX_SEGMENTS);

  if (header->e_ident[EI_CLASS] != ELFCLASS64)
    return TL_NOTICE_UNRECORDED_PROGRAM;
  if (header->e_machine != EM_X86_64
      || !read_at (file, segments, n_segments * sizeof *segments, header->e_phoff))
    return TL_NOTICE_UNKNOWN_LIBC;

  for (const Elf64_Phdr *segment = segments; segment < segments + n_segments; segment++)
    {
      char loader[HEAD_SIZE] = { 0 };

      if (segment->p_type == PT_NOTE && has_go_note (file, segment))
        return TL_NOTICE_GO_PROGRAM;
      if (segment->p_type == PT_INTERP
          && read_at (file, loader, MIN (segment->p_filesz, sizeof loader - 1), segment->p_offset))
        obstacle = tl_has_prefix (tl_find_base_name (loader), "ld-linux-x86-64.") ? TL_NOTICE_NONE
                                                                                  : TL_NOTICE_UNKNOWN_LIBC;
    }
  return obstacle;
}

static gboolean
gains_privileges (const struct stat *status)
{
  return (status->st_mode & S_ISUID && status->st_uid != (uid_t) tl_syscall (SYS_geteuid))
         || (status->st_mode & S_ISGID && status->st_gid != (gid_t) tl_syscall (SYS_getegid));
}

/* Cuts the interpreter's path out of a line that starts with "#!". */
static const char *
cut_interpreter (char *line)
{
  char *start = line + 2, *end;

  while (*start == ' ' || *start == '\t')
    start++;
  for (end = start; *end != '\0' && *end != ' ' && *end != '\t' && *end != '\n';)
    end++;
  *end = '\0';
  return start;
}

/* A file that cannot be read or understood gets the agent. If the agent then does not report, the recorder
 * says so. */
static TlNotice
inspect_program (int folder, const char *path)
{
  union
  {
    char text[HEAD_SIZE + 1];
    Elf64_Ehdr elf;
  } head;

  for (guint depth = 0; depth < MAX_INTERPRETERS; depth++, folder = AT_FDCWD)
    {
      long file = tl_syscall (SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
      TlNotice obstacle = TL_NOTICE_NONE;
      struct stat status = { 0 };

      if (file < 0)
        break;
      memset (&head, 0, sizeof head);
      tl_syscall (SYS_fstat, file, &status);
      if (S_ISREG (status.st_mode) && tl_syscall (SYS_pread64, file, head.text, HEAD_SIZE, 0) > 0
          && tl_has_prefix (head.text, ELFMAG))
        obstacle = gains_privileges (&status) ? TL_NOTICE_UNRECORDED_PROGRAM : inspect_elf (file, &head.elf);
      tl_syscall (SYS_close, file);
      if (!tl_has_prefix (head.text, "#!"))
        return obstacle;
      path = cut_interpreter (head.text);
    }
  return TL_NOTICE_NONE;
}

static gboolean
can_reach (const char *path)
{
  return tl_syscall (SYS_faccessat, AT_FDCWD, path, R_OK) == 0;
}

TlNotice
tl_exec_find_obstacle (const TlRing *ring, int folder, const char *path)
{
  TlNotice obstacle = inspect_program (folder, path);

  /* In a chroot, or as another user, the loader would complain of the agent on the program's standard error.
   */
  if (obstacle == TL_NOTICE_NONE
      && !(can_reach (ring->agent_path) && (ring->own_path[0] != '/' || can_reach (ring->own_path))))
    return TL_NOTICE_AGENT_UNREACHABLE;
  return obstacle;
}

/* A program may pass on /proc/self/environ, which still has our variables. */
static gboolean
is_ours (const TlRing *ring, const char *variable)
{
  return tl_has_prefix (variable, TL_RECORDING_VARIABLE) || tl_has_prefix (variable, PADDING_VARIABLE)
         || tl_has_prefix (variable, TLS_VARIABLE)
         || (tl_has_prefix (variable, AUDIT_VARIABLE)
             && tl_has_prefix (variable + strlen (AUDIT_VARIABLE), ring->agent_path))
         || (tl_has_prefix (variable, PRELOAD_VARIABLE)
             && tl_has_prefix (variable + strlen (PRELOAD_VARIABLE), ring->allocator_path));
}

static gsize
count_variables (char *const *environment)
{
  gsize count = 0;

  while (environment != NULL && environment[count] != NULL)
    count++;
  return count;
}

gsize
tl_exec_measure_environment (char *const *environment)
{
  gsize count = count_variables (environment);
  gsize size = (count + TL_MAX_ADDED_VARIABLES + 1) * sizeof (char *)
               + (gsize) TL_MAX_ADDED_VARIABLES * TL_RING_PATH_SIZE;

  for (gsize i = 0; i < count; i++)
    size += tl_has_prefix (environment[i], PRELOAD_VARIABLE) ? strlen (environment[i]) : 0;
  return size;
}

/* The loader takes every LD_AUDIT and GLIBC_TUNABLES, and the last LD_PRELOAD, so the program's own can stay
 * where they are. The number of added variables is even, which tl-agent-start.c relies on. */
char **
tl_exec_build_environment (const TlRing *ring, guint32 thread, char *const *environment, guint64 extra_tls,
                           gpointer room)
{
  gsize count = count_variables (environment);
  char **list = room, **next = list, *text = (char *) (list + count + TL_MAX_ADDED_VARIABLES + 1);
  guint n_added = ring->records_memory || extra_tls > 0 ? 4 : 2;
  const char *preloaded = "";

  for (gsize i = 0; i < count; i++)
    if (!is_ours (ring, environment[i]))
      {
        *next++ = environment[i];
        if (tl_has_prefix (environment[i], PRELOAD_VARIABLE))
          preloaded = environment[i] + strlen (PRELOAD_VARIABLE);
      }

  if (ring->records_memory)
    {
      text = tl_append_text (tl_append_text (*next++ = text, PRELOAD_VARIABLE), ring->allocator_path);
      text = tl_append_text (tl_append_text (text, ":"), preloaded) + 1;
    }
  if (extra_tls > 0)
    {
      text = tl_append_text (*next++ = text, TLS_VARIABLE);
      for (int shift = 28; shift >= 0; shift -= 4)
        *text++ = "0123456789abcdef"[extra_tls >> shift & 0xf];
      *text++ = '\0';
    }
  if (n_added == 4 && !(ring->records_memory && extra_tls > 0))
    text = tl_append_text (*next++ = text, PADDING_VARIABLE) + 1;
  text = tl_append_text (tl_append_text (*next++ = text, AUDIT_VARIABLE), ring->agent_path) + 1;
  text = tl_append_text (*next++ = text, TL_RECORDING_VARIABLE);
  text = tl_append_text (tl_append_number (text, n_added), ":");
  text = tl_append_text (tl_append_number (text, thread), ":");
  text = tl_append_text (tl_append_number (text, extra_tls), ":");
  tl_append_text (text, ring->own_path);
  *next = NULL;
  return list;
}
