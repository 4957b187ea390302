/* A window on a reader's input, from which it takes lines or records of any size. */

#pragma once

#include "base/text/tl-protobuf.h"
#include "base/text/tl-scan.h"
#include "readers/tl-reader.h"

G_BEGIN_DECLS

/* No line or record is longer. */
#define TL_FEED_LIMIT ((gsize) 64 << 20)

typedef struct
{
  TlReading *reading;
  TlCursor unread; /* what is at hand; filling moves it */
  GError *error;   /* set when the input ended for a cancellation or a lack of memory */
  gboolean has_ended;

  guint8 *buffer;
  gsize capacity;
  guint64 n_read;
} TlFeed;

TlFeed tl_feed_make (TlReading *reading);
void tl_feed_clear (TlFeed *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFeed, tl_feed_clear)

gboolean tl_feed_fill (TlFeed *self, guint64 size);

/* Makes `unread` at least @size bytes long, unless the input ends first or that is past the limit. */
static inline gboolean
tl_feed_need (TlFeed *self, guint64 size)
{
  return size <= tl_cursor_left (&self->unread) || tl_feed_fill (self, size);
}

static inline guint64
tl_feed_tell (const TlFeed *self)
{
  return self->n_read - tl_cursor_left (&self->unread);
}

gboolean tl_feed_skip (TlFeed *self, guint64 size);

/* Gives the next line without its ending, valid until the next call. One that the input's end or the limit
 * cuts short has `failed` set. */
gboolean tl_feed_take_line (TlFeed *self, TlCursor *line);

/* Gives the next field of input that is one protobuf message, valid until the next call. Where the input ends
 * in a field or has a malformed one, that is counted as damage. */
gboolean tl_feed_take_field (TlFeed *self, TlProtoField *field);

/* Hands over `error`, if any. */
gboolean tl_feed_finish (TlFeed *self, GError **error);

G_END_DECLS
