#include "base/containers/tl-interval-set.h"

static int
compare_ends (gconstpointer a, gconstpointer b, gpointer unused)
{
  const TlInterval *left = a;
  const TlInterval *right = b;

  return (left->to > right->to) - (left->to < right->to);
}

void
tl_interval_set_clear (TlIntervalSet *self)
{
  g_clear_pointer (&self->tree, g_tree_unref);
  self->only = (TlInterval){ 0 };
}

static void
insert (TlIntervalSet *self, guint64 from, guint64 to)
{
  TlInterval interval = { from, to };

  if (from >= to)
    return;
  if (self->tree == NULL && self->only.to == 0)
    {
      self->only = interval;
      return;
    }
  if (self->tree == NULL)
    {
      self->tree = g_tree_new_full (compare_ends, NULL, g_free, NULL);
      g_tree_insert (self->tree, g_memdup2 (&self->only, sizeof self->only), NULL);
    }
  g_tree_insert (self->tree, g_memdup2 (&interval, sizeof interval), NULL);
}

/* The first interval that ends at or after @point, or NULL. */
static const TlInterval *
find (const TlIntervalSet *self, guint64 point)
{
  GTreeNode *node;

  if (self->tree == NULL)
    return self->only.to > 0 && self->only.to >= point ? &self->only : NULL;
  node = g_tree_lower_bound (self->tree, &(TlInterval){ 0, point });
  return node != NULL ? g_tree_node_key (node) : NULL;
}

/* Takes out every interval that touches @span. Returns their overlap with it, and widens @hull to cover them.
 */
static guint64
take_touching (TlIntervalSet *self, TlInterval span, TlInterval *hull)
{
  guint64 overlap = 0;

  *hull = span;
  for (const TlInterval *next; (next = find (self, span.from)) != NULL && next->from <= span.to;)
    {
      TlInterval found = *next;

      overlap += MIN (found.to, span.to) - MAX (found.from, span.from);
      hull->from = MIN (hull->from, found.from);
      hull->to = MAX (hull->to, found.to);
      if (self->tree != NULL)
        g_tree_remove (self->tree, &found);
      else
        self->only = (TlInterval){ 0 };
    }
  return overlap;
}

guint64
tl_interval_set_add (TlIntervalSet *self, guint64 from, guint64 to)
{
  TlInterval hull;
  guint64 overlap;

  if (from >= to)
    return 0;
  overlap = take_touching (self, (TlInterval){ from, to }, &hull);
  insert (self, hull.from, hull.to);
  return overlap;
}

guint64
tl_interval_set_remove (TlIntervalSet *self, guint64 from, guint64 to)
{
  TlInterval hull;
  guint64 overlap;

  if (from >= to)
    return 0;
  overlap = take_touching (self, (TlInterval){ from, to }, &hull);
  insert (self, hull.from, from);
  insert (self, to, hull.to);
  return overlap;
}
