/* Chrome's Trace Event JSON. Times count from the trace's origin, and keep their nanoseconds. */

#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-output.h"
#include "base/text/tl-text.h"
#include "export/tl-export-private.h"
#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-frames.h"
#include "model/tl-links.h"
#include "model/tl-messages.h"
#include "model/tl-walk.h"

/* Viewers want a thread for each row, so a track that is no thread gets an id from here on. */
#define FIRST_INVENTED_ID 1000000000

typedef struct
{
  guint64 process, thread;
} Row;

typedef struct
{
  const TlRun *run;
  const TlSnapshot *snapshot;
  GOutputStream *output;
  GString *out;
  GError *error;
  guint64 n_events, n_timed, next_id;
  Row *threads;
  GArray **lanes; /* by track, the Row of each lane; or NULL */
  TlPool used_ids;
} Writer;

static void
append_time (GString *out, const char *key, gint64 nanoseconds)
{
  g_string_append_printf (out, ",\"%s\":%s%" G_GINT64_FORMAT ".%03d", key, nanoseconds < 0 ? "-" : "",
                          ABS (nanoseconds) / 1000, (int) (ABS (nanoseconds) % 1000));
}

static void
begin_event (Writer *self, char phase, Row row, const char *name, const char *category)
{
  g_string_append_printf (
      self->out, "%s{\"ph\":\"%c\",\"pid\":%" G_GUINT64_FORMAT ",\"tid\":%" G_GUINT64_FORMAT ",\"name\":",
      self->n_events++ > 0 ? ",\n" : "\n", phase, row.process, row.thread);
  tl_text_append_json (self->out, name != NULL ? name : "");
  if (category != NULL && *category != '\0')
    tl_text_append_json (g_string_append (self->out, ",\"cat\":"), category);
}

static void
begin_timed (Writer *self, char phase, Row row, const char *name, const char *category, TlTime time)
{
  self->n_timed++;
  begin_event (self, phase, row, name, category);
  append_time (self->out, "ts", time - self->snapshot->origin);
}

static void
end_event (Writer *self)
{
  g_string_append_c (self->out, '}');
  if (self->error == NULL)
    tl_output_drain (self->output, self->out, FALSE, self->run->cancellable, &self->error);
  else
    g_string_truncate (self->out, 0);
}

/* The model keeps these values of a JSON trace as text. */
static gboolean
is_json_literal (const char *text)
{
#define NUMBER "-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?"
  static GRegex *literal;

  if (g_once_init_enter (&literal))
    g_once_init_leave (&literal,
                       g_regex_new ("^(true|false|" NUMBER "|\\[ *" NUMBER "( *, *" NUMBER "){0,15} *\\])\\z",
                                    G_REGEX_RAW, 0, NULL));
  return g_regex_match (literal, text, 0, NULL);
}

static void
append_arguments (Writer *self, TlArguments set)
{
  g_autoptr (GArray) fields = set != 0 ? tl_trace_list_arguments (self->snapshot->trace, set) : NULL;

  for (guint i = 0; fields != NULL && i < fields->len; i++)
    {
      const TlField *field = &g_array_index (fields, TlField, i);
      g_autoptr (GString) value = g_string_new (NULL);

      tl_text_append_json (g_string_append (self->out, i == 0 ? ",\"args\":{" : ","),
                           field->name != NULL ? field->name : "");
      g_string_append_c (self->out, ':');
      tl_field_append_value (field, self->snapshot->trace, value);
      if (field->kind == TL_VALUE_REAL)
        tl_text_append_json_double (self->out, field->real);
      else if (field->kind == TL_VALUE_SIGNED || field->kind == TL_VALUE_UNSIGNED
               || is_json_literal (value->str))
        g_string_append (self->out, value->str);
      else
        tl_text_append_json (self->out, value->str);
      g_string_append (self->out, i + 1 == fields->len ? "}" : "");
    }
}

static void
write_name (Writer *self, const char *kind, Row row, const char *name)
{
  begin_event (self, 'M', row, kind, NULL);
  tl_text_append_json (g_string_append (self->out, ",\"args\":{\"name\":"), name);
  g_string_append_c (self->out, '}');
  end_event (self);
}

static guint64
get_process_id (const Writer *self, guint32 process)
{
  guint64 id = tl_snapshot_get_process (self->snapshot, process)->id;

  return id < FIRST_INVENTED_ID ? id : process;
}

/* A row keeps its thread's id, unless an earlier row of its process has that. */
static Row
add_row (Writer *self, guint32 process, guint64 thread, const char *name)
{
  Row row = { get_process_id (self, process), thread };
  guint32 n_ids = tl_pool_get_n_ids (&self->used_ids);

  if (thread >= FIRST_INVENTED_ID || tl_pool_add (&self->used_ids, &row, sizeof row) < n_ids)
    row.thread = self->next_id++;
  write_name (self, "thread_name", row, name);
  return row;
}

static void
write_threads (Writer *self)
{
  const TlSnapshot *snapshot = self->snapshot;

  for (guint32 i = 1; i < snapshot->processes.len; i++)
    {
      const TlProcess *process = tl_snapshot_get_process (snapshot, i);

      if (process->name != NULL)
        write_name (self, "process_name", (Row){ get_process_id (self, i) }, process->name);
    }

  for (guint32 i = 0; i < snapshot->threads.len; i++)
    if (self->run->threads[i])
      self->threads[i] =
          add_row (self, tl_snapshot_get_thread (snapshot, i)->process,
                   tl_snapshot_get_thread (snapshot, i)->id, tl_snapshot_get_thread (snapshot, i)->name);
}

/* Slices that overlap without nesting cannot share a row, so each lane of depth 0 starts one. */
static GArray *
assign_rows (Writer *self, const TlTrackView *track)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));
  Row row = { 0 };

  for (guint lane = 0; lane < track->n_lanes; lane++)
    {
      if (track->type == &tl_scope_track_type && track->thread != TL_ANY_THREAD)
        row = self->threads[track->thread];
      else if (track->lanes[lane].depth == 0)
        row = add_row (self, tl_snapshot_get_track_process (self->snapshot, track), FIRST_INVENTED_ID,
                       tl_snapshot_get_track_name (self->snapshot, track));
      g_array_append_val (rows, row);
    }

  return rows;
}

static void
write_slices (Writer *self, guint32 index)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, index);
  g_auto (TlWalk) walk = tl_walk_begin (track, self->run->when.range);
  TlSlice slice;
  guint depth;

  self->lanes[index] = assign_rows (self, track);
  while (self->error == NULL && tl_walk_next (&walk, &slice, &depth))
    {
      const TlLaneIter *iter = &walk.levels[depth].iter;
      const TlLabel *label = tl_snapshot_get_label (self->snapshot, &slice);

      if (!tl_when_overlaps (&self->run->when, slice.start, slice.end))
        continue;

      begin_timed (self, tl_slice_is_finished (&slice) ? 'X' : 'B',
                   g_array_index (self->lanes[index], Row, iter->view - track->lanes), label->name,
                   label->category, slice.start);
      if (tl_slice_is_finished (&slice))
        append_time (self->out, "dur", slice.end - slice.start);
      append_arguments (self, tl_lane_view_get_arguments (iter->view, iter->ordinal - 1));
      end_event (self);
    }
}

/* Frames and file operations are async pairs, so that they do not count as a thread's slices. */
static void
write_pairs (Writer *self, guint32 index, const char *category)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, index);
  g_auto (TlWalk) walk = tl_walk_begin (track, self->run->when.range);
  Row row = track->thread != TL_ANY_THREAD ? self->threads[track->thread]
                                           : (Row){ get_process_id (self, track->info->process) };
  TlSlice slice;
  guint depth;

  while (self->error == NULL && tl_walk_next (&walk, &slice, &depth))
    {
      g_autofree char *name = tl_instance_dup_name (tl_instance_of (&slice, index), self->snapshot);

      for (int is_end = FALSE; is_end <= tl_slice_is_finished (&slice); is_end++)
        {
          begin_timed (self, is_end ? 'e' : 'b', row, name, category, is_end ? slice.end : slice.start);
          g_string_append_printf (self->out, ",\"id\":\"%x.%x\"", index, tl_slice_get_item (&slice));
          end_event (self);
        }
    }
}

static void
write_tracks (Writer *self)
{
  for (guint32 i = 0; i < self->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (self->snapshot, i);

      if (tl_run_takes_track (self->run, track))
        write_slices (self, i);
      else if (tl_track_type_has_frames (track->type))
        write_pairs (self, i, "frame");
      else if (track->type == &tl_file_track_type && self->run->threads[track->thread])
        write_pairs (self, i, "file");
    }
}

static gboolean
find_row (const Writer *self, TlInstance instance, Row *row)
{
  TlSubject subject = instance.track != TL_NO_TRACK && self->lanes[instance.track] != NULL
                              && tl_when_contains (&self->run->when, instance.start)
                          ? tl_subject_for_instance (self->snapshot, instance)
                          : TL_NO_SUBJECT;

  if (subject.kind != TL_SUBJECT_NONE)
    *row = g_array_index (self->lanes[instance.track], Row, subject.lane);
  return subject.kind != TL_SUBJECT_NONE;
}

static void
write_links (Writer *self)
{
  for (guint32 i = 0; i < self->snapshot->links.len && self->error == NULL; i++)
    {
      const TlLink *link = tl_rows_get (self->snapshot->links, TlLink, i);
      Row from, to;

      if (!find_row (self, link->from, &from) || !find_row (self, link->to, &to))
        continue;

      begin_timed (self, 's', from, "link", "link", link->from.start);
      g_string_append_printf (self->out, ",\"id\":%u", i);
      end_event (self);
      begin_timed (self, 'f', to, "link", "link", link->to.start);
      g_string_append_printf (self->out, ",\"id\":%u,\"bp\":\"e\"", i);
      end_event (self);
    }
}

static void
write_instant (Writer *self, guint32 thread, TlTime time, TlText text, const char *category,
               TlArguments arguments)
{
  if (!self->run->threads[thread] || !tl_when_contains (&self->run->when, time))
    return;

  begin_timed (self, 'i', self->threads[thread], tl_snapshot_get_text (self->snapshot, text), category, time);
  append_arguments (self, arguments);
  end_event (self);
}

static void
write_messages (Writer *self)
{
  for (guint32 i = 0; i < self->snapshot->marks.len; i++)
    {
      const TlMark *mark = tl_rows_get (self->snapshot->marks, TlMark, i);

      write_instant (self, mark->thread, mark->time, mark->text, "bookmark", mark->arguments);
    }

  for (guint32 i = 0; i < self->snapshot->logs.len; i++)
    {
      const TlLog *log = tl_rows_get (self->snapshot->logs, TlLog, i);

      write_instant (self, log->thread, log->time, log->text, "log", 0);
    }
}

static void
write_counter (Writer *self, const TlCounterView *counter)
{
  Row row = { self->snapshot->processes.len > 1 ? get_process_id (self, 1) : 0 };
  guint32 end = tl_counter_view_count_before (counter, self->run->when.range.to);

  for (guint32 i = tl_counter_view_count_before (counter, self->run->when.range.from);
       i < end && self->error == NULL; i++)
    if (isfinite (tl_counter_view_get (counter, i)))
      {
        begin_timed (self, 'C', row, tl_trace_get_name (self->snapshot->trace, counter->name), NULL,
                     tl_rows_get (counter->values, TlCounterValue, i)->time);
        tl_text_append_json_double (g_string_append (self->out, ",\"args\":{\"value\":"),
                                    tl_counter_view_get (counter, i));
        g_string_append_c (self->out, '}');
        end_event (self);
      }
}

gboolean
tl_export_chrome (const TlExport *export, const TlRun *run, GOutputStream *output, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autoptr (GString) out = g_string_new ("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  g_autofree Row *threads = g_new0 (Row, snapshot->threads.len + 1);
  g_autofree GArray **lanes = g_new0 (GArray *, snapshot->tracks->len + 1);
  Writer self = {
    run, snapshot, output, out, .next_id = FIRST_INVENTED_ID, .threads = threads, .lanes = lanes
  };

  tl_pool_init (&self.used_ids);
  write_threads (&self);
  write_tracks (&self);
  write_links (&self);
  write_messages (&self);
  for (guint i = 0; i < snapshot->counters->len; i++)
    write_counter (&self, &g_array_index (snapshot->counters, TlCounterView, i));

  tl_pool_clear (&self.used_ids);
  for (guint i = 0; i < snapshot->tracks->len; i++)
    g_clear_pointer (&lanes[i], g_array_unref);

  if (self.error == NULL && self.n_timed == 0)
    g_set_error_literal (
        &self.error, TL_ERROR, TL_ERROR_NO_DATA,
        _ ("the trace has nothing that Chrome JSON can hold. For samples or allocations, export to pprof"));
  if (self.error != NULL)
    {
      g_propagate_error (error, self.error);
      return FALSE;
    }

  return tl_output_drain (output, g_string_append (out, "\n]}\n"), TRUE, run->cancellable, error);
}
