#include "inspect/tl-details-builder.h"

#include "base/text/tl-units.h"
#include "model/tl-metadata.h"

#include <glib/gi18n.h>

/* A callstack or a metadata stack deeper than this is cut short. */
#define MAX_LINES 512

void
tl_details_take_line (TlDetailsBuilder *self, TlDetailLine line)
{
  g_array_append_val (self->details->lines, line);
}

void
tl_details_add_heading (TlDetailsBuilder *self, const char *name)
{
  tl_details_take_line (self, (TlDetailLine){ TL_LINE_HEADING, g_strdup (name) });
}

void
tl_details_take_field (TlDetailsBuilder *self, const char *name, char *value)
{
  if (value != NULL && *value != '\0')
    tl_details_take_line (self, (TlDetailLine){ TL_LINE_FIELD, g_strdup (name), value });
  else
    g_free (value);
}

void
tl_details_add_text (TlDetailsBuilder *self, const char *name, const char *text)
{
  tl_details_take_field (self, name, g_strdup (text));
}

void
tl_details_take_link (TlDetailsBuilder *self, const char *name, char *value, TlReference reference)
{
  if (value != NULL)
    tl_details_take_line (self,
                          (TlDetailLine){ TL_LINE_FIELD, g_strdup (name), value, .reference = reference });
  else
    tl_reference_clear (&reference);
}

void
tl_details_add_source (TlDetailsBuilder *self, const char *file, guint32 line)
{
  tl_details_take_link (self, _ ("Source"), tl_dup_location (file, line), tl_reference_for_line (file, line));
}

void
tl_details_add_fields (TlDetailsBuilder *self, const char *heading, const TlField *fields, guint n_fields)
{
  tl_details_add_heading (self, heading);
  for (guint i = 0; i < n_fields; i++)
    {
      GString *value = g_string_new (NULL);

      tl_field_append_value (&fields[i], self->snapshot->trace, value);
      tl_details_take_field (self, fields[i].name, g_string_free (value, FALSE));
    }
}

void
tl_details_add_subject (TlDetailsBuilder *self, const char *name, TlSubject subject)
{
  TlReference reference = tl_reference_for_subject (subject, self->snapshot);

  tl_details_take_link (self, name, g_strdup (reference.name), reference);
}

void
tl_details_add_set (TlDetailsBuilder *self, const char *heading, TlArguments set, gboolean may_be_empty)
{
  g_autoptr (GArray) fields = tl_trace_list_arguments (self->snapshot->trace, set);

  if (fields->len > 0 || may_be_empty)
    tl_details_add_fields (self, heading, (const TlField *) (gconstpointer) fields->data, fields->len);
}

void
tl_details_add_metadata_value (TlDetailsBuilder *self, guint32 id)
{
  const TlMetadataValue *value = tl_trace_get_metadata_value (self->snapshot->trace, id);

  guint first = self->details->lines->len + 1;

  tl_details_add_set (self, tl_trace_get_metadata_type_name (self->snapshot->trace, value->type),
                      value->fields, TRUE);
  for (guint i = first; i < self->details->lines->len; i++)
    {
      TlDetailLine *line = &g_array_index (self->details->lines, TlDetailLine, i);

      line->reference = (TlReference){ TL_REFERS_TO_METADATA, g_strdup (line->value) };
    }
}

void
tl_details_add_metadata (TlDetailsBuilder *self, guint32 stack)
{
  for (; stack != 0 && self->details->lines->len < MAX_LINES;
       stack = tl_trace_get_metadata_stack (self->snapshot->trace, stack)->parent)
    tl_details_add_metadata_value (self, tl_trace_get_metadata_stack (self->snapshot->trace, stack)->value);
}

/* A frame without a name leads to its module, where the reason is. */
static TlReference
refer_to_frame (const TlCallFrame *frame, const TlSnapshot *snapshot)
{
  const char *module = tl_address_get_module_name (frame->address, snapshot);

  if (tl_call_frame_is_named (frame))
    return (TlReference){ TL_REFERS_TO_FUNCTION, g_strdup (frame->source->function),
                          g_strdup (frame->source->file), frame->source->line };

  return module != NULL ? (TlReference){ TL_REFERS_TO_MODULE, g_strdup (module),
                                         .subject = { TL_SUBJECT_MODULE, frame->address->module } }
                        : (TlReference){ 0 };
}

void
tl_details_take_frames (TlDetailsBuilder *self, const char *heading, GArray *frames)
{
  if (frames->len > 0)
    tl_details_add_heading (self, heading);
  for (guint i = 0; i < MIN (frames->len, MAX_LINES); i++)
    {
      TlCallFrame frame = g_array_index (frames, TlCallFrame, i);
      char *location = frame.source != NULL ? tl_dup_location (frame.source->file, frame.source->line) : NULL;

      tl_details_take_line (self,
                            (TlDetailLine){ TL_LINE_FRAME, tl_call_frame_dup_name (&frame, self->snapshot),
                                            location, frame, refer_to_frame (&frame, self->snapshot) });
    }
  g_array_unref (frames);
}

void
tl_details_add_callstack (TlDetailsBuilder *self, const char *heading, guint32 callstack)
{
  tl_details_take_frames (self, heading,
                          tl_stack_list_frames (self->snapshot,
                                                tl_snapshot_get_innermost (self->snapshot, callstack),
                                                self->filter));
}

void
tl_details_add_instance (TlDetailsBuilder *self, const char *name, TlInstance instance, const char *suffix)
{
  TlSubject subject = tl_subject_for_instance (self->snapshot, instance);
  g_autofree char *title = NULL;
  TlReference reference;

  if (subject.kind == TL_SUBJECT_NONE)
    return;

  title = tl_slice_dup_name (instance.item, tl_snapshot_get_track (self->snapshot, instance.track)->type,
                             self->snapshot);
  reference = tl_reference_for_subject (subject, self->snapshot);
  reference.subject = subject;
  tl_details_take_link (self, name, g_strjoin (" ", title, suffix, NULL), reference);
}

void
tl_details_add_duration (TlDetailsBuilder *self, const char *name, gint64 duration)
{
  tl_details_take_field (self, name, tl_format_duration (duration));
}

static void
clear_line (gpointer data)
{
  TlDetailLine *line = data;

  g_free (line->name);
  g_free (line->value);
  tl_reference_clear (&line->reference);
}

TlDetailsBuilder
tl_details_begin (const TlSnapshot *snapshot, const TlFrameFilter *filter)
{
  TlDetailsBuilder self = { g_new0 (TlDetails, 1), snapshot, filter };

  self.details->lines = g_array_new (FALSE, FALSE, sizeof (TlDetailLine));
  g_array_set_clear_func (self.details->lines, clear_line);
  return self;
}

void
tl_details_free (TlDetails *self)
{
  g_free (self->title);
  g_clear_pointer (&self->image, g_bytes_unref);
  tl_reference_clear (&self->reference);
  g_array_unref (self->lines);
  g_free (self);
}
