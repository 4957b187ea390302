#include "reports/calls/tl-call-tree.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-pattern.h"

#define HIDDEN_KEY (G_MAXUINT32 - 1)

TlCallTree
tl_call_tree_make (TlVector *storage)
{
  *storage = TL_VECTOR_INIT (TlCallNode);
  tl_vector_add (storage, TlCallNode)->depth = -1;
  return (TlCallTree){ storage };
}

void
tl_call_tree_clear (TlCallTree *self)
{
  tl_id_map_clear (&self->children);
}

static TlCallNode *
find_child (const TlCallTree *self, const TlCallNode *parent, guint32 key)
{
  guint32 index = tl_id_map_lookup (&self->children, (guint64) parent->index << 32 | key);

  return index != 0 ? tl_vector_at (self->nodes, index) : NULL;
}

TlCallNode *
tl_call_tree_append (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name)
{
  TlCallNode *node = tl_vector_append (self->nodes);

  *node = (TlCallNode){ .name = name,
                        .parent = parent,
                        .index = self->nodes->len - 1,
                        .key = key,
                        .depth = parent->depth + 1,
                        .example_weight = -1 };
  return node;
}

TlCallNode *
tl_call_tree_enter_function (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name,
                             const char *module, gboolean is_inlined)
{
  TlCallNode *node = parent->key == TL_OTHER_KEY ? parent : find_child (self, parent, key);

  if (node == NULL && self->nodes->len > TL_MAX_CALL_NODES)
    {
      name = TL_OTHER_NAME;
      module = NULL;
      is_inlined = FALSE;
      node = find_child (self, parent, key = TL_OTHER_KEY);
    }
  if (node != NULL)
    return node;

  node = tl_call_tree_append (self, parent, key, name);
  node->module = module;
  node->is_inlined = is_inlined;
  tl_id_map_insert (&self->children, (guint64) parent->index << 32 | key, node->index);
  return node;
}

TlCallNode *
tl_call_tree_enter (TlCallTree *self, TlCallNode *parent, guint32 key, const char *name)
{
  return tl_call_tree_enter_function (self, parent, key, name, NULL, FALSE);
}

static void
note_example (TlCallNode *node, TlSubjectKind kind, TlInstance example, gint64 weight)
{
  if (weight > node->example_weight)
    {
      node->example_kind = kind;
      node->example_weight = weight;
      node->example = example;
    }
}

void
tl_call_node_add (TlCallNode *node, guint64 count, guint64 weight, TlSubject example, gint64 example_weight)
{
  node->own_count += count;
  node->weight += weight;
  note_example (node, example.kind, (TlInstance){ 0, example.id, example.track }, example_weight);
}

void
tl_call_node_add_slice (TlCallNode *node, guint64 count, guint64 weight, TlInstance example,
                        gint64 example_weight)
{
  node->own_count += count;
  node->weight += weight;
  note_example (node, TL_SUBJECT_SLICE, example, example_weight);
}

static TlCallNode *
enter_like (TlCallTree *self, TlCallNode *parent, const TlCallNode *other)
{
  TlCallNode *node =
      tl_call_tree_enter_function (self, parent, other->key, other->name, other->module, other->is_inlined);

  if (other->example_weight >= TL_OWN_EXAMPLE)
    note_example (node, other->example_kind, other->example, other->example_weight);
  return node;
}

void
tl_call_tree_add_inverted (TlCallTree *self, const TlCallTree *other, const TlRun *run)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, other->nodes->len);

  /* The heaviest go first, so that it is the light ones that meet the limit. */
  for (guint32 i = 0; i < other->nodes->len; i++)
    order[i] = (TlSortItem){ ~tl_vector_row (other->nodes, TlCallNode, i)->weight, i };
  tl_sort (order, other->nodes->len);

  /* Every root gets its node before any path can use up the limit. */
  for (guint pass = 0; pass < 2; pass++)
    for (guint32 i = 0; i < other->nodes->len && !tl_run_should_stop (run, i); i++)
      {
        const TlCallNode *leaf = tl_vector_at (other->nodes, order[i].row);
        TlCallNode *node = tl_call_tree_get_root (self);

        if (leaf->count + leaf->own_count == 0)
          continue;
        if (pass == 0)
          {
            enter_like (self, node, leaf);
            continue;
          }

        for (const TlCallNode *step = leaf; step->depth >= 0; step = step->parent)
          {
            TlCallNode *next = enter_like (self, node, step);

            if (next == node)
              break;
            node = next;
            node->count += leaf->count + leaf->own_count;
            note_example (node, leaf->example_kind, leaf->example, leaf->example_weight);
          }
        node->weight += leaf->weight;
      }
}

static gboolean
is_hidden (const GPtrArray *patterns, const TlCallNode *node)
{
  for (guint i = 0; i < patterns->len; i++)
    if (tl_pattern_match (patterns->pdata[i], node->name))
      return TRUE;

  return FALSE;
}

void
tl_call_tree_add_simplified (TlCallTree *self, const TlCallTree *other, const TlRun *run)
{
  g_autoptr (GPtrArray) hidden = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);
  tl_autopages TlCallNode **counterparts = tl_pages_new (TlCallNode *, other->nodes->len);
  gboolean folds = tl_query_has (run->query, TL_OPTION_FOLD_RECURSION);

  for (guint i = 0; i < tl_query_count (run->query, TL_OPTION_HIDE); i++)
    g_ptr_array_add (hidden, tl_pattern_new (tl_query_get_nth (run->query, TL_OPTION_HIDE, i)->text));

  counterparts[0] = tl_call_tree_get_root (self);
  for (guint32 i = 1; i < other->nodes->len && !tl_run_should_stop (run, i); i++)
    {
      const TlCallNode *node = tl_vector_at (other->nodes, i);
      TlCallNode *kept = counterparts[node->parent->index];
      gboolean hides = is_hidden (hidden, node);

      if (!hides
          && !(folds && kept->depth >= 0 && kept->module == node->module
               && g_str_equal (kept->name, node->name)))
        kept = enter_like (self, kept, node);
      counterparts[i] = kept;

      /* What a hidden function does with no caller left must still count. */
      if (kept->depth < 0 && node->weight > 0)
        kept = tl_call_tree_enter (self, kept, HIDDEN_KEY, "[hidden]");
      if (kept->depth < 0)
        continue;

      kept->weight += node->weight;
      kept->own_count += node->own_count;
      kept->count += hides ? 0 : node->count;
      if (!hides)
        note_example (kept, node->example_kind, node->example, node->example_weight);
    }
}

void
tl_call_tree_finish (TlCallTree *self)
{
  guint32 n_nodes = self->nodes->len;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_nodes);

  /* A child is always newer than its parent. */
  for (guint32 i = n_nodes - 1; i > 0; i--)
    {
      TlCallNode *node = tl_vector_at (self->nodes, i);

      node->total += node->weight;
      node->parent->total += node->total;
      node->count += node->own_count;
      if (node->own_count > 0)
        {
          node->parent->own_count += node->own_count;
          if (node->parent->example_weight < TL_OWN_EXAMPLE)
            note_example (node->parent, node->example_kind, node->example, node->example_weight);
        }
      order[n_nodes - 1 - i] = (TlSortItem){ node->total, i };
    }

  tl_sort (order, n_nodes - 1);
  for (guint32 i = 0; i + 1 < n_nodes; i++)
    {
      TlCallNode *node = tl_vector_at (self->nodes, order[i].row);

      node->next = node->parent->first_child;
      node->parent->first_child = node;
    }
}

TlSubject
tl_call_node_get_subject (const TlCallNode *node, const TlSnapshot *snapshot)
{
  if (node->depth < 0)
    return TL_NO_SUBJECT;
  return node->example_kind == TL_SUBJECT_SLICE
             ? tl_subject_for_longest (snapshot, node->example)
             : (TlSubject){ node->example_kind, node->example.item, node->example.track };
}

const TlCallNode *
tl_call_node_get_successor (const TlCallNode *node)
{
  if (node->first_child != NULL)
    return node->first_child;

  while (node != NULL && node->next == NULL)
    node = node->parent;
  return node != NULL ? node->next : NULL;
}

const TlCallNode *
tl_call_table_get_root (const TlTable *table)
{
  const TlVector *nodes = &tl_table_get_source (table)->storage;

  return nodes->len > 1 ? tl_vector_at (nodes, 0) : NULL;
}
