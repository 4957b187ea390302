/* Draws boxes and text on whole pixels. On its own image it writes the pixels itself, which is fifty times as
 * fast as one cairo fill per box. On any other surface, such as SVG, the same calls go to cairo. */

#pragma once

#include <pango/pangocairo.h>

#include "ui/draw/tl-palette.h"

G_BEGIN_DECLS

typedef struct _TlCanvas TlCanvas;

typedef struct
{
  int x, y, width, height;
} TlBox;

typedef struct
{
  int left, right;
  TlColor color; /* opaque */
} TlSpan;

typedef enum
{
  TL_TEXT_PLAIN = 0,
  TL_TEXT_BOLD = 1 << 0,
  TL_TEXT_RIGHT = 1 << 1,
} TlTextFlags;

TlCanvas *tl_canvas_new (PangoContext *context);
void tl_canvas_free (TlCanvas *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlCanvas, tl_canvas_free)

/* The height of a box that fits a line of text. */
int tl_canvas_get_line_height (TlCanvas *self);

/* Each starts a picture of the background colour. The image stays the canvas's own. */
cairo_surface_t *tl_canvas_begin_image (TlCanvas *self, int width, int height, int scale,
                                        const TlPalette *palette);
void tl_canvas_begin_on (TlCanvas *self, cairo_surface_t *surface, int width, int height,
                         const TlPalette *palette);
void tl_canvas_end (TlCanvas *self);

const TlPalette *tl_canvas_get_palette (TlCanvas *self);
TlBox tl_canvas_get_bounds (TlCanvas *self);

/* Replaces the clip. */
void tl_canvas_set_clip (TlCanvas *self, TlBox box);

void tl_canvas_fill (TlCanvas *self, TlBox box, TlColor color);
void tl_canvas_outline (TlCanvas *self, TlBox box, int thickness, TlColor color);

/* @spans must ascend. The gaps between them get the background colour. */
void tl_canvas_fill_spans (TlCanvas *self, int y, int height, const TlSpan *spans, guint n_spans);

/* A disclosure triangle in the middle of @box. */
void tl_canvas_draw_arrow (TlCanvas *self, TlBox box, gboolean points_down, TlColor color);

/* Text is centred vertically, and fades out where it is too long. Returns the width that it took. */
int tl_canvas_draw_text (TlCanvas *self, const char *text, TlBox box, TlColor color, TlTextFlags flags);
/* One dim line in the middle, for a picture that has nothing else. */
void tl_canvas_draw_notice (TlCanvas *self, const char *text);
int tl_canvas_measure_text (TlCanvas *self, const char *text, TlTextFlags flags);

G_END_DECLS
