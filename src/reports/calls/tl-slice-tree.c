/* The tree grows one depth at a time. So where it would get too large, it is the lightest paths that are cut
 * short, and the figures of every node that remains are whole. */

#include "reports/calls/tl-slice-tree.h"

#include "base/system/tl-pages.h"
#include "query/tl-level-scan.h"
#include "query/tl-slice-scan.h"

/* Once the tree is full, each further depth gets a quarter of what is left of these. */
#define SPARE_NODES (TL_MAX_CALL_NODES / 2)

/* Beyond this, working out which rows come first saves nothing. */
#define MOST_RANKED_ROWS 10000

/* A node that may be among the first rows. */
typedef struct
{
  guint32 node;
  gboolean is_ranked; /* its total is known, as it is unless it has an unfinished slice */
} Candidate;

/* What is worked out for each candidate after each depth. */
typedef struct
{
  guint32 n_rows;   /* its own and those below it, so far */
  guint32 row;      /* the earliest that it can have, from 1 */
  guint32 next_row; /* the same for its next child */
} Place;

typedef struct
{
  TlCallTree *tree;
  const TlTimerSet *timers;
  guint32 n_rows;
  GArray *candidates; /* parents first, and siblings from the heaviest */
  TlVector places;    /* by node */
  GArray *open;       /* the nodes of the last depth whose children are told apart, from the heaviest */
  GByteArray *is_open;
  gboolean is_full;
  guint32 n_spare;
} Builder;

static TlCallNode *
get_node (const Builder *self, guint32 index)
{
  return tl_vector_at (self->tree->nodes, index);
}

static Place *
get_place (Builder *self, guint32 node)
{
  while (self->places.len <= node)
    tl_vector_append (&self->places);
  return tl_vector_at (&self->places, node);
}

/* A node only moves down as the tree grows, so one that is past the wanted rows stays there. */
static void
drop_late_candidates (Builder *self)
{
  Candidate *candidates = (Candidate *) self->candidates->data;
  guint n_kept = 0;

  for (guint i = 0; i < self->candidates->len; i++)
    get_place (self, candidates[i].node)->n_rows = 1;
  for (guint i = self->candidates->len; i-- > 0;)
    if (candidates[i].is_ranked)
      get_place (self, get_node (self, candidates[i].node)->parent->index)->n_rows +=
          get_place (self, candidates[i].node)->n_rows;

  *get_place (self, 0) = (Place){ .next_row = 1 };
  for (guint i = 0; i < self->candidates->len; i++)
    {
      Place *place = get_place (self, candidates[i].node);
      Place *parent = get_place (self, get_node (self, candidates[i].node)->parent->index);

      place->row = candidates[i].is_ranked ? parent->next_row : parent->row + 1;
      place->next_row = place->row + 1;
      parent->next_row += candidates[i].is_ranked ? place->n_rows : 0;
      if (place->row <= self->n_rows)
        candidates[n_kept++] = candidates[i];
    }
  g_array_set_size (self->candidates, n_kept);
}

static TlCallNode *
provide_node (Builder *self, const TlPathTally *tally)
{
  TlCallNode *parent = get_node (self, tally->parent);

  if (tally->timer != TL_ANY_TIMER)
    return tl_call_tree_append (self->tree, parent, tally->timer, self->timers->labels[tally->timer]->name);
  return parent->key == TL_OTHER_KEY ? parent
                                     : tl_call_tree_append (self->tree, parent, TL_OTHER_KEY, TL_OTHER_NAME);
}

/* Siblings of equal weight are shown in the order of their nodes, which is that of their first slices. */
static void
add_nodes (Builder *self, TlVector *tallies)
{
  tl_autopages TlSortItem *order = tl_path_tallies_sort (tallies);

  for (guint32 i = 0; i < tallies->len; i++)
    {
      TlPathTally *tally = tl_vector_at (tallies, order[i].row);
      TlCallNode *node = provide_node (self, tally);

      tally->node = node->index;
      node->count += tally->count;
      get_node (self, tally->parent)->weight -= tally->in_parent;
      tl_call_node_add_slice (node, 0, tally->own_time, tally->longest, MAX (tally->longest_duration, 0));
      order[i].key = tally->has_unfinished ? 0 : ~tally->own_time;
    }
  tl_sort (order, tallies->len);

  g_array_set_size (self->open, 0);
  for (guint32 i = 0; i < tallies->len; i++)
    {
      const TlPathTally *tally = tl_vector_at (tallies, order[i].row);

      if (tally->timer == TL_ANY_TIMER)
        continue;
      g_array_append_val (self->open, tally->node);
      if (self->n_rows <= MOST_RANKED_ROWS)
        g_array_append_vals (self->candidates, &(Candidate){ tally->node, !tally->has_unfinished }, 1);
    }
}

static void
close_late_nodes (Builder *self)
{
  guint n_kept = 0;

  drop_late_candidates (self);
  for (guint i = 0; i < self->open->len; i++)
    if (get_place (self, g_array_index (self->open, guint32, i))->row <= self->n_rows)
      g_array_index (self->open, guint32, n_kept++) = g_array_index (self->open, guint32, i);
  g_array_set_size (self->open, n_kept);
}

static TlVector *
try_to_count (Builder *self, TlLevelScan *scan, guint32 room)
{
  guint32 n_nodes = self->tree->nodes->len;
  TlVector *tallies;

  for (guint i = self->is_open->len; i < n_nodes; i++)
    g_byte_array_append (self->is_open, &(guint8){ FALSE }, 1);
  for (guint i = 0; i < self->open->len; i++)
    self->is_open->data[g_array_index (self->open, guint32, i)] = TRUE;
  tallies = tl_level_scan_count (scan, self->is_open->data, room);
  for (guint i = 0; i < self->open->len; i++)
    self->is_open->data[g_array_index (self->open, guint32, i)] = FALSE;
  return tallies;
}

/* Closes the lightest nodes until the children of the rest fit. The heaviest one always stays open, and so do
 * the threads. */
static TlVector *
count_depth (Builder *self, TlLevelScan *scan, guint depth)
{
  for (;;)
    {
      guint32 n_nodes = self->tree->nodes->len;
      guint32 room =
          self->is_full ? self->n_spare / 4 : TL_MAX_CALL_NODES - MIN (n_nodes - 1, TL_MAX_CALL_NODES);
      TlVector *tallies = try_to_count (self, scan, self->open->len > 1 && depth > 0 ? room : G_MAXUINT32);

      if (tallies != NULL)
        {
          self->n_spare -= self->is_full ? room : 0;
          return tallies;
        }
      self->is_full = TRUE;
      g_array_set_size (self->open, MAX (self->open->len / 4, 1));
    }
}

static void
add_track (Builder *self, TlLevelScan *scan, const TlRun *run, guint track, gboolean by_thread)
{
  g_auto (TlSliceScan) first = tl_slice_scan_begin (run->snapshot, track, &run->when, run->cancellable);
  TlCallNode *root = tl_call_tree_get_root (self->tree);

  if (!tl_slice_scan_next (&first))
    return;
  if (by_thread)
    {
      root = tl_call_tree_append (
          self->tree, root, self->timers->n_timers + track,
          tl_snapshot_get_track_name (run->snapshot, tl_snapshot_get_track (run->snapshot, track)));
      g_array_append_val (self->open, root->index);
      g_array_append_vals (self->candidates, &(Candidate){ root->index, FALSE }, 1);
    }
  tl_level_scan_add_track (scan, track, root->index);
}

void
tl_call_tree_add_slices (TlCallTree *tree, const TlRun *run, gboolean by_thread, guint32 n_rows)
{
  g_auto (TlTimerSet) timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);
  g_autoptr (TlLevelScan) scan = tl_level_scan_new (run, &timers);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GArray) open = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autoptr (GByteArray) is_open = g_byte_array_new ();
  Builder self = {
    tree, &timers, n_rows, candidates, TL_VECTOR_INIT (Place), open, is_open, .n_spare = SPARE_NODES
  };

  g_assert (tree->nodes->len == 1);
  g_array_set_size (open, !by_thread);
  for (guint i = 0; i < run->snapshot->tracks->len; i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i))
        && tl_snapshot_get_track (run->snapshot, i)->type->is_work)
      add_track (&self, scan, run, i, by_thread);

  for (guint depth = 0; depth == 0 || tl_level_scan_descend (scan); depth++)
    {
      add_nodes (&self, count_depth (&self, scan, depth));
      if (n_rows <= MOST_RANKED_ROWS)
        close_late_nodes (&self);
    }
  tl_vector_clear (&self.places);
}
