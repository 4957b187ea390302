/* Counters as steps. A scale runs from zero to the extremes in view. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/timeline/tl-painter-private.h"

typedef struct
{
  TlBox box;
  TlExtremes scale;
  TlCounterView counter;
  TlUnit unit;
  TlColor color;
  gboolean is_filled;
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
  if (plot->is_filled)
    tl_canvas_fill (self->canvas,
                    (TlBox){ left, MIN (top, zero), right - left, MAX (bottom, zero) - MIN (top, zero) + 1 },
                    tl_color_with_alpha (plot->color, 0.16));

  /* The swing within a pixel is faint, or a value that flickers would be the loudest thing in view. */
  tl_canvas_fill (self->canvas, (TlBox){ left, top, right - left, bottom - top + 1 },
                  tl_color_with_alpha (plot->color, plot->is_filled ? 0.25 : 0.6));
  tl_canvas_fill (self->canvas, (TlBox){ left, top, right - left, plot->is_filled ? 1 : 2 }, plot->color);
}

static char *
dup_value (const Plot *plot, double value)
{
  if (plot->unit == TL_UNIT_BYTES || (plot->unit == TL_UNIT_DURATION && value != 0))
    return tl_cell_to_string (tl_cell_real (value), plot->unit);

  return plot->counter.is_real ? g_strdup_printf ("%.4g", value) : g_strdup_printf ("%'.0f", value);
}

static void
paint_scale (const TlPainter *self, const Plot *plot)
{
  g_autofree char *low = dup_value (plot, plot->scale.low);
  g_autofree char *high = dup_value (plot, plot->scale.high);
  /* Translators: the values at the bottom and at the top of a graph. */
  g_autofree char *text = g_strdup_printf (_ ("%s to %s"), low, high);
  int height = self->scene->lane_height;

  tl_canvas_draw_text (self->canvas, text,
                       (TlBox){ TL_NAME_MARGIN, plot->box.y + plot->box.height - height,
                                plot->box.x - 2 * TL_NAME_MARGIN, height },
                       self->palette->dim, TL_TEXT_RIGHT);
}

static void
paint_steps (const TlPainter *self, const Plot *plot)
{
  const TlScene *scene = self->scene;
  const TlCounterView *counter = &plot->counter;
  guint32 n_before = tl_counter_view_count_before (counter, scene->view.from);
  int end = MIN (tl_scene_time_to_pixel (scene, scene->snapshot->last) + 1, scene->width);

  /* Each step paints the pixel of the next change, or the flat run up to it. */
  for (int x = plot->box.x; x < end;)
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
      paint_run (self, plot, x, right, get_extremes (counter, n_before, n_through));
      n_before = n_through;
      x = right;
    }
}

/* Graphs of one unit share a scale. */
static void
choose_scale (const TlScene *scene, Plot *plot, const Plot *all, guint n_plots)
{
  plot->scale = (TlExtremes){ 0, 0 };
  for (const Plot *other = all; other < all + n_plots; other++)
    if (other->unit == plot->unit && other->counter.values.len > 0)
      {
        TlExtremes values =
            get_extremes (&other->counter, tl_counter_view_count_before (&other->counter, scene->view.from),
                          tl_counter_view_count_before (&other->counter, scene->view.to + 1));

        plot->scale = (TlExtremes){ MIN (plot->scale.low, values.low), MAX (plot->scale.high, values.high) };
      }
  if (plot->scale.high == plot->scale.low)
    plot->scale.high = 1;
}

/* The names of overlaid graphs stand one below the other, each after its colour. */
static void
paint_legend (const TlPainter *self, const Plot *plot, const char *name, int line)
{
  int height = self->scene->lane_height, y = plot->box.y + line * height;

  if (y + height > plot->box.y + plot->box.height)
    return;

  tl_canvas_fill (self->canvas, (TlBox){ plot->box.x - height, y + height / 2 - 1, height - 6, 3 },
                  plot->color);
  if (line > 0)
    tl_canvas_draw_text (self->canvas, name, (TlBox){ height + 2, y, plot->box.x - 2 * height - 6, height },
                         self->palette->foreground, TL_TEXT_PLAIN);
}

void
tl_paint_graph (const TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;
  const TlGraph *graphs[TL_MAX_OVERLAID];
  guint n_plots = row->slot != 0 ? tl_graphs_find (scene->graphs, row->slot, graphs) : 1;
  Plot plots[TL_MAX_OVERLAID];

  G_STATIC_ASSERT (TL_MAX_OVERLAID <= TL_N_SERIES_COLORS);
  for (guint i = 0; i < n_plots; i++)
    {
      plots[i] = (Plot){ .box = { tl_scene_get_left (scene), tl_scene_get_lane_y (scene, row, 0),
                                  tl_scene_get_lane_width (scene), row->height - 2 * TL_ROW_PADDING },
                         .counter = row->counter,
                         .unit = row->unit,
                         .color = self->palette->series[i],
                         .is_filled = n_plots == 1 };
      if (i > 0)
        plots[i].counter = tl_graph_get_values (graphs[i], scene->snapshot, &plots[i].unit);
    }

  for (guint i = 0; i < n_plots; i++)
    {
      choose_scale (scene, &plots[i], plots, n_plots);
      if (n_plots > 1)
        paint_legend (self, &plots[i], graphs[i]->name, (int) i);
      if (i == 0 && row->n_lanes > n_plots)
        paint_scale (self, &plots[i]);
      if (plots[i].counter.values.len > 0)
        paint_steps (self, &plots[i]);
    }
}
