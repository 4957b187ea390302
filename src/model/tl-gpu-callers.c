#include "model/tl-gpu-callers.h"

#include "base/containers/tl-sort.h"
#include "model/tl-arguments.h"
#include "model/tl-links.h"

static void
append_from_track (const TlSnapshot *snapshot, guint32 index, TlInstance inner, GArray *callers)
{
  const TlTrackView *track = index != TL_NO_TRACK ? tl_snapshot_get_track (snapshot, index) : NULL;

  for (guint lane = 0; track != NULL && lane < track->n_lanes; lane++)
    {
      TlSlice slice =
          tl_lane_view_get (&track->lanes[lane], tl_lane_view_seek (&track->lanes[lane], inner.start + 1));
      gboolean is_around =
          slice.start <= inner.start && !tl_instance_equal (tl_instance_of (&slice, index), inner);
      const TlLabel *label = is_around ? tl_snapshot_get_label (snapshot, &slice) : NULL;

      if (!is_around && track->type->layout == TL_LAYOUT_NESTED)
        return;
      if (is_around && label->role != TL_LABEL_PLAIN)
        g_array_append_vals (callers,
                             &(TlGpuCaller){ label->name, label->role, tl_instance_of (&slice, index) }, 1);
    }
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return TL_COMPARE (((const TlGpuCaller *) a)->instance.start, ((const TlGpuCaller *) b)->instance.start);
}

/* An annotation begins inside one Python call and ends inside another, so it is often among the slices that
 * do not nest. */
static void
append_around (const TlSnapshot *snapshot, TlInstance inner, GArray *callers)
{
  guint32 thread = tl_snapshot_get_track (snapshot, inner.track)->thread;

  if (thread == TL_ANY_THREAD)
    return;

  append_from_track (snapshot, snapshot->thread_tracks[thread].overlapping, inner, callers);
  append_from_track (snapshot, snapshot->thread_tracks[thread].scopes, inner, callers);
  g_array_sort (callers, compare_starts);
}

/* Returns FALSE unless an operator is linked to the operator @backward. */
static gboolean
find_forward_operator (const TlSnapshot *snapshot, TlInstance backward, TlInstance *forward)
{
  g_autoptr (GArray) links = tl_subject_list_links (tl_subject_for_instance (snapshot, backward), snapshot);

  if (links->len == 0 || !tl_instance_equal (g_array_index (links, TlLink, 0).to, backward))
    return FALSE;

  *forward = g_array_index (links, TlLink, 0).from;
  return tl_trace_get_label (snapshot->trace, forward->item)->role == TL_LABEL_OPERATOR;
}

/* PyTorch runs the backward pass on a thread of its own, outside any module. Each of its operators is linked
 * to the forward operator, whose modules and annotations it takes. */
static void
prepend_forward_callers (const TlSnapshot *snapshot, GArray *callers)
{
  g_autoptr (GArray) around = NULL;
  TlInstance forward;

  for (guint i = 0; i < callers->len && around == NULL; i++)
    if (g_array_index (callers, TlGpuCaller, i).role == TL_LABEL_OPERATOR
        && find_forward_operator (snapshot, g_array_index (callers, TlGpuCaller, i).instance, &forward))
      {
        around = g_array_new (FALSE, FALSE, sizeof (TlGpuCaller));
        append_around (snapshot, forward, around);
      }

  for (guint i = around != NULL ? around->len : 0; i-- > 0;)
    {
      const TlGpuCaller *caller = &g_array_index (around, TlGpuCaller, i);

      if (caller->role == TL_LABEL_MODULE
          || (caller->role == TL_LABEL_ANNOTATION && i == 0
              && g_array_index (callers, TlGpuCaller, 0).name != caller->name))
        g_array_prepend_vals (callers, caller, 1);
    }
}

static void
append_argument (const TlSnapshot *snapshot, const TlGpuOp *op, const char *name, TlLabelRole role,
                 GArray *callers)
{
  const TlTrackView *track = tl_snapshot_get_track (snapshot, op->slice.track);
  guint32 lane, ordinal;
  TlField field;

  if (name != NULL && tl_track_view_find (track, op->slice, &lane, &ordinal)
      && tl_trace_find_argument (snapshot->trace, tl_lane_view_get_arguments (&track->lanes[lane], ordinal),
                                 name, TL_ROLE_NONE, &field)
      && field.kind == TL_VALUE_TEXT)
    g_array_append_vals (callers, &(TlGpuCaller){ field.text, role, op->slice }, 1);
}

void
tl_gpu_op_list_callers (const TlGpuOp *op, const TlSnapshot *snapshot, GArray *callers)
{
  const TlSource *source = tl_snapshot_get_source (snapshot, tl_gpu_op_get_queue (op, snapshot)->source);

  g_array_set_size (callers, 0);
  if (op->launch.track != TL_NO_TRACK)
    append_around (snapshot, op->launch, callers);
  if (tl_gpu_callers_find (callers, TL_LABEL_MODULE) == NULL)
    prepend_forward_callers (snapshot, callers);

  append_argument (snapshot, op, source->module_argument, TL_LABEL_MODULE, callers);
  append_argument (snapshot, op, source->operator_argument, TL_LABEL_OPERATOR, callers);
}

const TlGpuCaller *
tl_gpu_callers_find (const GArray *callers, TlLabelRole role)
{
  for (guint i = callers->len; i-- > 0;)
    if (g_array_index (callers, TlGpuCaller, i).role == role)
      return &g_array_index (callers, TlGpuCaller, i);

  return NULL;
}

gboolean
tl_snapshot_has_gpu_callers (const TlSnapshot *snapshot)
{
  if (!tl_snapshot_has_gpu_ops (snapshot))
    return FALSE;

  for (guint32 i = 0; i < snapshot->sources.len; i++)
    if (tl_snapshot_get_source (snapshot, i)->operator_argument != NULL)
      return TRUE;
  for (guint32 i = 0; i < snapshot->labels.len; i++)
    if (tl_trace_get_label (snapshot->trace, i)->role != TL_LABEL_PLAIN)
      return TRUE;

  return FALSE;
}

/* Only the operations of one source ascend, so several sources are searched from the start. */
const TlGpuOp *
tl_snapshot_find_gpu_op (const TlSnapshot *snapshot, TlInstance slice)
{
  gboolean ascends = snapshot->sources.len == 1;

  for (guint32 i = ascends
                       ? tl_rows_count_below (snapshot->gpu_ops, offsetof (TlGpuOp, slice.start), slice.start)
                       : 0;
       i < snapshot->gpu_ops.len
       && (!ascends || tl_snapshot_get_gpu_op (snapshot, i)->slice.start == slice.start);
       i++)
    if (tl_instance_equal (tl_snapshot_get_gpu_op (snapshot, i)->slice, slice))
      return tl_snapshot_get_gpu_op (snapshot, i);

  return NULL;
}
