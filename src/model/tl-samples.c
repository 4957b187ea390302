#include "model/tl-samples.h"

#include <glib/gi18n.h>

static const TlAnomaly lost_samples = { "lost-samples", TL_SEVERITY_NOTE,
                                        N_ ("The recorder lost samples, because its buffer was full") };

static const TlFieldInfo event_fields[] = {
  TL_FIELD (TlSampleEvent, name, TL_TYPE_STRING),
  TL_FIELD (TlSampleEvent, family, TL_TYPE_STRING),
  TL_FIELD (TlSampleEvent, source, TL_TYPE_ROW, &tl_sources_table),
  TL_FIELD (TlSampleEvent, n_samples, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlSampleEvent, weighs_time, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSampleEvent, is_derived, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSampleEvent, weighs_bytes, TL_TYPE_BOOLEAN),
  TL_INTERNAL_FIELD (TlSampleEvent, weight_per_sample, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlSampleEvent, n_without_stack, TL_TYPE_NUMBER),
  TL_INTERNAL_FIELD (TlSampleEvent, n_timeless, TL_TYPE_NUMBER),
  { NULL },
};

static const TlFieldInfo context_fields[] = {
  TL_FIELD (TlSampleContext, command, TL_TYPE_TEXT),
  TL_FIELD (TlSampleContext, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlSampleContext, event, TL_TYPE_ROW, &tl_sample_events_table),
  { NULL },
};

static const TlFieldInfo sample_fields[] = {
  TL_FIELD (TlSample, time, TL_TYPE_TIME),
  TL_FIELD (TlSample, weight, TL_TYPE_NUMBER),
  TL_FIELD (TlSample, pc, TL_TYPE_ADDRESS),
  TL_FIELD (TlSample, context, TL_TYPE_ROW, &tl_sample_contexts_table),
  TL_FIELD (TlSample, recorded, TL_TYPE_ROW, &tl_stack_nodes_table),
  TL_FIELD (TlSample, unwound, TL_TYPE_ROW, &tl_stack_nodes_table),
  TL_FIELD (TlSample, is_cut, TL_TYPE_BOOLEAN),
  { NULL },
};

static const TlFieldInfo stack_copy_fields[] = {
  TL_FIELD (TlStackCopy, sample, TL_TYPE_ROW, &tl_samples_table),
  TL_FIELD (TlStackCopy, space, TL_TYPE_ROW, &tl_mappings_table),
  TL_FIELD (TlStackCopy, stack, TL_TYPE_BLOB),
  { NULL },
};

const TlTableInfo tl_sample_events_table = { TL_TABLE (sample_events, TlSampleEvent), event_fields,
                                             .is_edited = TRUE };
const TlTableInfo tl_sample_contexts_table = { TL_TABLE (sample_contexts, TlSampleContext), context_fields,
                                               .has_none_row = TRUE };
const TlTableInfo tl_samples_table = { TL_TABLE (samples, TlSample), sample_fields };
const TlTableInfo tl_stack_copies_table = { TL_TABLE (stack_copies, TlStackCopy), stack_copy_fields };

const TlTrackType tl_sample_track_type = { N_ ("Samples"), N_ ("Sample"), TL_LAYOUT_MOMENTS,
                                           &tl_samples_table };

/* "cpu_atom/cycles/" names a PMU and its event, and "cpu-clock/freq=1000/" an event and its settings. */
static gboolean
starts_with_pmu (const char *const *parts)
{
  static const char *const core_pmus[] = { "cpu", "cpu_core", "cpu_atom", "cpu_lowpower", NULL };
  static const char *const switches[] = { "inherit", "no-inherit", "overwrite", "no-overwrite",
                                          "percore", "aux-output", NULL };
  g_autofree char *first = g_strndup (parts[1], strcspn (parts[1], ","));

  return g_strv_contains (core_pmus, parts[0]) || g_str_has_prefix (parts[0], "armv")
         || (strchr (first, '=') == NULL && !g_strv_contains (switches, first));
}

void
tl_trace_name_sample_event (TlTrace *trace, guint32 event, const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", -1);
  TlSampleEvent *row = tl_trace_edit_sample_event (trace, event);

  row->name = tl_trace_intern (trace, name);
  row->family =
      g_strv_length (parts) == 3 && *parts[1] != '\0' && starts_with_pmu ((const char *const *) parts)
          ? tl_trace_take_text (trace, g_strjoin (":", parts[1], *parts[2] != '\0' ? parts[2] : NULL, NULL))
          : NULL;
}

/* Returns NULL past the limit on lanes. */
static TlLane *
get_lane (TlTrace *trace, guint32 index)
{
  TlThread *thread = tl_trace_edit_thread (trace, index);

  if (G_UNLIKELY (thread->sample_track == NULL))
    {
      if (trace->n_lanes >= TL_MAX_LANES)
        return NULL;
      thread->sample_track = tl_trace_add_track (trace, &tl_sample_track_type, index);
      tl_track_add_lane (thread->sample_track);
    }
  return thread->sample_track->lanes->len > 0 ? tl_track_get_lane (thread->sample_track, 0) : NULL;
}

TlSample *
tl_trace_add_sample (TlTrace *trace, const TlSampleContext *context, TlTime time, guint64 weight)
{
  TlSampleEvent *event = tl_trace_edit_sample_event (trace, context->event);
  TlLane *lane = event->is_derived ? NULL : get_lane (trace, context->thread);
  TlSample *sample = tl_vector_append (&trace->samples);

  *sample = (TlSample){ lane != NULL ? MAX (time, tl_lane_get_end (lane)) : time, weight,
                        .context = tl_trace_intern_row (trace, &tl_sample_contexts_table, context) };
  if (lane != NULL)
    tl_lane_append (lane, sample->time, sample->time, trace->samples.len - 1);
  event->n_samples += tl_sample_event_count (event, weight);
  tl_trace_reach (trace, sample->time);
  if (!trace->has_own_origin)
    trace->origin = trace->first;
  return sample;
}

void
tl_trace_set_lost_samples (TlTrace *trace, guint64 count)
{
  trace->source->n_lost_samples = count;
  tl_trace_set_property (trace, (TlField){ "LostSamples", TL_VALUE_UNSIGNED, .natural = count });
  tl_diagnostics_add (&trace->diagnostics, &lost_samples, count);
}

guint32
tl_trace_join_stacks (TlTrace *trace, guint32 callers, guint32 inner)
{
  const TlStackNode *node = tl_vector_at (&trace->stack_nodes, inner);

  if (inner == 0)
    return callers;
  return tl_trace_add_stack_node (trace, tl_trace_join_stacks (trace, callers, node->caller), node->address);
}

/* The events of a profile without times are several measures of the same samples. */
guint64
tl_snapshot_count_samples (const TlSnapshot *snapshot)
{
  guint64 count = 0;

  for (guint32 i = 0; i < snapshot->sample_events.len; i++)
    {
      const TlSampleEvent *event = tl_snapshot_get_sample_event (snapshot, i);

      if (!event->is_derived)
        count = snapshot->has_times ? count + event->n_samples : MAX (count, event->n_samples);
    }

  return count;
}
