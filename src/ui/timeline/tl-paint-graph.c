/* A counter as steps. Its scale runs from zero to the extremes in view. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/timeline/tl-painter-private.h"

typedef struct
{
  TlBox box;
  TlExtremes scale;
} Plot;

/* Includes the value that was in force at the start. */
static TlExtremes
get_extremes (const TlCounterView *counter, guint32 n_before_from, guint32 n_before_to)
{
  return tl_counter_view_get_extremes (counter, MAX (n_before_from, 1) - 1, n_before_to);
}

static int
to_y (const Plot *plot, double value)
{
  /* Halved, since the difference of two finite values may not be finite. */
  double share = (value / 2 - plot->scale.low / 2) / (plot->scale.high / 2 - plot->scale.low / 2);

  return plot->box.y + (int) ((1 - (share >= 0 ? MIN (share, 1) : 0)) * (plot->box.height - 1));
}

static void
paint_run (const TlPainter *self, const Plot *plot, int left, int right, TlExtremes values)
{
  int top = to_y (plot, values.high), bottom = to_y (plot, values.low), zero = to_y (plot, 0);

  if (values.low > values.high)
    return;
  tl_canvas_fill (self->canvas,
                  (TlBox){ left, MIN (top, zero), right - left, MAX (bottom, zero) - MIN (top, zero) + 1 },
                  tl_color_with_alpha (self->palette->accent, 0.2));
  tl_canvas_fill (self->canvas, (TlBox){ left, top, right - left, bottom - top + 1 }, self->palette->accent);
}

static char *
dup_value (const TlSceneRow *row, double value)
{
  if (row->unit == TL_UNIT_BYTES)
    return tl_format_bytes ((guint64) CLAMP (value, 0, 0x1p63));
  return row->counter.is_real ? g_strdup_printf ("%.4g", value) : g_strdup_printf ("%'.0f", value);
}

static void
paint_scale (const TlPainter *self, const TlSceneRow *row, const Plot *plot)
{
  g_autofree char *low = dup_value (row, plot->scale.low);
  g_autofree char *high = dup_value (row, plot->scale.high);
  /* Translators: the values at the bottom and at the top of a graph. */
  g_autofree char *text = g_strdup_printf (_ ("%s to %s"), low, high);
  int height = self->scene->lane_height;

  tl_canvas_draw_text (self->canvas, text,
                       (TlBox){ TL_NAME_MARGIN, plot->box.y + plot->box.height - height,
                                plot->box.x - 2 * TL_NAME_MARGIN, height },
                       self->palette->dim, TL_TEXT_RIGHT);
}

void
tl_paint_graph (const TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;
  const TlCounterView *counter = &row->counter;
  guint32 n_before = tl_counter_view_count_before (counter, scene->view.from);
  Plot plot = { { tl_scene_get_left (scene), tl_scene_get_lane_y (scene, row, 0),
                  tl_scene_get_lane_width (scene), row->height - 2 * TL_ROW_PADDING },
                get_extremes (counter, n_before,
                              tl_counter_view_count_before (counter, scene->view.to + 1)) };
  int end = MIN (tl_scene_time_to_pixel (scene, scene->snapshot->last) + 1, scene->width);

  plot.scale.low = MIN (plot.scale.low, 0);
  plot.scale.high = plot.scale.high > 0 || plot.scale.low < 0 ? MAX (plot.scale.high, 0) : 1;
  if (!row->is_collapsed)
    paint_scale (self, row, &plot);

  /* Each step paints the pixel of the next change, or the flat run up to it. */
  for (int x = plot.box.x; x < end;)
    {
      int flat_end =
          n_before < counter->values.len
              ? tl_scene_time_to_pixel (scene, tl_rows_get (counter->values, TlCounterValue, n_before)->time)
              : end;
      int right = CLAMP (flat_end, x + 1, end);
      guint32 n_through = n_before;

      if (flat_end <= x)
        {
          n_through = tl_counter_view_count_before (counter, tl_scene_x_to_time (scene, right));
          n_through = MAX (n_through, n_before + 1);
        }
      paint_run (self, &plot, x, right, get_extremes (counter, n_before, n_through));
      n_before = n_through;
      x = right;
    }
}
