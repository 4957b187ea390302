#include "ui/draw/tl-canvas.h"

#include "ui/draw/tl-text-cache.h"

#define FADE_WIDTH 10

struct _TlCanvas
{
  TlTextCache *texts[2]; /* plain and bold */
  cairo_surface_t *image;
  int scale;

  /* During a picture. */
  TlPalette palette;
  TlBox bounds;
  TlBox clip;
  cairo_t *cr;
  guint32 *pixels; /* NULL on another's surface */
  gsize stride;    /* in pixels */
};

TlCanvas *
tl_canvas_new (PangoContext *context)
{
  TlCanvas *self = g_new0 (TlCanvas, 1);

  self->texts[0] = tl_text_cache_new (context, PANGO_WEIGHT_NORMAL);
  self->texts[1] = tl_text_cache_new (context, PANGO_WEIGHT_BOLD);
  self->scale = 1;
  return self;
}

void
tl_canvas_free (TlCanvas *self)
{
  tl_text_cache_free (self->texts[0]);
  tl_text_cache_free (self->texts[1]);
  g_clear_pointer (&self->image, cairo_surface_destroy);
  g_free (self);
}

static const TlTextMask *
get_mask (TlCanvas *self, const char *text, TlTextFlags flags)
{
  return tl_text_cache_get_mask (self->texts[flags & TL_TEXT_BOLD], text, self->scale);
}

int
tl_canvas_get_line_height (TlCanvas *self)
{
  return get_mask (self, "Ag", TL_TEXT_PLAIN)->height / self->scale + 1;
}

int
tl_canvas_measure_text (TlCanvas *self, const char *text, TlTextFlags flags)
{
  return get_mask (self, text, flags)->width / self->scale;
}

void
tl_canvas_begin_on (TlCanvas *self, cairo_surface_t *surface, int width, int height, const TlPalette *palette)
{
  self->cr = cairo_create (surface);
  self->palette = *palette;
  self->bounds = self->clip = (TlBox){ 0, 0, width, height };
  tl_canvas_fill (self, self->bounds, palette->background);
}

cairo_surface_t *
tl_canvas_begin_image (TlCanvas *self, int width, int height, int scale, const TlPalette *palette)
{
  if (self->image == NULL || cairo_image_surface_get_width (self->image) != width * scale
      || cairo_image_surface_get_height (self->image) != height * scale)
    {
      g_clear_pointer (&self->image, cairo_surface_destroy);
      self->image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width * scale, height * scale);
    }

  cairo_surface_flush (self->image);
  cairo_surface_set_device_scale (self->image, scale, scale);
  self->scale = scale;
  self->pixels = (guint32 *) (gpointer) cairo_image_surface_get_data (self->image);
  self->stride = cairo_image_surface_get_stride (self->image) / sizeof (guint32);
  tl_canvas_begin_on (self, self->image, width, height, palette);
  return self->image;
}

void
tl_canvas_end (TlCanvas *self)
{
  g_clear_pointer (&self->cr, cairo_destroy);
  if (self->pixels != NULL)
    cairo_surface_mark_dirty (self->image);
  self->pixels = NULL;
}

const TlPalette *
tl_canvas_get_palette (TlCanvas *self)
{
  return &self->palette;
}

TlBox
tl_canvas_get_bounds (TlCanvas *self)
{
  return self->bounds;
}

static inline TlBox
intersect (TlBox a, TlBox b)
{
  int left = MAX (a.x, b.x), right = MIN (a.x + a.width, b.x + b.width);
  int top = MAX (a.y, b.y), bottom = MIN (a.y + a.height, b.y + b.height);

  return right > left && bottom > top ? (TlBox){ left, top, right - left, bottom - top } : (TlBox){ 0 };
}

static inline TlBox
to_device (const TlCanvas *self, TlBox box)
{
  return (TlBox){ box.x * self->scale, box.y * self->scale, box.width * self->scale,
                  box.height * self->scale };
}

void
tl_canvas_set_clip (TlCanvas *self, TlBox box)
{
  self->clip = intersect (box, self->bounds);
}

static void
use_color (TlCanvas *self, TlColor color)
{
  cairo_set_source_rgba (self->cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                         (color & 0xff) / 255.0, (color >> 24) / 255.0);
}

/* Takes device pixels. */
static void
copy_top_row_down (TlCanvas *self, TlBox box)
{
  guint32 *top = self->pixels + box.y * self->stride + box.x;

  for (int y = 1; y < box.height; y++)
    memcpy (top + y * self->stride, top, box.width * sizeof *top);
}

void
tl_canvas_fill (TlCanvas *self, TlBox box, TlColor color)
{
  guint alpha = (color >> 24) + (color >> 31);

  if ((box = intersect (box, self->clip)).width == 0)
    return;

  /* Over a large area, cairo's vector instructions make up for its overhead. */
  if (self->pixels == NULL || box.width > 16)
    {
      use_color (self, color);
      cairo_rectangle (self->cr, box.x, box.y, box.width, box.height);
      cairo_fill (self->cr);
      return;
    }

  box = to_device (self, box);
  for (int y = box.y; y < box.y + box.height; y++)
    for (guint32 *at = self->pixels + y * self->stride + box.x, *end = at + box.width; at < end; at++)
      *at = tl_color_blend (*at, color, alpha);
}

void
tl_canvas_outline (TlCanvas *self, TlBox box, int thickness, TlColor color)
{
  tl_canvas_fill (self, (TlBox){ box.x, box.y, box.width, thickness }, color);
  tl_canvas_fill (self, (TlBox){ box.x, box.y + box.height - thickness, box.width, thickness }, color);
  tl_canvas_fill (self, (TlBox){ box.x, box.y, thickness, box.height }, color);
  tl_canvas_fill (self, (TlBox){ box.x + box.width - thickness, box.y, thickness, box.height }, color);
}

void
tl_canvas_fill_spans (TlCanvas *self, int y, int height, const TlSpan *spans, guint n_spans)
{
  TlBox area;
  guint32 *row;

  for (guint i = 0; self->pixels == NULL && i < n_spans; i++)
    tl_canvas_fill (self, (TlBox){ spans[i].left, y, spans[i].right - spans[i].left, height },
                    spans[i].color);
  if (self->pixels == NULL || n_spans == 0)
    return;

  area = to_device (
      self,
      intersect ((TlBox){ spans[0].left, y, spans[n_spans - 1].right - spans[0].left, height }, self->clip));
  row = self->pixels + area.y * self->stride;
  for (int x = area.x, end = area.x + area.width; x < end; spans++)
    {
      for (int left = MIN (spans->left * self->scale, end); x < left; x++)
        row[x] = self->palette.background;
      for (int right = MIN (spans->right * self->scale, end); x < right; x++)
        row[x] = spans->color;
    }
  copy_top_row_down (self, area);
}

static void
clip_cairo (TlCanvas *self, TlBox box)
{
  cairo_rectangle (self->cr, box.x, box.y, box.width, box.height);
  cairo_clip (self->cr);
}

void
tl_canvas_draw_arrow (TlCanvas *self, TlBox box, gboolean points_down, TlColor color)
{
  double size = box.height / 5.0;

  cairo_save (self->cr);
  clip_cairo (self, self->clip);
  cairo_translate (self->cr, box.x + box.width / 2.0, box.y + box.height / 2.0);
  cairo_rotate (self->cr, points_down ? G_PI / 2 : 0);
  cairo_move_to (self->cr, -size / 2, -size);
  cairo_line_to (self->cr, size / 2, 0);
  cairo_line_to (self->cr, -size / 2, size);
  cairo_set_line_width (self->cr, 1.5);
  use_color (self, color);
  cairo_stroke (self->cr);
  cairo_restore (self->cr);
}

/* Takes device pixels. Columns from @fade_end leftwards fade in. */
static void
blend_mask (TlCanvas *self, const TlTextMask *mask, int left, int top, TlBox area, int fade_end,
            TlColor color)
{
  int fade_width = FADE_WIDTH * self->scale;
  int end = area.x + area.width, solid_end = CLAMP (fade_end - fade_width, area.x, end);

  for (int y = area.y; y < area.y + area.height; y++)
    {
      const guint8 *coverage = mask->coverage + (y - top) * mask->width;
      guint32 *row = self->pixels + y * self->stride;

      for (int x = area.x; x < end; x++)
        {
          guint alpha = coverage[x - left] + (coverage[x - left] >> 7);

          if (x >= solid_end)
            alpha = alpha * (fade_end - x) / fade_width;
          row[x] = tl_color_blend (row[x], color, alpha);
        }
    }
}

int
tl_canvas_draw_text (TlCanvas *self, const char *text, TlBox box, TlColor color, TlTextFlags flags)
{
  TlBox area = intersect (box, self->clip), place;
  const TlTextMask *mask;

  if (area.width == 0)
    return 0;

  mask = get_mask (self, text, flags);
  place = (TlBox){ box.x, box.y, mask->width / self->scale, mask->height / self->scale };
  place.x += flags & TL_TEXT_RIGHT ? MAX (box.width - place.width, 0) : 0;
  place.y += (box.height - place.height) / 2;

  if (self->pixels != NULL)
    blend_mask (self, mask, place.x * self->scale, place.y * self->scale,
                to_device (self, intersect (area, place)),
                place.width > box.width ? (box.x + box.width) * self->scale : G_MAXINT, color);
  else
    {
      cairo_save (self->cr);
      clip_cairo (self, area);
      use_color (self, color);
      cairo_move_to (self->cr, place.x, place.y);
      pango_cairo_show_layout (self->cr, tl_text_cache_get_layout (self->texts[flags & TL_TEXT_BOLD], text));
      cairo_restore (self->cr);
    }

  return MIN (place.width, box.width);
}

void
tl_canvas_draw_notice (TlCanvas *self, const char *text)
{
  TlBox box = tl_canvas_get_bounds (self);

  box.x = MAX (box.width - tl_canvas_measure_text (self, text, TL_TEXT_PLAIN), 0) / 2;
  tl_canvas_draw_text (self, text, box, tl_canvas_get_palette (self)->dim, TL_TEXT_PLAIN);
}
