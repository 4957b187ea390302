#pragma once

#include "model/tl-stripes.h"
#include "ui/timeline/tl-painter.h"

#define TL_NAME_MARGIN 8

#define TL_CACHED_COLORS 4096

typedef struct
{
  guint32 label;
  TlColor color;
  gboolean is_wait;
} TlLabelColor;

typedef struct
{
  TlCanvas *canvas;
  const TlPalette *palette;
  const TlScene *scene;
  const TlEmphasis *emphasis;

  /* Room for one lane. */
  TlStripe *stripes;
  TlSpan *spans;
  TlLabelColor *label_colors; /* a cache, by the low bits of the label */
} TlPainter;

/* Fills the painter's stripes, in the canvas's coordinates. */
guint tl_painter_sample (const TlPainter *self, const TlLaneView *lane);

void tl_paint_ruler (const TlPainter *self);
void tl_paint_user_marks (const TlPainter *self);
void tl_paint_grid (const TlPainter *self);
void tl_paint_lanes (const TlPainter *self, const TlSceneRow *row);
void tl_paint_moments (const TlPainter *self, const TlSceneRow *row);
void tl_paint_samples (const TlPainter *self, const TlSceneRow *row);
void tl_paint_stacks (const TlPainter *self, const TlSceneRow *row);
void tl_paint_links (const TlPainter *self);
void tl_paint_log (const TlPainter *self, const TlSceneRow *row);
void tl_paint_gaps (const TlPainter *self, guint track, TlBox area);
void tl_paint_graph (const TlPainter *self, const TlSceneRow *row);
