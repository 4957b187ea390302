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

typedef struct
{
  const TlFileOp *op;
  const char *name, *path, *thread, *function, *location, *error, *destination;
  guint64 handle, offset;
  TlTime start;
  gint64 duration;
  TlCell size, transferred, failed;
} Record;

static void
load (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlFileOp *op = tl_snapshot_get_file_op (snapshot, item->row);
  TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
  gboolean transfers = tl_file_op_transfers (op);
  gboolean is_timed =
      outcome.finished && !tl_snapshot_get_thread_source (snapshot, op->thread)->lacks_durations;

  *(Record *) record = (Record){
    .op = op,
    .name = tl_file_op_names[op->kind],
    .path = tl_file_op_get_path (op, snapshot),
    .thread = tl_snapshot_get_thread (snapshot, op->thread)->name,
    .function = tl_table_get_string (table, item->function),
    .location = tl_table_get_string (table, item->location),
    .error = tl_file_op_get_error (op),
    .destination = tl_snapshot_get_text (snapshot, op->destination),
    .handle = outcome.handle,
    .offset = tl_file_op_has_extent (op) ? op->offset : TL_NO_OFFSET,
    .start = op->start,
    .duration = is_timed ? outcome.end - op->start : TL_NO_VALUE,
    .size = tl_cell_if (tl_file_op_has_extent (op), tl_cell_uint (op->size)),
    .transferred = tl_cell_if (transfers && outcome.finished, tl_cell_uint (outcome.transferred)),
    .failed = tl_cell_if (outcome.finished, tl_cell_uint (outcome.failed)),
  };
}

static TlCell
get_scope (gconstpointer record, TlRow *row)
{
  return tl_cell_text (tl_file_op_find_scope (((const Record *) record)->op, row->snapshot));
}

static TlCell
get_metadata (gconstpointer record, TlRow *row)
{
  return tl_row_take_text (
      row, tl_trace_describe_metadata (row->snapshot->trace, ((const Record *) record)->op->metadata));
}

static TlCell
get_is_upper_bound (gconstpointer data, TlRow *row)
{
  const Record *record = data;

  return tl_cell_if (record->failed.kind != TL_CELL_NULL,
                     tl_cell_uint (tl_file_op_ran_in_background (record->op, row->snapshot)));
}

static const TlColumnSpec columns[] = {
  { "op", N_ ("Operation"), TL_UNIT_TEXT, TL_MEMBER (Record, name) },
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, path) },
  { "handle", N_ ("Handle"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR, TL_MEMBER (Record, handle) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Record, thread) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Record, duration) },
  { "offset", N_ ("Offset"), TL_UNIT_BYTES, TL_MEMBER (Record, offset) },
  { "size", N_ ("Requested"), TL_UNIT_BYTES, TL_COLUMN_MINOR, TL_MEMBER (Record, size) },
  { "actual_size", N_ ("Transferred"), TL_UNIT_BYTES, TL_MEMBER (Record, transferred) },
  { "failed", N_ ("Failed"), TL_UNIT_BOOLEAN, TL_MEMBER (Record, failed), .get_tone = tl_tone_for_failure },
  { "scope", N_ ("Scope"), TL_UNIT_TEXT, .get = get_scope },
  { "metadata", N_ ("Metadata"), TL_UNIT_TEXT, TL_COLUMN_MINOR, .get = get_metadata },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_MEMBER (Record, function) },
  { "location", N_ ("Source"), TL_UNIT_TEXT, TL_MEMBER (Record, location) },
  { "upper_bound", N_ ("Duration Is an Upper Bound"), TL_UNIT_BOOLEAN, TL_COLUMN_MINOR,
    .get = get_is_upper_bound },
  { "error", N_ ("Error"), TL_UNIT_TEXT, TL_MEMBER (Record, error), .get_tone = tl_tone_for_failure },
  { "destination", N_ ("Destination"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, destination) },
  { NULL },
};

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
  gboolean has_errors = FALSE, has_destinations = FALSE;
  TlFileStep step;

  if (!tl_query_get_file_op_kinds (run->query, &scan.kinds, error))
    return FALSE;
  while (tl_file_scan_next (&scan, &step))
    if (step.is_chosen)
      {
        *tl_table_add (run->table, Item) =
            (Item){ step.row, tl_caller_finder_find (&callers, step.op->callstack, TL_CALLER_FUNCTION),
                    tl_caller_finder_find (&callers, step.op->callstack, TL_CALLER_LOCATION) };
        has_errors |= step.op->error != 0;
        has_destinations |= step.op->destination != 0;
      }
  if (!has_errors)
    tl_table_omit_column (run->table, "error");
  if (!has_destinations)
    tl_table_omit_column (run->table, "destination");
  if (scan.n_upper_bounds == 0)
    tl_table_omit_column (run->table, "upper_bound");
  tl_file_ops_omit_callers (run);
  return TRUE;
}

const TlReport tl_file_ops_report = {
  .name = "file-ops",
  .title = N_ ("Operations"),
  .summary = N_ ("Each file operation"),
  .schema = { columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_FILE_OPS | TL_TAKES (SKIP_FRAMES) | TL_TAKES (KIND),
  .check = tl_file_ops_check,
  .needs_symbols = tl_file_ops_need_symbols,
  .data = &tl_file_ops_table,
  .is_listing = TRUE,
  .run = collect,
};
