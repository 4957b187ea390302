#include "base/text/tl-output.h"

#define WORTH_WRITING 65536

gboolean
tl_output_drain (GOutputStream *stream, GString *buffer, gboolean last, GCancellable *cancellable,
                 GError **error)
{
  gboolean written;

  if (buffer->len < WORTH_WRITING && !last)
    return TRUE;

  written = g_output_stream_write_all (stream, buffer->str, buffer->len, NULL, cancellable, error);
  g_string_truncate (buffer, 0);
  return written;
}
