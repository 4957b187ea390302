/* Stages GPU operations, and links them and the points of flows to the slices that caused them. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-scan.h"
#include "model/tl-links.h"
#include "readers/intervals/tl-intervals-private.h"

#define SCOPE_SHIFT 44

/* Producers that round starts and durations to microseconds miss a slice by up to this. */
#define ROUNDING 2000

static const TlAnomaly no_launch = { "no-launch", TL_SEVERITY_NOTE,
                                     N_ ("GPU operations have no recorded launch") };

static const TlAnomaly loose_flow = {
  "unbound-flow", TL_SEVERITY_NOTE,
  N_ ("Points of flows are not drawn, because no slice or no start goes with them")
};

static guint64
in_scope (const TlIntervals *self, guint64 id)
{
  return (guint64) self->scope << SCOPE_SHIFT ^ id;
}

void
tl_intervals_add_call (TlIntervals *self, TlStage stage, TlInterval interval, guint64 correlation,
                       guint32 subject)
{
  guint64 process = tl_intervals_get_state (self, stage)->key.process;

  if (!tl_intervals_add (self, stage, interval))
    return;
  if (process != TL_UNKNOWN_ID)
    tl_intervals_get_scope (self, self->scope)->process = process;
  if (correlation != 0)
    *tl_vector_add (&self->calls, TlStagedCall) =
        (TlStagedCall){ .start = interval.start,
                        .stage = stage,
                        .label = interval.label,
                        .subject = subject,
                        .scope = self->scope,
                        .correlation = in_scope (self, correlation) };
}

void
tl_intervals_add_gpu_op (TlIntervals *self, const TlStagedOp *op)
{
  TlLinkedOp *added;

  if (op->queue == 0 || !tl_intervals_reach (self, op->interval.start, op->interval.end))
    return;
  added = tl_vector_append (&self->ops);
  *added = (TlLinkedOp){ .op = *op, .scope = self->scope };
  added->op.correlation = in_scope (self, op->correlation);
  if (op->dispatch != 0)
    tl_id_map_insert (&self->ops_by_dispatch, in_scope (self, op->dispatch), self->ops.len);
}

TlStagedOp *
tl_intervals_find_dispatch (TlIntervals *self, guint64 dispatch, TlTime start)
{
  guint32 number = tl_id_map_lookup (&self->ops_by_dispatch, in_scope (self, dispatch));
  TlStagedOp *op = number != 0 ? tl_vector_at (&self->ops, number - 1) : NULL;

  return op != NULL && op->interval.start == start ? op : NULL;
}

TlGpuOpKind
tl_gpu_op_kind_from_name (TlCursor name)
{
  if (tl_cursor_starts_with (name, "CopyHostTo") || tl_cursor_starts_with (name, "CopyDeviceTo")
      || tl_cursor_starts_with (name, "hipMemcpy"))
    return TL_GPU_COPY;
  return tl_cursor_is (name, "FillBuffer") || tl_cursor_starts_with (name, "hipMemset") ? TL_GPU_FILL
                                                                                        : TL_GPU_KERNEL;
}

void
tl_intervals_add_flow (TlIntervals *self, TlStage stage, guint64 key, TlTime time, guint slack,
                       TlFlowPhase phase)
{
  if (stage != 0 && tl_trace_can_reach (self->trace, time))
    *tl_vector_add (&self->flows, TlFlowPoint) =
        (TlFlowPoint){ time, in_scope (self, key), stage, slack, phase, self->scope };
  else
    tl_trace_report (self->trace, &loose_flow);
}

static const TlStagedCall *
find_call (const TlIntervals *self, const TlStagedOp *op)
{
  guint32 number = ((const TlLinkedOp *) op)->call;

  return number != 0 ? tl_vector_at (&self->calls, number - 1) : NULL;
}

static void
name_after_call (TlIntervals *self, TlStagedOp *op)
{
  const TlStagedCall *call = find_call (self, op);
  TlCursor name = tl_cursor_for_text (
      call != NULL
          ? tl_trace_get_label (self->trace, call->subject != TL_NO_LABEL ? call->subject : call->label)->name
          : "[unknown]");

  op->kind = op->kind == TL_GPU_KERNEL ? tl_gpu_op_kind_from_name (name) : op->kind;
  op->interval.label =
      tl_intervals_get_label (self, name, tl_cursor_for_text (tl_gpu_op_kind_get_name (op->kind)));
}

void
tl_intervals_stage_gpu_ops (TlIntervals *self)
{
  for (guint32 i = 0; i < self->ops.len; i++)
    {
      TlStagedOp *op = tl_vector_at (&self->ops, i);

      if (op->interval.label == TL_NO_LABEL)
        name_after_call (self, op);
      *tl_vector_add (&tl_intervals_get_state (self, op->queue)->slices, TlInterval) = op->interval;
    }
}

static TlInstance
locate_call (const TlIntervals *self, const TlSnapshot *snapshot, const TlStagedCall *call)
{
  const TlStageState *stage = tl_intervals_get_state (self, call->stage);
  TlInstance instance = { call->start, call->label, stage->overflow };
  guint32 lane, ordinal;

  if (stage->overflow == TL_NO_TRACK
      || !tl_track_view_find (tl_snapshot_get_track (snapshot, stage->overflow), instance, &lane, &ordinal))
    instance.track = stage->track;
  return instance;
}

static void
add_link (TlIntervals *self, TlInstance from, TlInstance to)
{
  tl_trace_add_row (self->trace, &tl_links_table, &(TlLink){ from, to });
}

static void
build_ops (TlIntervals *self, const TlSnapshot *snapshot)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&self->ops);

  for (guint32 i = 0; i < self->ops.len; i++)
    {
      const TlStagedOp *staged = tl_vector_at (&self->ops, order[i].row);
      const TlStagedCall *call = find_call (self, staged);
      TlGpuOp op = { { staged->interval.start, staged->interval.label,
                       tl_intervals_get_state (self, staged->queue)->track },
                     staged->interval.end,
                     { staged->submitted != 0 ? staged->submitted : TL_TIME_OPEN, .track = TL_NO_TRACK },
                     staged->bytes,
                     staged->kind };

      if (call != NULL)
        add_link (self, op.launch = locate_call (self, snapshot, call), op.slice);
      if (op.end != TL_TIME_OPEN)
        tl_trace_add_row (self->trace, &tl_gpu_ops_table, &op);
    }
}

/* How badly @slice fits @point, or G_MAXINT64. Of those that run at the time, the last to start fits best. */
static gint64
rate (const TlSlice *slice, const TlFlowPoint *point)
{
  TlTime latest = point->time + point->slack;

  if (point->phase == TL_FLOW_END_AT_NEXT)
    return slice->start >= point->time ? slice->start - point->time : G_MAXINT64;
  if (slice->start <= latest && slice->end >= point->time)
    return latest - slice->start - 2 * TL_TIME_REACH;
  return slice->end < point->time && point->time - slice->end <= ROUNDING ? point->time - slice->end
                                                                          : G_MAXINT64;
}

static gboolean
bind_point (const TlIntervals *self, const TlSnapshot *snapshot, const TlFlowPoint *point, TlInstance *found)
{
  const TlStageState *stage = tl_intervals_get_state (self, point->stage);
  const guint32 tracks[] = { stage->track, stage->overflow };
  gint64 best = G_MAXINT64;

  for (gsize t = 0; t < G_N_ELEMENTS (tracks) && tracks[t] != TL_NO_TRACK; t++)
    for (guint i = 0; i < tl_snapshot_get_track (snapshot, tracks[t])->n_lanes; i++)
      {
        const TlLaneView *lane = &tl_snapshot_get_track (snapshot, tracks[t])->lanes[i];
        guint32 next = tl_lane_view_seek (lane, point->time);

        for (guint32 ordinal = next - (next > 0);
             ordinal <= next + 1 && ordinal < tl_lane_view_get_size (lane); ordinal++)
          {
            TlSlice slice = tl_lane_view_get (lane, ordinal);
            gint64 rating = rate (&slice, point);

            if (rating < best)
              {
                best = rating;
                *found = (TlInstance){ slice.start, tl_slice_get_item (&slice), tracks[t] };
              }
          }
      }
  return best != G_MAXINT64;
}

static void
follow_flow (TlIntervals *self, TlInstance from, TlInstance to)
{
  TlVector *ops = &self->trace->gpu_ops;

  for (guint32 i = tl_rows_count_below (tl_vector_get_rows (ops), 0, to.start); i < ops->len; i++)
    {
      TlGpuOp *op = tl_vector_at (ops, i);

      if (op->slice.start > to.start)
        break;
      if (!tl_instance_equal (op->slice, to))
        continue;
      if (op->launch.track != TL_NO_TRACK)
        return;
      op->launch = from;
      break;
    }
  add_link (self, from, to);
}

/* A flow's points need not be written in order, and its end may seem to come before its start. */
static void
build_flows (TlIntervals *self, const TlSnapshot *snapshot)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&self->flows);
  tl_autopages TlInstance *bound = tl_pages_new (TlInstance, self->flows.len);
  g_auto (TlIdMap) latest = { 0 };

  for (guint32 i = self->flows.len; i-- > 0;)
    {
      const TlFlowPoint *point = tl_vector_at (&self->flows, order[i].row);

      if (!bind_point (self, snapshot, point, &bound[i]))
        bound[i].track = TL_NO_TRACK;
      if (point->phase == TL_FLOW_START)
        tl_id_map_insert (&latest, point->key, i + 1);
    }

  for (guint32 i = 0; i < self->flows.len; i++)
    {
      const TlFlowPoint *point = tl_vector_at (&self->flows, order[i].row);
      guint32 previous = tl_id_map_lookup (&latest, point->key);

      if (bound[i].track == TL_NO_TRACK || (previous == 0 && point->phase != TL_FLOW_PASS))
        tl_trace_report (self->trace, &loose_flow);
      else if (point->phase != TL_FLOW_START && previous != 0 && bound[previous - 1].track != TL_NO_TRACK
               && !tl_instance_equal (bound[previous - 1], bound[i]))
        follow_flow (self, bound[previous - 1], bound[i]);
      if (point->phase == TL_FLOW_RELEASE)
        tl_id_map_remove (&latest, point->key);
      else if (point->phase == TL_FLOW_START || point->phase == TL_FLOW_PASS
               || (point->phase == TL_FLOW_STEP
                   && tl_intervals_get_state (self, point->stage)->key.kind != TL_STAGE_QUEUE))
        tl_id_map_insert (&latest, point->key, i + 1);
    }
}

void
tl_intervals_build_links (TlIntervals *self)
{
  g_autoptr (TlSnapshot) snapshot = tl_snapshot_new (self->trace);
  guint64 n_unlaunched = 0;

  build_ops (self, snapshot);
  build_flows (self, snapshot);
  for (guint32 i = 0; i < self->trace->gpu_ops.len; i++)
    n_unlaunched += tl_vector_row (&self->trace->gpu_ops, TlGpuOp, i)->launch.start == TL_TIME_OPEN;
  tl_diagnostics_add (&self->trace->diagnostics, &no_launch, n_unlaunched);
}
