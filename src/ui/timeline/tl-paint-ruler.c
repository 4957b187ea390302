/* The ruler, its grid, and the bookmarks and the user's marks below it. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/timeline/tl-painter-private.h"

#define MICROSECOND G_GINT64_CONSTANT (1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* Times count from the trace's origin. */
typedef struct
{
  gint64 step;
  gint64 first;
  gint64 base; /* ticks closer than a millisecond are labelled by their distance from this */
} Ticks;

static gint64
get_next_step (gint64 step)
{
  static const gint64 clock_steps[] = { 15 * SECOND, 30 * SECOND, MINUTE,      2 * MINUTE, 5 * MINUTE,
                                        10 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR };
  gint64 unit = step >= HOUR ? HOUR : 1;

  for (gsize i = 0; step >= 10 * SECOND && i < G_N_ELEMENTS (clock_steps); i++)
    if (clock_steps[i] > step)
      return clock_steps[i];

  while (step >= 10 * unit)
    unit *= 10;
  return step == 2 * unit ? 5 * unit : 2 * step;
}

static gint64
round_down (gint64 value, gint64 step)
{
  return value - (value % step + step) % step;
}

static Ticks
choose_ticks (const TlScene *scene)
{
  gint64 from = scene->view.from - scene->snapshot->origin;
  Ticks ticks = { 1 };

  while ((double) ticks.step < scene->lane_height * 5 * tl_scene_get_ns_per_pixel (scene))
    ticks.step = get_next_step (ticks.step);
  ticks.first = round_down (from, ticks.step);
  ticks.base = round_down (scene->view.to > scene->snapshot->origin ? MAX (ticks.first, 0) : ticks.first,
                           ticks.step < MICROSECOND ? MICROSECOND : MILLISECOND);
  return ticks;
}

static char *
dup_tick_label (const Ticks *ticks, gint64 time)
{
  int seconds = (int) (ABS (time) / SECOND);

  if (ticks->step < MICROSECOND)
    return g_strdup_printf ("%+'d ns", (int) (time - ticks->base));
  if (ticks->step < MILLISECOND)
    return g_strdup_printf ("%+'d µs", (int) ((time - ticks->base) / MICROSECOND));
  if (ticks->step < 15 * SECOND)
    return tl_format_time (time, ticks->step);
  return g_strdup_printf ("%s%d:%02d:%02d", time < 0 ? "-" : "", seconds / 3600, seconds / 60 % 60,
                          seconds % 60);
}

static void
paint_marks (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  int y = tl_scene_get_ruler_height (scene) - 1;
  guint n_stripes =
      scene->derived_tracks != NULL ? tl_painter_sample (self, &scene->derived_tracks->marks) : 0;

  for (guint i = 0; i < n_stripes; i++)
    {
      const TlStripe *stripe = &self->stripes[i];
      int room = (i + 1 < n_stripes ? stripe[1].left : scene->width) - stripe->right - 8;

      tl_canvas_fill (self->canvas,
                      (TlBox){ stripe->left, y, MAX (stripe->right - stripe->left, 2), scene->lane_height },
                      self->palette->accent);
      if (room > 3 * scene->lane_height)
        tl_canvas_draw_text (
            self->canvas,
            tl_snapshot_get_text (scene->snapshot,
                                  tl_rows_get (scene->snapshot->marks, TlMark, stripe->item)->text),
            (TlBox){ stripe->right + 5, y, room, scene->lane_height }, self->palette->accent, TL_TEXT_PLAIN);
    }
}

void
tl_paint_ruler (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  int left = tl_scene_get_left (scene), height = tl_scene_get_ruler_height (scene),
      top = tl_scene_get_top (scene);
  TlTime origin = scene->snapshot->origin;
  Ticks ticks = choose_ticks (scene);
  g_autofree char *base = tl_format_time (ticks.base, ticks.step < MICROSECOND ? MICROSECOND : MILLISECOND);

  tl_canvas_fill (self->canvas, (TlBox){ 0, 0, scene->width, top }, self->palette->group_band);
  tl_canvas_fill (self->canvas, (TlBox){ 0, top - 1, scene->width, 1 }, self->palette->line);
  if (scene->snapshot->first == scene->snapshot->last)
    return;
  if (ticks.step < MILLISECOND)
    tl_canvas_draw_text (self->canvas, base, (TlBox){ 0, 0, left - TL_NAME_MARGIN, height },
                         self->palette->dim, TL_TEXT_RIGHT);
  if (scene->snapshot->marks.len > 0)
    tl_canvas_draw_text (self->canvas, tl_snapshot_get_marks_title (scene->snapshot),
                         (TlBox){ scene->lane_height + 2, height - 1,
                                  left - scene->lane_height - TL_NAME_MARGIN, scene->lane_height },
                         self->palette->dim, TL_TEXT_PLAIN);

  tl_canvas_set_clip (self->canvas, (TlBox){ left, 0, scene->width, top });
  for (gint64 time = ticks.first; origin + time <= scene->view.to; time += ticks.step)
    {
      g_autofree char *label = dup_tick_label (&ticks, time);
      int x = tl_scene_time_to_pixel (scene, origin + time);

      if (x < left)
        continue;
      tl_canvas_fill (self->canvas, (TlBox){ x, 0, 1, height }, self->palette->line);
      if (x + 5 + tl_canvas_measure_text (self->canvas, label, TL_TEXT_PLAIN) <= scene->width)
        tl_canvas_draw_text (self->canvas, label, (TlBox){ x + 5, 0, scene->lane_height * 5 - 5, height },
                             self->palette->dim, TL_TEXT_PLAIN);
    }
  paint_marks (self);
}

void
tl_paint_user_marks (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  int y = tl_scene_get_marks_y (scene), left = tl_scene_get_left (scene);

  if (tl_scene_get_top (scene) == y)
    return;

  tl_canvas_set_clip (self->canvas, tl_canvas_get_bounds (self->canvas));
  tl_canvas_draw_text (self->canvas, _ ("Marks"),
                       (TlBox){ scene->lane_height + 2, y, left, scene->lane_height }, self->palette->dim,
                       TL_TEXT_PLAIN);
  tl_canvas_set_clip (self->canvas, (TlBox){ left, 0, scene->width, scene->height });
  for (guint i = 0; i < scene->user_marks->len; i++)
    {
      const TlUserMark *mark = &g_array_index (scene->user_marks, TlUserMark, i);
      int start = tl_scene_time_to_pixel (scene, mark->span.from),
          end = tl_scene_time_to_pixel (scene, mark->span.to);
      int next =
          i + 1 < scene->user_marks->len ? tl_scene_time_to_pixel (scene, mark[1].span.from) : scene->width;

      if (mark->span.to < scene->view.from || mark->span.from > scene->view.to)
        continue;

      tl_canvas_fill (self->canvas, (TlBox){ start, y, end - start, scene->lane_height },
                      self->palette->mark_fill);
      for (int edge = 0; edge < 2; edge++)
        {
          tl_canvas_fill (self->canvas, (TlBox){ edge == 0 ? start : end, y, 2, scene->lane_height },
                          self->palette->mark);
          tl_canvas_fill (self->canvas, (TlBox){ edge == 0 ? start : end, y, 1, scene->height },
                          tl_color_with_alpha (self->palette->mark, 0.4));
        }
      start = MAX (start, left) + 6;
      tl_canvas_draw_text (self->canvas, mark->note, (TlBox){ start, y, next - start, scene->lane_height },
                           self->palette->foreground, TL_TEXT_PLAIN);
    }
}

void
tl_paint_grid (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  Ticks ticks = choose_ticks (scene);

  for (TlTime time = scene->snapshot->origin + ticks.first; time <= scene->view.to; time += ticks.step)
    tl_canvas_fill (
        self->canvas,
        (TlBox){ tl_scene_time_to_pixel (scene, time), tl_scene_get_top (scene), 1, scene->height },
        self->palette->group_band);
}
