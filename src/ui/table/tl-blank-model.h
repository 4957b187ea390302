/* A list of items that hold nothing, for a view whose cells look up their contents by position.
 *
 * GTK builds widgets for 200 rows at once, and again whenever items are replaced, which stalls the main loop.
 * So this list only ever changes at its end, and takes several frames to grow past that many. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define TL_TYPE_BLANK_MODEL (tl_blank_model_get_type ())
G_DECLARE_FINAL_TYPE (TlBlankModel, tl_blank_model, TL, BLANK_MODEL, GObject)

void tl_blank_model_set_size (TlBlankModel *self, guint size);
gboolean tl_blank_model_is_growing (TlBlankModel *self);

G_END_DECLS
