/* Decompresses the sections of debug files, which is most of the time it takes to open one. */

#pragma once

#include "base/text/tl-cursor.h"

G_BEGIN_DECLS

typedef enum
{
  TL_CODEC_NONE,
  TL_CODEC_ZLIB,
  TL_CODEC_ZSTD
} TlCodec;

typedef struct
{
  TlCodec codec;
  TlCursor input;
  guint64 size;
  guint8 *output; /* NULL if the input is damaged; free with g_free() */
} TlInflation;

/* Runs them side by side. */
void tl_inflate_all (TlInflation *inflations, guint n_inflations);

/* Returns NULL if the input is damaged. */
GBytes *tl_inflate_xz (TlCursor input);

G_END_DECLS
