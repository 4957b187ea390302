#include "readers/strace/tl-strace-calls.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/text/tl-text.h"
#include "readers/strace/tl-strace-line.h"

/* In a rule, arguments are numbered from 1, and 0 is none. This marks one that lists buffers. */
#define VECTOR 0x100

/* The last error number that all architectures share. */
#define LAST_ERROR 133

typedef struct
{
  TlStraceSystem *system;
  const TlStraceCall *text;
  const TlStraceRule *rule;
  TlStraceThread *thread;
  TlCursor arguments[TL_STRACE_MAX_ARGUMENTS + 1];
  TlFileCall call;
} Step;

/* Which arguments describe one end of a transfer, or a path. */
typedef struct
{
  guint8 descriptor;
  guint8 place; /* an offset, or the path below the descriptor */
} End;

struct _TlStraceRule
{
  const char *name;
  TlCallKind kind;
  void (*decode) (Step *step); /* adds what is particular to the call; may be NULL */
  End ends[2];
  guint detail; /* a size, flags, or the buffer of a stat */
};

static gint64
get_number (const Step *step, guint argument, gint64 otherwise)
{
  tl_strace_parse_number (step->arguments[argument], &otherwise);
  return otherwise;
}

/* With -X raw, flags and constants are numbers. Those used here are the same on all common architectures. */
static gboolean
has_flag (TlCursor flags, const char *name, guint64 bit)
{
  guint64 bits;

  if (!tl_cursor_skip (&flags, "0x"))
    return tl_cursor_contains (flags, name);
  tl_cursor_scan_digits (&flags, 16, &bits);
  return (bits & bit) != 0;
}

static gboolean
is_constant (TlCursor argument, const char *name, gint64 value)
{
  gint64 number;

  return tl_strace_parse_number (argument, &number) ? number == value : tl_cursor_is (argument, name);
}

#define HAS_FLAG(flags, name) has_flag (flags, #name, name)
#define IS_CONSTANT(argument, name) is_constant (argument, #name, name)

static void
decode_open (Step *step)
{
  TlCursor flags =
      step->rule->detail != 0 ? step->arguments[step->rule->detail] : tl_cursor_for_text ("O_TRUNC");

  step->call.target = tl_strace_get_target (step->text->result);
  step->call.flags = (HAS_FLAG (flags, O_CLOEXEC) ? TL_CALL_CLOSES_ON_EXEC : 0)
                     | (HAS_FLAG (flags, O_APPEND) ? TL_CALL_APPENDS : 0)
                     | (HAS_FLAG (flags, O_SYNC) || HAS_FLAG (flags, O_DSYNC) ? TL_CALL_SYNCS_WRITES : 0)
                     | (HAS_FLAG (flags, O_TRUNC) || HAS_FLAG (flags, O_EXCL) ? TL_CALL_EMPTIES : 0);
  if (is_constant (flags, "O_RDONLY|O_CLOEXEC", O_CLOEXEC)
      || tl_cursor_is (flags, "O_RDONLY|O_LARGEFILE|O_CLOEXEC"))
    step->call.flags |= TL_CALL_AS_LOADER;
}

static void
decode_close_range (Step *step)
{
  step->call.ends[1].descriptor.number = get_number (step, 2, G_MAXUINT32);
  step->call.flags = tl_cursor_contains (step->arguments[3], "CLOEXEC") ? TL_CALL_CLOSES_ON_EXEC : 0;
}

/* A list that strace has abbreviated gives too little, so the result is a floor. */
static void
decode_size (Step *step)
{
  TlCursor vector = step->arguments[step->rule->detail & ~VECTOR];
  guint64 size = 0, part;

  if (!(step->rule->detail & VECTOR))
    size = get_number (step, step->rule->detail, 0);
  while (step->rule->detail & VECTOR && tl_cursor_skip_through (&vector, "iov_len=")
         && tl_cursor_scan_digits (&vector, 10, &part) > 0)
    size += part;
  step->call.size = (gint64) size;
}

/* One thread names another by writing to "/proc/PID/task/TID/comm", as pthread_setname_np() does. */
static void
decode_write (Step *step)
{
  const TlOpening *opening = tl_file_context_look_up (&step->thread->user.context, &step->system->files,
                                                      &step->call.ends[1].descriptor);
  TlCursor path, tid;
  TlThread *thread;

  decode_size (step);
  if (opening == NULL || opening->file == NULL || !opening->file->is_special || step->call.result <= 0
      || tl_cursor_peek (step->arguments[2]) != '"')
    return;
  path = tl_cursor_for_text (opening->file->path);
  if (!tl_cursor_skip_suffix (&path, "/comm") || !tl_cursor_split_last (&path, '/', &tid)
      || !tl_cursor_skip_suffix (&path, "/task"))
    return;
  if ((thread = tl_strace_system_find_thread (step->system, tl_cursor_to_number (tid, 0))) != NULL)
    thread->name =
        tl_trace_take_text (step->system->files.trace, g_strchomp (tl_strace_unescape (step->arguments[2])));
}

static void
decode_map (Step *step)
{
  decode_size (step);
  if (HAS_FLAG (step->arguments[3], PROT_WRITE) && HAS_FLAG (step->arguments[4], MAP_SHARED))
    step->call.flags = TL_CALL_SHARES_WRITES;
}

static void
decode_seek (Step *step)
{
  guint detail = step->rule->detail;
  gint64 offset = step->call.ends[0].offset = detail != 0 ? get_number (step, detail, -1) : step->call.result;

  if (IS_CONSTANT (step->arguments[detail != 0 ? 4 : 3], SEEK_END))
    step->call.size = (gint64) ((guint64) offset - get_number (step, 2, 0));
}

static void
decode_dup (Step *step)
{
  step->call.flags = HAS_FLAG (step->arguments[3], O_CLOEXEC) ? TL_CALL_CLOSES_ON_EXEC : 0;
}

static void
decode_fcntl (Step *step)
{
  TlCursor command = step->arguments[2], value = step->arguments[3];
  TlFileCall *call = &step->call;

  if (IS_CONSTANT (command, F_DUPFD) || IS_CONSTANT (command, F_DUPFD_CLOEXEC))
    call->kind = TL_CALL_DUPLICATE;
  else if (IS_CONSTANT (command, F_SETFD))
    call->kind = TL_CALL_SET_CLOSE_ON_EXEC;
  else if (IS_CONSTANT (command, F_SETFL))
    call->kind = TL_CALL_SET_APPEND;
  else if (IS_CONSTANT (command, F_SETLKW) || IS_CONSTANT (command, F_OFD_SETLKW))
    call->kind = TL_CALL_UPKEEP;
  if (IS_CONSTANT (command, F_DUPFD_CLOEXEC)
      || (call->kind == TL_CALL_SET_CLOSE_ON_EXEC && HAS_FLAG (value, FD_CLOEXEC)))
    call->flags = TL_CALL_CLOSES_ON_EXEC;
  else if (call->kind == TL_CALL_SET_APPEND && HAS_FLAG (value, O_APPEND))
    call->flags = TL_CALL_APPENDS;
}

static void
decode_stat (Step *step)
{
  TlCursor status = step->arguments[step->rule->detail];
  guint64 size;

  if (step->call.ends[0].path != NULL && *step->call.ends[0].path != '\0')
    return;
  step->call.flags = tl_cursor_contains (status, "S_IFIFO") || tl_cursor_contains (status, "S_IFCHR")
                         ? TL_CALL_ON_SPECIAL
                         : 0;
  if ((tl_cursor_skip_through (&status, "st_size=") || tl_cursor_skip_through (&status, "stx_size="))
      && tl_cursor_scan_digits (&status, 10, &size) > 0)
    step->call.size = (gint64) size;
}

static void
decode_exec (Step *step)
{
  const TlCallEnd *end = &step->call.ends[0];

  if (step->call.result == 0)
    tl_strace_thread_become (step->thread, step->system,
                             tl_file_context_resolve (&step->thread->user.context, &step->system->files,
                                                      &end->descriptor, end->path != NULL ? end->path : ""),
                             step->arguments[step->rule->ends[0].place + 1]);
}

/* The child takes its copy now, before the parent goes on. */
static void
follow_spawn (Step *step)
{
  if (step->text->child != NULL && step->text->child->leader == NULL)
    tl_strace_thread_start (step->text->child, step->system);
}

static void
follow_prctl (Step *step)
{
  g_autofree char *name = NULL;

  if (step->call.result != 0 || !IS_CONSTANT (step->arguments[1], PR_SET_NAME)
      || tl_cursor_peek (step->arguments[2]) != '"')
    return;
  name = tl_strace_unescape (step->arguments[2]);
  tl_strace_thread_rename (step->thread, step->system, name);
}

static guint32
find_signal (TlCursor name)
{
  for (int number = 1; number < SIGRTMIN; number++)
    if (sigabbrev_np (number) != NULL && tl_cursor_is (name, sigabbrev_np (number)))
      return number;
  return 0;
}

/* With -qq the log has no line for the exit itself. */
static void
follow_exit_call (Step *step)
{
  tl_strace_thread_exit (step->thread, step->system->files.trace, step->text->start, TL_EXIT_WITH_STATUS,
                         get_number (step, 1, 0) & 0xff);
}

/* The arguments are the words between the "+++". */
static void
follow_exit (Step *step)
{
  TlStraceThread *thread = step->thread;
  TlTrace *trace = step->system->files.trace;
  TlCursor text = step->text->arguments;
  guint32 signal;

  if (thread->leader == thread && tl_cursor_skip (&text, "exited with "))
    tl_strace_thread_exit (thread, trace, step->text->end, TL_EXIT_WITH_STATUS,
                           tl_cursor_to_number (text, 0));
  else if (thread->leader == thread && tl_cursor_skip (&text, "killed by SIG"))
    {
      signal = find_signal (tl_cursor_split_word (&text));
      tl_strace_thread_exit (thread, trace, step->text->end,
                             signal != 0 ? TL_EXIT_BY_SIGNAL : TL_EXIT_UNKNOWN, signal);
    }
  tl_strace_thread_end (step->thread);
}

const TlStraceRule tl_strace_release_rule = { NULL, TL_CALL_RELEASE, NULL, { { 1 } } };
const TlStraceRule tl_strace_exit_rule = { NULL, TL_CALL_OTHER, follow_exit };

#define UPKEEP(name) { #name, TL_CALL_UPKEEP },

static const TlStraceRule rules[] = {
  { "open", TL_CALL_OPEN, decode_open, { { 0, 1 } }, 2 },
  { "openat", TL_CALL_OPEN, decode_open, { { 1, 2 } }, 3 },
  { "openat2", TL_CALL_OPEN, decode_open, { { 1, 2 } }, 3 },
  { "creat", TL_CALL_OPEN, decode_open, { { 0, 1 } } },
  { "close", TL_CALL_CLOSE, NULL, { { 1 } } },
  { "close_range", TL_CALL_CLOSE_RANGE, decode_close_range, { { 1 } } },
  { "read", TL_CALL_TRANSFER, decode_size, { { 1 } }, 3 },
  { "pread64", TL_CALL_TRANSFER, decode_size, { { 1, 4 } }, 3 },
  { "readv", TL_CALL_TRANSFER, decode_size, { { 1 } }, 2 | VECTOR },
  { "preadv", TL_CALL_TRANSFER, decode_size, { { 1, 4 } }, 2 | VECTOR },
  { "preadv2", TL_CALL_TRANSFER, decode_size, { { 1, 4 } }, 2 | VECTOR },
  { "write", TL_CALL_TRANSFER, decode_write, { { 0 }, { 1 } }, 3 },
  { "pwrite64", TL_CALL_TRANSFER, decode_size, { { 0 }, { 1, 4 } }, 3 },
  { "writev", TL_CALL_TRANSFER, decode_size, { { 0 }, { 1 } }, 2 | VECTOR },
  { "pwritev", TL_CALL_TRANSFER, decode_size, { { 0 }, { 1, 4 } }, 2 | VECTOR },
  { "pwritev2", TL_CALL_TRANSFER, decode_size, { { 0 }, { 1, 4 } }, 2 | VECTOR },
  { "sendfile", TL_CALL_TRANSFER, decode_size, { { 2, 3 }, { 1 } }, 4 },
  { "sendfile64", TL_CALL_TRANSFER, decode_size, { { 2, 3 }, { 1 } }, 4 },
  { "copy_file_range", TL_CALL_TRANSFER, decode_size, { { 1, 2 }, { 3, 4 } }, 5 },
  { "splice", TL_CALL_TRANSFER, decode_size, { { 1, 2 }, { 3, 4 } }, 5 },
  { "lseek", TL_CALL_SEEK, decode_seek, { { 1 } } },
  { "_llseek", TL_CALL_SEEK, decode_seek, { { 1 } }, 3 },
  { "dup", TL_CALL_DUPLICATE, NULL, { { 1 } } },
  { "dup2", TL_CALL_DUPLICATE, NULL, { { 1 } } },
  { "dup3", TL_CALL_DUPLICATE, decode_dup, { { 1 } } },
  { "fcntl", TL_CALL_OTHER, decode_fcntl, { { 1 } } },
  { "fcntl64", TL_CALL_OTHER, decode_fcntl, { { 1 } } },
  { "fstat", TL_CALL_STAT, decode_stat, { { 1 } }, 2 },
  { "fstat64", TL_CALL_STAT, decode_stat, { { 1 } }, 2 },
  { "newfstatat", TL_CALL_STAT, decode_stat, { { 1, 2 } }, 3 },
  { "fstatat64", TL_CALL_STAT, decode_stat, { { 1, 2 } }, 3 },
  { "statx", TL_CALL_STAT, decode_stat, { { 1, 2 } }, 5 },
  { "stat", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "stat64", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "lstat", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "lstat64", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "access", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "faccessat", TL_CALL_STAT, NULL, { { 1, 2 } } },
  { "faccessat2", TL_CALL_STAT, NULL, { { 1, 2 } } },
  { "readlink", TL_CALL_STAT, NULL, { { 0, 1 } } },
  { "readlinkat", TL_CALL_STAT, NULL, { { 1, 2 } } },
  { "ftruncate", TL_CALL_TRUNCATE, decode_size, { { 1 } }, 2 },
  { "rename", TL_CALL_RENAME, NULL, { { 0, 1 }, { 0, 2 } } },
  { "renameat", TL_CALL_RENAME, NULL, { { 1, 2 }, { 3, 4 } } },
  { "renameat2", TL_CALL_RENAME, NULL, { { 1, 2 }, { 3, 4 } } },
  { "unlink", TL_CALL_REMOVE, NULL, { { 0, 1 } } },
  { "unlinkat", TL_CALL_REMOVE, NULL, { { 1, 2 } } },
  { "rmdir", TL_CALL_REMOVE, NULL, { { 0, 1 } } },
  { "fsync", TL_CALL_SYNC, NULL, { { 1 } } },
  { "fdatasync", TL_CALL_SYNC, NULL, { { 1 } } },
  { "syncfs", TL_CALL_SYNC, NULL, { { 1 } } },
  { "sync_file_range", TL_CALL_SYNC, NULL, { { 1 } } },
  { "mmap", TL_CALL_MAP, decode_map, { { 5, 6 } }, 2 },
  { "mmap2", TL_CALL_MAP, decode_map, { { 5, 6 } }, 2 },
  { "getdents", TL_CALL_LIST, NULL, { { 1 } } },
  { "getdents64", TL_CALL_LIST, NULL, { { 1 } } },
  { "chdir", TL_CALL_CHANGE_FOLDER, NULL, { { 0, 1 } } },
  { "fchdir", TL_CALL_CHANGE_FOLDER, NULL, { { 1 } } },
  { "execve", TL_CALL_EXEC, decode_exec, { { 0, 1 } } },
  { "execveat", TL_CALL_EXEC, decode_exec, { { 1, 2 } } },
  { "exit_group", TL_CALL_OTHER, follow_exit_call },
  { "prctl", TL_CALL_OTHER, follow_prctl },
  { "fork", TL_CALL_OTHER, follow_spawn },
  { "vfork", TL_CALL_OTHER, follow_spawn },
  { "clone", TL_CALL_OTHER, follow_spawn },
  { "clone3", TL_CALL_OTHER, follow_spawn },
  TL_FOR_EACH_UPKEEP_CALL (UPKEEP) TL_FOR_EACH_OLD_UPKEEP_CALL (UPKEEP)
};

const TlStraceRule *
tl_strace_rule_find (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_str_equal (rules[i].name, name))
      return &rules[i];
  return NULL;
}

gboolean
tl_strace_rule_spawns (const TlStraceRule *rule)
{
  return rule != NULL && rule->decode == follow_spawn;
}

gboolean
tl_strace_rule_closes (const TlStraceRule *rule)
{
  return rule != NULL && rule->kind == TL_CALL_CLOSE;
}

/* The result is like "-1 ENOENT (No such file or directory)". */
static guint8
find_error (TlCursor result)
{
  TlCursor name;

  if (!tl_cursor_skip (&result, "-1 "))
    return 0;
  name = tl_cursor_split_word (&result);
  for (int number = 1; number <= LAST_ERROR; number++)
    if (strerrorname_np (number) != NULL && tl_cursor_is (name, strerrorname_np (number)))
      return number;
  return 0;
}

/* Returns the end's path, for the caller to free. */
static char *
decode_end (Step *step, End end, TlCallEnd *decoded)
{
  TlCursor descriptor = step->arguments[end.descriptor];
  char *path = NULL;

  *decoded = (TlCallEnd){ { end.place != 0 ? TL_WORKING_FOLDER : TL_NO_DESCRIPTOR, step->arguments[0] }, -1 };
  if (end.descriptor != 0)
    decoded->descriptor = (TlDescriptor){ get_number (step, end.descriptor,
                                                      tl_cursor_peek (descriptor) == 'A' ? TL_WORKING_FOLDER
                                                                                         : TL_NO_DESCRIPTOR),
                                          tl_strace_get_target (descriptor) };
  if (end.place == 0)
    return NULL;
  if (step->rule->kind == TL_CALL_TRANSFER || step->rule->kind == TL_CALL_MAP)
    decoded->offset = get_number (step, end.place, -1);
  else if (!tl_cursor_is (step->arguments[end.place], "NULL"))
    decoded->path = path = tl_strace_unescape (step->arguments[end.place]);
  return path;
}

void
tl_strace_follow (TlStraceSystem *system, const TlStraceCall *call)
{
  Step step = { system,
                call,
                call->rule,
                call->thread,
                { tl_cursor (NULL, 0) },
                { .kind = call->rule->kind,
                  .span = { call->start, call->end },
                  .result = -1,
                  .size = -1,
                  .target = tl_cursor (NULL, 0),
                  .name = call->rule->name,
                  .callstack = call->callstack } };
  g_autofree char *first_path = NULL;
  g_autofree char *second_path = NULL;

  tl_strace_thread_start (call->thread, system);
  tl_strace_split_arguments (call->arguments, step.arguments + 1);
  if (call->end != TL_TIME_OPEN)
    tl_strace_parse_number (call->result, &step.call.result);
  if (step.call.result < 0)
    step.call.error = find_error (call->result);
  first_path = decode_end (&step, step.rule->ends[0], &step.call.ends[0]);
  second_path = decode_end (&step, step.rule->ends[1], &step.call.ends[1]);
  if (step.rule->decode != NULL)
    step.rule->decode (&step);
  if (step.call.kind != TL_CALL_OTHER)
    tl_file_user_follow (&call->thread->user, &system->files, &step.call);
}
