/* Draws a scene with cairo. The cost follows pixels: narrow slices merge, fills are batched by colour, and
 * text layouts are kept between frames. */

#pragma once

#include <gtk/gtk.h>

#include "ui/timeline/tl-scene.h"

G_BEGIN_DECLS

typedef struct _TlPainter TlPainter;

typedef struct
{
  GdkRGBA foreground;
  gboolean is_dark;
  TlSubject subject;
  TlRange range;
} TlPaintState;

TlPainter *tl_painter_new (PangoContext *context);
void tl_painter_free (TlPainter *self);

/* The height of a lane that fits the font. */
int tl_painter_get_lane_height (TlPainter *self);

void tl_painter_paint (TlPainter *self, cairo_t *cr, const TlScene *scene, const TlPaintState *state);

G_END_DECLS
