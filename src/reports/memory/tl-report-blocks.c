#include <glib/gi18n.h>

#include "model/tl-metadata.h"
#include "reports/calls/tl-callstack.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 row;
  guint32 function; /* among the table's strings */
} Item;

static const TlColumnSpec columns[] = {
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "asset", N_ ("Asset"), TL_UNIT_TEXT },
  { "tag", N_ ("Tag"), TL_UNIT_TEXT },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT },
  { "heap", N_ ("Heap"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "size", N_ ("Size"), TL_UNIT_BYTES },
  { "start_ns", N_ ("Allocated"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Lifetime"), TL_UNIT_DURATION },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlBlock *block = tl_snapshot_get_block (snapshot, item->row);
  const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);

  TlTime start = tl_snapshot_get_memory_time (snapshot, block->alloc_event);
  TlTime end = tl_snapshot_get_memory_time (snapshot, tl_block_get_free_event (block, snapshot));

  tl_row_set (row, tl_cell_uint (block->address), tl_cell_text (tl_table_get_string (table, item->function)),
              tl_cell_text (tl_trace_find_role (snapshot->trace, context->metadata, TL_ROLE_ASSET)),
              tl_cell_text (tl_trace_get_name (snapshot->trace, context->tag)),
              tl_cell_text (tl_snapshot_get_thread (snapshot, context->thread)->name),
              tl_cell_text (tl_trace_get_name (snapshot->trace, context->heap)), tl_cell_uint (block->size),
              tl_table_time (table, start), end != TL_TIME_OPEN ? tl_cell_int (end - start) : TL_NULL_CELL);
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_BLOCK, ((const Item *) item)->row };
}

static gboolean
collect (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_auto (TlCallerFinder) callers = tl_caller_finder_make (run);
  g_auto (TlBlockSelection) selection = { 0 };

  if (!tl_block_selection_init (&selection, run, error))
    return FALSE;

  for (guint32 i = selection.first_block; i < selection.end_block && !tl_run_should_stop (run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);

      if (tl_block_selection_match (&selection, block) != 0)
        *tl_table_add (run->table, Item) =
            (Item){ i, tl_caller_finder_find (&callers, block->callstack, TL_CALLER_FUNCTION) };
    }

  return TRUE;
}

const TlReport tl_blocks_report = {
  .name = "blocks",
  .title = N_ ("Blocks"),
  .summary = N_ ("Each allocation"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_BLOCKS,
  .needs_symbols = tl_report_always,
  .hint = "allocations",
  .has_data = tl_snapshot_has_blocks,
  .check = tl_block_selection_check,
  .run = collect,
};
