/* The colours of everything that is drawn. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define TL_N_HUES 24

#define TL_N_SERIES_COLORS 4

/* 0xAARRGGBB, not premultiplied. */
typedef guint32 TlColor;

typedef struct
{
  TlColor background;
  TlColor foreground;
  TlColor dim; /* for lesser text */
  TlColor dim_on_fill;
  TlColor line; /* translucent, as is the next */
  TlColor group_band;
  TlColor accent;
  TlColor warning;
  TlColor problem;
  TlColor mark;                       /* for the user's own marks */
  TlColor series[TL_N_SERIES_COLORS]; /* for graphs that are overlaid */

  /* The foreground reads on all of these. */
  TlColor hues[TL_N_HUES];
  TlColor plain_fill;
  TlColor mark_fill;
  TlColor wait_fill;
  TlColor warning_fill;
  TlColor problem_fill;
  TlColor muted_fill; /* for what a search does not match */
} TlPalette;

TlPalette tl_palette_make (gboolean is_dark, gboolean is_high_contrast);

/* The same for a name in every run and every trace. */
TlColor tl_palette_get_for_name (const TlPalette *self, const char *name);

/* Picks one of three by whether a frame of this length holds the target rate, half of it, or neither. */
TlColor tl_color_for_frame (gint64 duration, gint64 budget, TlColor fast, TlColor slow, TlColor very_slow);

static inline TlColor
tl_color_with_alpha (TlColor color, double alpha)
{
  return (color & 0xffffff) | (guint32) (alpha * 255) << 24;
}

/* Lays @over on @under with an @alpha from 0 to 256. The result is opaque. */
static inline TlColor
tl_color_blend (TlColor under, TlColor over, guint alpha)
{
  guint32 red_and_blue = ((over & 0xff00ff) * alpha + (under & 0xff00ff) * (256 - alpha)) >> 8 & 0xff00ff;
  guint32 green = ((over & 0xff00) * alpha + (under & 0xff00) * (256 - alpha)) >> 8 & 0xff00;

  return 0xff000000 | red_and_blue | green;
}

G_END_DECLS
