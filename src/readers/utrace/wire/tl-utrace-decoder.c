#include "readers/utrace/wire/tl-utrace-decoder.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "readers/utrace/wire/tl-utrace-merge.h"

/* Room for the largest header or packet, and small enough to stay in the cache. */
#define BUFFER_SIZE ((gsize) 128 << 10)

static const TlAnomaly cut_packet = {
  "truncated", TL_SEVERITY_DAMAGE,
  N_ ("The file is cut short in the middle of a packet, whose events are lost")
};
static const TlAnomaly bad_packet_size = {
  "damaged-packet-size", TL_SEVERITY_DAMAGE,
  N_ ("A packet has an impossible size, so the rest of the file is lost")
};

typedef struct
{
  TlUtraceSink *sink;
  TlDiagnostics *diagnostics;
  TlUtraceMerge *merge; /* once the header is read */
  GPtrArray *batch;     /* transport 2 sends each batch of packets last to first */
} Decoder;

static void
decoder_clear (Decoder *self)
{
  g_clear_pointer (&self->merge, tl_utrace_merge_free);
  g_ptr_array_unref (self->batch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Decoder, decoder_clear)

static void
flush_batch (Decoder *self)
{
  for (guint i = self->batch->len; i-- > 0;)
    tl_utrace_merge_add (self->merge, g_ptr_array_index (self->batch, i));
  g_ptr_array_set_size (self->batch, 0);
}

static void
hold_in_batch (Decoder *self, const TlUtracePacket *packet)
{
  gsize size = tl_cursor_left (&packet->payload);
  TlUtracePacket *copy = g_malloc (sizeof *copy + size);

  if (self->batch->len > 0
      && packet->sequence
             <= ((TlUtracePacket *) g_ptr_array_index (self->batch, self->batch->len - 1))->sequence)
    flush_batch (self);

  *copy = *packet;
  copy->payload = tl_cursor (memcpy (copy + 1, packet->payload.at, size), size);
  g_ptr_array_add (self->batch, copy);
}

/* Consumes the whole packets of @input, which ends at file offset @end_position. */
static TlUtraceParse
consume (Decoder *self, TlCursor *input, guint64 end_position, GError **error)
{
  TlUtraceHeader *header = &self->sink->header;
  TlUtraceParse result;
  TlUtracePacket packet;

  if (self->merge == NULL)
    {
      result = tl_utrace_parse_header (input, header, error);
      if (result != TL_UTRACE_PARSED)
        return result;
      self->merge = tl_utrace_merge_new (self->sink, self->diagnostics);
    }

  for (;;)
    {
      self->diagnostics->position = end_position - tl_cursor_left (input);
      result = tl_utrace_parse_packet (input, header, &packet);
      if (result != TL_UTRACE_PARSED)
        return result;

      if (header->transport == 2)
        hold_in_batch (self, &packet);
      else
        tl_utrace_merge_add (self->merge, &packet);
    }
}

gboolean
tl_utrace_decode (TlReading *reading, TlUtraceSink *sink,
                  gboolean (*between_reads) (TlUtraceSink *sink, GError **error), GError **error)
{
  g_auto (Decoder)
      self = { sink, &reading->trace->diagnostics, NULL, g_ptr_array_new_with_free_func (g_free) };
  g_autofree guint8 *buffer = g_malloc (BUFFER_SIZE);
  TlUtraceParse result = TL_UTRACE_NEED_MORE;
  guint64 position = 0;
  gsize n_kept = 0;

  while (result == TL_UTRACE_NEED_MORE)
    {
      gssize n_read = tl_reading_read (reading, buffer + n_kept, BUFFER_SIZE - n_kept, error);
      TlCursor input;

      if (n_read < 0)
        return FALSE;
      if (n_read == 0)
        break;

      position += n_read;
      input = tl_cursor (buffer, n_kept + n_read);
      result = consume (&self, &input, position, error);
      n_kept = tl_cursor_left (&input);
      memmove (buffer, input.at, n_kept);

      if (self.merge != NULL && between_reads != NULL && !between_reads (sink, error))
        return FALSE;
    }

  if (self.merge == NULL)
    {
      if (result == TL_UTRACE_NEED_MORE)
        g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("it is cut short inside its header"));
      return FALSE;
    }

  if (n_kept > 0)
    tl_trace_report (reading->trace, result == TL_UTRACE_MALFORMED ? &bad_packet_size : &cut_packet);

  flush_batch (&self);
  tl_utrace_merge_finish (self.merge);
  return tl_pages_check (error);
}
