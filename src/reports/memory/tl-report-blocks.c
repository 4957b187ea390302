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

typedef struct
{
  TlCell address;
  const char *function, *tag, *thread, *heap;
  guint32 metadata;
  guint64 size;
  TlTime start;
  gint64 lifetime;
} Record;

static void
load (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlBlock *block = tl_snapshot_get_block (snapshot, item->row);
  const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);
  TlTime start = tl_snapshot_get_memory_time (snapshot, block->alloc_event);
  TlTime end = tl_snapshot_get_memory_time (snapshot, tl_block_get_free_event (block, snapshot));

  *(Record *) record = (Record){
    .address = tl_cell_if (block->address != 0, tl_cell_uint (block->address)),
    .function = tl_table_get_string (table, item->function),
    .tag = tl_trace_get_name (snapshot->trace, context->tag),
    .thread = tl_snapshot_get_thread (snapshot, context->thread)->name,
    .heap = tl_trace_get_name (snapshot->trace, context->heap),
    .metadata = context->metadata,
    .size = block->size,
    .start = start,
    .lifetime = end != TL_TIME_OPEN ? end - start : TL_NO_VALUE,
  };
}

static TlCell
get_asset (gconstpointer record, TlRow *row)
{
  return tl_cell_text (
      tl_trace_find_role (row->snapshot->trace, ((const Record *) record)->metadata, TL_ROLE_ASSET));
}

static const TlColumnSpec columns[] = {
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR, TL_MEMBER (Record, address) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, function) },
  { "asset", N_ ("Asset"), TL_UNIT_TEXT, .get = get_asset },
  { "tag", N_ ("Tag"), TL_UNIT_TEXT, TL_MEMBER (Record, tag) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Record, thread) },
  { "heap", N_ ("Heap"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, heap) },
  { "size", N_ ("Size"), TL_UNIT_BYTES, TL_MEMBER (Record, size) },
  { "start_ns", N_ ("Allocated"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "duration_ns", N_ ("Lifetime"), TL_UNIT_DURATION, TL_MEMBER (Record, lifetime) },
  { NULL },
};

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
  .schema = { columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_BLOCKS,
  .needs_symbols = tl_report_always,
  .data = &tl_blocks_table,
  .check = tl_block_selection_check,
  .run = collect,
};
