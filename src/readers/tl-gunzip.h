#pragma once

#include <gio/gio.h>

#include "base/text/tl-cursor.h"

gboolean tl_gunzip_recognise (TlCursor head);

/* Inflates every member of a gzip file. GZlibDecompressor alone stops silently after the first. */
GInputStream *tl_gunzip_new (GInputStream *compressed);
