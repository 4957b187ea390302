#include "ui/draw/tl-text-cache.h"

#include "base/text/tl-text.h"

#define LONGEST_TEXT 200
#define LARGEST_SIDE 8192
#define GENERATION_BYTES (8 << 20)

/* Masks that go unused for a whole generation are dropped. */
struct _TlTextCache
{
  PangoLayout *layout;
  guint context_serial;
  int scale;
  GHashTable *young;
  GHashTable *old;
  gsize young_bytes;
};

TlTextCache *
tl_text_cache_new (PangoContext *context, PangoWeight weight)
{
  TlTextCache *self = g_new0 (TlTextCache, 1);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_weight_new (weight));
  self->layout = pango_layout_new (context);
  pango_layout_set_attributes (self->layout, attributes);
  pango_layout_set_single_paragraph_mode (self->layout, TRUE);
  self->young = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->old = g_hash_table_new_similar (self->young);
  return self;
}

void
tl_text_cache_free (TlTextCache *self)
{
  g_object_unref (self->layout);
  g_hash_table_unref (self->young);
  g_hash_table_unref (self->old);
  g_free (self);
}

PangoLayout *
tl_text_cache_get_layout (TlTextCache *self, const char *text)
{
  g_autofree char *printable = tl_text_dup_excerpt (text, LONGEST_TEXT);

  pango_layout_set_text (self->layout, printable, -1);
  return self->layout;
}

static TlTextMask *
render (TlTextCache *self, const char *text)
{
  PangoLayout *layout = tl_text_cache_get_layout (self, text);
  cairo_surface_t *surface;
  TlTextMask *mask;
  int width, height;
  cairo_t *cr;

  pango_layout_get_pixel_size (layout, &width, &height);
  width = MIN (width * self->scale, LARGEST_SIDE);
  /* Descenders may round to just below the layout. */
  height = MIN ((height + 1) * self->scale, LARGEST_SIDE);

  surface = cairo_image_surface_create (CAIRO_FORMAT_A8, width, height);
  cairo_surface_set_device_scale (surface, self->scale, self->scale);
  cr = cairo_create (surface);
  pango_cairo_show_layout (cr, layout);
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  mask = g_malloc (sizeof *mask + width * height);
  mask->width = width;
  mask->height = height;
  for (int y = 0; y < height && width > 0; y++)
    memcpy (mask->coverage + y * width,
            cairo_image_surface_get_data (surface) + y * cairo_image_surface_get_stride (surface), width);
  cairo_surface_destroy (surface);
  return mask;
}

static void
start_generation (TlTextCache *self)
{
  g_hash_table_unref (self->old);
  self->old = self->young;
  self->young = g_hash_table_new_similar (self->old);
  self->young_bytes = 0;
}

const TlTextMask *
tl_text_cache_get_mask (TlTextCache *self, const char *text, int scale)
{
  guint serial = pango_context_get_serial (pango_layout_get_context (self->layout));
  TlTextMask *mask;
  char *key;

  if (serial != self->context_serial || scale != self->scale)
    {
      g_hash_table_remove_all (self->young);
      start_generation (self);
      self->context_serial = serial;
      self->scale = scale;
    }
  if ((mask = g_hash_table_lookup (self->young, text)) != NULL)
    return mask;

  if (!g_hash_table_steal_extended (self->old, text, (gpointer *) &key, (gpointer *) &mask))
    {
      key = g_strdup (text);
      mask = render (self, text);
    }
  if (self->young_bytes > (gsize) GENERATION_BYTES * scale * scale)
    start_generation (self);
  self->young_bytes += mask->width * mask->height + strlen (key);
  g_hash_table_insert (self->young, key, mask);
  return mask;
}
