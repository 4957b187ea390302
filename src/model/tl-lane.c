#include "model/tl-lane-private.h"

typedef struct
{
  gint64 ordinal;
  guint32 record;
} Arguments;

TlLane *
tl_lane_new (TlArena *arena)
{
  TlLane *self = tl_arena_new (arena, TlLane, 1);

  self->arena = arena;
  self->sealed_end = TL_TIME_MIN;
  return self;
}

void
tl_lane_clear (TlLane *self)
{
  for (guint i = 0; i < TL_LANE_LEVELS; i++)
    g_clear_pointer (&self->levels[i], tl_vector_clear);
  g_clear_pointer (&self->arguments, tl_vector_clear);
}

static gpointer
append_row (TlLane *self, TlVector **column, gsize row_size)
{
  if (G_UNLIKELY (*column == NULL))
    {
      *column = tl_arena_new (self->arena, TlVector, 1);
      (*column)->row_size = row_size;
    }

  return tl_vector_append (*column);
}

void
tl_lane_store_arguments (TlLane *self)
{
  Arguments *row = append_row (self, &self->arguments, sizeof *row);

  *row = (Arguments){ self->n_leaves * TL_LEAF_SIZE + self->n_staged, self->open_arguments };
  self->open_arguments = 0;
}

static void
add_summary (TlLane *self, TlLaneSummary summary)
{
  for (guint level = 0; level < TL_LANE_LEVELS; level++)
    {
      TlLaneSummary *last = append_row (self, &self->levels[level], sizeof *last);

      *last = summary;
      if (self->levels[level]->len % TL_LEAF_SIZE != 0)
        return;

      /* Segments are multiples of 16 rows, so siblings are adjacent. */
      for (const TlLaneSummary *sibling = last - (TL_LEAF_SIZE - 1); sibling < last; sibling++)
        if (sibling->longest > summary.longest)
          {
            summary.longest = sibling->longest;
            summary.longest_item = sibling->longest_item;
          }
      summary.span =
          tl_rough_duration_from (summary.end - tl_lane_summary_get_start (&last[1 - TL_LEAF_SIZE]));
    }
}

void
tl_lane_seal (TlLane *self)
{
  add_summary (self, tl_lane_pack_staged (self));
  self->sealed_end = tl_lane_get_end (self);
  self->n_leaves++;
  self->n_staged = 0;
}

TlLaneView
tl_lane_view (const TlLane *self, TlTime now, TlArena *arena)
{
  TlLaneView view = {
    .lane = self, .n_leaves = self->n_leaves, .n_tail = self->n_staged + self->is_open, .depth = self->depth
  };
  TlSlice *tail = tl_arena_copy (arena, self->staged, view.n_tail * sizeof *tail);

  if (self->is_open)
    {
      tail[self->n_staged].end = MAX (now, tail[self->n_staged].start);
      tail[self->n_staged].item |= TL_SLICE_UNFINISHED;
      view.open_arguments = self->open_arguments;
    }
  if (self->arguments != NULL)
    view.arguments = tl_vector_get_rows (self->arguments);

  view.tail = tail;
  return view;
}

void
tl_lane_iter_init (TlLaneIter *iter, const TlLaneView *view, guint32 ordinal)
{
  guint32 leaf = ordinal / TL_LEAF_SIZE;

  iter->view = view;
  iter->ordinal = ordinal;

  if (leaf < view->n_leaves)
    tl_lane_summary_unpack (tl_vector_at (view->lane->levels[0], leaf), iter->leaf);
  else
    for (guint i = 0; i < TL_LEAF_SIZE; i++)
      iter->leaf[i] = leaf == view->n_leaves && i < view->n_tail ? view->tail[i]
                                                                 : (TlSlice){ TL_TIME_MAX, TL_TIME_MAX, 0 };
}

void
tl_lane_iter_skip_shorter (TlLaneIter *iter, gint64 duration)
{
  const TlLaneView *view = iter->view;

  while (iter->ordinal < tl_lane_view_get_size (view)
         && tl_lane_iter_get (iter)->end - tl_lane_iter_get (iter)->start < duration)
    {
      guint32 leaf = ++iter->ordinal / TL_LEAF_SIZE;

      if (iter->ordinal % TL_LEAF_SIZE != 0)
        continue;
      while (leaf < view->n_leaves
             && tl_rough_duration_get (tl_vector_row (view->lane->levels[0], TlLaneSummary, leaf)->longest)
                    < duration)
        leaf++;
      tl_lane_iter_init (iter, view, leaf * TL_LEAF_SIZE);
    }
}

TlSlice
tl_lane_view_get (const TlLaneView *view, guint32 ordinal)
{
  TlLaneIter iter;

  tl_lane_iter_init (&iter, view, ordinal);
  return *tl_lane_iter_get (&iter);
}

guint32
tl_lane_view_get_nth_arguments (const TlLaneView *view, guint32 index, guint32 *ordinal)
{
  const Arguments *row = tl_rows_get (view->arguments, Arguments, index);

  *ordinal = row->ordinal;
  return row->record;
}

guint32
tl_lane_view_get_arguments (const TlLaneView *view, guint32 ordinal)
{
  guint32 row = tl_rows_count_below (view->arguments, offsetof (Arguments, ordinal), ordinal);

  if (row < view->arguments.len && tl_rows_get (view->arguments, Arguments, row)->ordinal == ordinal)
    return tl_rows_get (view->arguments, Arguments, row)->record;

  return ordinal + 1 == tl_lane_view_get_size (view) ? view->open_arguments : 0;
}

guint32
tl_lane_view_seek (const TlLaneView *view, TlTime time)
{
  TlRows leaves = { view->n_leaves > 0 ? view->lane->levels[0] : NULL, view->n_leaves };
  TlLaneIter iter;

  tl_lane_iter_init (&iter, view,
                     tl_rows_count_below (leaves, offsetof (TlLaneSummary, end), time) * TL_LEAF_SIZE);
  while (tl_lane_iter_get (&iter)->end < time)
    tl_lane_iter_advance (&iter);

  return iter.ordinal;
}
