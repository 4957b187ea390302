#include "ui/draw/tl-palette.h"

#include <gtk/gtk.h>

#include "model/tl-frames.h"

static guint32
to_channel (double value)
{
  return (guint32) (CLAMP (value, 0, 1) * 255);
}

/* Hues of one luma look equally light, which those of one HSV value do not. */
static TlColor
make_hue (double hue, double luma, double chroma)
{
  float red, green, blue;
  double offset;

  gtk_hsv_to_rgb ((float) hue, 1, (float) chroma, &red, &green, &blue);
  offset = luma - (0.27 * red + 0.6 * green + 0.13 * blue);
  return 0xff000000 | to_channel (red + offset) << 16 | to_channel (green + offset) << 8
         | to_channel (blue + offset);
}

TlPalette
tl_palette_make (gboolean is_dark, gboolean is_high_contrast)
{
  TlPalette self = {
    .background = is_dark ? 0xff1e1e1e : 0xffffffff,
    .foreground = is_dark            ? 0xffffffff
                  : is_high_contrast ? 0xff000000
                                     : 0xff241f31,
    .accent = is_dark ? 0xff78aeed : 0xff1c71d8,
    .warning = is_dark ? 0xfff5c211 : 0xffd98e00,
    .problem = is_dark ? 0xffff7b63 : 0xffc01c28,
    .mark = is_dark ? 0xff57e389 : 0xff1b8553,
    .series = { is_dark ? 0xff78aeed : 0xff1c71d8, is_dark ? 0xffffa348 : 0xffe66100,
                is_dark ? 0xffdc8add : 0xff9141ac, is_dark ? 0xff5bc8af : 0xff1a8f7a },
    .warning_fill = is_dark ? 0xff7d5f00 : 0xfff8dc7a,
    .problem_fill = is_dark ? 0xffa8323a : 0xfff7968f,
  };

  self.dim = tl_color_blend (self.background, self.foreground, is_high_contrast ? 240 : 175);
  self.dim_on_fill = tl_color_blend (self.background, self.foreground, is_high_contrast ? 256 : 205);
  self.line = tl_color_with_alpha (self.foreground, is_high_contrast ? 0.5 : 0.12);
  self.group_band = tl_color_with_alpha (self.foreground, is_high_contrast ? 0.1 : 0.045);
  self.plain_fill = tl_color_blend (self.background, self.foreground, is_high_contrast ? 70 : 46);
  self.mark_fill = tl_color_blend (self.background, self.mark, 70);
  self.wait_fill = tl_color_blend (self.background, self.foreground, is_high_contrast ? 30 : 17);
  self.muted_fill = tl_color_blend (self.background, self.foreground, is_high_contrast ? 40 : 24);

  /* Pale in the light style and deep in the dark. Red is kept for problems. */
  for (guint i = 0; i < TL_N_HUES; i++)
    {
      double luma = (is_dark ? 0.37 : 0.79) + (i % 2 == 0 ? 0.025 : -0.025) - (is_high_contrast ? 0.06 : 0);

      self.hues[i] = make_hue (0.06 + 0.85 * i / TL_N_HUES, luma,
                               (is_dark ? 0.22 : 0.25) + (is_high_contrast ? 0.12 : 0));
    }

  return self;
}

TlColor
tl_palette_get_for_name (const TlPalette *self, const char *name)
{
  return self->hues[g_str_hash (name) * 2654435761u / (G_MAXUINT32 / TL_N_HUES + 1)];
}

TlColor
tl_color_for_frame (gint64 duration, gint64 budget, TlColor fast, TlColor slow, TlColor very_slow)
{
  return tl_frame_misses (duration, 2 * budget) ? very_slow
         : tl_frame_misses (duration, budget)   ? slow
                                                : fast;
}
