/* The call tree, as nodes and as folded stacks. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "model/tl-gpu-callers.h"
#include "reports/calls/tl-slice-tree.h"
#include "reports/calls/tl-stack-tree.h"
#include "reports/gpu/tl-gpu-scan.h"
#include "reports/memory/tl-block-selection.h"
#include "reports/samples/tl-sample-selection.h"
#include "reports/tl-reports.h"

#define TREE_OPTIONS                                                                                         \
  (TL_TAKES_BLOCKS | TL_TAKES_SAMPLES | TL_TAKES (INLINES) | TL_TAKES (BOTTOM_UP) | TL_TAKES (BY_THREAD)     \
   | TL_TAKES (SOURCE) | TL_TAKES (BY_COUNT) | TL_TAKES (HIDE) | TL_TAKES (FOLD_RECURSION) | TL_TAKES (ON))

typedef enum
{
  SOURCE_SAMPLES,
  SOURCE_SLICES,
  SOURCE_ALLOCATIONS,
  SOURCE_GPU,
  N_SOURCES
} Source;

static const char *const sources[] = { "samples", "slices", "allocations", "gpu", NULL };
static gboolean (*const has_source[]) (const TlSnapshot *) = { tl_snapshot_has_samples,
                                                               tl_snapshot_has_slices, tl_snapshot_has_blocks,
                                                               tl_snapshot_has_gpu_ops };

typedef struct
{
  const TlCallNode *node;
  guint64 self;
} Item;

typedef struct
{
  TlCallNode node;
  guint64 self;
} Record;

static void
load (const TlTable *table, gconstpointer item, gpointer record)
{
  *(Record *) record = (Record){ *((const Item *) item)->node, ((const Item *) item)->self };
}

static TlCell get_stack (gconstpointer record, TlRow *row);

const TlColumnSpec tl_call_tree_columns[] = {
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Record, node.depth) },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, node.name) },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, node.module) },
  { "self", N_ ("Self"), TL_UNIT_DURATION, TL_MEMBER (Record, self) },
  { "total", N_ ("Total"), TL_UNIT_DURATION, TL_MEMBER (Record, node.total) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (Record, node.count) },
  { "inlined", N_ ("Inlined"), TL_UNIT_BOOLEAN, TL_MEMBER (Record, node.is_inlined) },
  { NULL },
};

static const TlColumnSpec stack_columns[] = {
  { "stack", N_ ("Stack"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, .get = get_stack },
  { "weight", N_ ("Weight"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Record, node.weight) },
  { NULL },
};

/* Semicolons separate the frames, so those in a name become colons. */
static char *
dup_stack (const TlCallNode *leaf)
{
  gsize size = strlen (leaf->name) + 1;
  char *stack;

  for (const TlCallNode *node = leaf->parent; node->depth >= 0; node = node->parent)
    size += strlen (node->name) + 1;

  stack = g_malloc (size);
  for (const TlCallNode *node = leaf; node->depth >= 0; node = node->parent)
    {
      stack[--size] = node == leaf ? '\0' : ';';
      for (gsize i = strlen (node->name); i-- > 0;)
        stack[--size] = node->name[i] == ';' ? ':' : node->name[i];
    }

  return stack;
}

static TlCell
get_stack (gconstpointer record, TlRow *row)
{
  return tl_row_take_text (row, dup_stack (&((const Record *) record)->node));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  return tl_call_node_get_subject (((const Item *) data)->node, table->snapshot);
}

guint32
tl_call_table_find_row (const TlTable *table, const TlCallNode *node)
{
  const TlTable *source = tl_table_get_source (table);

  for (guint32 i = 0; source->schema->load == load && i < tl_table_get_n_rows (table); i++)
    if (tl_vector_row (&source->items, Item, tl_table_get_source_row (table, i))->node == node)
      return i;
  return TL_NO_ROW;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return tl_snapshot_has_samples (snapshot) || tl_snapshot_has_slices (snapshot)
         || tl_snapshot_has_blocks (snapshot);
}

static gboolean
check (const TlQuery *query, GError **error)
{
  guint source;

  return tl_query_get_choice (query, TL_OPTION_SOURCE, sources, &source, error)
         && tl_block_selection_check (query, error)
         && tl_query_get_function_flags (query, TRUE, &(TlFunctionFlags){ 0 }, error);
}

static Source
choose_source (const TlSnapshot *snapshot, const TlQuery *query)
{
  guint source;

  if (tl_query_has (query, TL_OPTION_SOURCE)
      && tl_query_get_choice (query, TL_OPTION_SOURCE, sources, &source, NULL))
    return source;
  if (tl_query_has (query, TL_OPTION_RULE) || tl_query_has (query, TL_OPTION_AT)
      || tl_query_has (query, TL_OPTION_HEAP) || tl_query_has (query, TL_OPTION_METADATA))
    return SOURCE_ALLOCATIONS;
  if (tl_snapshot_get_source (snapshot, 0)->has_secondary_samples && tl_snapshot_has_slices (snapshot))
    return SOURCE_SLICES;

  for (source = 0; source < N_SOURCES; source++)
    if (has_source[source](snapshot))
      return source;
  return SOURCE_SLICES;
}

gboolean
tl_call_tree_has_samples (const TlSnapshot *snapshot, const TlQuery *query)
{
  return choose_source (snapshot, query) == SOURCE_SAMPLES;
}

static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  return choose_source (snapshot, query) == SOURCE_SAMPLES
         || choose_source (snapshot, query) == SOURCE_ALLOCATIONS;
}

static gboolean
add_blocks (TlCallTree *tree, TlRun *run, gboolean by_thread, GError **error)
{
  gboolean by_count = tl_query_has (run->query, TL_OPTION_BY_COUNT);
  g_auto (TlBlockSelection) selection = { 0 };
  g_auto (TlStackTree) stacks = { 0 };
  g_auto (TlVector) sums = { 0 };

  if (!tl_block_selection_init (&selection, run, error))
    return FALSE;
  sums = tl_block_selection_sum (&selection, TL_BLOCKS_BY_CALLSTACK | (by_thread ? TL_BLOCKS_BY_CONTEXT : 0));
  tl_stack_tree_init (&stacks, tree, run, TL_FUNCTIONS_FILTERED);
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, i); i++)
    {
      const TlBlockSum *sum = tl_vector_at (&sums, i);
      const TlBlock *block = tl_snapshot_get_block (run->snapshot, sum->largest);

      tl_call_node_add (tl_stack_tree_enter (
                            &stacks,
                            by_thread ? tl_snapshot_get_block_context (run->snapshot, block->context)->thread
                                      : TL_ANY_THREAD,
                            tl_snapshot_get_innermost (run->snapshot, block->callstack)),
                        sum->count, by_count ? sum->count : sum->bytes,
                        (TlSubject){ TL_SUBJECT_BLOCK, sum->largest }, (gint64) sum->largest_size);
    }
  tl_table_replace_unit (run->table, TL_UNIT_DURATION, by_count ? TL_UNIT_COUNT : TL_UNIT_BYTES);
  return TRUE;
}

/* Returns how many samples pass through each stack node. A caller is always older than its callees. */
static guint64 *
measure_heats (const TlSnapshot *snapshot, const TlVector *sums)
{
  guint64 *heats = tl_pages_new (guint64, MAX (snapshot->stack_nodes.len, 1));

  for (guint32 i = 0; i < sums->len; i++)
    heats[tl_vector_row (sums, TlSampleSum, i)->stack] += tl_vector_row (sums, TlSampleSum, i)->count;
  for (guint32 i = snapshot->stack_nodes.len; i-- > 1;)
    heats[tl_snapshot_get_stack_node (snapshot, i)->caller] += heats[i];
  return heats;
}

static gboolean
add_samples (TlCallTree *tree, TlRun *run, gboolean by_thread, GError **error)
{
  gboolean by_count = tl_query_has (run->query, TL_OPTION_BY_COUNT);
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlStackTree) stacks = { 0 };
  g_auto (TlVector) sums = { 0 };
  tl_autopages guint64 *heats = NULL;
  TlFunctionFlags flags;

  if (!tl_query_get_function_flags (run->query, TRUE, &flags, error)
      || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  sums = tl_sample_selection_sum (&selection, TL_SAMPLES_BY_STACK | (by_thread ? TL_SAMPLES_BY_CONTEXT : 0));
  tl_stack_tree_init (&stacks, tree, run, flags);
  stacks.heats = heats = measure_heats (run->snapshot, &sums);
  for (guint32 i = 0; i < sums.len && !tl_run_should_stop (run, i); i++)
    {
      const TlSampleSum *sum = tl_vector_at (&sums, i);
      guint32 context = tl_snapshot_get_sample (run->snapshot, sum->first)->context;

      tl_call_node_add (
          tl_stack_tree_enter (&stacks,
                               by_thread ? tl_snapshot_get_sample_context (run->snapshot, context)->thread
                                         : TL_ANY_THREAD,
                               sum->stack),
          sum->count, by_count ? sum->count : sum->weight, TL_NO_SUBJECT, -1);
    }
  if (by_count)
    tl_table_replace_unit (run->table, TL_UNIT_DURATION, TL_UNIT_COUNT);
  return TRUE;
}

static TlCallNode *
enter_name (TlCallTree *tree, TlRun *run, TlCallNode *parent, const char *name)
{
  return tl_call_tree_enter (tree, parent, tl_table_add_string (run->table, name), name);
}

/* A path leads through the annotations, modules and operators around a launch to the GPU's operation. */
static void
add_gpu_ops (TlCallTree *tree, TlRun *run, gboolean by_queue)
{
  g_autoptr (GArray) callers = g_array_new (FALSE, FALSE, sizeof (TlGpuCaller));
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);

  while (tl_gpu_scan_next (&scan))
    {
      gint64 time = tl_when_clip (&run->when, scan.op->slice.start, scan.op->end);
      TlCallNode *node = tl_call_tree_get_root (tree);

      if (by_queue)
        node = enter_name (tree, run, node,
                           tl_snapshot_get_track_name (
                               run->snapshot, tl_snapshot_get_track (run->snapshot, scan.op->slice.track)));

      tl_gpu_op_list_callers (scan.op, run->snapshot, callers);
      for (guint i = 0; i < callers->len; i++)
        {
          node = enter_name (tree, run, node, g_array_index (callers, TlGpuCaller, i).name);
          tl_call_node_add_slice (node, 0, 0, g_array_index (callers, TlGpuCaller, i).instance,
                                  TL_OWN_EXAMPLE);
        }

      node =
          enter_name (tree, run, node, tl_trace_get_label (run->snapshot->trace, scan.op->slice.item)->name);
      tl_call_node_add_slice (node, 1, time, scan.op->slice, time);
    }
}

static gboolean
add_paths (TlCallTree *tree, TlRun *run, guint32 n_rows, GError **error)
{
  gboolean by_thread = tl_query_has (run->query, TL_OPTION_BY_THREAD);
  Source source = choose_source (run->snapshot, run->query);
  gboolean has_slices = source == SOURCE_SLICES || source == SOURCE_GPU;

  if (!has_source[source](run->snapshot))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("there is no data for --source %s"),
                   sources[source]);
      return FALSE;
    }
  if ((source != SOURCE_ALLOCATIONS && tl_query_has (run->query, TL_OPTION_METADATA))
      || (has_slices && tl_query_has (run->query, TL_OPTION_STACK)))
    tl_table_add_remark (
        run->table, "%s",
        has_slices ? _ ("Slices have neither metadata nor callstacks, so they are not filtered by those.")
                   : _ ("Samples have no metadata, so they are not filtered by it."));

  if (!has_slices)
    return (source == SOURCE_SAMPLES ? add_samples : add_blocks) (tree, run, by_thread, error);
  if (source == SOURCE_GPU)
    add_gpu_ops (tree, run, by_thread);
  else
    tl_call_tree_add_slices (tree, run, by_thread, n_rows);
  tl_table_omit_column (run->table, "inlined");
  return TRUE;
}

static gboolean
simplifies (const TlQuery *query)
{
  return tl_query_has (query, TL_OPTION_HIDE) || tl_query_has (query, TL_OPTION_FOLD_RECURSION);
}

static gboolean
add_simplified_paths (TlCallTree *tree, TlRun *run, guint32 n_rows, GError **error)
{
  g_auto (TlVector) nodes = { 0 };
  g_auto (TlCallTree) whole = tl_call_tree_make (&nodes);

  if (!add_paths (simplifies (run->query) ? &whole : tree, run, n_rows, error))
    return FALSE;

  tl_call_tree_add_simplified (tree, &whole, run);
  return TRUE;
}

/* Only the first @n_rows need to be right. */
static gboolean
build_tree (TlRun *run, guint32 n_rows, GError **error)
{
  gboolean bottom_up = tl_query_has (run->query, TL_OPTION_BOTTOM_UP);
  g_auto (TlVector) top_down_nodes = { 0 };
  g_auto (TlCallTree) top_down = tl_call_tree_make (&top_down_nodes);
  g_auto (TlCallTree) tree = tl_call_tree_make (&run->table->storage);

  if (!add_simplified_paths (bottom_up ? &top_down : &tree, run, n_rows, error))
    return FALSE;
  tl_call_tree_add_inverted (&tree, &top_down, run);
  tl_call_tree_finish (&tree);
  return TRUE;
}

static gboolean
starts_with_cut_path (const TlTable *table, guint32 n_rows)
{
  const TlCallNode *node = tl_vector_at (&table->storage, 0);

  for (guint32 i = 0; i < n_rows && (node = tl_call_node_get_successor (node)) != NULL; i++)
    if (node->key == TL_OTHER_KEY)
      return TRUE;
  return FALSE;
}

static gboolean
collect (TlRun *run, GError **error)
{
  gboolean bottom_up = tl_query_has (run->query, TL_OPTION_BOTTOM_UP);
  guint32 n_rows = run->arrangement != NULL && run->arrangement->match == NULL ? run->max_rows : TL_NO_LIMIT;
  /* Only slices can be left unopened, and a tree that is reshaped afterwards needs all its paths. */
  gboolean is_partial = n_rows != TL_NO_LIMIT && choose_source (run->snapshot, run->query) == SOURCE_SLICES
                        && !bottom_up && !simplifies (run->query);
  const TlCallNode *node;

  if (!build_tree (run, is_partial ? n_rows : TL_NO_LIMIT, error))
    return FALSE;
  /* An unfinished slice deep inside a finished one can upset the guess of which rows come first. */
  if (is_partial && starts_with_cut_path (run->table, n_rows))
    {
      tl_vector_clear (&run->table->storage);
      run->table->remark = NULL;
      if (!build_tree (run, TL_NO_LIMIT, error))
        return FALSE;
    }

  node = tl_vector_at (&run->table->storage, 0);
  while ((node = tl_call_node_get_successor (node)) != NULL && run->table->items.len <= n_rows)
    if (node->weight > 0 || !run->table->schema->is_folded)
      *tl_table_add (run->table, Item) = (Item){ node, !bottom_up         ? node->weight
                                                       : node->depth == 0 ? node->total
                                                                          : 0 };

  return TRUE;
}

const TlReport tl_call_tree_report = {
  .name = "call-tree",
  .title = N_ ("Call Tree"),
  .summary = N_ ("Each call path, below its caller"),
  .schema = { tl_call_tree_columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .options = TREE_OPTIONS,
  .data = &tl_labels_table,
  .needs_symbols = needs_symbols,
  .has_data = has_data,
  .check = check,
  .run = collect,
};

const TlReport tl_stacks_report = {
  .name = "stacks",
  .title = N_ ("Stacks"),
  .summary = N_ ("Each distinct stack, as flame graph tools take them"),
  .schema = { stack_columns, sizeof (Item), get_subject, TL_LOAD (load, Record), .is_folded = TRUE },
  .options = TREE_OPTIONS,
  .default_sort = "weight",
  .data = &tl_labels_table,
  .needs_symbols = needs_symbols,
  .has_data = has_data,
  .check = check,
  .run = collect,
};
