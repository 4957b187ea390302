#include "model/tl-subject.h"

#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"

TlSubject
tl_subject_for_instance (const TlSnapshot *snapshot, TlInstance instance)
{
  TlSubject subject = { TL_SUBJECT_SLICE, .track = instance.track };

  return instance.track < snapshot->tracks->len
                 && tl_track_view_find (tl_snapshot_get_track (snapshot, instance.track), instance,
                                        &subject.lane, &subject.id)
             ? subject
             : TL_NO_SUBJECT;
}

TlSubject
tl_subject_for_longest (const TlSnapshot *snapshot, TlInstance instance)
{
  TlSubject subject = tl_subject_for_instance (snapshot, instance);

  subject.is_longest = TRUE;
  return subject;
}

TlSubject
tl_subject_for_frame (const TlSnapshot *snapshot, TlFrameKind kind, guint32 index)
{
  return tl_subject_for_instance (
      snapshot,
      (TlInstance){ tl_snapshot_get_frame_span (snapshot, kind, index).from, index,
                    tl_snapshot_find_track (snapshot, &tl_frame_track_types[kind], TL_ANY_THREAD) });
}

TlInstance
tl_instance_for_file_op (const TlSnapshot *snapshot, guint32 row)
{
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, row);

  return (TlInstance){ op->start, row, snapshot->thread_tracks[op->thread].files };
}

TlInstance
tl_instance_for_scope_at (const TlSnapshot *snapshot, guint32 thread, TlTime time)
{
  guint32 track = thread != TL_ANY_THREAD ? snapshot->thread_tracks[thread].scopes : TL_NO_TRACK;
  TlSlice scope;

  return track != TL_NO_TRACK
                 && tl_track_view_find_innermost (tl_snapshot_get_track (snapshot, track), time, &scope)
             ? tl_instance_of (&scope, track)
             : (TlInstance){ time, 0, TL_NO_TRACK };
}

char *
tl_instance_dup_name (TlInstance instance, const TlSnapshot *snapshot)
{
  const TlTrackType *type = tl_snapshot_get_track (snapshot, instance.track)->type;

  if (type->items == &tl_labels_table)
    return g_strdup (tl_trace_get_label (snapshot->trace, instance.item)->name);

  return type->dup_name != NULL ? type->dup_name (snapshot, instance.item) : g_strdup (type->slice_title);
}

TlSubject
tl_subject_for_file_op (const TlSnapshot *snapshot, guint32 row)
{
  return tl_subject_for_instance (snapshot, tl_instance_for_file_op (snapshot, row));
}

TlSubject
tl_subject_for_sample (const TlSnapshot *snapshot, guint32 row)
{
  const TlSample *sample = tl_snapshot_get_sample (snapshot, row);
  const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, sample->context);
  const TlThreadTracks *tracks = &snapshot->thread_tracks[context->thread];

  return tl_subject_for_instance (
      snapshot,
      (TlInstance){ sample->time, row,
                    tl_snapshot_get_sample_event (snapshot, context->event)->is_derived ? tracks->absences
                                                                                        : tracks->samples });
}

TlSlice
tl_subject_get_slice (TlSubject subject, const TlSnapshot *snapshot)
{
  return tl_lane_view_get (&tl_snapshot_get_track (snapshot, subject.track)->lanes[subject.lane], subject.id);
}

guint32
tl_subject_get_item (TlSubject subject, const TlSnapshot *snapshot)
{
  TlSlice slice = tl_subject_get_slice (subject, snapshot);

  return tl_slice_get_item (&slice);
}

const TlCounterView *
tl_subject_get_counter (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlCounterView *counter = &g_array_index (snapshot->counters, TlCounterView, 0);

  while (counter->name != subject.track)
    counter++;
  return counter;
}

const char *
tl_subject_get_shared_name (TlSubject subject, const TlSnapshot *snapshot)
{
  TlSlice slice;

  if (subject.kind != TL_SUBJECT_SLICE)
    return NULL;

  slice = tl_subject_get_slice (subject, snapshot);
  if (tl_subject_is_on (subject, snapshot, &tl_file_track_type))
    return tl_file_op_get_path (tl_snapshot_get_file_op (snapshot, tl_slice_get_item (&slice)), snapshot);
  return tl_track_view_has_labels (tl_snapshot_get_track (snapshot, subject.track))
             ? tl_snapshot_get_label (snapshot, &slice)->name
             : NULL;
}

const TlSourceFrame *
tl_subject_get_frame (TlSubject subject, const TlSnapshot *snapshot)
{
  const TlSymbol *symbol;

  if (tl_subject_is_sample (subject, snapshot))
    subject = (TlSubject){ TL_SUBJECT_ADDRESS,
                           tl_sample_get_address (
                               tl_snapshot_get_sample (snapshot, tl_subject_get_item (subject, snapshot)),
                               snapshot),
                           G_MAXUINT32 };
  symbol = subject.kind == TL_SUBJECT_ADDRESS
               ? tl_address_get_symbol (tl_snapshot_get_address (snapshot, subject.id))
               : NULL;
  return symbol != NULL ? &symbol->frames[MIN (subject.track, symbol->n_frames - 1)] : NULL;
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
    case TL_SUBJECT_PROCESS:
      *span = (TlRange){ tl_snapshot_get_process (snapshot, subject.id)->start,
                         MIN (tl_snapshot_get_process (snapshot, subject.id)->end, snapshot->last) };
      return span->from <= span->to;
    default:
      return FALSE;
    }

  span->to = span->from;
  return TRUE;
}
