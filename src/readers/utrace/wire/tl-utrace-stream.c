#include "readers/utrace/wire/tl-utrace-stream.h"

#include "base/system/tl-pages.h"

void
tl_utrace_stream_init (TlUtraceStream *self)
{
  *self = (TlUtraceStream){ .bytes = tl_pages_alloc (0),
                            .packet_starts = g_array_new (FALSE, FALSE, sizeof (guint64)),
                            .expects_record = TRUE };
}

void
tl_utrace_stream_clear (TlUtraceStream *self)
{
  tl_pages_free (self->bytes);
  g_array_unref (self->packet_starts);
  g_queue_clear_full (&self->losses, g_free);
}

static void
pass_packet_starts (TlUtraceStream *self, guint64 position)
{
  while (self->next_start < self->packet_starts->len
         && g_array_index (self->packet_starts, guint64, self->next_start) <= position)
    self->next_start++;
}

static guint8 *
reserve (TlUtraceStream *self, gsize size)
{
  gsize queued = tl_utrace_stream_get_queued (self);

  if (self->tail - self->bytes_position + size > self->capacity)
    {
      const guint8 *head = self->bytes + (self->head - self->bytes_position);
      tl_autopages guint8 *outgrown = NULL;

      /* Leaving as much room as is queued makes the copying linear overall. */
      if (2 * queued + size > self->capacity)
        {
          outgrown = self->bytes;
          self->capacity = 3 * queued + 2 * size;
          self->bytes = tl_pages_alloc (self->capacity);
        }
      memmove (self->bytes, head, queued);
      self->bytes_position = self->head;

      pass_packet_starts (self, self->head);
      g_array_remove_range (self->packet_starts, 0, self->next_start);
      self->next_start = 0;
    }

  return self->bytes + (self->tail - self->bytes_position);
}

gboolean
tl_utrace_stream_append (TlUtraceStream *self, const TlUtracePacket *packet)
{
  if (!tl_utrace_packet_unpack (packet, reserve (self, packet->size)))
    {
      g_queue_push_tail (&self->losses, g_memdup2 (&self->tail, sizeof self->tail));
      self->expects_record = TRUE;
      return FALSE;
    }

  if (packet->size > 0 && !packet->mid_record)
    g_array_append_val (self->packet_starts, self->tail);
  self->tail += packet->size;
  self->expects_record &= packet->size == 0;
  return TRUE;
}

gboolean
tl_utrace_stream_skip_loss (TlUtraceStream *self)
{
  g_autofree guint64 *position = g_queue_pop_head (&self->losses);

  if (position != NULL)
    self->head = *position;
  return position != NULL;
}

void
tl_utrace_stream_skip_packet (TlUtraceStream *self, gsize offset)
{
  pass_packet_starts (self, self->head + offset);

  self->head = self->next_start < self->packet_starts->len
                   ? g_array_index (self->packet_starts, guint64, self->next_start)
                   : self->tail;
  self->expects_record |= self->head == self->tail;

  while (self->losses.head != NULL && *(guint64 *) self->losses.head->data <= self->head)
    g_free (g_queue_pop_head (&self->losses));
}
