#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "model/tl-metadata.h"
#include "query/tl-groups.h"
#include "reports/calls/tl-callstack.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/tl-reports.h"

#define TYPE_PREFIX "metadata:"

typedef enum
{
  BY_TAG,
  BY_ASSET,
  BY_CLASS,
  BY_PACKAGE,
  BY_METADATA,
  BY_FUNCTION,
  BY_LINE,
  BY_THREAD,
  BY_HEAP,
  BY_SIZE,
  BY_TYPE
} Grouping;

static const char *const groupings[] = { "tag",  "asset",  "class", "package", "metadata", "function",
                                         "line", "thread", "heap",  "size",    NULL };

typedef struct
{
  Grouping by;
  guint32 type;
  TlIdMap names; /* by what decides them, to an id plus one */
} Level;

typedef struct
{
  TlRun *run;
  Level levels[TL_MAX_GROUP_LEVELS];
  guint n_levels;
  TlCallerFinder callers;
} Grouper;

typedef struct
{
  TlGroup group;
  TlBlockSum sum;
  gboolean has_change;
} Item;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Blocks"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "change_bytes", N_ ("Change"), TL_UNIT_BYTES },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;

  tl_row_set (row, tl_cell_text (item->group.name), tl_cell_uint (item->sum.count),
              tl_cell_uint (item->sum.bytes), tl_cell_if (item->has_change, tl_cell_int (item->sum.change)),
              tl_cell_uint (item->group.depth));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_BLOCK, ((const Item *) item)->sum.largest, .is_longest = TRUE };
}

static gboolean
find_type (const TlSnapshot *snapshot, const char *name, guint32 *type, GError **error)
{
  for (*type = 0; *type < snapshot->metadata_types.len; (*type)++)
    if (g_ascii_strcasecmp (tl_trace_get_metadata_type (snapshot->trace, *type)->name, name) == 0)
      return TRUE;
  g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("there is no metadata of the type “%s”"), name);
  return FALSE;
}

/* With a NULL @snapshot, only the spelling is checked. */
static gboolean
read_levels (Grouper *self, const TlQuery *query, const TlSnapshot *snapshot, GError **error)
{
  g_auto (GStrv) keys = tl_query_dup_levels (query, groupings[BY_TAG], error);

  for (; keys != NULL && keys[self->n_levels] != NULL; self->n_levels++)
    {
      const char *key = keys[self->n_levels];
      Level *level = &self->levels[self->n_levels];

      level->by = BY_TYPE;
      if (g_str_has_prefix (key, TYPE_PREFIX)
              ? snapshot != NULL && !find_type (snapshot, key + strlen (TYPE_PREFIX), &level->type, error)
              : !tl_option_choose (TL_OPTION_BY, key, groupings, &level->by, error))
        return FALSE;
    }
  return keys != NULL;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return read_levels (&(Grouper){ 0 }, query, NULL, error) && tl_block_selection_check (query, error);
}

static TlBlockKeys
get_key (Grouping by)
{
  return by == BY_SIZE                        ? TL_BLOCKS_BY_SIZE
         : by == BY_FUNCTION || by == BY_LINE ? TL_BLOCKS_BY_CALLSTACK
                                              : TL_BLOCKS_BY_CONTEXT;
}

static TlBlockKeys
get_keys (const Grouper *self)
{
  TlBlockKeys keys = 0;

  for (guint i = 0; i < self->n_levels; i++)
    keys |= get_key (self->levels[i].by);
  return keys;
}

static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  Grouper self = { 0 };

  read_levels (&self, query, NULL, NULL);
  return (get_keys (&self) & TL_BLOCKS_BY_CALLSTACK) != 0;
}

static char *
dup_size_class (guint32 n_bits)
{
  guint64 smallest = ((guint64) 1 << MIN (n_bits, 63)) / 2;

  return g_strdup_printf ("%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, smallest, MAX (2 * smallest, 1) - 1);
}

static char *
dup_context_name (const TlSnapshot *snapshot, const Level *level, const TlBlockContext *context)
{
  const TlTrace *trace = snapshot->trace;

  switch (level->by)
    {
    case BY_TAG:
      return g_strdup (tl_trace_get_name (trace, context->tag));
    case BY_HEAP:
      return g_strdup (tl_trace_get_name (trace, context->heap));
    case BY_THREAD:
      return g_strdup (tl_snapshot_get_thread (snapshot, context->thread)->name);
    case BY_METADATA:
      return tl_trace_describe_metadata (trace, context->metadata);
    case BY_TYPE:
      return tl_trace_describe_innermost (trace, context->metadata, level->type);
    default:
      return g_strdup (tl_trace_find_role (trace, context->metadata, TL_ROLE_ASSET + (level->by - BY_ASSET)));
    }
}

static guint32
find_name (Grouper *self, Level *level, const TlBlock *block)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  guint32 key = level->by == BY_SIZE ? tl_block_get_size_class (block) : block->context, name;

  if (get_key (level->by) == TL_BLOCKS_BY_CALLSTACK)
    return tl_caller_finder_find (&self->callers, block->callstack,
                                  level->by == BY_LINE ? TL_CALLER_WITH_LINE : TL_CALLER_FUNCTION);
  if ((name = tl_id_map_lookup (&level->names, key)) == 0)
    {
      g_autofree char *text =
          level->by == BY_SIZE
              ? dup_size_class (key)
              : dup_context_name (snapshot, level, tl_snapshot_get_block_context (snapshot, key));

      tl_id_map_insert (&level->names, key, name = tl_table_add_string (self->run->table, text) + 1);
    }
  return name - 1;
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlBlockSelection) selection = { 0 };
  g_auto (TlVector) sums = { 0 };
  g_auto (TlGroups) groups = { 0 };
  Grouper self = { run };
  gboolean has_change;

  if (!read_levels (&self, run->query, run->snapshot, error)
      || !tl_block_selection_init (&selection, run, error))
    return FALSE;
  has_change = selection.rule->lifetimes[1].sign != 0;
  self.callers = tl_caller_finder_make (run);
  sums = tl_block_selection_sum (&selection, get_keys (&self));
  tl_groups_init (&groups, run->table);
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlockSum *sum = tl_vector_at (&sums, i);
      Item *item = NULL;

      for (guint level = 0; level < self.n_levels; level++)
        {
          item = tl_groups_enter (
              &groups, item,
              find_name (&self, &self.levels[level], tl_snapshot_get_block (run->snapshot, sum->largest)));
          item->has_change = has_change;
          tl_block_sum_add (&item->sum, sum);
        }
    }
  tl_groups_finish (&groups);
  if (!has_change)
    tl_table_omit_column (run->table, "change_bytes");

  tl_caller_finder_clear (&self.callers);
  for (guint level = 0; level < self.n_levels; level++)
    tl_id_map_clear (&self.levels[level].names);
  return TRUE;
}

const TlReport tl_allocations_report = {
  .name = "allocations",
  .title = N_ ("Groups"),
  .summary = N_ ("The memory held by each group of blocks"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_BLOCKS | TL_TAKES (BY),
  .default_sort = "bytes",
  .needs_symbols = needs_symbols,
  .has_data = tl_snapshot_has_blocks,
  .check = check,
  .run = collect,
};
