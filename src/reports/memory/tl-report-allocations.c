#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "model/tl-metadata.h"
#include "reports/calls/tl-callstack.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

static const TlGroupKey *const keys[] = {
  &tl_by_tag,   &tl_by_asset,  &tl_by_class,   &tl_by_package, &tl_by_metadata, &tl_by_function,
  &tl_by_line,  &tl_by_thread, &tl_by_process, &tl_by_heap,    &tl_by_size,     &tl_by_metadata_type,
  &tl_by_field, NULL
};

typedef struct
{
  TlGroup group;
  TlBlockSum sum;
  gboolean has_change;
} Item;

static TlCell
get_change (gconstpointer item, TlRow *row)
{
  return tl_cell_if (((const Item *) item)->has_change, tl_cell_int (((const Item *) item)->sum.change));
}

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, group.name) },
  { "count", N_ ("Blocks"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, sum.count) },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, sum.bytes) },
  { "change_bytes", N_ ("Change"), TL_UNIT_BYTES, .get = get_change },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Item, group.depth) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_BLOCK, ((const Item *) item)->sum.largest, .is_longest = TRUE };
}

static gboolean
check (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error) && tl_block_selection_check (query, error);
}

static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, NULL) && tl_group_by_uses (&groups, TL_FACET_CALLSTACK);
}

static gboolean
check_type (const TlSnapshot *snapshot, const char *name, GError **error)
{
  for (guint32 type = 0; type < snapshot->metadata_types.len; type++)
    if (g_ascii_strcasecmp (tl_trace_get_metadata_type_name (snapshot->trace, type), name) == 0)
      return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("there is no metadata of the type “%s”"), name);
  return FALSE;
}

/* What two blocks must agree in to be in one group. */
static TlBlockKeys
get_block_keys (const TlGroupBy *groups)
{
  TlBlockKeys block_keys = 0;

  for (guint i = 0; i < groups->n_levels; i++)
    if (groups->levels[i].key->facet == TL_FACET_SIZE_CLASS)
      block_keys |= TL_BLOCKS_BY_SIZE;
    else if (groups->levels[i].key->facet == TL_FACET_CALLSTACK)
      block_keys |= TL_BLOCKS_BY_CALLSTACK;
    else
      block_keys |= TL_BLOCKS_BY_CONTEXT;
  return block_keys;
}

static Item *
enter (TlGroupBy *groups, const TlBlock *block)
{
  const TlSnapshot *snapshot = groups->run->snapshot;
  const TlBlockContext *context = tl_snapshot_get_block_context (snapshot, block->context);

  return tl_group_by_enter (
      groups, (guint32[TL_N_FACETS]){
                  [TL_FACET_TAG] = context->tag,
                  [TL_FACET_HEAP] = context->heap,
                  [TL_FACET_THREAD] = context->thread,
                  [TL_FACET_PROCESS] = tl_snapshot_get_thread (snapshot, context->thread)->process,
                  [TL_FACET_METADATA] = context->metadata,
                  [TL_FACET_CALLSTACK] = block->callstack,
                  [TL_FACET_SIZE_CLASS] = tl_block_get_size_class (block),
              });
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlCallerFinder) callers = tl_caller_finder_make (run);
  g_auto (TlBlockSelection) selection = { 0 };
  g_auto (TlGroupBy) groups = { 0 };
  g_auto (TlVector) sums = { 0 };
  gboolean has_change;

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;
  for (guint i = 0; i < groups.n_levels; i++)
    if (groups.levels[i].key == &tl_by_metadata_type
        && !check_type (run->snapshot, groups.levels[i].parameter, error))
      return FALSE;
  if (!tl_block_selection_init (&selection, run, error))
    return FALSE;

  has_change = selection.rule->lifetimes[1].sign != 0;
  sums = tl_block_selection_sum (&selection, get_block_keys (&groups));
  tl_group_by_start (&groups, run, sizeof (Item), &callers);
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlockSum *sum = tl_vector_at (&sums, i);

      for (Item *item = enter (&groups, tl_snapshot_get_block (run->snapshot, sum->largest)); item != NULL;
           item = (Item *) item->group.parent)
        {
          item->has_change = has_change;
          tl_block_sum_add (&item->sum, sum);
        }
    }
  tl_group_by_finish (&groups, NULL);

  if (!has_change)
    tl_table_omit_column (run->table, "change_bytes");
  return TRUE;
}

const TlReport tl_allocations_report = {
  .name = "allocations",
  .title = N_ ("Groups"),
  .summary = N_ ("The memory held by each group of blocks"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_BLOCKS | TL_TAKES (BY),
  .default_sort = "bytes",
  .needs_symbols = needs_symbols,
  .data = &tl_blocks_table,
  .check = check,
  .run = collect,
};
