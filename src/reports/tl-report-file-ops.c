#include <glib/gi18n.h>

#include "model/tl-files.h"
#include "model/tl-metadata.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 row;
  gint32 thread_track;
} Item;

static const TlColumnSpec columns[] = {
  { "op", N_ ("Operation"), TL_UNIT_TEXT },
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "handle", N_ ("Handle"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION },
  { "offset", N_ ("Offset"), TL_UNIT_BYTES },
  { "size", N_ ("Requested"), TL_UNIT_BYTES, TL_COLUMN_MINOR },
  { "actual_size", N_ ("Transferred"), TL_UNIT_BYTES },
  { "failed", N_ ("Failed"), TL_UNIT_BOOLEAN },
  { "scope", N_ ("Scope"), TL_UNIT_TEXT },
  { "metadata", N_ ("Metadata"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { NULL },
};

static TlTime
get_start (const TlSnapshot *snapshot, gconstpointer item)
{
  return tl_snapshot_get_file_op (snapshot, ((const Item *) item)->row)->start;
}

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, item->row);
  TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
  gboolean transfers = tl_file_op_transfers (op);
  TlSlice scope;
  gboolean has_scope = item->thread_track >= 0
                       && tl_track_view_find_innermost (tl_snapshot_get_track (snapshot, item->thread_track),
                                                        op->start, &scope);

  tl_row_set (
      row, tl_cell_text (tl_file_op_get_name (op)), tl_cell_text (op->path),
      tl_cell_if (outcome.handle != TL_NO_HANDLE, tl_cell_uint (outcome.handle)),
      tl_cell_text (tl_snapshot_get_thread (snapshot, op->thread)->name), tl_table_time (table, op->start),
      tl_cell_if (outcome.finished, tl_cell_int (outcome.end - op->start)),
      tl_cell_if (transfers, tl_cell_uint (op->offset)), tl_cell_if (transfers, tl_cell_uint (op->size)),
      tl_cell_if (transfers && outcome.finished, tl_cell_uint (outcome.transferred)),
      tl_cell_if (outcome.finished, tl_cell_uint (outcome.failed)),
      tl_cell_text (has_scope ? tl_snapshot_get_label (snapshot, &scope)->name : NULL),
      tl_row_take_text (row, tl_trace_describe_metadata (snapshot->trace, op->metadata)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->row);
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->file_ops.len > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree gint32 *tracks_from_one = g_new0 (gint32, snapshot->threads->len);

  for (guint i = 0; i < snapshot->tracks->len; i++)
    if (tl_snapshot_get_track (snapshot, i)->kind == TL_TRACK_THREAD)
      tracks_from_one[tl_snapshot_get_track (snapshot, i)->owner] = (gint32) i + 1;

  for (guint32 i = 0; i < snapshot->file_ops.len && !tl_run_should_stop (run, i); i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);

      if (tl_range_contains (run->range, op->start) && run->threads[op->thread])
        *tl_table_add (run->table, Item) = (Item){ i, tracks_from_one[op->thread] - 1 };
    }

  tl_run_sort_by_time (run, get_start);
  return TRUE;
}

const TlReport tl_file_ops_report = {
  .name = "file-ops",
  .title = N_ ("Operations"),
  .summary = N_ ("Each file operation"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .hint = "files",
  .is_listing = TRUE,
  .has_data = has_data,
  .run = collect,
};
