/* The overview's picture: a line of labels, the bars below it, and a funnel down to the timeline. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/timeline/tl-overview-private.h"

#define WIDEST_BAR 24
#define FUNNEL_HEIGHT 7

/* One bar in this many may be cut off. Otherwise a few giants would flatten all the others. */
#define CUT_BARS 20

static guint32
get_first_frame (TlOverview *self, guint bar)
{
  return self->first_frame + ((guint64) bar * self->n_frames + self->bars->len - 1) / self->bars->len;
}

/* @values has one for each frame, but may be of an older snapshot, and then lacks the newest. */
static TlOverviewBar
measure_bar (TlOverview *self, const TlCounterView *values, guint bar)
{
  guint32 first = get_first_frame (self, bar),
          end = MIN (get_first_frame (self, bar + 1), values->values.len);
  guint32 longest = first < end ? tl_counter_view_find_highest (values, first, end) : first;

  return (TlOverviewBar){ longest, first < end ? (gint64) tl_counter_view_get (values, longest) : 0 };
}

/* Fills @values with those of the timers that are graphed here, and returns their number. */
static guint
list_timers (TlOverview *self, const TlGraph **graphs, TlCounterView *values)
{
  const TlScene *scene = tl_overview_get_scene (self);
  guint n_graphs = tl_graphs_find (scene->graphs, TL_OVERVIEW_SLOT, graphs);

  for (guint i = 0; i < n_graphs; i++)
    values[i] = tl_graph_get_values (graphs[i], scene->snapshot, &(TlUnit){ 0 });

  return n_graphs;
}

/* Doubles @ceiling until few bars of @values are above it. */
static gint64
raise_ceiling (TlOverview *self, const TlCounterView *values, gint64 ceiling)
{
  g_autofree gint64 *heights = g_new (gint64, self->bars->len);

  for (guint i = 0; i < self->bars->len; i++)
    heights[i] = measure_bar (self, values, i).value;

  for (;; ceiling *= 2)
    {
      guint n_above = 0;

      for (guint i = 0; i < self->bars->len; i++)
        n_above += heights[i] > ceiling;
      if (n_above <= self->bars->len / CUT_BARS)
        return ceiling;
    }
}

static void
measure_frames (TlOverview *self)
{
  const TlScene *scene = tl_overview_get_scene (self);
  TlCounterView times = scene->derived_tracks != NULL ? tl_counter_view (scene->derived_tracks->frame_times)
                                                      : (TlCounterView){ 0 };
  const TlGraph *graphs[TL_MAX_OVERLAID];
  TlCounterView timers[TL_MAX_OVERLAID];
  guint n_timers = list_timers (self, graphs, timers);

  if (!self->is_zoomed)
    {
      self->first_frame = 0;
      self->n_frames = tl_overview_get_frames (self).len;
    }
  g_array_set_size (self->bars, MIN (self->n_frames, (guint) self->room));
  self->plot_width = MIN (self->room, (int) self->bars->len * WIDEST_BAR);
  for (guint i = 0; i < self->bars->len; i++)
    g_array_index (self->bars, TlOverviewBar, i) = measure_bar (self, &times, i);

  self->ceiling = n_timers > 0 ? 1000 : raise_ceiling (self, &times, scene->frame_budget * 3 / 2);
  for (guint i = 0; i < n_timers; i++)
    self->ceiling = raise_ceiling (self, &timers[i], self->ceiling);
}

static void
measure_activity (TlOverview *self)
{
  const TlDerivedTracks *derived_tracks = tl_overview_get_scene (self)->derived_tracks;

  self->plot_width = self->room;
  self->ceiling = 1;
  for (guint i = 0; derived_tracks != NULL && i < TL_ACTIVITY_BINS; i++)
    {
      g_array_append_vals (self->bars, &(TlOverviewBar){ 0, (gint64) derived_tracks->activity[i] }, 1);
      self->ceiling = MAX (self->ceiling, tl_overview_get_bar (self, i)->value);
    }
}

static void
update_bars (TlOverview *self)
{
  self->room = MAX (gtk_widget_get_width (GTK_WIDGET (self)) - tl_drawing_get_line_height (self) * 7 / 2, 1);
  g_array_set_size (self->bars, 0);
  (tl_overview_get_frames (self).len > 0 ? measure_frames : measure_activity) (self);
}

/* Where a frame's bar starts, kept within the plot. */
static int
frame_to_x (TlOverview *self, gint64 frame)
{
  return (int) (CLAMP (frame - self->first_frame, 0, self->n_frames) * self->plot_width / self->n_frames);
}

static int
time_to_x (TlOverview *self, TlTime time, gboolean is_end)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;
  TlRows frames = tl_overview_get_frames (self);
  double share = (double) (time - snapshot->first) / (double) (snapshot->last - snapshot->first + 1);

  if (frames.len == 0)
    return (int) (CLAMP (share, 0, 1) * self->plot_width);

  return frame_to_x (self,
                     (gint64) tl_rows_count_below (frames, offsetof (TlFrame, start), time) - 1 + is_end);
}

static int
value_to_y (TlOverview *self, TlBox plot, gint64 value)
{
  return plot.y + plot.height
         - (int) ((double) MIN (value, self->ceiling) / (double) self->ceiling * plot.height);
}

static void
paint_level (TlOverview *self, TlCanvas *canvas, int y, const char *label)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int height = tl_canvas_get_line_height (canvas);

  tl_canvas_fill (canvas, (TlBox){ 0, y, self->room + 3, 1 }, tl_color_with_alpha (palette->foreground, 0.3));
  tl_canvas_draw_text (canvas, label, (TlBox){ self->room + 6, MAX (y - height / 2, 0), height * 4, height },
                       palette->dim, TL_TEXT_PLAIN);
}

/* The bars are spaced by frame and the ruler below them by time, so each label gives both. */
static void
paint_frame_numbers (TlOverview *self, TlCanvas *canvas, int free_from)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int height = tl_canvas_get_line_height (canvas);
  guint64 step = 1;

  for (guint i = 0; step * self->plot_width / self->n_frames < (guint64) height * 9 && step < self->n_frames;
       i++)
    step = i % 3 == 1 ? step / 2 * 5 : step * 2;

  for (guint64 frame = (self->first_frame + step - 1) / step * step;
       frame < self->first_frame + self->n_frames; frame += step)
    {
      g_autofree char *time = tl_format_time (
          tl_rows_get (tl_overview_get_frames (self), TlFrame, frame)->start - snapshot->origin, 10000000);
      /* Translators: a frame's number, and when it starts. */
      g_autofree char *text = g_strdup_printf (_ ("Frame %u at %s"), (guint) frame, time);
      int x = frame_to_x (self, (gint64) frame), width = tl_canvas_measure_text (canvas, text, TL_TEXT_PLAIN);

      if (x < free_from || x + 4 + width > self->room)
        continue;
      tl_canvas_fill (canvas, (TlBox){ x, 2, 1, height - 2 }, tl_color_with_alpha (palette->foreground, 0.3));
      tl_canvas_draw_text (canvas, text, (TlBox){ x + 4, 0, width, height }, palette->dim, TL_TEXT_PLAIN);
    }
}

static void
paint_rates (TlOverview *self, TlCanvas *canvas, TlBox plot)
{
  gint64 budget = tl_overview_get_scene (self)->frame_budget;
  int last_y = G_MAXINT;

  for (gint64 time = budget; time <= MIN (self->ceiling, 2 * budget); time *= 2)
    {
      g_autofree char *label = g_strdup_printf (_ ("%.3g fps"), 1e9 / (double) time);
      int y = value_to_y (self, plot, time);

      if (last_y - y >= tl_canvas_get_line_height (canvas) * 3 / 4)
        paint_level (self, canvas, y, label);
      last_y = y;
    }
}

/* Returns where the legend ends. */
static int
paint_timers (TlOverview *self, TlCanvas *canvas, TlBox plot)
{
  const TlGraph *graphs[TL_MAX_OVERLAID];
  TlCounterView timers[TL_MAX_OVERLAID];
  int x = 0;

  for (guint i = 0, n_timers = list_timers (self, graphs, timers); i < n_timers; i++)
    {
      TlColor color = tl_canvas_get_palette (canvas)->series[i];
      int last_y = value_to_y (self, plot, measure_bar (self, &timers[i], 0).value);

      for (guint bar = 0; bar < self->bars->len; bar++)
        {
          int y = value_to_y (self, plot, measure_bar (self, &timers[i], bar).value),
              left = tl_overview_get_left (self, bar);

          tl_canvas_fill (canvas, (TlBox){ left, MIN (y, last_y) - 1, 1, ABS (y - last_y) + 2 }, color);
          tl_canvas_fill (canvas, (TlBox){ left, y - 1, tl_overview_get_left (self, bar + 1) - left, 2 },
                          color);
          last_y = y;
        }
      x += 12
           + tl_canvas_draw_text (canvas, graphs[i]->name,
                                  (TlBox){ x + 4, 0, self->room / TL_MAX_OVERLAID, plot.y }, color,
                                  TL_TEXT_BOLD);
    }

  return x;
}

static void
paint_bars (TlOverview *self, TlCanvas *canvas, TlBox plot, gboolean is_faint)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  TlColor calm = tl_color_blend (palette->background, palette->accent, 170);
  gboolean has_frames = tl_overview_get_frames (self).len > 0;
  guint32 selected = G_MAXUINT32;

  tl_overview_get_selected_frame (self, &selected);
  for (guint i = 0; i < self->bars->len; i++)
    {
      gint64 value = tl_overview_get_bar (self, i)->value;
      int left = tl_overview_get_left (self, i), y = value_to_y (self, plot, value) - (value > 0);
      TlColor color = !has_frames ? calm
                      : is_faint  ? palette->muted_fill
                                  : tl_color_for_frame (value, tl_overview_get_scene (self)->frame_budget,
                                                        calm, palette->warning, palette->problem);

      if (has_frames && selected >= get_first_frame (self, i) && selected < get_first_frame (self, i + 1))
        color = palette->foreground;
      tl_canvas_fill (canvas,
                      (TlBox){ left, y,
                               MAX (tl_overview_get_left (self, i + 1) - left
                                        - (self->plot_width >= (int) self->bars->len * 4),
                                    1),
                               plot.y + plot.height - y },
                      color);
    }
}

/* The part that is in view widens down to the timeline, which shows it. */
static void
paint_view (TlOverview *self, TlCanvas *canvas, TlBox plot)
{
  const TlScene *scene = tl_overview_get_scene (self);
  TlColor accent = tl_canvas_get_palette (canvas)->accent;
  int left = time_to_x (self, scene->view.from, FALSE),
      right = MAX (time_to_x (self, scene->view.to, TRUE), left + 3);

  tl_canvas_fill (canvas, (TlBox){ left, plot.y, right - left, plot.height },
                  tl_color_with_alpha (accent, right - left < 20 ? 0.35 : 0.1));
  for (int i = 1; i <= FUNNEL_HEIGHT; i++)
    {
      int from = left - left * i / FUNNEL_HEIGHT,
          to = right + (tl_scene_get_lane_width (scene) - right) * i / FUNNEL_HEIGHT;

      tl_canvas_fill (canvas, (TlBox){ from, plot.y + plot.height + i - 1, to - from, 1 },
                      tl_color_with_alpha (accent, 0.16));
    }
}

void
tl_overview_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlOverview *self = TL_OVERVIEW (drawing);
  const TlGraph *graphs[TL_MAX_OVERLAID];
  gboolean has_frames = tl_overview_get_frames (self).len > 0;
  gboolean has_timers =
      has_frames && tl_graphs_find (tl_overview_get_scene (self)->graphs, TL_OVERVIEW_SLOT, graphs) > 0;
  int top = has_frames ? tl_canvas_get_line_height (canvas) : 4;
  TlBox plot = { 0, top, 0, MAX (tl_canvas_get_bounds (canvas).height - top - FUNNEL_HEIGHT, 1) };
  g_autofree char *ceiling = NULL;

  update_bars (self);
  paint_view (self, canvas, plot);
  paint_bars (self, canvas, plot, has_timers);

  ceiling = has_frames ? tl_format_duration (self->ceiling) : tl_format_count (self->ceiling);
  if (has_frames && !has_timers)
    paint_rates (self, canvas, plot);
  else if (self->ceiling > 1)
    paint_level (self, canvas, plot.y, ceiling);
  if (has_frames)
    paint_frame_numbers (self, canvas, paint_timers (self, canvas, plot));
}
