/* A thread's samples, as the share of each moment in which it was seen running. */

#include "model/tl-samples.h"
#include "ui/timeline/tl-painter-private.h"

/* A bar spans this many pixels at least, and enough time to hold this many samples. */
#define BAR_WIDTH 3
#define SAMPLES_PER_BAR 4

#define TICK_SPACING 4

static void
paint_ticks (const TlPainter *self, const TlLaneView *lane, TlBox box, TlColor color)
{
  guint n_stripes = tl_painter_sample (self, lane);

  for (const TlStripe *stripe = self->stripes; stripe < self->stripes + n_stripes; stripe++)
    tl_canvas_fill (self->canvas,
                    (TlBox){ stripe->left, box.y, MAX (stripe->right - stripe->left, 2), box.height }, color);
}

static void
paint_shares (const TlPainter *self, const TlSceneRow *row, const TlLaneView *lane, TlColor color)
{
  const TlScene *scene = self->scene;
  gint64 interval = tl_scene_get_sample_interval (scene, row);
  gint64 step = MAX ((gint64) (tl_scene_get_ns_per_pixel (scene) * BAR_WIDTH), interval * SAMPLES_PER_BAR);
  TlBox box = { 0, tl_scene_get_lane_y (scene, row, 0), 0, scene->lane_height };
  /* Bars lie on a grid of time, so that they keep their heights while the view pans. */
  TlTime time = scene->view.from - (scene->view.from % step + step) % step;
  guint32 before = tl_lane_view_seek (lane, time);

  if ((double) interval / tl_scene_get_ns_per_pixel (scene) >= TICK_SPACING)
    {
      paint_ticks (self, lane, box, color);
      return;
    }

  for (; time < scene->view.to; time += step)
    {
      guint32 through = tl_lane_view_seek (lane, time + step);
      double share = MIN ((double) (through - before) * (double) interval / (double) step, 1);
      int height = MAX ((int) (share * box.height), 2), left = tl_scene_time_to_pixel (scene, time);

      if (through > before)
        tl_canvas_fill (self->canvas,
                        (TlBox){ left, box.y + box.height - height,
                                 tl_scene_time_to_pixel (scene, time + step) - left, height },
                        tl_color_blend (self->palette->background, color, (guint) (130 + 90 * share)));
      before = through;
    }
}

/* The samples that a search or the selected function matches stand out against the others. */
void
tl_paint_samples (const TlPainter *self, const TlSceneRow *row)
{
  const TlMatches *matches = self->emphasis->matches;
  const TlLaneView *matched = matches != NULL ? tl_matches_get_lane (matches, row->track, 0) : NULL;

  paint_shares (self, row, row->contents.lanes,
                matches != NULL ? self->palette->plain_fill : self->palette->accent);
  if (matched != NULL)
    paint_shares (self, row, matched, self->palette->accent);
}
