#include <glib/gi18n.h>

#include "model/tl-metadata.h"
#include "reports/calls/tl-callstack.h"
#include "reports/files/tl-file-scan.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 row;
  guint32 function; /* these are among the table's strings */
  guint32 location;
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
  { "function", N_ ("Function"), TL_UNIT_TEXT },
  { "location", N_ ("Source"), TL_UNIT_TEXT },
  { "upper_bound", N_ ("Duration Is an Upper Bound"), TL_UNIT_BOOLEAN, TL_COLUMN_MINOR },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, item->row);
  TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
  gboolean transfers = tl_file_op_transfers (op);

  tl_row_set (row, tl_cell_text (tl_file_op_get_name (op)), tl_cell_text (op->path),
              tl_cell_if (outcome.handle != TL_NO_HANDLE, tl_cell_uint (outcome.handle)),
              tl_cell_text (tl_snapshot_get_thread (snapshot, op->thread)->name),
              tl_table_time (table, op->start),
              tl_cell_if (outcome.finished && !snapshot->traits.lacks_durations,
                          tl_cell_int (outcome.end - op->start)),
              tl_cell_if (transfers && op->offset != TL_NO_OFFSET, tl_cell_uint (op->offset)),
              tl_cell_if (transfers, tl_cell_uint (op->size)),
              tl_cell_if (transfers && outcome.finished, tl_cell_uint (outcome.transferred)),
              tl_cell_if (outcome.finished, tl_cell_uint (outcome.failed)),
              tl_cell_text (tl_file_op_find_scope (op, snapshot)),
              tl_row_take_text (row, tl_trace_describe_metadata (snapshot->trace, op->metadata)),
              tl_cell_text (tl_table_get_string (table, item->function)),
              tl_cell_text (tl_table_get_string (table, item->location)),
              tl_cell_if (outcome.finished, tl_cell_uint (tl_file_op_ran_in_background (op, snapshot))));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->row);
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlCallerFinder) callers = tl_caller_finder_make_for_files (run);
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  TlFileStep step;

  while (tl_file_scan_next (&scan, &step))
    if (step.is_chosen)
      *tl_table_add (run->table, Item) =
          (Item){ step.row, tl_caller_finder_find (&callers, step.op->callstack, TL_CALLER_FUNCTION),
                  tl_caller_finder_find (&callers, step.op->callstack, TL_CALLER_LOCATION) };
  if (scan.n_upper_bounds == 0)
    tl_table_omit_column (run->table, "upper_bound");
  tl_file_ops_omit_callers (run);
  return TRUE;
}

const TlReport tl_file_ops_report = {
  .name = "file-ops",
  .title = N_ ("Operations"),
  .summary = N_ ("Each file operation"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (PATH) | TL_TAKES (SKIP_FRAMES),
  .needs_symbols = tl_file_ops_need_symbols,
  .hint = "files",
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_file_ops,
  .run = collect,
};
