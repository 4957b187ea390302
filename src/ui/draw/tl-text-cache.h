/* Text as coverage masks. Shaping a label costs a hundred times as much as copying it, so each is shaped
 * once. */

#pragma once

#include <pango/pangocairo.h>

G_BEGIN_DECLS

typedef struct _TlTextCache TlTextCache;

typedef struct
{
  int width; /* in device pixels */
  int height;
  guint8 coverage[];
} TlTextMask;

TlTextCache *tl_text_cache_new (PangoContext *context, PangoWeight weight);
void tl_text_cache_free (TlTextCache *self);

/* Each result is valid until the next call. Long text is cut, and control characters are spelled out. */
const TlTextMask *tl_text_cache_get_mask (TlTextCache *self, const char *text, int scale);
PangoLayout *tl_text_cache_get_layout (TlTextCache *self, const char *text);

G_END_DECLS
