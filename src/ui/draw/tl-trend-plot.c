#include "config.h"

#include <glib/gi18n.h>

#include "ui/draw/tl-trend-plot.h"
#include "ui/widgets/tl-widgets.h"
#include <math.h>

#define MARGIN 12
#define WIDEST_SLOT 72

struct _TlTrendPlot
{
  TlDrawing parent_instance;

  GPtrArray *names;
  GArray *values;
  GArray *steps;
  TlUnit unit;
  guint chosen;
  TlBox plot; /* as last painted */
};

G_DEFINE_FINAL_TYPE (TlTrendPlot, tl_trend_plot, TL_TYPE_DRAWING)

char *
tl_trend_format_value (double value, TlUnit unit)
{
  gboolean is_whole = unit == TL_UNIT_DURATION || unit == TL_UNIT_BYTES || unit == TL_UNIT_COUNT;

  if (isnan (value))
    return g_strdup (_ ("No value"));
  return tl_cell_to_string (
      is_whole && fabs (value) < 0x1p62 ? tl_cell_int (llround (value)) : tl_cell_real (value), unit);
}

static double
get_value (const TlTrendPlot *self, guint run)
{
  return g_array_index (self->values, double, run);
}

static int
get_left (const TlTrendPlot *self, guint run)
{
  return self->plot.x + (int) ((gint64) self->plot.width * run / MAX (self->values->len, 1));
}

static int
get_y (const TlTrendPlot *self, double value, double low, double high)
{
  return self->plot.y + (int) lround ((high - value) / (high - low) * self->plot.height);
}

static void
paint_names (const TlTrendPlot *self, TlCanvas *canvas)
{
  int line_height = tl_canvas_get_line_height (canvas), bottom = self->plot.y + self->plot.height,
      free_from = 0;

  for (guint run = 0; run < self->names->len; run++)
    {
      int x = get_left (self, run),
          width = tl_canvas_measure_text (canvas, self->names->pdata[run], TL_TEXT_PLAIN);

      if (x < free_from || x + width + 3 > tl_canvas_get_bounds (canvas).width)
        continue;
      tl_canvas_fill (canvas, (TlBox){ x, bottom, 1, line_height / 2 }, tl_canvas_get_palette (canvas)->dim);
      tl_canvas_draw_text (canvas, self->names->pdata[run], (TlBox){ x + 3, bottom + 2, width, line_height },
                           tl_canvas_get_palette (canvas)->dim, TL_TEXT_PLAIN);
      free_from = x + width + line_height;
    }
}

static void
paint_steps (const TlTrendPlot *self, TlCanvas *canvas)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int line_height = tl_canvas_get_line_height (canvas), top = self->plot.y - line_height, free_from = 0;

  for (guint i = 0; i < self->steps->len; i++)
    {
      const TlStep *step = &g_array_index (self->steps, TlStep, i);
      const char *text =
          get_value (self, step->after) > get_value (self, step->before) ? _ ("▲ Rose") : _ ("▼ Fell");
      int x = get_left (self, step->after) - 1, width = tl_canvas_measure_text (canvas, text, TL_TEXT_BOLD);
      int left = x + 5 + width < tl_canvas_get_bounds (canvas).width ? x + 5 : x - 3 - width;

      tl_canvas_fill (canvas, (TlBox){ x, top, 2, self->plot.height + line_height }, palette->warning);
      if (left >= free_from)
        free_from = left
                    + tl_canvas_draw_text (canvas, text, (TlBox){ left, top, width, line_height },
                                           palette->foreground, TL_TEXT_BOLD);
    }
}

static void
tl_trend_plot_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlTrendPlot *self = TL_TREND_PLOT (drawing);
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  TlBox bounds = tl_canvas_get_bounds (canvas);
  int line_height = tl_canvas_get_line_height (canvas), left;
  g_autofree char *top = NULL;
  g_autofree char *bottom = NULL;
  double low = 0, high = 0;

  if (self->values == NULL)
    return;

  for (guint run = 0; run < self->values->len; run++)
    {
      low = fmin (low, get_value (self, run));
      high = fmax (high, get_value (self, run));
    }
  high = high > low ? high : low + 1;
  top = tl_trend_format_value (high, self->unit);
  bottom = low < 0 ? tl_trend_format_value (low, self->unit) : g_strdup ("0");
  left = MAX (tl_canvas_measure_text (canvas, top, TL_TEXT_PLAIN),
              tl_canvas_measure_text (canvas, bottom, TL_TEXT_PLAIN))
         + 2 * MARGIN;
  self->plot = (TlBox){ left, line_height + MARGIN,
                        CLAMP (bounds.width - left - MARGIN, 1, (int) self->values->len * WIDEST_SLOT),
                        MAX (bounds.height - 2 * (line_height + MARGIN), 1) };

  for (guint i = 0; i < 2; i++)
    {
      int y = self->plot.y + (int) i * self->plot.height;

      tl_canvas_fill (canvas, (TlBox){ left, y, self->plot.width, 1 }, palette->line);
      tl_canvas_draw_text (canvas, i == 0 ? top : bottom,
                           (TlBox){ 0, y - line_height / 2, left - MARGIN / 2, line_height }, palette->dim,
                           TL_TEXT_RIGHT);
    }

  for (guint run = 0; run < self->values->len; run++)
    {
      int slot = get_left (self, run + 1) - get_left (self, run), gap = slot / 8;
      double value = get_value (self, run);

      if (run == self->chosen)
        tl_canvas_fill (canvas,
                        (TlBox){ get_left (self, run), self->plot.y, MAX (slot, 1), self->plot.height },
                        palette->line);
      if (!isnan (value))
        tl_canvas_fill (canvas,
                        (TlBox){ get_left (self, run) + gap, get_y (self, MAX (value, 0), low, high),
                                 MAX (slot - 2 * gap, 1),
                                 MAX (ABS (get_y (self, value, low, high) - get_y (self, 0, low, high)), 1) },
                        run == self->chosen ? palette->accent
                                            : tl_color_blend (palette->background, palette->accent, 150));
    }
  paint_steps (self, canvas);
  paint_names (self, canvas);
}

/* Returns the number of runs where there is none. */
static guint
find_run (const TlTrendPlot *self, double x)
{
  double run = (x - self->plot.x) * self->values->len / MAX (self->plot.width, 1);

  return run >= 0 && run < self->values->len ? (guint) run : self->values->len;
}

static char *
describe_run (const TlTrendPlot *self, guint run)
{
  g_autofree char *value = tl_trend_format_value (get_value (self, run), self->unit);

  return g_strdup_printf (_ ("%s: %s"), (const char *) self->names->pdata[run], value);
}

static char *
tl_trend_plot_describe (TlDrawing *drawing, int x, int y)
{
  const TlTrendPlot *self = TL_TREND_PLOT (drawing);

  return self->values != NULL && find_run (self, x) < self->values->len
             ? describe_run (self, find_run (self, x))
             : NULL;
}

static gboolean
choose (TlTrendPlot *self, guint run)
{
  g_autofree char *description = run < self->values->len ? describe_run (self, run) : NULL;

  if (description == NULL)
    return FALSE;
  self->chosen = run;
  tl_drawing_set_description (self, description);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "chosen");
  return TRUE;
}

static void
on_pressed (TlTrendPlot *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (self->values != NULL && choose (self, find_run (self, x)) && n_presses == 2)
    g_signal_emit_by_name (self, "activated");
}

static gboolean
on_key (TlTrendPlot *self, guint key)
{
  if (self->values != NULL && (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter))
    g_signal_emit_by_name (self, "activated");
  else if (self->values != NULL && (key == GDK_KEY_Left || key == GDK_KEY_Right))
    choose (self, key == GDK_KEY_Left ? self->chosen - 1 : self->chosen + 1);
  else
    return FALSE;
  return TRUE;
}

static void
forget (TlTrendPlot *self)
{
  g_clear_pointer (&self->names, g_ptr_array_unref);
  g_clear_pointer (&self->values, g_array_unref);
  g_clear_pointer (&self->steps, g_array_unref);
}

void
tl_trend_plot_set (TlTrendPlot *self, GPtrArray *names, GArray *values, GArray *steps, TlUnit unit)
{
  g_assert (names->len == values->len && values->len > 0);

  forget (self);
  self->names = g_ptr_array_ref (names);
  self->values = g_array_ref (values);
  self->steps = g_array_ref (steps);
  self->unit = unit;
  choose (self, steps->len > 0 ? g_array_index (steps, TlStep, steps->len - 1).after : values->len - 1);
}

guint
tl_trend_plot_get_chosen (TlTrendPlot *self)
{
  return self->chosen;
}

static void
tl_trend_plot_finalize (GObject *object)
{
  forget (TL_TREND_PLOT (object));
  G_OBJECT_CLASS (tl_trend_plot_parent_class)->finalize (object);
}

static void
tl_trend_plot_class_init (TlTrendPlotClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_trend_plot_finalize;
  TL_DRAWING_CLASS (class)->paint = tl_trend_plot_paint;
  TL_DRAWING_CLASS (class)->describe = tl_trend_plot_describe;
  g_signal_new ("chosen", TL_TYPE_TREND_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("activated", TL_TYPE_TREND_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_trend_plot_init (TlTrendPlot *self)
{
  tl_widget_set_accessible_name (self, _ ("The metric in each run"));
  tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}
