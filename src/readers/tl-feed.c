#include "config.h"

#include "readers/tl-feed.h"

#include <glib/gi18n.h>

#define FIRST_CAPACITY ((gsize) 128 << 10)

/* A tag and a length, or a tag and a number. */
#define LONGEST_FIELD_HEADER 20

static const TlAnomaly cut_record = { "truncated", TL_SEVERITY_DAMAGE,
                                      N_ ("The file is cut short in the middle of a record") };
static const TlAnomaly bad_field = {
  "invalid-protobuf", TL_SEVERITY_DAMAGE,
  N_ ("A record is malformed or larger than 64 MiB, so the rest of the file is lost")
};

TlFeed
tl_feed_make (TlReading *reading)
{
  return (TlFeed){ reading, tl_cursor (NULL, 0) };
}

void
tl_feed_clear (TlFeed *self)
{
  g_clear_pointer (&self->buffer, g_free);
  g_clear_error (&self->error);
}

gboolean
tl_feed_fill (TlFeed *self, guint64 size)
{
  gsize n_kept = tl_cursor_left (&self->unread);

  if (self->has_ended || size > TL_FEED_LIMIT)
    return FALSE;
  if (n_kept > 0 && self->unread.at != self->buffer)
    memmove (self->buffer, self->unread.at, n_kept);
  if (size > self->capacity)
    {
      self->capacity = MAX (FIRST_CAPACITY, MIN (size * 2, TL_FEED_LIMIT));
      self->buffer = g_realloc (self->buffer, self->capacity);
    }

  self->reading->trace->diagnostics.position = tl_feed_tell (self);
  while (n_kept < size && !self->has_ended)
    {
      gssize n_read =
          tl_reading_read (self->reading, self->buffer + n_kept, self->capacity - n_kept, &self->error);

      self->has_ended = n_read <= 0;
      self->n_read += MAX (n_read, 0);
      n_kept += MAX (n_read, 0);
    }
  self->unread = tl_cursor (self->buffer, n_kept);
  return n_kept >= size;
}

gboolean
tl_feed_skip (TlFeed *self, guint64 size)
{
  while (size > 0 && tl_feed_need (self, 1))
    {
      gsize step = MIN (size, tl_cursor_left (&self->unread));

      tl_cursor_take (&self->unread, step);
      size -= step;
    }
  return size == 0;
}

gboolean
tl_feed_take_line (TlFeed *self, TlCursor *line)
{
  gboolean is_whole = TRUE;

  for (gsize n_searched = 0;
       is_whole
       && memchr (self->unread.at + n_searched, '\n', tl_cursor_left (&self->unread) - n_searched) == NULL;)
    {
      n_searched = tl_cursor_left (&self->unread);
      is_whole = tl_feed_fill (self, n_searched + 1);
    }
  if (!tl_cursor_more (&self->unread) || self->error != NULL)
    return FALSE;

  self->reading->trace->diagnostics.position = tl_feed_tell (self);
  *line = tl_cursor_split_line (&self->unread);
  line->failed = !is_whole;
  return TRUE;
}

gboolean
tl_feed_take_field (TlFeed *self, TlProtoField *field)
{
  TlCursor rest;

  tl_feed_need (self, LONGEST_FIELD_HEADER);
  rest = self->unread;
  if (!tl_cursor_more (&rest) || self->error != NULL)
    return FALSE;

  self->reading->trace->diagnostics.position = tl_feed_tell (self);
  if (G_UNLIKELY (!tl_proto_next (&rest, field)))
    {
      gboolean is_plausible = field->number != 0 && field->type <= TL_WIRE_BYTES
                              && field->value < TL_FEED_LIMIT - LONGEST_FIELD_HEADER;

      if (is_plausible)
        tl_feed_need (self, field->value + LONGEST_FIELD_HEADER);
      rest = self->unread;
      if (!tl_proto_next (&rest, field))
        {
          tl_trace_report (self->reading->trace,
                           is_plausible || tl_cursor_left (&self->unread) < LONGEST_FIELD_HEADER
                               ? &cut_record
                               : &bad_field);
          return FALSE;
        }
    }

  self->unread = rest;
  return TRUE;
}

gboolean
tl_feed_finish (TlFeed *self, GError **error)
{
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
