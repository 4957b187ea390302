#include "model/tl-samples.h"

#include <glib/gi18n.h>

static const TlAnomaly lost_samples = { "lost-samples", TL_SEVERITY_NOTE,
                                        N_ ("The recorder lost samples, because its buffer was full") };

static TlLane *
get_lane (TlTrace *trace, guint32 thread)
{
  TlLane **lane;

  if (thread >= trace->sample_lanes->len)
    g_ptr_array_set_size (trace->sample_lanes, (int) thread + 1);
  lane = (TlLane **) &g_ptr_array_index (trace->sample_lanes, thread);
  if (*lane == NULL && trace->n_lanes < TL_MAX_LANES)
    *lane = tl_track_add_lane (tl_trace_add_track (trace, TL_TRACK_SAMPLES, thread));
  return *lane;
}

TlSample *
tl_trace_add_sample (TlTrace *trace, const TlSampleContext *context, TlTime time, guint64 weight)
{
  TlLane *lane = get_lane (trace, context->thread);
  TlSample *sample = tl_vector_append (&trace->samples);

  *sample = (TlSample){ lane != NULL ? MAX (time, tl_lane_get_end (lane)) : time, weight,
                        .context = tl_pool_add (&trace->sample_contexts, context, sizeof *context) };
  if (lane != NULL)
    tl_lane_append (lane, sample->time, sample->time, trace->samples.len - 1);
  g_array_index (trace->sample_events, TlSampleEvent, context->event).n_samples++;
  tl_trace_reach (trace, sample->time);
  trace->origin = trace->first;
  return sample;
}

void
tl_trace_set_lost_samples (TlTrace *trace, guint64 count)
{
  trace->traits.n_lost_samples = count;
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
