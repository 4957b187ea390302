#include "model/tl-files.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"

static const TlFieldInfo file_op_fields[] = {
  TL_FIELD (TlFileOp, start, TL_TYPE_TIME),
  TL_FIELD (TlFileOp, end, TL_TYPE_LATE_TIME),
  TL_FIELD (TlFileOp, path, TL_TYPE_TEXT),
  TL_FIELD (TlFileOp, destination, TL_TYPE_TEXT),
  TL_FIELD (TlFileOp, handle, TL_TYPE_ADDRESS),
  TL_FIELD (TlFileOp, offset, TL_TYPE_BYTES),
  TL_FIELD (TlFileOp, size, TL_TYPE_BYTES),
  TL_FIELD (TlFileOp, result, TL_TYPE_NUMBER),
  TL_FIELD (TlFileOp, file, TL_TYPE_ROW, &tl_file_ops_table),
  TL_FIELD (TlFileOp, metadata, TL_TYPE_ROW, &tl_metadata_stacks_table),
  TL_FIELD (TlFileOp, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlFileOp, callstack, TL_TYPE_ROW, &tl_callstacks_table),
  TL_FIELD (TlFileOp, kind, TL_TYPE_NUMBER),
  TL_FIELD (TlFileOp, flags, TL_TYPE_NUMBER),
  TL_FIELD (TlFileOp, error, TL_TYPE_NUMBER),
  TL_FIELD (TlFileOp, ending, TL_TYPE_NUMBER),
  { NULL },
};

const TlTableInfo tl_file_ops_table = { TL_TABLE (file_ops, TlFileOp), file_op_fields };

static const TlFieldInfo upkeep_fields[] = {
  TL_FIELD (TlFileUpkeep, start, TL_TYPE_TIME),
  TL_FIELD (TlFileUpkeep, end, TL_TYPE_TIME),
  TL_FIELD (TlFileUpkeep, name, TL_TYPE_TEXT),
  TL_FIELD (TlFileUpkeep, thread, TL_TYPE_ROW, &tl_threads_table),
  { NULL },
};

const TlTableInfo tl_file_upkeep_table = { TL_TABLE (file_upkeep, TlFileUpkeep), upkeep_fields };

const char *const tl_file_op_names[] = { "open", "reopen", "close", "read",   "write",  "stat", "sync",
                                         "map",  "list",   "exec",  "rename", "remove", NULL };

static char *
dup_op_name (const TlSnapshot *snapshot, guint32 row)
{
  static const char *const titles[] = { N_ ("Open"),  N_ ("Reopen"),  N_ ("Close"),  N_ ("Read"),
                                        N_ ("Write"), N_ ("Stat"),    N_ ("Sync"),   N_ ("Map"),
                                        N_ ("List"),  N_ ("Execute"), N_ ("Rename"), N_ ("Remove") };
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, row);
  const char *path = tl_file_op_get_path (op, snapshot);

  return g_strjoin (" ", _ (titles[op->kind]), path != NULL ? tl_text_get_basename (path) : NULL, NULL);
}

const TlTrackType tl_file_track_type = { N_ ("Files"), N_ ("File operation"), TL_LAYOUT_PACKED,
                                         &tl_file_ops_table, .dup_name = dup_op_name };

TlLane *
tl_trace_begin_file_op (TlTrace *trace, const TlFileOp *op)
{
  TlThread *thread = tl_trace_edit_thread (trace, op->thread);
  guint32 row = tl_trace_add_row (trace, &tl_file_ops_table, op);

  g_assert (op->file <= row);

  atomic_init (&tl_trace_edit_file_op (trace, row)->end.time, TL_TIME_OPEN);
  if (thread->file_track == NULL)
    thread->file_track = tl_trace_add_track (trace, &tl_file_track_type, op->thread);
  return tl_track_open (thread->file_track, op->start, row);
}

void
tl_trace_end_file_op (TlTrace *trace, guint32 row, TlLane *lane, TlTime time)
{
  TlFileOp *op = tl_trace_edit_file_op (trace, row);

  tl_trace_set_late_time (trace, &op->end, MAX (time, op->start));
  tl_track_close (lane, time, TRUE);
}

gboolean
tl_snapshot_has_file_durations (const TlSnapshot *snapshot)
{
  for (guint32 i = 0; i < snapshot->threads.len; i++)
    if (snapshot->thread_tracks[i].files != TL_NO_TRACK
        && !tl_snapshot_get_thread_source (snapshot, i)->lacks_durations)
      return TRUE;
  return FALSE;
}
