/* Puts a log's lines together into calls, each on its thread and at its time. */

#include "readers/strace/tl-strace.h"

#include <glib/gi18n.h>

#include "base/tl-pages.h"
#include "model/tl-metadata.h"
#include "readers/strace/tl-strace-backlog.h"
#include "readers/strace/tl-strace-line.h"
#include "readers/strace/tl-strace-stacks.h"
#include "readers/tl-feed.h"

#define DAY ((TlTime) 86400 * 1000000000)
/* What each line takes in a log without times. */
#define NOMINAL_STEP 1000
/* How much of a call's text its slice keeps. */
#define LONGEST_TEXT 400
/* How many calls wait for a child's parent to become known. */
#define LONGEST_WAIT 200000

static const TlAnomaly cut_line = { "truncated", TL_SEVERITY_DAMAGE,
                                    N_ ("A line is cut short, or longer than 64 MiB") };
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
static const TlAnomaly no_times = {
  "no-times", TL_SEVERITY_ADVICE,
  N_ ("The log has no times, so the timeline shows only the order of the calls. Add -ttt to strace")
};
static const TlAnomaly coarse_times = {
  "coarse-times", TL_SEVERITY_ADVICE, N_ ("The log’s times are whole seconds. Give strace -ttt instead of -t")
};
static const TlAnomaly relative_parts = {
  "relative-times", TL_SEVERITY_ADVICE,
  N_ ("The times of -r cannot be lined up across files. Give strace -ttt instead")
};
static const TlAnomaly no_durations = { "no-durations", TL_SEVERITY_ADVICE,
                                        N_ ("The log does not say how long calls took. Add -T to strace") };
static const TlAnomaly no_targets = {
  "no-paths", TL_SEVERITY_ADVICE,
  N_ ("The log names only the files that it opens, some by relative paths. Add -y to strace")
};

static const TlRecordingHint hints[] = {
  { "modules", N_ ("Add -k to strace to record the callstack of each call.") },
  { NULL },
};

typedef struct
{
  guint32 label;
  guint event;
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

typedef struct
{
  TlReading *reading;
  TlTrace *trace;
  TlStraceSystem system;
  TlStraceStacks stacks;
  TlStraceBacklog backlog;

  TlPool names;
  TlColumn kinds; /* by name, less one */
  TlColumn threads;
  TlIdMap threads_by_pid; /* to a row plus one */
  guint32 first_alive;
  guint n_spawning;
  guint n_orphans;

  guint32 file_pid; /* that in the name of a file of -ff */
  TlTime now;
  TlTime day;
  gboolean has_durations;
  gboolean has_closes;
  gboolean is_in_table;
  Thread *interrupted;

  /* The last call, which waits for the frames below it. */
  TlStraceCall finished;
  GString *finished_text;
} Reader;

static const Kind *
get_kind (Reader *self, TlCursor name)
{
  guint32 id = tl_pool_add (&self->names, name.at, tl_cursor_left (&name));

  if (id > self->kinds.len)
    {
      const char *text = tl_trace_intern_span (self->trace, name);

      *tl_column_add (&self->kinds, Kind) =
          (Kind){ tl_trace_add_label (self->trace, &(TlLabel){ text, "syscall" }),
                  self->trace->event_counts->len, tl_strace_rule_find (text) };
      g_array_append_vals (self->trace->event_counts, &(TlEventCount){ text }, 1);
    }
  return tl_column_at (&self->kinds, id - 1);
}

static Thread *
add_thread (Reader *self, guint32 pid)
{
  Thread *thread;

  if (self->threads.len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      return NULL;
    }
  thread = tl_column_append (&self->threads);
  *thread = (Thread){ { pid, tl_trace_add_thread (self->trace, pid) },
                      .busy_until = TL_TIME_MIN,
                      .text = g_string_new (NULL) };
  thread->lane = tl_track_add_lane (tl_trace_add_track (self->trace, TL_TRACK_THREAD, thread->state.index));
  tl_id_map_insert (&self->threads_by_pid, pid, self->threads.len);
  return thread;
}

static Thread *
look_up_thread (Reader *self, guint32 pid)
{
  guint32 number = tl_id_map_lookup (&self->threads_by_pid, pid);

  return number != 0 ? tl_column_at (&self->threads, number - 1) : NULL;
}

static gboolean
is_spawning (const Thread *thread)
{
  return thread->pending != NULL && tl_strace_rule_spawns (thread->pending->rule);
}

/* On standard error, lines have a process id only while there are several. So the first process learns its
 * own from the first id that cannot be a child's. */
static Thread *
find_thread (Reader *self, const TlStraceLine *line)
{
  guint32 pid = line->pid != 0 ? line->pid : self->file_pid;
  Thread *thread = look_up_thread (self, pid), *nameless;

  if (pid == 0)
    {
      while (self->first_alive + 1 < self->threads.len
             && tl_column_row (&self->threads, Thread, self->first_alive)->has_exited)
        self->first_alive++;
      return self->threads.len > 0 ? tl_column_at (&self->threads, self->first_alive) : add_thread (self, 0);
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
follow (Reader *self, const TlStraceCall *call)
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
follow_finished (Reader *self)
{
  self->finished.callstack = tl_strace_stacks_take (&self->stacks);
  if (self->finished.rule != NULL)
    follow (self, &self->finished);
  self->finished.rule = NULL;
}

static void
follow_moment (Reader *self, const TlStraceRule *rule, Thread *thread, TlTime time, TlCursor arguments)
{
  follow (self, &(TlStraceCall){ rule, &thread->state, time, time, arguments, tl_cursor (NULL, 0) });
}

static Thread *
adopt_child (Reader *self, Thread *parent, TlCursor arguments, TlCursor result)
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
add_slice (Reader *self, Thread *thread, guint32 item, TlTime end, TlCursor text)
{
  const char *valid_end;
  char *summary;

  tl_trace_reach (self->trace, thread->busy_until = end);
  if (thread->lane == NULL)
    return;
  g_utf8_validate_len ((const char *) text.at, MIN (tl_cursor_left (&text), LONGEST_TEXT), &valid_end);
  summary = tl_arena_alloc (&self->trace->arena, valid_end - (const char *) text.at + 1);
  memcpy (summary, text.at, valid_end - (const char *) text.at);
  thread->lane->open_arguments = tl_trace_add_record (self->trace);
  tl_trace_set_record (self->trace, thread->lane->open_arguments, summary, NULL, 0);
  tl_lane_append (thread->lane, thread->start, end, item);
}

/* @text is all that follows the opening parenthesis. A call that did not return has no @result. */
static void
end_call (Reader *self, Thread *thread, TlCursor text, TlCursor arguments, const TlCursor *result,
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
             result != NULL ? end : MAX (self->now, thread->start), text);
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
abandon_call (Reader *self, Thread *thread)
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
continue_call (Reader *self, Thread *thread, TlCursor text)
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
begin_call (Reader *self, Thread *thread, const TlStraceLine *line)
{
  abandon_call (self, thread);
  thread->pending = get_kind (self, line->name);

  thread->start = MAX (self->now, thread->busy_until);
  g_string_truncate (thread->text, 0);
  g_array_index (self->trace->event_counts, TlEventCount, thread->pending->event).count++;
  self->n_spawning += is_spawning (thread);
  if (tl_strace_rule_closes (thread->pending->rule))
    {
      self->has_closes = TRUE;
      follow_moment (self, &tl_strace_release_rule, thread, thread->start, line->rest);
    }
  continue_call (self, thread, line->rest);
}

static void
add_mark (Reader *self, Thread *thread, TlCursor text)
{
  *tl_column_add (&self->trace->marks, TlMark) =
      (TlMark){ self->now, tl_trace_intern_span (self->trace, text), thread->state.index };
}

static void
end_thread (Reader *self, Thread *thread, TlCursor text)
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
  follow_moment (self, &tl_strace_exit_rule, thread, MAX (self->now, thread->busy_until),
                 tl_cursor (NULL, 0));
}

static void
note_once (Reader *self, const TlAnomaly *advice)
{
  if (self->threads.len == 0)
    tl_trace_report (self->trace, advice);
}

static void
read_time (Reader *self, const TlStraceLine *line)
{
  TlTime time = line->time;

  if (line->clock == TL_STRACE_NO_CLOCK)
    {
      note_once (self, &no_times);
      time = MAX (self->now, self->trace->last) + NOMINAL_STEP;
    }
  else if (line->clock == TL_STRACE_RELATIVE)
    {
      if (self->reading->has_several)
        note_once (self, &relative_parts);
      time = self->now + MIN (time, 2 * TL_TIME_REACH);
    }
  else if (line->clock == TL_STRACE_TIME_OF_DAY)
    {
      self->day += self->day + time < self->now - DAY / 2 ? DAY : 0;
      time += self->day;
    }
  if (line->clock != TL_STRACE_NO_CLOCK && !line->has_fraction)
    {
      note_once (self, &coarse_times);
      /* The calls of one second follow each other, instead of piling up at its start. */
      time = self->reading->has_several ? time : MAX (time, self->trace->last);
    }

  if (!tl_trace_can_reach (self->trace, time))
    tl_trace_report (self->trace, &tl_impossible_time);
  else
    self->now = time;

  tl_trace_reach (self->trace, self->now);
}

static void
read_foreign_line (Reader *self, TlCursor text, const TlStraceLine *line)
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

static void
read_line (Reader *self, TlCursor text)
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
  read_time (self, &line);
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

static void
update_traits (Reader *self)
{
  self->trace->origin = self->trace->first != TL_TIME_MAX ? self->trace->first : 0;
  self->trace->traits.lacks_durations = !self->has_durations;
  self->trace->traits.has_file_callstacks = self->trace->addresses.len > 0;
  self->trace->traits.lacks_closes = !self->has_closes;
}

/* The process id at the end of a name such as "log.123" or "log.123.gz", or 0. @stem is what precedes it. */
static guint32
split_name (const char *name, TlCursor *stem)
{
  TlCursor suffix;
  guint64 pid;

  *stem = tl_cursor_for_text (name);
  tl_cursor_skip_suffix (stem, ".gz");
  return tl_cursor_split_last (stem, '.', &suffix) && tl_cursor_scan_digits (&suffix, 10, &pid) > 0
                 && !tl_cursor_more (&suffix) && pid <= G_MAXINT32
             ? pid
             : 0;
}

static gboolean
read_file (Reader *self, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (self->reading);
  g_autofree char *name = self->reading->file != NULL ? g_file_get_basename (self->reading->file) : NULL;
  TlCursor text;

  self->file_pid = self->reading->has_several ? split_name (name, &text) : 0;
  self->now = self->trace->first != TL_TIME_MAX ? self->trace->first : 0;
  self->day = 0;
  for (guint n_lines = 1; tl_feed_take_line (&feed, &text); n_lines++)
    {
      while (tl_cursor_skip_suffix (&text, " "))
        continue;
      if (text.failed && !tl_strace_line_is_whole (text))
        tl_trace_report (self->trace, &cut_line);
      else
        read_line (self, text);
      if ((n_lines % 1024 == 0 || !tl_cursor_more (&feed.unread))
          && tl_reading_wants_snapshot (self->reading))
        {
          update_traits (self);
          self->reading->publish (self->reading);
        }
    }
  follow_finished (self);
  self->interrupted = NULL;
  return tl_feed_finish (&feed, error);
}

static void
finish (Reader *self)
{
  self->now = self->trace->last;
  for (guint32 i = 0; i < self->threads.len; i++)
    abandon_call (self, tl_column_at (&self->threads, i));
  tl_strace_backlog_follow (&self->backlog, &self->system, self->reading->has_several);
  update_traits (self);
  if (!self->has_durations)
    tl_trace_report (self->trace, &no_durations);
  if (!self->system.has_targets)
    tl_trace_report (self->trace, &no_targets);
}

static void
reader_clear (Reader *self)
{
  for (guint32 i = 0; i < self->threads.len; i++)
    {
      Thread *thread = tl_column_at (&self->threads, i);

      tl_strace_thread_end (&thread->state);
      g_string_free (thread->text, TRUE);
    }
  tl_column_clear (&self->threads);
  tl_column_clear (&self->kinds);
  tl_id_map_clear (&self->threads_by_pid);
  tl_pool_clear (&self->names);
  g_string_free (self->finished_text, TRUE);
  tl_strace_backlog_clear (&self->backlog);
  tl_strace_stacks_clear (&self->stacks);
  tl_strace_system_clear (&self->system);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

static gboolean
read_log (TlReading *reading, GError **error)
{
  g_auto (Reader) self = { reading,
                           reading->trace,
                           .backlog = TL_STRACE_BACKLOG_INIT,
                           .kinds = TL_COLUMN_INIT (Kind),
                           .threads = TL_COLUMN_INIT (Thread),
                           .finished_text = g_string_new (NULL) };

  tl_strace_system_init (&self.system, self.trace);
  tl_strace_stacks_init (&self.stacks, self.trace);
  tl_pool_init (&self.names);
  self.trace->traits.platform = "Linux";
  self.trace->traits.hints = hints;
  do
    if (!read_file (&self, error))
      return FALSE;
  while (reading->has_several && reading->advance (reading));
  finish (&self);
  return tl_pages_check (error);
}

/* The program's own output may come first, and a first call may be longer than the head. */
static gboolean
recognise (TlCursor head)
{
  while (tl_cursor_more (&head))
    {
      TlCursor text = tl_cursor_split_at (&head, '\n'), result;
      TlStraceEnding ending;
      TlStraceLine line;
      gint64 number;

      tl_cursor_skip_suffix (&text, "\r");
      line = tl_strace_parse_line (text);
      if (line.kind == TL_STRACE_EXIT
          && (tl_cursor_starts_with (line.rest, "exited with")
              || tl_cursor_starts_with (line.rest, "killed by")))
        return TRUE;
      if (line.kind != TL_STRACE_CALL)
        continue;
      if (line.clock != TL_STRACE_NO_CLOCK
          || (tl_cursor_is (line.name, "execve") && tl_cursor_peek (line.rest) == '"'))
        return TRUE;
      ending = tl_strace_parse_ending (&line.rest, &result, &number);
      if (ending == TL_STRACE_RETURNED
              ? tl_strace_parse_number (result, &number) && !tl_cursor_skip_suffix (&result, ";")
              : ending != TL_STRACE_INTERRUPTED)
        return TRUE;
    }
  return FALSE;
}

static gboolean
joins (const char *name, const char *other)
{
  TlCursor stem, other_stem;

  return split_name (name, &stem) != 0 && split_name (other, &other_stem) != 0
         && tl_cursor_left (&stem) == tl_cursor_left (&other_stem)
         && strncmp (name, other, tl_cursor_left (&stem)) == 0;
}

const TlReader tl_strace_reader = {
  .name = "strace", .recognise = recognise, .read = read_log, .joins = joins
};
