/* Scopes, stages and labels, and the things that have only a moment. */

#include <glib/gi18n.h>
#include <math.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-scan.h"
#include "model/tl-memory.h"
#include "readers/intervals/tl-intervals-private.h"

const TlAnomaly tl_too_many_tracks = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Events were left out, because there are more than 65535 threads, queues or counters")
};

static const TlAnomaly several_hosts = { "several-hosts", TL_SEVERITY_ADVICE,
                                         N_ ("The files are from different hosts, whose clocks cannot be "
                                             "aligned, so compare times only within one host") };

static void
free_stage (gpointer data)
{
  TlStageState *stage = data;

  tl_vector_clear (&stage->slices);
  tl_vector_clear (&stage->edges);
  tl_vector_clear (&stage->packed.words);
  g_free (stage);
}

TlIntervals *
tl_intervals_new (TlTrace *trace, gboolean sets_origin)
{
  TlIntervals *self = g_new (TlIntervals, 1);

  *self = (TlIntervals){ trace,
                         sets_origin,
                         .scope_states = g_array_new (FALSE, TRUE, sizeof (TlScopeState)),
                         .span = { TL_TIME_MAX, TL_TIME_MIN },
                         .stages = g_ptr_array_new_with_free_func (free_stage),
                         .labels = g_array_new (FALSE, FALSE, sizeof (guint32)),
                         .scratch = g_string_new (NULL),
                         .marks = TL_VECTOR_INIT (TlStagedMark),
                         .series = TL_VECTOR_INIT (TlStagedSeries),
                         .samples = TL_VECTOR_INIT (TlStagedSample),
                         .switches = TL_VECTOR_INIT (TlStagedSwitch),
                         .calls = TL_VECTOR_INIT (TlStagedCall),
                         .ops = TL_VECTOR_INIT (TlLinkedOp),
                         .flows = TL_VECTOR_INIT (TlFlowPoint) };
  tl_pool_init (&self->scopes);
  tl_pool_init (&self->process_keys);
  tl_pool_init (&self->stage_keys);
  tl_pool_init (&self->label_keys);
  g_ptr_array_add (self->stages, g_new0 (TlStageState, 1));
  tl_intervals_enter_scope (self, "", TL_UNKNOWN_ID);
  return self;
}

void
tl_intervals_free (TlIntervals *self)
{
  TlPool *pools[] = { &self->scopes, &self->process_keys, &self->stage_keys, &self->label_keys };
  TlVector *columns[] = { &self->marks, &self->series, &self->samples, &self->switches,
                          &self->calls, &self->ops,    &self->flows };

  for (guint32 i = 0; i < self->series.len; i++)
    tl_vector_clear (&tl_vector_row (&self->series, TlStagedSeries, i)->values);
  tl_id_map_clear (&self->series_by_key);

  for (gsize i = 0; i < G_N_ELEMENTS (pools); i++)
    tl_pool_clear (pools[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    tl_vector_clear (columns[i]);
  tl_id_map_clear (&self->ops_by_dispatch);
  g_array_unref (self->scope_states);
  g_ptr_array_unref (self->stages);
  g_array_unref (self->labels);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

gboolean
tl_intervals_has_events (const TlIntervals *self)
{
  return self->span.from <= self->span.to;
}

void
tl_intervals_enter_scope (TlIntervals *self, const char *name, guint64 process)
{
  self->scope = tl_pool_add (&self->scopes, name, strlen (name));
  if (self->scope >= self->scope_states->len || process != TL_UNKNOWN_ID)
    {
      g_array_set_size (self->scope_states, MAX (self->scope + 1, self->scope_states->len));
      tl_intervals_get_scope (self, self->scope)->process = process;
    }
}

void
tl_intervals_set_scope_title (TlIntervals *self, const char *title)
{
  tl_intervals_get_scope (self, self->scope)->title = title;
}

void
tl_intervals_set_scope_epoch (TlIntervals *self, TlTime epoch)
{
  tl_intervals_get_scope (self, self->scope)->has_epoch = TRUE;
  tl_intervals_get_scope (self, self->scope)->epoch = epoch;
}

void
tl_intervals_note_host (TlIntervals *self, TlCursor name)
{
  const char *host = tl_trace_intern_span (self->trace, name);

  if (self->trace->source->host == NULL)
    tl_trace_set_property (self->trace,
                           (TlField){ "Host", TL_VALUE_TEXT, .text = self->trace->source->host = host });
  else if (self->trace->source->host != host)
    tl_trace_report (self->trace, &several_hosts);
}

void
tl_intervals_count (TlIntervals *self, const char *kind, guint64 count)
{
  tl_trace_get_event_count (self->trace, kind)->count += count;
}

void
tl_intervals_count_skipped (TlIntervals *self, const char *kind, guint64 count)
{
  tl_intervals_count (self, kind, count);
  tl_trace_get_event_count (self->trace, kind)->is_skipped = TRUE;
}

/* The categories are PyTorch's, and those of ROCm's markers. PyTorch can also mark its operators for ROCm. */
static TlLabelRole
find_role (TlCursor name, TlCursor category)
{
  gboolean is_marker = tl_cursor_starts_with (category, "MARKER") || tl_cursor_is (category, "marker")
                       || tl_cursor_is (category, "marker_api");

  if (tl_cursor_is (category, "cpu_op") || tl_cursor_is (category, "Operator")
      || (is_marker && tl_cursor_starts_with (name, "aten::")))
    return TL_LABEL_OPERATOR;
  if (tl_cursor_is (category, "python_function") && tl_cursor_starts_with (name, "nn.Module: "))
    return TL_LABEL_MODULE;

  return is_marker || tl_cursor_is (category, "user_annotation") ? TL_LABEL_ANNOTATION : TL_LABEL_PLAIN;
}

guint32
tl_intervals_get_label (TlIntervals *self, TlCursor name, TlCursor category)
{
  gsize split = tl_cursor_left (&category), size = split + 1 + tl_cursor_left (&name);
  char *key = g_string_set_size (self->scratch, size)->str;
  guint32 number;

  memcpy (key, category.at, split);
  key[split] = '\0';
  memcpy (key + split + 1, name.at, tl_cursor_left (&name));
  if ((number = tl_pool_add (&self->label_keys, key, size)) > self->labels->len)
    {
      guint32 label =
          tl_trace_add_label (self->trace, &(TlLabel){ tl_trace_intern_span (self->trace, name),
                                                       tl_trace_intern_span (self->trace, category),
                                                       .role = find_role (name, category) });

      g_array_append_val (self->labels, label);
    }
  return g_array_index (self->labels, guint32, number - 1);
}

TlStage
tl_intervals_get_stage (TlIntervals *self, TlStageKey key)
{
  TlStageState *state;
  TlStage stage;

  if (memcmp (&key, &tl_intervals_get_state (self, self->last_stage)->key, sizeof key) == 0)
    return self->last_stage;
  if ((stage = tl_pool_add (&self->stage_keys, &key, sizeof key)) > TL_MAX_THREADS
      || (stage == self->stages->len && self->trace->threads.len == TL_MAX_THREADS)
      || stage > self->stages->len)
    {
      tl_trace_report (self->trace, &tl_too_many_tracks);
      return 0;
    }
  if (stage == self->stages->len)
    {
      state = g_new (TlStageState, 1);
      *state = (TlStageState){ key,
                               .slices = key.kind == TL_STAGE_ASYNC ? TL_VECTOR_INIT (TlKeyedInterval)
                                                                    : TL_VECTOR_INIT (TlInterval),
                               .edges = TL_VECTOR_INIT (TlEdge),
                               .packed = { TL_VECTOR_INIT (guint32), TL_TIME_MIN },
                               .launcher = TL_UNKNOWN_ID,
                               .track = TL_NO_TRACK,
                               .overflow = TL_NO_TRACK };
      if (key.kind == TL_STAGE_THREAD)
        state->thread = tl_trace_add_thread (self->trace, key.id);
      g_ptr_array_add (self->stages, state);
    }
  return self->last_stage = stage;
}

TlStage
tl_intervals_get_thread (TlIntervals *self, guint64 process, guint64 thread)
{
  return tl_intervals_get_stage (
      self, (TlStageKey){ process, thread, .scope = self->scope, .kind = TL_STAGE_THREAD });
}

TlStage
tl_intervals_get_async_track (TlIntervals *self, guint64 process, const char *name)
{
  const char *interned = tl_trace_intern (self->trace, name);
  TlStage stage = tl_intervals_get_stage (
      self, (TlStageKey){ process, 0, (guintptr) interned, self->scope, .kind = TL_STAGE_ASYNC });

  tl_intervals_name_track (self, stage, interned);
  return stage;
}

TlStage
tl_intervals_get_nested_track (TlIntervals *self, guint64 process, guint64 id, const char *name)
{
  TlStage stage = tl_intervals_get_stage (
      self, (TlStageKey){ process, id, .scope = self->scope, .kind = TL_STAGE_NESTED });

  tl_intervals_name_track (self, stage, tl_trace_intern (self->trace, name));
  return stage;
}

void
tl_intervals_move_thread (TlIntervals *self, TlStage stage, guint64 process)
{
  if (stage != 0)
    tl_intervals_get_state (self, stage)->key.process = process;
}

TlStage
tl_intervals_get_queue (TlIntervals *self, guint64 process, guint64 device, guint64 queue)
{
  return tl_intervals_get_stage (self,
                                 (TlStageKey){ process, device, queue, self->scope, .kind = TL_STAGE_QUEUE });
}

void
tl_intervals_name_track (TlIntervals *self, TlStage stage, const char *name)
{
  tl_intervals_get_state (self, stage)->name = name;
}

guint32
tl_intervals_get_process_row (TlIntervals *self, guint32 scope, guint64 process)
{
  guint32 row;

  if (self->trace->only_process != 0)
    return self->trace->only_process;

  row = tl_pool_add (&self->process_keys, (guint64[]){ scope, process }, 2 * sizeof (guint64));
  if (row == self->trace->processes.len)
    {
      TlProcess *added = tl_trace_edit_process (self->trace, tl_trace_add_process (self->trace, process));

      added->label = added->title;
    }
  return row;
}

TlProcess *
tl_intervals_edit_process (TlIntervals *self, guint64 process)
{
  return tl_trace_edit_process (self->trace, tl_intervals_get_process_row (self, self->scope, process));
}

void
tl_intervals_name_process (TlIntervals *self, guint64 process, const char *name)
{
  tl_trace_name_process (self->trace, tl_intervals_get_process_row (self, self->scope, process), process,
                         name);
}

guint64
tl_intervals_get_process (const TlIntervals *self, const TlStageState *stage)
{
  return stage->key.process != TL_UNKNOWN_ID ? stage->key.process
                                             : tl_intervals_get_scope (self, stage->key.scope)->process;
}

TlThread *
tl_intervals_edit_thread (TlIntervals *self, TlStage stage)
{
  const TlStageState *state = tl_intervals_get_state (self, stage);

  return stage != 0 && state->key.kind == TL_STAGE_THREAD ? tl_trace_edit_thread (self->trace, state->thread)
                                                          : NULL;
}

gboolean
tl_intervals_add (TlIntervals *self, TlStage stage, TlInterval interval)
{
  if (stage == 0 || !tl_intervals_reach (self, interval.start, interval.end))
    return FALSE;
  *tl_vector_add (&tl_intervals_get_state (self, stage)->slices, TlInterval) = interval;
  return TRUE;
}

void
tl_intervals_add_mark (TlIntervals *self, TlStage stage, TlTime time, const char *text, guint32 arguments)
{
  if (stage != 0 && tl_intervals_reach (self, time, time))
    *tl_vector_add (&self->marks, TlStagedMark) =
        (TlStagedMark){ { time, tl_trace_add_text (self->trace, text),
                          tl_intervals_get_state (self, stage)->thread, .arguments = arguments },
                        self->scope };
}

TlSortItem *
tl_intervals_order_by_time (const TlVector *rows)
{
  TlSortItem *order = tl_pages_new (TlSortItem, rows->len);
  gboolean is_sorted = TRUE;

  for (guint32 i = 0; i < rows->len; i++)
    {
      order[i] = (TlSortItem){ tl_sort_key_from_int (*tl_vector_row (rows, TlTime, i)), i };
      is_sorted &= i == 0 || order[i - 1].key <= order[i].key;
    }
  if (!is_sorted)
    tl_sort (order, rows->len);
  return order;
}

static void
build_marks (TlIntervals *self)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&self->marks);

  for (guint32 i = 0; i < self->marks.len; i++)
    tl_trace_add_row (self->trace, &tl_marks_table,
                      &tl_vector_row (&self->marks, TlStagedMark, order[i].row)->mark);
}

void
tl_intervals_finish (TlIntervals *self)
{
  tl_intervals_settle_times (self);
  build_marks (self);
  tl_intervals_build_counters (self);
  tl_intervals_build_samples (self);
  tl_intervals_build_schedule (self);
  tl_intervals_find_launches (self);
  tl_intervals_stage_gpu_ops (self);
  tl_intervals_build_lanes (self);
  tl_intervals_build_links (self);
}
