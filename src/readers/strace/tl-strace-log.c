#include "readers/strace/tl-strace-log.h"

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "readers/strace/tl-strace-backlog.h"
#include "readers/strace/tl-strace-stacks.h"
#include "readers/strace/tl-strace-time.h"
#include "readers/tl-feed.h"

/* How much of a call's text its slice keeps. */
#define LONGEST_TEXT 400
/* How many calls wait for a child's parent to become known. */
#define LONGEST_WAIT 200000

static const TlAnomaly bad_line = { "damaged-line", TL_SEVERITY_DAMAGE,
                                    N_ ("Lines were left out because they are malformed") };
static const TlAnomaly too_many_threads = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Calls were left out, because there are more than 65535 threads")
};
static const TlAnomaly foreign_line = {
  "foreign-line", TL_SEVERITY_NOTE,
  N_ ("Lines that are not strace’s were skipped. With -o, the program’s output stays out of the log")
};
static const TlAnomaly stray_end = { "resumed-without-begin", TL_SEVERITY_NOTE,
                                     N_ ("Calls are resumed that did not begin in the log") };
static const TlAnomaly no_durations = { "no-durations", TL_SEVERITY_ADVICE,
                                        N_ ("The log does not say how long calls took. Add -T to strace") };
static const TlAnomaly no_targets = {
  "no-paths", TL_SEVERITY_ADVICE,
  N_ ("The log names only the files that it opens, some by relative paths. Add -y to strace")
};

typedef struct
{
  guint32 label;
  TlEventCount *events;
  const TlStraceRule *rule;
} Kind;

typedef struct
{
  TlStraceThread state;
  TlLane *lane;
  TlTime busy_until;
  gboolean has_exited;
  gboolean is_orphan; /* it appeared before the call that made it returned */

  const Kind *pending; /* the call that has begun */
  TlTime start;
  GString *text;
} Thread;

struct _TlStraceLog
{
  TlReading *reading;
  TlTrace *trace;
  TlStraceSystem system;
  TlStraceStacks stacks;
  TlStraceBacklog backlog;

  TlPool names;
  TlVector kinds; /* by name, less one */
  TlVector threads;
  TlIdMap threads_by_pid; /* to a row plus one */
  guint32 first_alive;
  guint n_spawning;
  guint n_orphans;

  guint32 file_pid;
  TlStraceTime time;
  gboolean has_durations;
  gboolean has_closes;
  gboolean is_in_table;
  Thread *interrupted;

  /* The last call, which waits for the frames below it. */
  TlStraceCall finished;
  GString *finished_text;
};

static const Kind *
get_kind (TlStraceLog *self, TlCursor name)
{
  guint32 id = tl_pool_add (&self->names, name.at, tl_cursor_left (&name));

  if (id > self->kinds.len)
    {
      const char *text = tl_trace_intern_span (self->trace, name);

      *tl_vector_add (&self->kinds, Kind) =
          (Kind){ tl_trace_add_label (self->trace, &(TlLabel){ text, "syscall" }),
                  tl_trace_get_event_count (self->trace, text), tl_strace_rule_find (text) };
    }
  return tl_vector_at (&self->kinds, id - 1);
}

static Thread *
add_thread (TlStraceLog *self, guint32 pid)
{
  Thread *thread;

  if (self->threads.len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      return NULL;
    }
  thread = tl_vector_append (&self->threads);
  *thread = (Thread){ { pid, { tl_trace_add_thread (self->trace, pid) }, .first_seen = self->time.now },
                      .busy_until = TL_TIME_MIN,
                      .text = g_string_new (NULL) };
  thread->lane =
      tl_track_add_lane (tl_trace_add_track (self->trace, &tl_scope_track_type, thread->state.user.thread));
  tl_id_map_insert (&self->threads_by_pid, pid, self->threads.len);
  return thread;
}

static Thread *
look_up_thread (TlStraceLog *self, guint32 pid)
{
  guint32 number = tl_id_map_lookup (&self->threads_by_pid, pid);

  return number != 0 ? tl_vector_at (&self->threads, number - 1) : NULL;
}

static gboolean
is_spawning (const Thread *thread)
{
  return thread->pending != NULL && tl_strace_rule_spawns (thread->pending->rule);
}

/* On standard error, lines have a process id only while there are several. So the first process learns its
 * own from the first id that cannot be a child's. */
static Thread *
find_thread (TlStraceLog *self, const TlStraceLine *line)
{
  guint32 pid = line->pid != 0 ? line->pid : self->file_pid;
  Thread *thread = look_up_thread (self, pid), *nameless;

  if (pid == 0)
    {
      while (self->first_alive + 1 < self->threads.len
             && tl_vector_row (&self->threads, Thread, self->first_alive)->has_exited)
        self->first_alive++;
      return self->threads.len > 0 ? tl_vector_at (&self->threads, self->first_alive) : add_thread (self, 0);
    }
  if (thread != NULL && !(thread->has_exited && line->kind == TL_STRACE_CALL))
    return thread;

  nameless = look_up_thread (self, 0);
  if (nameless != NULL && (!is_spawning (nameless) || line->kind == TL_STRACE_RESUMED))
    {
      tl_id_map_insert (&self->threads_by_pid, pid, tl_id_map_remove (&self->threads_by_pid, 0));
      tl_strace_thread_set_pid (&nameless->state, self->trace, pid);
      return nameless;
    }
  if ((thread = add_thread (self, pid)) != NULL && self->n_spawning > 0)
    {
      thread->is_orphan = TRUE;
      self->n_orphans++;
    }
  return thread;
}

static void
follow (TlStraceLog *self, const TlStraceCall *call)
{
  gboolean must_wait =
      self->reading->has_several
      || (self->n_orphans > 0 && self->n_spawning > 0 && self->backlog.calls.len < LONGEST_WAIT);

  if (must_wait)
    {
      tl_strace_backlog_add (&self->backlog, call);
      return;
    }
  if (self->backlog.calls.len > 0)
    tl_strace_backlog_follow (&self->backlog, &self->system, FALSE);
  self->n_orphans = 0;
  tl_strace_follow (&self->system, call);
}

static void
follow_finished (TlStraceLog *self)
{
  self->finished.callstack = tl_strace_stacks_take (&self->stacks);
  if (self->finished.rule != NULL)
    follow (self, &self->finished);
  self->finished.rule = NULL;
}

static void
follow_moment (TlStraceLog *self, const TlStraceRule *rule, Thread *thread, TlTime time, TlCursor arguments)
{
  follow (self, &(TlStraceCall){ rule, &thread->state, time, time, arguments, tl_cursor (NULL, 0) });
}

static Thread *
adopt_child (TlStraceLog *self, Thread *parent, TlCursor arguments, TlCursor result)
{
  Thread *child;
  gint64 pid;

  if (!tl_strace_parse_number (result, &pid) || pid <= 0 || pid > G_MAXINT32)
    return NULL;
  child = look_up_thread (self, pid);
  /* One that has exited is an earlier holder of the id, unless it ran and ended before this call returned. */
  if (child == NULL || (child->has_exited && !child->is_orphan && !self->reading->has_several))
    child = add_thread (self, pid);
  if (child == NULL || child == parent)
    return NULL;
  self->n_orphans -= child->is_orphan && self->n_orphans > 0;
  child->is_orphan = FALSE;
  tl_strace_thread_adopt (&parent->state, &child->state, arguments);
  return child;
}

static void
add_slice (TlStraceLog *self, Thread *thread, guint32 item, TlTime end, TlCursor text)
{
  char summary[LONGEST_TEXT + sizeof "…"];
  const char *valid_end;
  TlPacker packer;
  gsize size;

  tl_trace_reach (self->trace, thread->busy_until = end);
  if (thread->lane == NULL)
    return;
  g_utf8_validate_len ((const char *) text.at, MIN (tl_cursor_left (&text), LONGEST_TEXT), &valid_end);
  size = valid_end - (const char *) text.at;
  memcpy (summary, text.at, size);
  if (size < tl_cursor_left (&text))
    size += g_strlcpy (summary + size, "…", sizeof "…");

  tl_packer_init (&packer, self->trace);
  tl_packer_add_summary (&packer, tl_pool_append (&self->trace->strings, summary, size));
  thread->lane->open_arguments = tl_packer_finish (&packer);
  tl_lane_append (thread->lane, thread->start, end, item);
}

/* @text is all that follows the opening parenthesis. A call that did not return has no @result. */
static void
end_call (TlStraceLog *self, Thread *thread, TlCursor text, TlCursor arguments, const TlCursor *result,
          gint64 duration)
{
  const Kind *kind = thread->pending;
  TlTime end = thread->start + CLAMP (duration, 0, TL_TIME_REACH / 4);
  Thread *child =
      result != NULL && is_spawning (thread) ? adopt_child (self, thread, arguments, *result) : NULL;
  GString *copy = g_string_truncate (self->finished_text, 0);

  self->n_spawning -= is_spawning (thread);
  self->has_durations |= duration >= 0;
  thread->pending = NULL;
  if (!tl_trace_can_reach (self->trace, end))
    end = thread->start;
  add_slice (self, thread, kind->label | (result != NULL ? 0 : TL_SLICE_UNFINISHED),
             result != NULL ? end : MAX (self->time.now, thread->start), text);
  if (kind->rule == NULL)
    return;

  g_string_append_len (copy, (const char *) text.at, (gssize) tl_cursor_left (&text));
  self->finished = (TlStraceCall){
    kind->rule,
    &thread->state,
    thread->start,
    result != NULL ? end : TL_TIME_OPEN,
    tl_cursor (copy->str, tl_cursor_left (&arguments)),
    result != NULL ? tl_cursor (copy->str + (result->at - text.at), tl_cursor_left (result))
                   : tl_cursor (NULL, 0),
    .child = child != NULL ? &child->state : NULL,
  };
}

static void
abandon_call (TlStraceLog *self, Thread *thread)
{
  TlCursor text = tl_cursor (thread->text->str, thread->text->len);

  if (thread->pending == NULL)
    return;
  end_call (self, thread, text, text, NULL, -1);
  follow_finished (self);
}

/* "strace: Process 12 attached" can land in the middle of a call. */
static void
cut_announcement (TlCursor *text)
{
  TlCursor after = *text;

  if (tl_cursor_skip_through (&after, "strace: Process "))
    text->end = after.at - strlen ("strace: Process ");
}

static void
continue_call (TlStraceLog *self, Thread *thread, TlCursor text)
{
  TlCursor arguments, result;
  TlStraceEnding ending;
  gint64 duration;

  if (thread->text->len > 0)
    {
      g_string_append_len (thread->text, (const char *) text.at, (gssize) tl_cursor_left (&text));
      text = tl_cursor (thread->text->str, thread->text->len);
    }
  arguments = text;
  ending = tl_strace_parse_ending (&arguments, &result, &duration);
  if (ending == TL_STRACE_RETURNED || ending == TL_STRACE_VANISHED)
    {
      end_call (self, thread,
                (TlCursor){ text.at, ending == TL_STRACE_RETURNED ? result.end : arguments.end }, arguments,
                ending == TL_STRACE_RETURNED ? &result : NULL, duration);
      return;
    }

  if (ending == TL_STRACE_INTERRUPTED)
    {
      cut_announcement (&arguments);
      self->interrupted = thread;
    }
  if (thread->text->len == 0)
    g_string_append_len (thread->text, (const char *) arguments.at, (gssize) tl_cursor_left (&arguments));
  g_string_truncate (thread->text, MIN (tl_cursor_left (&arguments), TL_FEED_LIMIT / 64));
}

static void
begin_call (TlStraceLog *self, Thread *thread, const TlStraceLine *line)
{
  abandon_call (self, thread);
  thread->pending = get_kind (self, line->name);

  thread->start = MAX (self->time.now, thread->busy_until);
  g_string_truncate (thread->text, 0);
  thread->pending->events->count++;
  self->n_spawning += is_spawning (thread);
  if (tl_strace_rule_closes (thread->pending->rule))
    {
      self->has_closes = TRUE;
      follow_moment (self, &tl_strace_release_rule, thread, thread->start, line->rest);
    }
  continue_call (self, thread, line->rest);
}

static void
add_mark (TlStraceLog *self, Thread *thread, TlCursor text)
{
  tl_trace_add_row (
      self->trace, &tl_marks_table,
      &(TlMark){ self->time.now, tl_trace_add_text_span (self->trace, text), thread->state.user.thread });
}

static void
end_thread (TlStraceLog *self, Thread *thread, TlCursor text)
{
  Thread *successor;
  guint64 pid;

  abandon_call (self, thread);
  /* A thread that calls execve() takes over the id of its process. */
  if (tl_cursor_skip (&text, "superseded by execve in pid ") && tl_cursor_scan_digits (&text, 10, &pid) > 0
      && (successor = look_up_thread (self, pid)) != NULL && successor != thread)
    {
      thread->pending = g_steal_pointer (&successor->pending);
      thread->start = MAX (successor->start, thread->busy_until);
      g_string_assign (thread->text, successor->text->str);
      thread = successor;
    }
  else if (tl_cursor_starts_with (text, "killed"))
    add_mark (self, thread, text);
  thread->has_exited = TRUE;
  follow_moment (self, &tl_strace_exit_rule, thread, MAX (self->time.now, thread->busy_until), text);
}

static void
read_foreign_line (TlStraceLog *self, TlCursor text, const TlStraceLine *line)
{
  TlCursor rest = text;

  self->is_in_table |=
      tl_cursor_starts_with (text, "% time") || tl_cursor_starts_with (text, "System call usage");
  if (self->interrupted != NULL
      && (tl_cursor_skip (&rest, ")") || tl_cursor_skip (&rest, ", ") || tl_cursor_skip (&rest, " <")
          || tl_cursor_skip (&rest, " => ") || tl_cursor_contains (text, ") = ")))
    continue_call (self, g_steal_pointer (&self->interrupted), text);
  else if (!self->is_in_table && tl_cursor_more (&text) && !tl_cursor_starts_with (text, "strace: "))
    tl_trace_report (self->trace, line->clock == TL_STRACE_EPOCH ? &bad_line : &foreign_line);
}

void
tl_strace_log_begin_file (TlStraceLog *self, guint32 pid)
{
  follow_finished (self);
  self->interrupted = NULL;
  self->file_pid = pid;
  self->time = (TlStraceTime){ self->trace->first != TL_TIME_MAX ? self->trace->first : 0 };
}

void
tl_strace_log_add_line (TlStraceLog *self, TlCursor text)
{
  TlStraceLine line = tl_strace_parse_line (text);
  Thread *thread;

  if (line.kind == TL_STRACE_FRAME)
    {
      tl_strace_stacks_add_frame (&self->stacks, line.rest);
      return;
    }
  follow_finished (self);
  if (line.kind == TL_STRACE_FOREIGN)
    {
      read_foreign_line (self, text, &line);
      return;
    }
  if (g_steal_pointer (&self->interrupted) != NULL)
    tl_trace_report (self->trace, &bad_line);

  self->is_in_table = FALSE;
  tl_strace_time_advance (&self->time, self->reading, &line);
  if ((thread = find_thread (self, &line)) == NULL)
    return;
  if (line.kind == TL_STRACE_CALL)
    begin_call (self, thread, &line);
  else if (line.kind == TL_STRACE_SIGNAL)
    add_mark (self, thread,
              tl_cursor_starts_with (line.rest, "SIG") ? tl_cursor_split_word (&line.rest) : line.rest);
  else if (line.kind == TL_STRACE_EXIT)
    end_thread (self, thread, line.rest);
  else if (thread->pending != NULL)
    continue_call (self, thread, line.rest);
  else
    tl_trace_report (self->trace, &stray_end);
}

void
tl_strace_log_update_source (TlStraceLog *self)
{
  self->trace->origin = self->trace->first != TL_TIME_MAX ? self->trace->first : 0;
  self->trace->source->lacks_durations = !self->has_durations;
  self->trace->source->has_file_callstacks = self->trace->addresses.len > 0;
  self->trace->source->lacks_closes = !self->has_closes;
}

void
tl_strace_log_finish (TlStraceLog *self)
{
  follow_finished (self);
  self->time.now = self->trace->last;
  for (guint32 i = 0; i < self->threads.len; i++)
    abandon_call (self, tl_vector_at (&self->threads, i));
  tl_strace_backlog_follow (&self->backlog, &self->system, self->reading->has_several);
  for (guint32 i = 0; i < self->threads.len; i++)
    tl_strace_thread_start (&tl_vector_row (&self->threads, Thread, i)->state, &self->system);
  tl_strace_log_update_source (self);
  if (!self->has_durations)
    tl_trace_report (self->trace, &no_durations);
  if (!self->system.files.has_targets)
    tl_trace_report (self->trace, &no_targets);
}

TlStraceLog *
tl_strace_log_new (TlReading *reading)
{
  TlStraceLog *self = g_new (TlStraceLog, 1);

  *self = (TlStraceLog){ reading,
                         reading->trace,
                         .backlog = TL_STRACE_BACKLOG_INIT,
                         .kinds = TL_VECTOR_INIT (Kind),
                         .threads = TL_VECTOR_INIT (Thread),
                         .finished_text = g_string_new (NULL) };
  tl_strace_system_init (&self->system, self->trace);
  tl_strace_stacks_init (&self->stacks, self->trace);
  tl_pool_init (&self->names);
  return self;
}

void
tl_strace_log_free (TlStraceLog *self)
{
  for (guint32 i = 0; i < self->threads.len; i++)
    {
      Thread *thread = tl_vector_at (&self->threads, i);

      tl_strace_thread_end (&thread->state);
      g_string_free (thread->text, TRUE);
    }
  tl_vector_clear (&self->threads);
  tl_vector_clear (&self->kinds);
  tl_id_map_clear (&self->threads_by_pid);
  tl_pool_clear (&self->names);
  g_string_free (self->finished_text, TRUE);
  tl_strace_backlog_clear (&self->backlog);
  tl_strace_stacks_clear (&self->stacks);
  tl_strace_system_clear (&self->system);
  g_free (self);
}
