/* Writes each event as a line of JSON. */

#include "base/text/tl-output.h"
#include "base/text/tl-text.h"
#include "readers/utrace/tl-utrace.h"
#include "readers/utrace/wire/tl-utrace-decoder.h"

typedef struct
{
  TlUtraceSink sink;
  GOutputStream *output;
  GCancellable *cancellable;
  GString *buffer;
  GError *failure;
} Dump;

static void
on_event (TlUtraceSink *sink, const TlUtraceEvent *event)
{
  Dump *self = (Dump *) sink;
  GString *out = self->buffer;

  if (self->failure != NULL)
    return;

  g_string_append (out, "{\"event\":");
  tl_text_append_json (out, event->type->name);
  g_string_append_printf (out, ",\"thread\":%u", event->stream);
  if (event->serial >= 0)
    g_string_append_printf (out, ",\"serial\":%d", event->serial);
  if (event->is_scope)
    g_string_append (out, ",\"scope\":true");
  if (event->has_scope_cycle)
    g_string_append_printf (out, ",\"scope_cycle\":%" G_GUINT64_FORMAT, event->scope_cycle);

  g_string_append (out, ",\"fields\":{");
  for (guint i = 0; i < event->type->n_fields; i++)
    {
      if (i > 0)
        g_string_append_c (out, ',');
      tl_text_append_json (out, event->type->fields[i].name);
      g_string_append_c (out, ':');
      tl_utrace_field_append_json (&event->type->fields[i], event, out);
    }
  g_string_append_c (out, '}');

  if (tl_cursor_more (&event->attachment))
    {
      g_autofree char *hex =
          tl_text_from_bytes_as_hex (event->attachment.at, tl_cursor_left (&event->attachment));

      g_string_append_printf (out, ",\"attachment\":\"%s\"", hex);
    }

  g_string_append (out, "}\n");
  tl_output_drain (self->output, out, FALSE, self->cancellable, &self->failure);
}

static gboolean
flush (TlUtraceSink *sink, GError **error)
{
  Dump *self = (Dump *) sink;

  if (self->failure == NULL)
    return tl_output_drain (self->output, self->buffer, TRUE, self->cancellable, error);

  g_propagate_error (error, g_steal_pointer (&self->failure));
  return FALSE;
}

gboolean
tl_utrace_dump (TlReading *reading, GOutputStream *output, GError **error)
{
  g_autoptr (GString) buffer = g_string_new (NULL);
  Dump self = {
    .sink.event = on_event, .output = output, .cancellable = reading->cancellable, .buffer = buffer
  };
  gboolean done = tl_utrace_decode (reading, &self.sink, flush, error) && flush (&self.sink, error);

  g_clear_error (&self.failure);
  return done;
}
