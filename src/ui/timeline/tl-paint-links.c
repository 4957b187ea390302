/* Arrows between the selected slice and those that it is linked to. */

#include "model/tl-links.h"
#include "ui/timeline/tl-painter-private.h"

#define STROKE 2
#define HEAD 5

/* A slice in a lane that is not shown is met at the edge of its row. */
static gboolean
locate (const TlScene *scene, TlInstance instance, int *x, int *y)
{
  guint lane;
  const TlSceneRow *row =
      tl_scene_find_subject (scene, tl_subject_for_instance (scene->snapshot, instance), &lane);

  if (row == NULL || row->height == 0)
    return FALSE;
  *x = tl_scene_time_to_pixel (scene, instance.start);
  *y = tl_scene_get_lane_y (scene, row, MIN (lane, row->n_lanes - 1)) + row->lane_height - STROKE;
  return TRUE;
}

/* Each runs up or down to the lane of its target, and then along its lower edge, clear of the labels. */
void
tl_paint_links (const TlPainter *self)
{
  const GArray *links = self->emphasis->links;
  TlColor color = self->palette->foreground;

  for (guint i = 0; links != NULL && i < links->len; i++)
    {
      const TlLink *link = &g_array_index (links, TlLink, i);
      int from_x, from_y, to_x, to_y;

      if (!locate (self->scene, link->from, &from_x, &from_y)
          || !locate (self->scene, link->to, &to_x, &to_y))
        continue;
      tl_canvas_fill (self->canvas, (TlBox){ from_x - STROKE, from_y - STROKE, 3 * STROKE, 3 * STROKE },
                      color);
      tl_canvas_fill (self->canvas,
                      (TlBox){ from_x, MIN (from_y, to_y), STROKE, ABS (to_y - from_y) + STROKE }, color);
      tl_canvas_fill (self->canvas, (TlBox){ MIN (from_x, to_x), to_y, ABS (to_x - from_x), STROKE }, color);
      for (int step = 1; step <= HEAD; step++)
        tl_canvas_fill (self->canvas, (TlBox){ to_x - step, to_y + 1 - step, 1, 2 * step }, color);
    }
}
