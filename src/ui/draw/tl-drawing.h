/* A widget that paints on a canvas, follows the style, takes the focus, and can be saved as a picture. */

#pragma once

#include <gtk/gtk.h>

#include "ui/draw/tl-canvas.h"

G_BEGIN_DECLS

#define TL_TYPE_DRAWING (tl_drawing_get_type ())
G_DECLARE_DERIVABLE_TYPE (TlDrawing, tl_drawing, TL, DRAWING, GtkWidget)

struct _TlDrawingClass
{
  GtkWidgetClass parent_class;

  void (*paint) (TlDrawing *self, TlCanvas *canvas);

  /* The tooltip at a point, or NULL. */
  char *(*describe) (TlDrawing *self, int x, int y);
};

int tl_drawing_get_line_height (gpointer self);

/* Connects @callback swapped, so that it gets the widget first. Returns @controller. */
gpointer tl_drawing_add_controller (gpointer self, gpointer controller, const char *signal,
                                    GCallback callback);

/* What a screen reader says of the contents. */
void tl_drawing_set_description (gpointer self, const char *text);

/* Asks where to save a picture. @format is "png" or "svg", unless the name chosen ends in the other. */
void tl_drawing_save (gpointer self, const char *name, const char *format);

G_END_DECLS
