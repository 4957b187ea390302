/* The call tree, as nodes and as folded stacks. */

#include <glib/gi18n.h>

#include "reports/tl-call-tree.h"
#include "reports/tl-reports.h"

#define TREE_OPTIONS (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (BOTTOM_UP) | TL_TAKES (BY_THREAD))

typedef struct
{
  const TlCallNode *node;
  guint64 self;
} Item;

static const TlColumnSpec tree_columns[] = {
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "self", N_ ("Self"), TL_UNIT_DURATION },
  { "total", N_ ("Total"), TL_UNIT_DURATION },
  { "count", N_ ("Count"), TL_UNIT_COUNT },
  { NULL },
};

static const TlColumnSpec stack_columns[] = {
  { "stack", N_ ("Stack"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "weight", N_ ("Weight"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { NULL },
};

static void
fill_node (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;

  tl_row_set (row, tl_cell_int (item->node->depth), tl_cell_text (item->node->name),
              tl_cell_text (item->node->module), tl_cell_uint (item->self), tl_cell_uint (item->node->total),
              tl_cell_uint (item->node->count));
}

/* Semicolons part the frames, so those in a name become colons. */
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

static void
fill_stack (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;

  tl_row_set (row, tl_row_take_text (row, dup_stack (item->node)), tl_cell_uint (item->node->weight));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  return tl_call_node_get_subject (((const Item *) data)->node, table->snapshot);
}

static gboolean
collect (TlRun *run, GError **error)
{
  gboolean bottom_up = tl_query_get (run->query, TL_OPTION_BOTTOM_UP) != NULL;
  g_auto (TlColumn) top_down_nodes = { 0 };
  g_auto (TlCallTree) top_down = tl_call_tree_make (&top_down_nodes);
  g_auto (TlCallTree) tree = tl_call_tree_make (&run->table->storage);
  const TlCallNode *node = tl_call_tree_get_root (&tree);

  tl_call_tree_add_slices (bottom_up ? &top_down : &tree, run,
                           tl_query_get (run->query, TL_OPTION_BY_THREAD) != NULL);
  tl_call_tree_add_inverted (&tree, &top_down, run);
  tl_call_tree_finish (&tree);

  while ((node = tl_call_node_get_successor (node)) != NULL)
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
  .schema = { tree_columns, sizeof (Item), fill_node, get_subject },
  .options = TREE_OPTIONS,
  .hint = "timers",
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};

const TlReport tl_stacks_report = {
  .name = "stacks",
  .title = N_ ("Stacks"),
  .summary = N_ ("Each distinct stack, as flame graph tools take them"),
  .schema = { stack_columns, sizeof (Item), fill_stack, get_subject, .is_folded = TRUE },
  .options = TREE_OPTIONS,
  .default_sort = "weight",
  .hint = "timers",
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
