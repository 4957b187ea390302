#include "ui/draw/tl-offset-plot.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "reports/files/tl-file-scan.h"
#include "ui/widgets/tl-widgets.h"

#define MARGIN 8
#define SMALLEST_DOT 3
#define PICK_SLACK 4

typedef struct
{
  TlAccessKind kind;
  TlRange times;
  guint64 offset;
  guint64 size;
} Access;

struct _TlOffsetPlot
{
  TlDrawing parent_instance;

  TlLiveReport *live;
  GArray *accesses;
  TlRange times;
  guint64 end_offset;
  int chosen; /* or -1 */
  TlBox plot; /* as last painted */
};

G_DEFINE_FINAL_TYPE (TlOffsetPlot, tl_offset_plot, TL_TYPE_DRAWING)

static const char *const titles[] = { N_ ("Read"), N_ ("Seek"), N_ ("Read again"), N_ ("Write") };

TlLiveReport *
tl_offset_plot_get_live_report (TlOffsetPlot *self)
{
  return self->live;
}

static const Access *
get_access (TlOffsetPlot *self, guint index)
{
  return &g_array_index (self->accesses, Access, index);
}

static TlBox
get_box (TlOffsetPlot *self, const Access *access)
{
  double across = (self->plot.width - SMALLEST_DOT) / (double) MAX (self->times.to - self->times.from, 1);
  double up = (self->plot.height - SMALLEST_DOT) / (double) MAX (self->end_offset, 1);
  int height = MAX ((int) ((double) access->size * up), SMALLEST_DOT);

  return (TlBox){ self->plot.x + (int) ((double) (access->times.from - self->times.from) * across),
                  self->plot.y + self->plot.height - (int) ((double) access->offset * up) - height,
                  MAX ((int) ((double) (access->times.to - access->times.from) * across), SMALLEST_DOT),
                  height };
}

static TlColor
get_color (const TlPalette *palette, TlAccessKind kind)
{
  const TlColor colors[] = { palette->accent, palette->warning, palette->problem, palette->dim };

  return colors[kind];
}

static void
paint_legend (TlOffsetPlot *self, TlCanvas *canvas, int line_height)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  gboolean is_used[TL_N_ACCESS_KINDS] = { FALSE };
  int x = self->plot.x;

  for (guint i = 0; i < self->accesses->len; i++)
    is_used[get_access (self, i)->kind] = TRUE;
  for (guint kind = 0; kind < TL_N_ACCESS_KINDS; kind++)
    if (is_used[kind])
      {
        tl_canvas_fill (canvas, (TlBox){ x, (line_height - MARGIN) / 2, MARGIN, MARGIN },
                        get_color (palette, kind));
        x += 3 * MARGIN
             + tl_canvas_draw_text (canvas, _ (titles[kind]),
                                    (TlBox){ x + MARGIN * 3 / 2, 0, self->plot.width, line_height },
                                    palette->dim, TL_TEXT_PLAIN);
      }
}

static void
paint_axes (TlOffsetPlot *self, TlCanvas *canvas, int line_height)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  TlBox bounds = tl_canvas_get_bounds (canvas);
  gint64 step = (self->times.to - self->times.from) / 100 + 1;
  g_autofree char *top = tl_format_bytes (self->end_offset);
  g_autofree char *bottom = tl_format_bytes (0);
  g_autofree char *from = tl_format_time (self->times.from, step);
  g_autofree char *to = tl_format_time (self->times.to, step);
  int left = tl_canvas_measure_text (canvas, top, TL_TEXT_PLAIN) + MARGIN, base;

  self->plot = (TlBox){ left + MARGIN, line_height + 2, MAX (bounds.width - left - 2 * MARGIN, 1),
                        MAX (bounds.height - 2 * line_height - 4, 1) };
  base = self->plot.y + self->plot.height;
  tl_canvas_fill (canvas, self->plot, palette->group_band);
  tl_canvas_draw_text (canvas, top, (TlBox){ 0, self->plot.y, left, line_height }, palette->dim,
                       TL_TEXT_RIGHT);
  tl_canvas_draw_text (canvas, bottom, (TlBox){ 0, base - line_height, left, line_height }, palette->dim,
                       TL_TEXT_RIGHT);
  tl_canvas_draw_text (canvas, from, (TlBox){ self->plot.x, base, self->plot.width, line_height },
                       palette->dim, TL_TEXT_PLAIN);
  tl_canvas_draw_text (canvas, to, (TlBox){ self->plot.x, base, self->plot.width, line_height }, palette->dim,
                       TL_TEXT_RIGHT);
}

static void
tl_offset_plot_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlOffsetPlot *self = TL_OFFSET_PLOT (drawing);
  const TlPalette *palette = tl_canvas_get_palette (canvas);

  if (self->accesses->len == 0)
    {
      tl_canvas_draw_notice (canvas, tl_live_report_get_table (self->live) != NULL
                                         ? _ ("No reads or writes at known offsets")
                                         : "");
      return;
    }
  paint_axes (self, canvas, tl_canvas_get_line_height (canvas));
  paint_legend (self, canvas, tl_canvas_get_line_height (canvas));
  for (guint i = 0; i < self->accesses->len; i++)
    tl_canvas_fill (canvas, get_box (self, get_access (self, i)),
                    get_color (palette, get_access (self, i)->kind));
  if (self->chosen >= 0)
    {
      TlBox box = get_box (self, get_access (self, self->chosen));

      tl_canvas_outline (canvas, (TlBox){ box.x - 2, box.y - 2, box.width + 4, box.height + 4 }, 2,
                         palette->foreground);
    }
}

static int
pick (TlOffsetPlot *self, double x, double y)
{
  double nearest = PICK_SLACK;
  int found = -1;

  for (guint i = 0; i < self->accesses->len; i++)
    {
      TlBox box = get_box (self, get_access (self, i));
      double distance = MAX (MAX (box.x - x, x - box.x - box.width), MAX (box.y - y, y - box.y - box.height));

      if (distance <= nearest)
        {
          nearest = distance;
          found = (int) i;
        }
    }
  return found;
}

static char *
describe_access (const Access *access)
{
  g_autofree char *size = tl_format_bytes (access->size);
  g_autofree char *offset = tl_format_count (access->offset);

  /* Translators: a kind of file access, its size, and where in the file it begins. */
  return g_strdup_printf (_ ("%s: %s at offset %s"), _ (titles[access->kind]), size, offset);
}

static char *
tl_offset_plot_describe (TlDrawing *drawing, int x, int y)
{
  int index = pick (TL_OFFSET_PLOT (drawing), x, y);

  return index >= 0 ? describe_access (get_access (TL_OFFSET_PLOT (drawing), index)) : NULL;
}

static void
choose (TlOffsetPlot *self, int index, TlReveal how)
{
  g_autofree char *description = NULL;

  if (index < 0 || index >= (int) self->accesses->len)
    return;
  description = describe_access (get_access (self, self->chosen = index));
  tl_drawing_set_description (self, description);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  tl_selection_go_to (tl_live_report_get_selection (self->live),
                      tl_table_get_subject (tl_live_report_get_table (self->live), index), how);
}

static void
on_pressed (TlOffsetPlot *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  choose (self, pick (self, x, y), n_presses == 1 ? TL_REVEAL_NUDGE : TL_REVEAL_FIT);
}

static gboolean
on_key (TlOffsetPlot *self, guint key)
{
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    choose (self, self->chosen + (key == GDK_KEY_Left ? -1 : 1), TL_REVEAL_NUDGE);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    choose (self, self->chosen, TL_REVEAL_FIT);
  else
    return FALSE;
  return TRUE;
}

static void
on_answered (TlOffsetPlot *self)
{
  const TlTable *table = tl_live_report_get_table (self->live);
  g_auto (TlRow) row = { 0 };

  g_array_set_size (self->accesses, 0);
  self->times = (TlRange){ TL_TIME_MAX, TL_TIME_MIN };
  self->end_offset = 0;
  self->chosen = -1;
  for (guint32 i = 0; i < tl_live_report_get_n_rows (self->live); i++)
    {
      Access access = { 0 };

      tl_table_get_row (table, i, &row);
      while (tl_access_kind_names[access.kind] != tl_row_get (&row, table, "kind").text)
        access.kind++;
      access.times.from = tl_row_get (&row, table, "start_ns").integer;
      access.times.to = access.times.from + tl_row_get (&row, table, "duration_ns").integer;
      access.offset = tl_row_get (&row, table, "offset").natural;
      access.size = tl_row_get (&row, table, "size").natural;
      g_array_append_val (self->accesses, access);
      self->times =
          (TlRange){ MIN (self->times.from, access.times.from), MAX (self->times.to, access.times.to) };
      self->end_offset = MAX (self->end_offset, access.offset + access.size);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_offset_plot_finalize (GObject *object)
{
  g_array_unref (TL_OFFSET_PLOT (object)->accesses);
  G_OBJECT_CLASS (tl_offset_plot_parent_class)->finalize (object);
}

static void
tl_offset_plot_class_init (TlOffsetPlotClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_offset_plot_finalize;
  TL_DRAWING_CLASS (class)->paint = tl_offset_plot_paint;
  TL_DRAWING_CLASS (class)->describe = tl_offset_plot_describe;
}

static void
tl_offset_plot_init (TlOffsetPlot *self)
{
  self->accesses = g_array_new (FALSE, FALSE, sizeof (Access));
  tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
}

GtkWidget *
tl_offset_plot_new (TlSelection *selection)
{
  TlOffsetPlot *self = g_object_new (TL_TYPE_OFFSET_PLOT, "name", "file-map", "height-request", 80, NULL);

  self->live = tl_live_report_attach (self, selection, "file-map", G_CALLBACK (on_answered));
  tl_widget_set_accessible_name (self, _ (tl_live_report_get_report (self->live)->summary));
  return GTK_WIDGET (self);
}
