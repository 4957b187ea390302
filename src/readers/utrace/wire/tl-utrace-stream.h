/* The bytes of one stream that have not been delivered yet, with the places where it could be picked up
 * again after damage. Positions count from the start of the stream. */

#pragma once

#include "readers/utrace/wire/tl-utrace-packets.h"

typedef struct
{
  guint8 *bytes;
  gsize capacity;
  guint64 bytes_position; /* that of bytes[0] */
  guint64 head;
  guint64 tail;
  GArray *packet_starts;
  guint next_start;
  GQueue losses;           /* the positions where a packet is missing */
  gboolean expects_record; /* nothing has come since the start, or since a loss */
} TlUtraceStream;

void tl_utrace_stream_init (TlUtraceStream *self);
void tl_utrace_stream_clear (TlUtraceStream *self);

/* Returns FALSE, and notes a loss, if the packet does not decompress. */
gboolean tl_utrace_stream_append (TlUtraceStream *self, const TlUtracePacket *packet);

static inline gsize
tl_utrace_stream_get_queued (const TlUtraceStream *self)
{
  return self->tail - self->head;
}

/* The queued bytes, as far as the next loss. */
static inline TlCursor
tl_utrace_stream_peek (const TlUtraceStream *self)
{
  guint64 end = self->losses.head != NULL ? *(guint64 *) self->losses.head->data : self->tail;

  return tl_cursor (self->bytes + (self->head - self->bytes_position), end - self->head);
}

/* Drops what lies before the next loss, and the loss. Returns FALSE if there is none. */
gboolean tl_utrace_stream_skip_loss (TlUtraceStream *self);

/* Drops everything up to the first packet that starts more than @offset bytes after the head. Writers
 * start a packet with a record, as they must for a late connection to work. */
void tl_utrace_stream_skip_packet (TlUtraceStream *self, gsize offset);
