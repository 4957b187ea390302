#include "ui/draw/tl-histogram.h"

#include <glib/gi18n.h>
#include <math.h>

#include "document/tl-settings.h"
#include "ui/widgets/tl-widgets.h"

#define MARGIN 8

enum
{
  FROM,
  TO,
  COUNT,
  BASE_COUNT /* in a comparison */
};

struct _TlHistogram
{
  TlDrawing parent_instance;

  TlLiveReport *live;
  int chosen; /* or -1 */
  TlBox plot; /* as last painted */
};

G_DEFINE_FINAL_TYPE (TlHistogram, tl_histogram, TL_TYPE_DRAWING)

TlLiveReport *
tl_histogram_get_live_report (TlHistogram *self)
{
  return self->live;
}

static int
count_bins (TlHistogram *self)
{
  return (int) tl_live_report_get_n_rows (self->live);
}

static guint64
get_count (TlHistogram *self, int bin)
{
  g_auto (TlRow) row = { 0 };

  tl_table_get_row (tl_live_report_get_table (self->live), bin, &row);
  return row.cells[COUNT].natural;
}

static gboolean
has_base (TlHistogram *self)
{
  return tl_schema_find_column (tl_live_report_get_table (self->live)->schema, "base_count") == BASE_COUNT;
}

/* Each bin's count in the base, scaled to the same total; or zeros. */
static double *
dup_base_counts (TlHistogram *self)
{
  double *counts = g_new0 (double, count_bins (self));
  double total = 0, base_total = 0;
  g_auto (TlRow) row = { 0 };

  for (int bin = 0; has_base (self) && bin < count_bins (self); bin++)
    {
      tl_table_get_row (tl_live_report_get_table (self->live), bin, &row);
      total += (double) row.cells[COUNT].natural;
      base_total += counts[bin] = (double) row.cells[BASE_COUNT].natural;
    }
  for (int bin = 0; bin < count_bins (self); bin++)
    counts[bin] *= total / MAX (base_total, 1);
  return counts;
}

static char *
dup_text (TlHistogram *self, int bin, guint column)
{
  return tl_table_dup_text (tl_live_report_get_table (self->live), bin, column);
}

static int
get_left (TlHistogram *self, int bin)
{
  return self->plot.x + self->plot.width * bin / count_bins (self);
}

static double
get_edge (TlHistogram *self, int bin, guint column)
{
  g_auto (TlRow) row = { 0 };

  return tl_cell_to_double (tl_table_get_cell (tl_live_report_get_table (self->live), bin, column, &row));
}

/* Where @value lies among the bins, or -1 outside them. */
static int
value_to_x (TlHistogram *self, double value)
{
  for (int bin = 0; bin < count_bins (self); bin++)
    {
      double from = get_edge (self, bin, FROM), to = get_edge (self, bin, TO);

      if (value >= from && value < to)
        return get_left (self, bin)
               + (int) ((value - from) / (to - from) * (get_left (self, bin + 1) - get_left (self, bin)));
    }

  return -1;
}

/* "2 ms", without the zeros of "2.00 ms". */
static char *
dup_tick_label (double value, TlUnit unit)
{
  static const char *const times[] = { "ns", "µs", "ms", "s" }, *const sizes[] = { "B", "KiB", "MiB", "GiB" };
  double base = unit == TL_UNIT_BYTES ? 1024 : 1000;
  guint power = 0;

  for (; value >= base && power + 1 < G_N_ELEMENTS (times); power++)
    value /= base;
  return g_strdup_printf ("%.4g %s", value, (unit == TL_UNIT_BYTES ? sizes : times)[power]);
}

/* The round value after @value: a power of two for sizes, a multiple of @step if that is set, and otherwise
 * the next of 1, 2, 5, 10 and so on. */
static double
get_next_tick (double value, double step, TlUnit unit)
{
  double power = pow (10, floor (log10 (MAX (value, 1)) + 1e-9));

  if (unit == TL_UNIT_BYTES)
    return exp2 (floor (log2 (MAX (value, 0.5))) + 1);
  if (step > 0)
    return (floor (value / step) + 1) * step;
  return value < power ? power : value < 2 * power ? 2 * power : value < 5 * power ? 5 * power : 10 * power;
}

/* Of frames, it marks where they begin to miss the target rate. */
static void
paint_target (TlHistogram *self, TlCanvas *canvas, int line_height)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  g_autofree char *text = g_strdup_printf (_ ("%.3g fps"), 1e9 / (double) tl_settings_get_frame_budget ());
  int x = value_to_x (self, (double) tl_settings_get_frame_budget ()),
      width = tl_canvas_measure_text (canvas, text, TL_TEXT_PLAIN);

  if (x < 0 || !g_str_has_prefix (tl_live_report_get_report (self->live)->name, "frame-"))
    return;

  tl_canvas_fill (canvas, (TlBox){ x, self->plot.y, 1, self->plot.height }, palette->warning);
  tl_canvas_draw_text (canvas, text,
                       (TlBox){ x + width + 4 < self->plot.x + self->plot.width ? x + 4 : x - width - 4,
                                self->plot.y, width, line_height },
                       palette->foreground, TL_TEXT_PLAIN);
}

static void
paint_axis (TlHistogram *self, TlCanvas *canvas, int line_height)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int bottom = self->plot.y + self->plot.height, free_from = 0;
  int free_to = tl_canvas_get_bounds (canvas).width;
  TlUnit unit = tl_live_report_get_table (self->live)->schema->columns[FROM].unit;
  double low = get_edge (self, 0, FROM),
         high = get_edge (self, count_bins (self) - 1, has_base (self) ? FROM : TO);
  double step =
      has_base (self) || high < 5 * low ? get_next_tick ((high - low) / 10, 0, TL_UNIT_DURATION) : 0;
  double value = low - 1;

  tl_canvas_fill (canvas, (TlBox){ self->plot.x, bottom, self->plot.width, 1 }, palette->line);
  /* In a comparison the last bin takes all longer frames, however long. */
  if (has_base (self))
    {
      g_autofree char *longest = dup_text (self, count_bins (self) - 1, TO);
      g_autofree char *text = g_strdup_printf (_ ("up to %s"), longest);
      int width = tl_canvas_measure_text (canvas, text, TL_TEXT_PLAIN);

      tl_canvas_draw_text (canvas, text, (TlBox){ free_to - MARGIN - width, bottom + 2, width, line_height },
                           palette->foreground, TL_TEXT_PLAIN);
      free_to -= width + 2 * MARGIN;
    }
  while ((value = get_next_tick (value, step, unit)) < high)
    {
      g_autofree char *text = dup_tick_label (value, unit);
      int x = value_to_x (self, value), width = tl_canvas_measure_text (canvas, text, TL_TEXT_PLAIN);

      if (x < free_from || x + width + 3 > free_to)
        continue;
      tl_canvas_fill (canvas, (TlBox){ x, bottom, 1, line_height / 2 }, palette->dim);
      tl_canvas_draw_text (canvas, text, (TlBox){ x + 3, bottom + 2, width, line_height }, palette->dim,
                           TL_TEXT_PLAIN);
      free_from = x + width + line_height;
    }
}

static void
tl_histogram_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlHistogram *self = TL_HISTOGRAM (drawing);
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  TlBox bounds = tl_canvas_get_bounds (canvas);
  int line_height = tl_canvas_get_line_height (canvas), left;
  g_autofree double *base = NULL;
  g_autofree char *top = NULL;
  guint64 most = 1;

  if (count_bins (self) == 0)
    {
      g_autofree char *problem = tl_live_report_get_error (self->live) != NULL
                                     ? tl_sentence_from_error (tl_live_report_get_error (self->live))
                                     : NULL;

      tl_canvas_draw_notice (canvas, problem != NULL                                 ? problem
                                     : tl_live_report_get_table (self->live) != NULL ? _ ("None")
                                                                                     : "");
      return;
    }

  base = dup_base_counts (self);
  for (int bin = 0; bin < count_bins (self); bin++)
    most = MAX (most, MAX (get_count (self, bin), (guint64) (base[bin] + 0.999)));
  top = tl_cell_to_string (tl_cell_uint (most), TL_UNIT_COUNT);
  left = tl_canvas_draw_text (canvas, top, (TlBox){ MARGIN, 0, bounds.width, line_height }, palette->dim,
                              TL_TEXT_PLAIN)
         + MARGIN + 4;
  self->plot = (TlBox){ left, line_height / 2,
                        CLAMP (bounds.width - left - MARGIN, 1, count_bins (self) * line_height * 3),
                        bounds.height - line_height * 3 / 2 - 4 };
  tl_canvas_fill (canvas, (TlBox){ left, self->plot.y, self->plot.width, 1 }, palette->line);
  paint_axis (self, canvas, line_height);

  for (int bin = 0; bin < count_bins (self); bin++)
    {
      double share = (double) get_count (self, bin) / (double) most;
      int base_height = MAX ((int) (base[bin] / (double) most * self->plot.height), 4);
      /* The rare long ones are the point, so no bar that holds any is invisible. */
      int height = share > 0 ? MAX ((int) (share * self->plot.height), 3) : 0;

      tl_canvas_fill (canvas,
                      (TlBox){ get_left (self, bin), self->plot.y + self->plot.height - height,
                               MAX (get_left (self, bin + 1) - get_left (self, bin) - 1, 1), height },
                      bin == self->chosen ? palette->foreground : palette->accent);
      if (base[bin] > 0)
        tl_canvas_outline (canvas,
                           (TlBox){ get_left (self, bin), self->plot.y + self->plot.height - base_height,
                                    MAX (get_left (self, bin + 1) - get_left (self, bin) - 1, 4),
                                    base_height },
                           2, palette->foreground);
    }
  paint_target (self, canvas, line_height);
}

static int
find_bin (TlHistogram *self, double x)
{
  int bin = x >= self->plot.x ? (int) (x - self->plot.x) * count_bins (self) / MAX (self->plot.width, 1) : -1;

  return bin < count_bins (self) ? bin : -1;
}

static char *
describe_bin (TlHistogram *self, int bin)
{
  g_autofree char *from = dup_text (self, bin, FROM);
  g_autofree char *to = dup_text (self, bin, TO);
  g_autofree char *count = dup_text (self, bin, COUNT);
  g_autofree char *base = has_base (self) ? dup_text (self, bin, BASE_COUNT) : NULL;

  if (base != NULL)
    return g_strdup_printf (_ ("%s to %s: %s, and %s in the base"), from, to, count, base);
  /* Translators: two durations, and how many lie between them. */
  return g_strdup_printf (_ ("%s to %s: %s"), from, to, count);
}

static char *
tl_histogram_describe (TlDrawing *drawing, int x, int y)
{
  int bin = find_bin (TL_HISTOGRAM (drawing), x);

  return bin >= 0 ? describe_bin (TL_HISTOGRAM (drawing), bin) : NULL;
}

static void
choose (TlHistogram *self, int bin)
{
  g_autofree char *description = describe_bin (self, bin);

  self->chosen = bin;
  tl_drawing_set_description (self, description);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
reveal_chosen (TlHistogram *self)
{
  if (self->chosen >= 0)
    tl_selection_go_to (tl_live_report_get_selection (self->live),
                        tl_table_get_subject (tl_live_report_get_table (self->live), self->chosen),
                        TL_REVEAL_FIT);
}

static void
on_pressed (TlHistogram *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (find_bin (self, x) < 0)
    return;
  choose (self, find_bin (self, x));
  reveal_chosen (self);
}

static gboolean
on_key (TlHistogram *self, guint key)
{
  int step = key == GDK_KEY_Left ? -1 : 1, bin = self->chosen + step;

  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    reveal_chosen (self);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    {
      while (bin >= 0 && bin < count_bins (self) && get_count (self, bin) == 0)
        bin += step;
      if (bin >= 0 && bin < count_bins (self))
        choose (self, bin);
    }
  else
    return FALSE;
  return TRUE;
}

static void
on_answered (TlHistogram *self)
{
  self->chosen = -1;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_histogram_class_init (TlHistogramClass *class)
{
  TL_DRAWING_CLASS (class)->paint = tl_histogram_paint;
  TL_DRAWING_CLASS (class)->describe = tl_histogram_describe;
}

static void
tl_histogram_init (TlHistogram *self)
{
  tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}

GtkWidget *
tl_histogram_new (TlSelection *selection, const char *report)
{
  TlHistogram *self = g_object_new (TL_TYPE_HISTOGRAM, "name", report, "height-request", 50, NULL);

  self->live = tl_live_report_attach (self, selection, report, G_CALLBACK (on_answered));
  tl_widget_set_accessible_name (self, _ (tl_live_report_get_report (self->live)->summary));
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_TARGET_FRAME_RATE,
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
