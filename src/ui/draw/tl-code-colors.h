/* Colours for functions by their modules: warm for the user's own code, cool for libraries, and purple for
 * the kernel. */

#pragma once

#include "model/tl-snapshot.h"
#include "ui/draw/tl-canvas.h"

G_BEGIN_DECLS

/* Maps the title of each module to whose code it is. */
GHashTable *tl_code_origins_new (const TlSnapshot *snapshot);

/* The functions of one module share a hue. @module may be NULL. */
TlColor tl_color_for_code (const TlPalette *palette, GHashTable *origins, const char *module,
                           const char *function);

/* Paints the legend so that it ends at the right of @box, and returns where it starts. */
int tl_paint_code_legend (TlCanvas *canvas, TlBox box);

G_END_DECLS
