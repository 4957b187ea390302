#include "ui/draw/tl-drawing.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "document/tl-jobs.h"
#include "ui/widgets/tl-dialogs.h"
#include "ui/widgets/tl-widgets.h"

typedef struct
{
  TlCanvas *canvas;
  gboolean saves_svg;
} TlDrawingPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (TlDrawing, tl_drawing, GTK_TYPE_WIDGET)

static TlDrawingPrivate *
get_private (gpointer self)
{
  return tl_drawing_get_instance_private (self);
}

int
tl_drawing_get_line_height (gpointer self)
{
  return tl_canvas_get_line_height (get_private (self)->canvas);
}

gpointer
tl_drawing_add_controller (gpointer self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (self, controller);
  return controller;
}

void
tl_drawing_set_description (gpointer self, const char *text)
{
  gtk_accessible_update_property (self, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text != NULL ? text : "", -1);
}

/* Paints on @surface, or else on the canvas's image. Returns the one that it used. */
static cairo_surface_t *
paint (GtkWidget *widget, cairo_surface_t *surface)
{
  AdwStyleManager *style = adw_style_manager_get_default ();
  TlPalette palette =
      tl_palette_make (adw_style_manager_get_dark (style), adw_style_manager_get_high_contrast (style));
  TlCanvas *canvas = get_private (widget)->canvas;
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);

  if (surface != NULL)
    tl_canvas_begin_on (canvas, surface, width, height, &palette);
  else
    surface = tl_canvas_begin_image (canvas, width, height, gtk_widget_get_scale_factor (widget), &palette);
  TL_DRAWING_GET_CLASS (widget)->paint (TL_DRAWING (widget), canvas);
  tl_canvas_end (canvas);
  return surface;
}

static void
tl_drawing_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  cairo_t *cr =
      gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, (float) gtk_widget_get_width (widget),
                                                                (float) gtk_widget_get_height (widget)));

  cairo_set_source_surface (cr, paint (widget, NULL), 0, 0);
  cairo_paint (cr);
  cairo_destroy (cr);
}

static gboolean
tl_drawing_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  g_autofree char *text =
      by_keyboard ? NULL : TL_DRAWING_GET_CLASS (widget)->describe (TL_DRAWING (widget), x, y);

  /* A small area keeps the tooltip beside the pointer. */
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 8, y - 8, 16, 16 });
  gtk_tooltip_set_text (tooltip, text);
  return text != NULL;
}

static cairo_status_t
append_bytes (gpointer bytes, const guint8 *data, guint size)
{
  g_byte_array_append (bytes, data, size);
  return CAIRO_STATUS_SUCCESS;
}

static GBytes *
encode (GtkWidget *widget, gboolean as_svg)
{
  GByteArray *bytes = g_byte_array_new ();

  if (as_svg)
    {
      cairo_surface_t *surface = cairo_svg_surface_create_for_stream (
          append_bytes, bytes, gtk_widget_get_width (widget), gtk_widget_get_height (widget));

      cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
      cairo_surface_finish (paint (widget, surface));
      cairo_surface_destroy (surface);
    }
  else
    cairo_surface_write_to_png_stream (paint (widget, NULL), append_bytes, bytes);

  return g_byte_array_free_to_bytes (bytes);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) written = tl_export_finish (result, &error);

  tl_widget_report_saving (g_task_get_source_object (task), g_task_get_task_data (task), error);
  g_task_return_boolean (task, written != NULL);
  g_application_release (g_application_get_default ());
}

static void
on_chosen (gpointer self, GFile *file)
{
  g_autofree char *name = g_file_get_basename (file);
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_autoptr (GBytes) bytes = encode (self, get_private (self)->saves_svg ? !g_str_has_suffix (lower, ".png")
                                                                         : g_str_has_suffix (lower, ".svg"));
  GTask *task = g_task_new (self, NULL, NULL, NULL);

  g_task_set_task_data (task, g_object_ref (file), g_object_unref);
  g_application_hold (g_application_get_default ());
  tl_bytes_export_async (bytes, file, NULL, on_saved, task);
}

void
tl_drawing_save (gpointer self, const char *name, const char *format)
{
  g_autofree char *suggestion = g_strjoin (".", name, format, NULL);

  get_private (self)->saves_svg = g_str_equal (format, "svg");
  tl_choose_destination (self, _ ("Save the Picture"), suggestion, on_chosen);
}

static void
tl_drawing_finalize (GObject *object)
{
  tl_canvas_free (get_private (object)->canvas);
  G_OBJECT_CLASS (tl_drawing_parent_class)->finalize (object);
}

static void
tl_drawing_class_init (TlDrawingClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_drawing_finalize;
  widget_class->snapshot = tl_drawing_snapshot;
  widget_class->query_tooltip = tl_drawing_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "drawing");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
tl_drawing_init (TlDrawing *self)
{
  get_private (self)->canvas = tl_canvas_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify", G_CALLBACK (gtk_widget_queue_draw),
                           self, G_CONNECT_SWAPPED);
}
