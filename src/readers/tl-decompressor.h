/* A stream of what gzip, zstd, xz or bzip2 data holds. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

#define TL_TYPE_DECOMPRESSOR (tl_decompressor_get_type ())
G_DECLARE_FINAL_TYPE (TlDecompressor, tl_decompressor, TL, DECOMPRESSOR, GFilterInputStream)

gboolean tl_decompressor_recognise (TlCursor head);

/* @head is the first bytes of @compressed. Reading fails with G_IO_ERROR_PARTIAL_INPUT where the data is cut
 * short, with G_IO_ERROR_INVALID_DATA where it is damaged, and with G_IO_ERROR_MESSAGE_TOO_LARGE where it
 * expands too much. */
TlDecompressor *tl_decompressor_new (GInputStream *compressed, TlCursor head);

/* Up to this many bytes, no expansion is too much. */
void tl_decompressor_allow_size (TlDecompressor *self, guint64 size);

G_END_DECLS
