#include "recorder/common/tl-calls.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

/* In a rule, arguments are numbered from 1, and 0 is none. These mark one that is not a plain number. */
#define POINTER 0x10
#define VECTOR 0x20
#define NUMBER_OF(argument) (0x0f & (argument))

typedef struct
{
  guint8 descriptor;
  guint8 place; /* an offset, or the path below the descriptor */
} End;

typedef struct
{
  char name[18];
  guint8 kind;
  End ends[2];
  guint8 detail; /* a size, flags, or the buffer of a stat */
} Rule;

#define RULE(name, ...) [SYS_##name] = { #name, __VA_ARGS__ }
#define COUNTED(name) RULE (name, TL_CALL_OTHER)
#define UPKEEP(name) RULE (name, TL_CALL_UPKEEP),

/* clang-format off */
static const Rule rules[TL_MAX_SYSCALL] = {
  RULE (openat, TL_CALL_OPEN, { { 1, 2 } }, 3),
  RULE (openat2, TL_CALL_OPEN, { { 1, 2 } }, 3 | POINTER),
  RULE (close, TL_CALL_CLOSE, { { 1 } }),
  RULE (close_range, TL_CALL_CLOSE_RANGE, { { 1 }, { 2 } }, 3),
  RULE (read, TL_CALL_TRANSFER, { { 1 } }, 3),
  RULE (pread64, TL_CALL_TRANSFER, { { 1, 4 } }, 3),
  RULE (readv, TL_CALL_TRANSFER, { { 1 } }, 2 | VECTOR),
  RULE (preadv, TL_CALL_TRANSFER, { { 1, 4 } }, 2 | VECTOR),
  RULE (preadv2, TL_CALL_TRANSFER, { { 1, 4 } }, 2 | VECTOR),
  RULE (write, TL_CALL_TRANSFER, { { 0 }, { 1 } }, 3),
  RULE (pwrite64, TL_CALL_TRANSFER, { { 0 }, { 1, 4 } }, 3),
  RULE (writev, TL_CALL_TRANSFER, { { 0 }, { 1 } }, 2 | VECTOR),
  RULE (pwritev, TL_CALL_TRANSFER, { { 0 }, { 1, 4 } }, 2 | VECTOR),
  RULE (pwritev2, TL_CALL_TRANSFER, { { 0 }, { 1, 4 } }, 2 | VECTOR),
  RULE (sendfile, TL_CALL_TRANSFER, { { 2, 3 | POINTER }, { 1 } }, 4),
  RULE (copy_file_range, TL_CALL_TRANSFER, { { 1, 2 | POINTER }, { 3, 4 | POINTER } }, 5),
  RULE (splice, TL_CALL_TRANSFER, { { 1, 2 | POINTER }, { 3, 4 | POINTER } }, 5),
  RULE (lseek, TL_CALL_SEEK, { { 1 } }),
  RULE (dup, TL_CALL_DUPLICATE, { { 1 } }),
  RULE (dup3, TL_CALL_DUPLICATE, { { 1 } }, 3),
  RULE (fcntl, TL_CALL_OTHER, { { 1 } }),
  RULE (ioctl, TL_CALL_SET_CLOSE_ON_EXEC, { { 1 } }),
  RULE (fstat, TL_CALL_STAT, { { 1 } }, 2),
  RULE (newfstatat, TL_CALL_STAT, { { 1, 2 } }, 3),
  RULE (statx, TL_CALL_STAT, { { 1, 2 } }, 5),
  RULE (faccessat, TL_CALL_STAT, { { 1, 2 } }),
  RULE (faccessat2, TL_CALL_STAT, { { 1, 2 } }),
  RULE (readlinkat, TL_CALL_STAT, { { 1, 2 } }),
  RULE (ftruncate, TL_CALL_TRUNCATE, { { 1 } }, 2),
  RULE (renameat, TL_CALL_RENAME, { { 1, 2 }, { 3, 4 } }),
  RULE (renameat2, TL_CALL_RENAME, { { 1, 2 }, { 3, 4 } }),
  RULE (unlinkat, TL_CALL_REMOVE, { { 1, 2 } }),
  RULE (fsync, TL_CALL_SYNC, { { 1 } }),
  RULE (fdatasync, TL_CALL_SYNC, { { 1 } }),
  RULE (syncfs, TL_CALL_SYNC, { { 1 } }),
  RULE (sync_file_range, TL_CALL_SYNC, { { 1 } }),
  RULE (mmap, TL_CALL_MAP, { { 5, 6 } }, 2),
  RULE (getdents64, TL_CALL_LIST, { { 1 } }),
  RULE (chdir, TL_CALL_CHANGE_FOLDER, { { 0, 1 } }),
  RULE (fchdir, TL_CALL_CHANGE_FOLDER, { { 1 } }),
  RULE (execve, TL_CALL_EXEC, { { 0, 1 } }),
  RULE (execveat, TL_CALL_EXEC, { { 1, 2 } }),
  COUNTED (getcwd), COUNTED (io_uring_setup), COUNTED (io_setup),
  TL_FOR_EACH_UPKEEP_CALL (UPKEEP)
#ifdef SYS_open
  RULE (open, TL_CALL_OPEN, { { 0, 1 } }, 2),
  RULE (creat, TL_CALL_OPEN, { { 0, 1 } }),
  RULE (dup2, TL_CALL_DUPLICATE, { { 1 } }),
  RULE (stat, TL_CALL_STAT, { { 0, 1 } }, 2),
  RULE (lstat, TL_CALL_STAT, { { 0, 1 } }, 2),
  RULE (access, TL_CALL_STAT, { { 0, 1 } }),
  RULE (readlink, TL_CALL_STAT, { { 0, 1 } }),
  RULE (rename, TL_CALL_RENAME, { { 0, 1 }, { 0, 2 } }),
  RULE (unlink, TL_CALL_REMOVE, { { 0, 1 } }),
  RULE (rmdir, TL_CALL_REMOVE, { { 0, 1 } }),
  RULE (getdents, TL_CALL_LIST, { { 1 } }),
  TL_FOR_EACH_OLD_UPKEEP_CALL (UPKEEP)
#endif
};
/* clang-format on */

typedef struct
{
  TlCall *call;
  const Rule *rule;
  const guint64 *arguments;
  TlReadFunc read;
  gpointer thread;
} Decoding;

const char *
tl_call_get_name (guint64 number)
{
  return number < TL_MAX_SYSCALL && rules[number].name[0] != '\0' ? rules[number].name : NULL;
}

gboolean
tl_call_is_wanted (guint64 number, const guint64 arguments[6])
{
  if (number == SYS_mmap)
    return !(arguments[3] & MAP_ANONYMOUS);
  if (number == SYS_ioctl)
    return (guint32) arguments[1] == FIOCLEX || (guint32) arguments[1] == FIONCLEX;
  return tl_call_get_name (number) != NULL;
}

gboolean
tl_call_may_follow_links (guint64 number, const guint64 arguments[6], const char *path)
{
  gboolean has_folders = FALSE;

  for (const char *letter = path; *letter != '\0'; letter++)
    has_folders |= *letter == '/';
  return number != SYS_openat || !(arguments[2] & O_NOFOLLOW) || (gint32) arguments[0] < 0 || has_folders
         || path[0] == '.';
}

static guint64
get_argument (const Decoding *self, guint argument)
{
  return argument != 0 ? self->arguments[NUMBER_OF (argument) - 1] : 0;
}

static gboolean
read_memory (const Decoding *self, gpointer buffer, guint64 address, gsize size)
{
  return self->call->result >= 0 && address != 0 && self->read (self->thread, buffer, address, size);
}

static void
decode_open (const Decoding *self)
{
  guint64 flags = self->rule->detail != 0 ? (guint32) get_argument (self, self->rule->detail) : O_TRUNC;

  if (self->rule->detail & POINTER
      && !read_memory (self, &flags, get_argument (self, self->rule->detail), sizeof flags))
    flags = 0;
  self->call->flags |=
      (flags & O_CLOEXEC ? TL_CALL_CLOSES_ON_EXEC : 0) | (flags & O_APPEND ? TL_CALL_APPENDS : 0)
      | (flags & O_DSYNC ? TL_CALL_SYNCS_WRITES : 0) | (flags & (O_TRUNC | O_EXCL) ? TL_CALL_EMPTIES : 0)
      | (flags == O_CLOEXEC ? TL_CALL_AS_LOADER : 0);
}

static void
decode_transfer (const Decoding *self)
{
  TlCall *call = self->call;
  struct iovec part;

  call->size = self->rule->detail & VECTOR ? 0 : (gint64) get_argument (self, self->rule->detail);
  for (guint i = 0; self->rule->detail & VECTOR && i < (guint32) get_argument (self, 3)
                    && read_memory (self, &part, get_argument (self, 2) + i * sizeof part, sizeof part);
       i++)
    call->size += (gint64) part.iov_len;

  for (guint i = 0; i < 2; i++)
    {
      guint place = self->rule->ends[i].place;

      if (place != 0 && !(place & POINTER))
        call->offsets[i] = (gint64) get_argument (self, place);
      /* The kernel has moved such an offset past the bytes. */
      else if (place != 0
               && read_memory (self, &call->offsets[i], get_argument (self, place), sizeof (gint64)))
        call->offsets[i] -= call->result;
    }
}

static void
decode_stat (const Decoding *self)
{
  gboolean is_extended = self->call->number == SYS_statx;
  guint64 buffer = get_argument (self, self->rule->detail);
  guint16 mode;

  if (buffer != 0
      && read_memory (
          self, &mode,
          buffer + (is_extended ? offsetof (struct statx, stx_mode) : offsetof (struct stat, st_mode)),
          sizeof mode)
      && read_memory (
          self, &self->call->size,
          buffer + (is_extended ? offsetof (struct statx, stx_size) : offsetof (struct stat, st_size)),
          sizeof (gint64)))
    self->call->flags |= S_ISFIFO (mode) || S_ISCHR (mode) ? TL_CALL_ON_SPECIAL : 0;
}

static void
decode_fcntl (const Decoding *self)
{
  gint32 command = (gint32) get_argument (self, 2);
  guint64 value = get_argument (self, 3);

  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
    self->call->kind = TL_CALL_DUPLICATE;
  else if (command == F_SETFD || command == F_SETFL)
    self->call->kind = command == F_SETFD ? TL_CALL_SET_CLOSE_ON_EXEC : TL_CALL_SET_APPEND;
  else if (command == F_SETLKW || command == F_OFD_SETLKW)
    self->call->kind = TL_CALL_UPKEEP;
  if (command == F_DUPFD_CLOEXEC || (command == F_SETFD && value & FD_CLOEXEC))
    self->call->flags |= TL_CALL_CLOSES_ON_EXEC;
  if (command == F_SETFL && value & O_APPEND)
    self->call->flags |= TL_CALL_APPENDS;
}

static void
decode_details (const Decoding *self)
{
  const guint64 close_range_cloexec = 1 << 2;
  guint64 detail = get_argument (self, self->rule->detail);
  TlCall *call = self->call;

  switch (call->kind)
    {
    case TL_CALL_OPEN:
      decode_open (self);
      break;
    case TL_CALL_TRANSFER:
      decode_transfer (self);
      break;
    case TL_CALL_STAT:
      decode_stat (self);
      break;
    case TL_CALL_SEEK:
      call->offsets[0] = call->result;
      call->size =
          (gint32) get_argument (self, 3) == SEEK_END ? call->result - (gint64) get_argument (self, 2) : -1;
      break;
    case TL_CALL_MAP:
      /* The address tells nothing, and would pack badly. */
      call->result = tl_syscall_failed (call->result) ? call->result : 0;
      call->offsets[0] = (gint64) get_argument (self, self->rule->ends[0].place);
      call->flags |= get_argument (self, 3) & PROT_WRITE && get_argument (self, 4) & MAP_SHARED
                         ? TL_CALL_SHARES_WRITES
                         : 0;
      G_GNUC_FALLTHROUGH;
    case TL_CALL_TRUNCATE:
      call->size = (gint64) detail;
      break;
    case TL_CALL_DUPLICATE:
      call->flags |= detail & O_CLOEXEC ? TL_CALL_CLOSES_ON_EXEC : 0;
      break;
    case TL_CALL_CLOSE_RANGE:
      call->flags |= detail & close_range_cloexec ? TL_CALL_CLOSES_ON_EXEC : 0;
      break;
    case TL_CALL_SET_CLOSE_ON_EXEC:
      call->flags |= (guint32) get_argument (self, 2) == FIOCLEX ? TL_CALL_CLOSES_ON_EXEC : 0;
      break;
    default:
      if (call->number == SYS_fcntl)
        decode_fcntl (self);
    }
}

void
tl_call_decode (TlCall *call, const guint64 arguments[6], guint64 paths[2], TlReadFunc read, gpointer thread)
{
  Decoding self = { call, &rules[call->number], arguments, read, thread };
  gboolean has_paths = self.rule->kind != TL_CALL_TRANSFER && self.rule->kind != TL_CALL_MAP;

  call->kind = self.rule->kind;
  call->size = -1;
  for (guint i = 0; i < 2; i++)
    {
      End end = self.rule->ends[i];

      call->descriptors[i] = end.descriptor != 0 ? (gint32) get_argument (&self, end.descriptor)
                             : end.place != 0    ? TL_WORKING_FOLDER
                                                 : TL_NO_DESCRIPTOR;
      call->offsets[i] = -1;
      paths[i] = has_paths ? get_argument (&self, end.place) : 0;
    }
  decode_details (&self);
}
