/* Writes the records of a .tltrace file, and packs them into chunks. */

#pragma once

#include <zstd.h>

#include "readers/tltrace/tl-tltrace-format.h"

G_BEGIN_DECLS

typedef struct
{
  int file;
  int error_number; /* of the first write that failed, after which nothing is written */
  guint8 *records;
  guint8 *next;
  guint8 *packed;
  ZSTD_CCtx *compressor;
  gint64 last_time;
} TlTraceWriter;

/* Takes over the descriptor @file, and writes the header. */
void tl_trace_writer_init (TlTraceWriter *self, int file);

/* Writes the records so far as a chunk, which a reader can then see. */
void tl_trace_writer_flush (TlTraceWriter *self);
void tl_trace_writer_close (TlTraceWriter *self);

/* A record must be shorter than half of a chunk. */
static inline void
tl_trace_writer_begin (TlTraceWriter *self, TlRecordKind kind)
{
  if (G_UNLIKELY (self->next - self->records >= TL_TLTRACE_MAX_CHUNK / 2))
    tl_trace_writer_flush (self);
  *self->next++ = kind;
}

static inline void
tl_trace_writer_add (TlTraceWriter *self, guint64 number)
{
  guint8 *next = self->next;

  for (; number >= 0x80; number >>= 7)
    *next++ = number | 0x80;
  *next = number;
  self->next = next + 1;
}

static inline void
tl_trace_writer_add_signed (TlTraceWriter *self, gint64 number)
{
  tl_trace_writer_add (self, (guint64) number << 1 ^ (guint64) (number >> 63));
}

static inline void
tl_trace_writer_add_time (TlTraceWriter *self, gint64 time)
{
  tl_trace_writer_add_signed (self, (gint64) ((guint64) time - self->last_time));
  self->last_time = time;
}

/* Text is cut at PATH_MAX bytes. */
void tl_trace_writer_add_text (TlTraceWriter *self, const char *text);

G_END_DECLS
