#include "readers/strace/tl-strace-calls.h"

#include <fcntl.h>
#include <sys/prctl.h>

#include "base/text/tl-text.h"
#include "readers/strace/tl-strace-line.h"

/* In a rule, arguments are numbered from 1, and 0 is none. This marks one that lists buffers. */
#define VECTOR 0x100

typedef struct
{
  TlStraceSystem *system;
  const TlStraceCall *call;
  TlStraceThread *thread;
  TlCursor arguments[TL_STRACE_MAX_ARGUMENTS + 1];
  gint64 result; /* negative on failure, and without a result */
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
  void (*follow) (Step *step, const TlStraceRule *rule);
  End from;
  End to;
  guint detail; /* a transfer's size, or the flags of an open */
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

static TlStraceOpening *
get_opening (Step *step, guint argument)
{
  TlStraceOpening *opening = tl_strace_thread_look_up (step->thread, step->system, step->arguments[argument]);

  return opening != NULL && opening->file != NULL ? opening : NULL;
}

static const char *
get_path (Step *step, End end)
{
  return tl_strace_thread_resolve (step->thread, step->system,
                                   end.descriptor != 0 ? &step->arguments[end.descriptor] : NULL,
                                   step->arguments[end.place]);
}

/* Completes @op, which has its kind, handle and sizes, and adds it. */
static void
add_op (Step *step, TlStraceOpening *opening, TlRange span, TlFileOp op)
{
  TlTrace *trace = step->system->trace;
  guint32 row = trace->file_ops.len;
  TlLane *lane;

  opening->first_op = MIN (opening->first_op, row);
  op.start = span.from;
  op.path = opening->file->path_id;
  op.file = opening->first_op;
  op.thread = step->thread->index;
  op.callstack = step->call->callstack;
  op.flags = (opening->file->is_special ? TL_FILE_SPECIAL : 0) | (opening->is_loader ? TL_FILE_BY_LOADER : 0)
             | (opening->file->is_replaced ? TL_FILE_REPLACED : 0)
             | (step->result < 0 && span.to != TL_TIME_OPEN ? TL_FILE_FAILED : 0);
  opening->file->is_replaced = FALSE;

  lane = tl_trace_begin_file_op (trace, &op);
  if (span.to != TL_TIME_OPEN)
    tl_trace_end_file_op (trace, row, lane, span.to);
  else
    tl_track_close (lane, span.from, FALSE);
}

static TlRange
get_span (const Step *step)
{
  return (TlRange){ step->call->start, step->call->end };
}

/* The loader opens libraries and its own cache, always in this way. */
static gboolean
is_loaders (const char *path, TlCursor flags)
{
  const char *suffix = strstr (tl_text_get_basename (path), ".so");

  if (g_str_has_prefix (path, "/usr/lib/locale/") || g_str_has_prefix (path, "/usr/share/locale")
      || strstr (path, "/gconv/gconv-modules") != NULL)
    return TRUE;
  return (is_constant (flags, "O_RDONLY|O_CLOEXEC", O_CLOEXEC)
          || tl_cursor_is (flags, "O_RDONLY|O_LARGEFILE|O_CLOEXEC"))
         && (g_str_has_prefix (path, "/etc/ld.so.")
             || (suffix != NULL && (suffix[3] == '\0' || (suffix[3] == '.' && g_ascii_isdigit (suffix[4])))));
}

static void
follow_open (Step *step, const TlStraceRule *rule)
{
  TlCursor flags = rule->detail != 0 ? step->arguments[rule->detail] : tl_cursor_for_text ("O_TRUNC");
  TlCursor target = tl_strace_get_target (step->call->result);
  const char *given = get_path (step, rule->from);
  TlStraceOpening *opening = tl_strace_system_open (
      step->system, tl_cursor_more (&target) ? tl_strace_system_read_target (step->system, target) : given,
      target);

  if (step->result >= 0)
    tl_strace_thread_assign (step->thread, step->result, opening, HAS_FLAG (flags, O_CLOEXEC));
  if (opening->file == NULL)
    return;

  opening->offset = 0;
  opening->opener = step->thread->process;
  opening->appends = HAS_FLAG (flags, O_APPEND);
  opening->is_loader = is_loaders (given, flags);
  if (step->result >= 0 && (HAS_FLAG (flags, O_TRUNC) || HAS_FLAG (flags, O_EXCL)))
    opening->file->size = 0;
  add_op (step, opening, get_span (step),
          (TlFileOp){ .kind = TL_FILE_OPEN,
                      .handle = TL_NO_HANDLE,
                      .result = step->result >= 0 ? (guint64) step->result : TL_NO_HANDLE });
}

static void
follow_release (Step *step, const TlStraceRule *rule)
{
  step->thread->closing = get_opening (step, 1);
  tl_strace_thread_assign (step->thread, get_number (step, 1, -1), NULL, FALSE);
}

static void
follow_close (Step *step, const TlStraceRule *rule)
{
  TlStraceOpening *opening = g_steal_pointer (&step->thread->closing);

  if (opening == NULL)
    return;
  opening->was_closed = TRUE;
  add_op (step, opening, get_span (step),
          (TlFileOp){ .kind = TL_FILE_CLOSE, .handle = get_number (step, 1, -1) });
}

/* Frees the descriptors from @first to @last, or only those that close on exec. A file that its own process
 * lets go of in this way counts as closed. */
static void
close_several (Step *step, guint32 first, guint32 last, gboolean is_exec)
{
  TlTime time = step->call->end;
  GHashTableIter iter;
  TlStraceSlot *slot;
  gpointer number;

  g_hash_table_iter_init (&iter, step->thread->descriptors);
  while (g_hash_table_iter_next (&iter, &number, (gpointer *) &slot))
    {
      if (GPOINTER_TO_UINT (number) < first || GPOINTER_TO_UINT (number) > last
          || (is_exec && !slot->closes_on_exec))
        continue;
      if (slot->opening->opener == step->thread->process && !slot->opening->was_closed)
        {
          slot->opening->was_closed = TRUE;
          add_op (step, slot->opening, (TlRange){ time, time },
                  (TlFileOp){ .kind = TL_FILE_CLOSE, .handle = GPOINTER_TO_UINT (number) });
        }
      g_hash_table_iter_remove (&iter);
    }
}

static void
follow_close_range (Step *step, const TlStraceRule *rule)
{
  if (step->result == 0 && !tl_cursor_contains (step->arguments[3], "CLOEXEC"))
    close_several (step, get_number (step, 1, 0), get_number (step, 2, G_MAXUINT32), FALSE);
}

/* A list that strace has abbreviated gives too little, so the result is a floor. */
static guint64
get_size (const Step *step, guint argument)
{
  TlCursor vector = step->arguments[argument & ~VECTOR];
  guint64 size = 0, part;

  if (!(argument & VECTOR))
    return get_number (step, argument, 0);
  while (tl_cursor_skip_through (&vector, "iov_len=") && tl_cursor_scan_digits (&vector, 10, &part) > 0)
    size += part;
  return size;
}

static void
transfer (Step *step, TlFileOpKind kind, End end, guint64 size)
{
  TlStraceOpening *opening = end.descriptor != 0 ? get_opening (step, end.descriptor) : NULL;
  gint64 given = get_number (step, end.place, -1);
  guint64 moved = MAX (step->result, 0), offset, after;

  if (opening == NULL)
    return;
  /* On Linux, a file that appends does so even for a write that names an offset. */
  offset = kind == TL_FILE_WRITE && opening->appends ? opening->file->size
           : given >= 0                              ? (guint64) given
                                                     : opening->offset;
  after = offset != TL_NO_OFFSET ? offset + moved : TL_NO_OFFSET;
  add_op (step, opening, get_span (step),
          (TlFileOp){ .kind = kind,
                      .handle = get_number (step, end.descriptor, -1),
                      .offset = offset,
                      .size = MAX (size, moved),
                      .result = moved });

  if (given < 0)
    opening->offset = after;
  if (kind == TL_FILE_WRITE && moved > 0)
    opening->file->size = MAX (opening->file->size, after);
}

/* One thread names another by writing to "/proc/PID/task/TID/comm", as pthread_setname_np() does. */
static void
follow_name_file (Step *step)
{
  const TlStraceOpening *opening = get_opening (step, 1);
  TlCursor path, tid;
  TlThread *thread;

  if (opening == NULL || !opening->file->is_special || step->result <= 0
      || tl_cursor_peek (step->arguments[2]) != '"')
    return;
  path = tl_cursor_for_text (opening->file->path);
  if (!tl_cursor_skip_suffix (&path, "/comm") || !tl_cursor_split_last (&path, '/', &tid)
      || !tl_cursor_skip_suffix (&path, "/task"))
    return;
  if ((thread = tl_strace_system_find_thread (step->system, tl_cursor_to_number (tid, 0))) != NULL)
    thread->name =
        tl_trace_take_text (step->system->trace, g_strchomp (tl_strace_unescape (step->arguments[2])));
}

static void
follow_transfer (Step *step, const TlStraceRule *rule)
{
  guint64 size = get_size (step, rule->detail);

  if (rule->to.descriptor == 1 && rule->from.descriptor == 0)
    follow_name_file (step);
  transfer (step, TL_FILE_READ, rule->from, size);
  transfer (step, TL_FILE_WRITE, rule->to, size);
}

static void
follow_seek (Step *step, const TlStraceRule *rule)
{
  TlStraceOpening *opening = get_opening (step, 1);

  if (opening == NULL || step->result < 0)
    return;
  opening->offset = rule->detail != 0 ? get_number (step, rule->detail, -1) : step->result;
  if (IS_CONSTANT (step->arguments[rule->detail != 0 ? 4 : 3], SEEK_END))
    opening->file->size = opening->offset - get_number (step, 2, 0);
}

static void
duplicate (Step *step, gboolean closes_on_exec)
{
  TlStraceOpening *opening = tl_strace_thread_look_up (step->thread, step->system, step->arguments[1]);

  if (step->result >= 0 && step->result != get_number (step, 1, -1))
    tl_strace_thread_assign (step->thread, step->result, opening, closes_on_exec);
}

static void
follow_dup (Step *step, const TlStraceRule *rule)
{
  duplicate (step, HAS_FLAG (step->arguments[3], O_CLOEXEC));
}

static void
follow_fcntl (Step *step, const TlStraceRule *rule)
{
  TlStraceOpening *opening = get_opening (step, 1);

  if (IS_CONSTANT (step->arguments[2], F_DUPFD) || IS_CONSTANT (step->arguments[2], F_DUPFD_CLOEXEC))
    duplicate (step, IS_CONSTANT (step->arguments[2], F_DUPFD_CLOEXEC));
  else if (opening == NULL || step->result < 0)
    return;
  else if (IS_CONSTANT (step->arguments[2], F_SETFD))
    tl_strace_thread_assign (step->thread, get_number (step, 1, -1), opening,
                             HAS_FLAG (step->arguments[3], FD_CLOEXEC));
  else if (IS_CONSTANT (step->arguments[2], F_SETFL))
    opening->appends = HAS_FLAG (step->arguments[3], O_APPEND);
}

/* The size tells where an append lands. */
static void
follow_stat (Step *step, const TlStraceRule *rule)
{
  TlStraceOpening *opening =
      rule->from.place == 0 || tl_cursor_is (step->arguments[2], "\"\"") ? get_opening (step, 1) : NULL;
  TlCursor status = step->arguments[rule->detail];

  if (opening == NULL || step->result < 0)
    return;
  opening->file->is_special |=
      tl_cursor_contains (status, "S_IFIFO") || tl_cursor_contains (status, "S_IFCHR");
  if (tl_cursor_skip_through (&status, "st_size=") || tl_cursor_skip_through (&status, "stx_size="))
    tl_cursor_scan_digits (&status, 10, &opening->file->size);
}

static void
follow_truncate (Step *step, const TlStraceRule *rule)
{
  TlStraceOpening *opening = get_opening (step, 1);

  if (opening != NULL && step->result == 0)
    opening->file->size = get_number (step, 2, -1);
}

static void
follow_replacement (Step *step, const TlStraceRule *rule)
{
  const End ends[] = { rule->from, rule->to };

  step->system->n_renames += rule->to.place != 0;
  for (gsize i = 0; step->result == 0 && i < G_N_ELEMENTS (ends) && ends[i].place != 0; i++)
    {
      TlStraceFile *file = tl_strace_system_get_file (step->system, get_path (step, ends[i]));

      file->is_replaced = TRUE;
      file->size = TL_NO_OFFSET;
    }
}

static void
follow_chdir (Step *step, const TlStraceRule *rule)
{
  if (step->result >= 0)
    *step->thread->folder = get_path (step, rule->from);
}

static void
follow_exec (Step *step, const TlStraceRule *rule)
{
  if (step->result != 0)
    return;
  tl_strace_thread_become (step->thread, step->system, get_path (step, rule->from),
                           step->arguments[rule->from.place + 1]);
  close_several (step, 0, G_MAXUINT32, TRUE);
}

/* The child takes its copy now, before the parent goes on. */
static void
follow_spawn (Step *step, const TlStraceRule *rule)
{
  if (step->call->child != NULL && step->call->child->leader == NULL)
    tl_strace_thread_start (step->call->child, step->system);
}

static void
follow_prctl (Step *step, const TlStraceRule *rule)
{
  g_autofree char *name = NULL;

  if (step->result != 0 || !IS_CONSTANT (step->arguments[1], PR_SET_NAME)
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
follow_exit_call (Step *step, const TlStraceRule *rule)
{
  tl_strace_thread_exit (step->thread, step->system->trace, step->call->start, TL_EXIT_WITH_STATUS,
                         get_number (step, 1, 0) & 0xff);
}

/* The arguments are the words between the "+++". */
static void
follow_exit (Step *step, const TlStraceRule *rule)
{
  TlStraceThread *thread = step->thread;
  TlCursor text = step->call->arguments;
  guint32 signal;

  if (thread->leader == thread && tl_cursor_skip (&text, "exited with "))
    tl_strace_thread_exit (thread, step->system->trace, step->call->end, TL_EXIT_WITH_STATUS,
                           tl_cursor_to_number (text, 0));
  else if (thread->leader == thread && tl_cursor_skip (&text, "killed by SIG"))
    {
      signal = find_signal (tl_cursor_split_word (&text));
      tl_strace_thread_exit (thread, step->system->trace, step->call->end,
                             signal != 0 ? TL_EXIT_BY_SIGNAL : TL_EXIT_UNKNOWN, signal);
    }
  tl_strace_thread_end (step->thread);
}

const TlStraceRule tl_strace_release_rule = { NULL, follow_release };
const TlStraceRule tl_strace_exit_rule = { NULL, follow_exit };

static const TlStraceRule rules[] = {
  { "open", follow_open, { 0, 1 }, .detail = 2 },
  { "openat", follow_open, { 1, 2 }, .detail = 3 },
  { "openat2", follow_open, { 1, 2 }, .detail = 3 },
  { "creat", follow_open, { 0, 1 } },
  { "close", follow_close },
  { "close_range", follow_close_range },
  { "read", follow_transfer, { 1 }, .detail = 3 },
  { "pread64", follow_transfer, { 1, 4 }, .detail = 3 },
  { "readv", follow_transfer, { 1 }, .detail = 2 | VECTOR },
  { "preadv", follow_transfer, { 1, 4 }, .detail = 2 | VECTOR },
  { "preadv2", follow_transfer, { 1, 4 }, .detail = 2 | VECTOR },
  { "write", follow_transfer, .to = { 1 }, 3 },
  { "pwrite64", follow_transfer, .to = { 1, 4 }, 3 },
  { "writev", follow_transfer, .to = { 1 }, 2 | VECTOR },
  { "pwritev", follow_transfer, .to = { 1, 4 }, 2 | VECTOR },
  { "pwritev2", follow_transfer, .to = { 1, 4 }, 2 | VECTOR },
  { "sendfile", follow_transfer, { 2, 3 }, { 1 }, 4 },
  { "sendfile64", follow_transfer, { 2, 3 }, { 1 }, 4 },
  { "copy_file_range", follow_transfer, { 1, 2 }, { 3, 4 }, 5 },
  { "splice", follow_transfer, { 1, 2 }, { 3, 4 }, 5 },
  { "lseek", follow_seek },
  { "_llseek", follow_seek, .detail = 3 },
  { "dup", follow_dup },
  { "dup2", follow_dup },
  { "dup3", follow_dup },
  { "fcntl", follow_fcntl },
  { "fcntl64", follow_fcntl },
  { "fstat", follow_stat, .detail = 2 },
  { "fstat64", follow_stat, .detail = 2 },
  { "newfstatat", follow_stat, { 1, 2 }, .detail = 3 },
  { "statx", follow_stat, { 1, 2 }, .detail = 5 },
  { "ftruncate", follow_truncate },
  { "rename", follow_replacement, { 0, 1 }, { 0, 2 } },
  { "renameat", follow_replacement, { 1, 2 }, { 3, 4 } },
  { "renameat2", follow_replacement, { 1, 2 }, { 3, 4 } },
  { "unlink", follow_replacement, { 0, 1 } },
  { "unlinkat", follow_replacement, { 1, 2 } },
  { "chdir", follow_chdir, { 0, 1 } },
  { "fchdir", follow_chdir, { 1, 0 } },
  { "execve", follow_exec, { 0, 1 } },
  { "execveat", follow_exec, { 1, 2 } },
  { "exit_group", follow_exit_call },
  { "prctl", follow_prctl },
  { "fork", follow_spawn },
  { "vfork", follow_spawn },
  { "clone", follow_spawn },
  { "clone3", follow_spawn },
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
  return rule != NULL && rule->follow == follow_spawn;
}

gboolean
tl_strace_rule_closes (const TlStraceRule *rule)
{
  return rule != NULL && rule->follow == follow_close;
}

void
tl_strace_follow (TlStraceSystem *system, const TlStraceCall *call)
{
  Step step = { system, call, call->thread, { tl_cursor (NULL, 0) }, -1 };

  tl_strace_thread_start (call->thread, system);
  tl_strace_split_arguments (call->arguments, step.arguments + 1);
  if (call->end != TL_TIME_OPEN)
    tl_strace_parse_number (call->result, &step.result);
  call->rule->follow (&step, call->rule);
}
