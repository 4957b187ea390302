/* Writes the container of a packed file. Texts and sets of arguments go into it when they are first used. */

#pragma once

#include "base/text/tl-output.h"
#include "model/tl-trace.h"
#include <zstd.h>

G_BEGIN_DECLS

typedef struct
{
  const TlTrace *trace;
  GOutputStream *stream;
  GCancellable *cancellable;
  GError *error; /* the first, after which nothing is written */
  ZSTD_CCtx *compressor;

  GString *chunk;
  GString *new_texts; /* these two come before the next section */
  GString *new_arguments;
  TlPool texts;
  TlIdMap argument_numbers;
} TlPackOutput;

void tl_pack_output_init (TlPackOutput *self, const TlTrace *trace, GOutputStream *stream,
                          GCancellable *cancellable);
void tl_pack_output_clear (TlPackOutput *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPackOutput, tl_pack_output_clear)

/* These return the file's number for something, or 0 for nothing. */
guint32 tl_pack_output_add_text (TlPackOutput *self, const char *text);
guint32 tl_pack_output_add_arguments (TlPackOutput *self, TlArguments set);

void tl_pack_output_append_field (TlPackOutput *self, GString *section, const TlField *field);

/* Adds @section, and empties it. */
void tl_pack_output_add_section (TlPackOutput *self, const char *name, GString *section);

gboolean tl_pack_output_finish (TlPackOutput *self, GError **error);

static inline void
tl_pack_append_text (TlPackOutput *output, GString *section, const char *text)
{
  tl_output_append_leb (section, tl_pack_output_add_text (output, text));
}

/* The inverse of tl_unzigzag(). */
static inline void
tl_pack_append_signed (GString *section, guint64 value)
{
  tl_output_append_leb (section, value << 1 ^ -(value >> 63));
}

/* Appends @part after its size, and empties it. */
static inline void
tl_pack_append_part (GString *section, GString *part)
{
  tl_output_append_leb (section, part->len);
  g_string_append_len (section, part->str, (gssize) part->len);
  g_string_truncate (part, 0);
}

G_END_DECLS
