#include "ui/timeline/tl-snapping.h"

#define REACH 5

/* The edges of narrower slices lie too close together to aim at. */
#define NARROWEST_SNAPPED 8

typedef struct
{
  TlTime time;
  gint64 distance; /* to the best so far, or the reach */
  TlTime best;
} Pull;

static void
offer (Pull *pull, TlTime edge)
{
  if (edge == TL_TIME_MAX || ABS (edge - pull->time) > pull->distance)
    return;

  pull->distance = ABS (edge - pull->time);
  pull->best = edge;
}

static void
offer_lane (Pull *pull, const TlLaneView *lane, gint64 shortest)
{
  guint32 next = tl_lane_view_seek (lane, pull->time);

  for (guint32 i = next - MIN (next, 1); i < MIN (next + 2, tl_lane_view_get_size (lane)); i++)
    {
      TlSlice slice = tl_lane_view_get (lane, i);

      if (slice.end - slice.start < shortest)
        continue;
      offer (pull, slice.start);
      offer (pull, slice.end);
    }
}

TlTime
tl_scene_snap (const TlScene *self, double x)
{
  double ns_per_pixel = tl_scene_get_ns_per_pixel (self);
  Pull pull = { tl_scene_x_to_time (self, x), (gint64) (REACH * ns_per_pixel), TL_TIME_MAX };

  if (self->derived_tracks != NULL)
    offer_lane (&pull, &self->derived_tracks->marks, 0);
  for (guint i = 0; self->user_marks != NULL && i < self->user_marks->len; i++)
    {
      offer (&pull, g_array_index (self->user_marks, TlUserMark, i).span.from);
      offer (&pull, g_array_index (self->user_marks, TlUserMark, i).span.to);
    }

  /* Frames are the first rows, so they win over the slices below them. */
  for (guint i = 0; i < self->rows->len && pull.best == TL_TIME_MAX; i++)
    {
      const TlSceneRow *row = g_ptr_array_index (self->rows, i);
      int y = tl_scene_get_row_y (self, row);

      for (guint lane = 0; y + row->height > tl_scene_get_top (self) && y < self->height
                           && lane < MIN (row->n_lanes, row->contents.n_lanes);
           lane++)
        offer_lane (&pull, &row->contents.lanes[lane], (gint64) (NARROWEST_SNAPPED * ns_per_pixel) + 1);
    }

  return pull.best != TL_TIME_MAX ? pull.best : pull.time;
}
