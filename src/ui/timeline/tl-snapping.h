/* Pulls a dragged edge to the moments that mean something. */

#pragma once

#include "ui/timeline/tl-scene.h"

G_BEGIN_DECLS

/* The time of the nearest bookmark or mark within a few pixels of @x, or else of the nearest edge of a frame
 * or a slice in view, or else that of @x itself. */
TlTime tl_scene_snap (const TlScene *self, double x);

G_END_DECLS
