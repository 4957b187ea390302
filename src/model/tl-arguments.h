/* The arguments of slices and marks, for formats that give some to nearly every event.
 *
 * A packed set is a word for its shape, which is its interned names and types, and a word or two for each
 * value. Its id is told from that of a TlRecord by the top bit. */

#pragma once

#include "model/tl-metadata.h"

G_BEGIN_DECLS

/* Collects one set at a time. Only `trace` needs setting. Arguments past the limit are left out, and counted.
 */
typedef struct
{
  TlTrace *trace;
  guint n_fields;
  guint n_words;
  guint32 shape[TL_MAX_FIELDS];
  guint32 words[2 * TL_MAX_FIELDS];
} TlPacker;

/* The id of a name, for the functions below. */
guint32 tl_packer_intern (TlPacker *self, TlCursor name);

void tl_packer_add_int (TlPacker *self, guint32 name, gint64 value);
void tl_packer_add_address (TlPacker *self, guint32 name, guint64 value);

/* Leaves out empty text. */
void tl_packer_add_text (TlPacker *self, guint32 name, TlCursor text);

/* Makes the set start with an earlier one, which may be 0. */
void tl_packer_extend (TlPacker *self, guint32 earlier);

/* Returns the set's id, or 0 if it is empty, and starts the next. */
guint32 tl_packer_finish (TlPacker *self);

/* Returns a packed set with the arguments of two, either of which may be 0. What both have is there once. */
guint32 tl_trace_join_arguments (TlTrace *trace, guint32 first, guint32 second);

extern const TlAnomaly tl_too_many_arguments;

static inline void
tl_packer_reset (TlPacker *self)
{
  self->n_fields = self->n_words = 0;
}

/* These take a packed set or a record. The list has each name followed by its value. */
GPtrArray *tl_trace_list_arguments (const TlTrace *trace, guint32 id);
const char *tl_trace_get_argument_summary (const TlTrace *trace, guint32 id);

/* The summary, or "Name=Rock, Size=3", or NULL. */
char *tl_trace_describe_arguments (const TlTrace *trace, guint32 id);

G_END_DECLS
