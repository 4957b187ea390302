#include "inspect/tl-details-builder.h"

#include "model/tl-metadata.h"

#include <glib/gi18n.h>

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
  tl_reference_clear (&self->reference);
  g_array_unref (self->lines);
  g_free (self);
}
