#include "base/containers/tl-interval-set.h"

typedef struct
{
  guint64 from;
  guint64 to;
} Interval;

static int
compare_ends (gconstpointer a, gconstpointer b, gpointer unused)
{
  const Interval *left = a;
  const Interval *right = b;

  return (left->to > right->to) - (left->to < right->to);
}

TlIntervalSet *
tl_interval_set_new (void)
{
  return g_tree_new_full (compare_ends, NULL, g_free, NULL);
}

void
tl_interval_set_free (TlIntervalSet *self)
{
  g_tree_unref (self);
}

static void
insert (TlIntervalSet *self, guint64 from, guint64 to)
{
  Interval interval = { from, to };

  if (from < to)
    g_tree_insert (self, g_memdup2 (&interval, sizeof interval), NULL);
}

/* Takes out every interval that touches @span. Returns their overlap with it, and widens @hull to cover them.
 */
static guint64
take_touching (TlIntervalSet *self, Interval span, Interval *hull)
{
  Interval probe = { 0, span.from };
  guint64 overlap = 0;
  GTreeNode *node;

  *hull = span;
  while ((node = g_tree_lower_bound (self, &probe)) != NULL)
    {
      Interval found = *(Interval *) g_tree_node_key (node);

      if (found.from > span.to)
        break;
      overlap += MIN (found.to, span.to) - MAX (found.from, span.from);
      hull->from = MIN (hull->from, found.from);
      hull->to = MAX (hull->to, found.to);
      g_tree_remove (self, &found);
    }
  return overlap;
}

guint64
tl_interval_set_add (TlIntervalSet *self, guint64 from, guint64 to)
{
  Interval hull;
  guint64 overlap;

  if (from >= to)
    return 0;
  overlap = take_touching (self, (Interval){ from, to }, &hull);
  insert (self, hull.from, hull.to);
  return overlap;
}

guint64
tl_interval_set_remove (TlIntervalSet *self, guint64 from, guint64 to)
{
  Interval hull;
  guint64 overlap;

  if (from >= to)
    return 0;
  overlap = take_touching (self, (Interval){ from, to }, &hull);
  insert (self, hull.from, from);
  insert (self, to, hull.to);
  return overlap;
}
