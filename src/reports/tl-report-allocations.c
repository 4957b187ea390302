#include <glib/gi18n.h>

#include "base/tl-pages.h"
#include "model/tl-metadata.h"
#include "reports/tl-block-selection.h"
#include "reports/tl-callstack.h"
#include "reports/tl-reports.h"

typedef enum
{
  BY_TAG,
  BY_ASSET,
  BY_CLASS,
  BY_PACKAGE,
  BY_METADATA,
  BY_FUNCTION,
  BY_THREAD,
  BY_HEAP,
  BY_SIZE
} Grouping;

static const char *const groupings[] = { "tag",      "asset",  "class", "package", "metadata",
                                         "function", "thread", "heap",  "size",    NULL };

typedef struct
{
  const char *name;
  guint64 count;
  guint64 bytes;
  guint32 largest;
} Group;

typedef struct
{
  TlRun *run;
  Grouping by;
  TlCallerFinder callers;
  TlIdMap by_name;
} Grouper;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Blocks"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Group *group = item;

  tl_row_set (row, tl_cell_text (group->name), tl_cell_uint (group->count), tl_cell_uint (group->bytes));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_BLOCK, ((const Group *) item)->largest };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->blocks.len > 0;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  guint by;

  return tl_query_get_choice (query, TL_OPTION_BY, groupings, &by, error)
         && tl_block_selection_check (query, error);
}

/* Blocks with the same key have the same name, which is then worked out once. */
static guint32
get_key (Grouping by, const TlBlock *block)
{
  if (by == BY_SIZE)
    return block->size > 0 ? g_bit_storage (block->size) : 0;

  return by == BY_FUNCTION ? block->callstack : block->context;
}

static char *
dup_size_class (guint32 n_bits)
{
  guint64 smallest = ((guint64) 1 << MIN (n_bits, 63)) / 2;

  return g_strdup_printf ("%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, smallest, MAX (2 * smallest, 1) - 1);
}

/* Returns an id among the table's strings, or 0. */
static guint32
find_name (Grouper *self, const TlBlock *block, guint32 key)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);
  g_autofree char *made = NULL;
  const char *name;

  switch (self->by)
    {
    case BY_FUNCTION:
      return tl_caller_finder_find (&self->callers, key);
    case BY_TAG:
      name = tl_trace_get_name (snapshot->trace, context->tag);
      break;
    case BY_ASSET:
      name = tl_trace_find_role (snapshot->trace, context->metadata, TL_ROLE_ASSET);
      break;
    case BY_CLASS:
      name = tl_trace_find_role (snapshot->trace, context->metadata, TL_ROLE_CLASS);
      break;
    case BY_PACKAGE:
      name = tl_trace_find_role (snapshot->trace, context->metadata, TL_ROLE_PACKAGE);
      break;
    case BY_METADATA:
      name = made = tl_trace_describe_metadata (snapshot->trace, context->metadata);
      break;
    case BY_THREAD:
      name = tl_snapshot_get_thread (snapshot, context->thread)->name;
      break;
    case BY_HEAP:
      name = tl_trace_get_name (snapshot->trace, context->heap);
      break;
    default:
      name = made = dup_size_class (key);
      break;
    }

  return name != NULL ? tl_pool_add (&self->run->table->strings, name, strlen (name)) : 0;
}

static Group *
find_group (Grouper *self, guint32 name, guint32 first_block)
{
  TlTable *table = self->run->table;
  guint32 id = tl_id_map_lookup (&self->by_name, name);

  if (id == 0)
    {
      *tl_table_add (table, Group) =
          (Group){ .name = name != 0 ? tl_pool_get (&table->strings, name) : NULL, .largest = first_block };
      tl_id_map_insert (&self->by_name, name, id = table->items.len);
    }

  return tl_column_at (&table->items, id - 1);
}

static gboolean
collect (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  guint32 n_keys = MAX (MAX (snapshot->n_block_contexts, snapshot->callstacks.len), 64);
  tl_autopages Group **by_key = tl_pages_new (Group *, n_keys + 1);
  g_auto (TlBlockSelection) selection = { 0 };
  Grouper self = { run };

  if (!tl_query_get_choice (run->query, TL_OPTION_BY, groupings, &self.by, error)
      || !tl_block_selection_init (&selection, run, error))
    return FALSE;

  self.callers =
      (TlCallerFinder){ snapshot,
                        tl_frame_filter_new ((const char *const *) run->query->values[TL_OPTION_SKIP_FRAMES]),
                        &run->table->strings };

  for (guint32 i = 0; i < snapshot->blocks.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlock *block = tl_snapshot_get_block (snapshot, i);
      guint32 key = MIN (get_key (self.by, block), n_keys);
      Group *group;

      if (!tl_block_selection_takes (&selection, block))
        continue;
      if (by_key[key] == NULL)
        by_key[key] = find_group (&self, find_name (&self, block, key), i);

      group = by_key[key];
      group->count++;
      group->bytes += block->size;
      if (block->size > tl_snapshot_get_block (snapshot, group->largest)->size)
        group->largest = i;
    }

  tl_caller_finder_clear (&self.callers);
  tl_id_map_clear (&self.by_name);
  return TRUE;
}

const TlReport tl_allocations_report = {
  .name = "allocations",
  .title = N_ ("Groups"),
  .summary = N_ ("The memory held by each group of blocks"),
  .schema = { columns, sizeof (Group), fill, get_subject },
  .options = TL_TAKES_BLOCKS | TL_TAKES (BY),
  .default_sort = "bytes",
  .needs_symbols = TRUE,
  .has_data = has_data,
  .check = check,
  .run = collect,
};
