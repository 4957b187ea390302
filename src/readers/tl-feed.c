#include "readers/tl-feed.h"

#define FIRST_CAPACITY ((gsize) 128 << 10)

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
tl_feed_finish (TlFeed *self, GError **error)
{
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
