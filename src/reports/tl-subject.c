#include "reports/tl-subject.h"

#include "model/tl-files.h"
#include "model/tl-memory.h"

TlSubject
tl_subject_for_slice (const TlSnapshot *snapshot, int track, TlTime start, guint32 item)
{
  const TlTrackView *view = track >= 0 ? tl_snapshot_get_track (snapshot, track) : NULL;

  for (guint lane = 0; view != NULL && lane < view->n_lanes; lane++)
    {
      TlLaneIter iter;

      tl_lane_iter_init (&iter, &view->lanes[lane], tl_lane_view_seek (&view->lanes[lane], start));
      for (; tl_lane_iter_get (&iter)->start <= start; tl_lane_iter_advance (&iter))
        if (tl_lane_iter_get (&iter)->start == start && tl_slice_get_item (tl_lane_iter_get (&iter)) == item)
          return (TlSubject){ TL_SUBJECT_SLICE, iter.ordinal, track, lane };
    }

  return TL_NO_SUBJECT;
}

TlSubject
tl_subject_for_file_op (const TlSnapshot *snapshot, guint32 row)
{
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, row);

  return tl_subject_for_slice (snapshot, tl_snapshot_find_track (snapshot, TL_TRACK_FILES, op->thread),
                               op->start, row);
}

TlSlice
tl_subject_get_slice (TlSubject subject, const TlSnapshot *snapshot)
{
  return tl_lane_view_get (&tl_snapshot_get_track (snapshot, subject.track)->lanes[subject.lane], subject.id);
}

const TlCounterView *
tl_subject_get_counter (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlCounterView *counter = &g_array_index (snapshot->counters, TlCounterView, 0);

  while (counter->name != subject.track)
    counter++;
  return counter;
}

gboolean
tl_subject_get_span (TlSubject subject, const TlSnapshot *snapshot, TlRange *span)
{
  TlSlice slice;

  switch (subject.kind)
    {
    case TL_SUBJECT_SLICE:
      slice = tl_subject_get_slice (subject, snapshot);
      *span = (TlRange){ slice.start, slice.end };
      return TRUE;
    case TL_SUBJECT_MARK:
      span->from = tl_rows_get (snapshot->marks, TlMark, subject.id)->time;
      break;
    case TL_SUBJECT_LOG:
      span->from = tl_rows_get (snapshot->logs, TlLog, subject.id)->time;
      break;
    case TL_SUBJECT_COUNTER_VALUE:
      span->from =
          tl_rows_get (tl_subject_get_counter (subject, snapshot)->values, TlCounterValue, subject.id)->time;
      break;
    case TL_SUBJECT_BLOCK:
      span->from =
          tl_snapshot_get_memory_time (snapshot, tl_snapshot_get_block (snapshot, subject.id)->alloc_event);
      break;
    default:
      return FALSE;
    }

  span->to = span->from;
  return TRUE;
}
