/* A section is read by a TlSectionFunc. Reading stops at the first section that is wrong, since those after
 * it would refer to what is missing. */

#pragma once

#include "base/system/tl-parallel.h"
#include "readers/pack/tl-pack-format.h"
#include "readers/tl-reader.h"

G_BEGIN_DECLS

typedef struct
{
  TlTrace *trace;
  TlVector texts;        /* TlText, by the file's numbers, of which 0 is none */
  TlVector arguments;    /* TlArguments, likewise */
  TlVector stack_depths; /* guint32, by stack node */
  TlTime earliest;       /* these two bound the slices */
  TlTime latest;
  guint32 n_sources;
  gboolean has_span;
  gboolean is_settled; /* no more rows may come */
  gboolean has_ended;

  /* tl-pack-slices.c */
  GArray *runs;
  GHashTable *lanes; /* of each track, a GPtrArray in the order of its view */
} TlUnpacking;

/* Returns FALSE if the section is wrong. */
typedef gboolean TlSectionFunc (TlUnpacking *self, TlCursor *section);

/* These fail the cursor for a number that is out of range. */
static inline guint64
tl_pack_take_below (TlCursor *cursor, guint64 limit)
{
  guint64 number = tl_cursor_leb (cursor);

  if (G_LIKELY (number < limit))
    return number;
  tl_cursor_fail (cursor);
  return 0;
}

static inline const char *
tl_pack_take_text (const TlUnpacking *self, TlCursor *cursor)
{
  return tl_trace_get_text (
      self->trace, *tl_vector_row (&self->texts, TlText, tl_pack_take_below (cursor, self->texts.len)));
}

/* tl-pack-rows.c */
TlSectionFunc tl_pack_read_rows;
/* Ends the rows, and drops references to those that never came. */
void tl_pack_settle (TlUnpacking *self);

/* tl-pack-checks.c: whether the model can take @row as the next of @table. Its references are in range. */
gboolean tl_pack_check_row (const TlUnpacking *self, const TlTableInfo *table, gconstpointer row);

/* tl-pack-slices.c. The section is only noted, and must stay valid until the next call of
 * tl_pack_fill_lanes(). */
TlSectionFunc tl_pack_read_slices;
gboolean tl_pack_fill_lanes (TlUnpacking *self);
void tl_pack_begin_slices (TlUnpacking *self);
void tl_pack_end_slices (TlUnpacking *self);

/* tl-pack-sections.c. Reads all the sections of a chunk. */
gboolean tl_pack_read_chunk (TlUnpacking *self, TlCursor chunk);

extern const TlAnomaly tl_pack_unknown_part;

G_END_DECLS
