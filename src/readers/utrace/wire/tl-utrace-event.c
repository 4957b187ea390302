#include "readers/utrace/wire/tl-utrace-event.h"

#include "base/text/tl-text.h"

gint64
tl_utrace_int (const TlUtraceEvent *event, TlUtraceKey key)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);

  return field != NULL ? tl_sign_extend (tl_utrace_uint (event, key), (gsize) field->element_size * 8) : 0;
}

double
tl_utrace_real (const TlUtraceEvent *event, TlUtraceKey key)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);

  if (field != NULL && field->kind == TL_UTRACE_REAL)
    return tl_float_from_bits (tl_utrace_uint (event, key), field->element_size);

  return (double) tl_utrace_int (event, key);
}

TlCursor
tl_utrace_field_get_bytes (const TlUtraceField *field, const TlUtraceEvent *event)
{
  TlCursor bytes = tl_cursor (NULL, 0);
  GByteArray *joined = NULL;

  for (guint32 i = event->first_segment; i != 0; i = event->segments[i - 1].next)
    {
      const TlUtraceSegment *segment = &event->segments[i - 1];

      if (segment->field != field - event->type->fields)
        continue;

      if (!tl_cursor_more (&bytes))
        {
          bytes = tl_cursor (event->aux + segment->at, segment->size);
          continue;
        }

      if (joined == NULL)
        {
          joined = g_byte_array_append (g_byte_array_new (), bytes.at, tl_cursor_left (&bytes));
          g_ptr_array_add (event->joined, joined);
        }
      g_byte_array_append (joined, event->aux + segment->at, segment->size);
    }

  return joined != NULL ? tl_cursor (joined->data, joined->len) : bytes;
}

TlCursor
tl_utrace_bytes (const TlUtraceEvent *event, TlUtraceKey key)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);

  return field != NULL ? tl_utrace_field_get_bytes (field, event) : event->attachment;
}

char *
tl_utrace_dup_text (const TlUtraceEvent *event, TlUtraceKey key, TlCursor *attachment, gsize unit)
{
  const TlUtraceField *field = tl_utrace_type_find (event->type, key);

  if (field != NULL)
    return tl_text_decode (tl_utrace_field_get_bytes (field, event), MIN (field->element_size, 4));

  return attachment != NULL ? tl_text_decode (tl_cursor_split_terminated (attachment, unit), unit)
                            : g_strdup ("");
}

static void
append_number (const TlUtraceField *field, guint64 bits, GString *out)
{
  if (field->kind == TL_UTRACE_REAL)
    tl_text_append_json_double (out, tl_float_from_bits (bits, field->element_size));
  else if (field->kind == TL_UTRACE_SIGNED)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, tl_sign_extend (bits, (gsize) field->element_size * 8));
  else
    tl_text_append_uint (out, bits);
}

void
tl_utrace_field_append_json (const TlUtraceField *field, const TlUtraceEvent *event, GString *out)
{
  TlCursor bytes = tl_utrace_field_get_bytes (field, event);

  if (field->kind == TL_UTRACE_STRING)
    {
      g_autofree char *text = tl_text_decode (bytes, field->element_size);

      tl_text_append_json (out, text);
    }
  else if (field->is_array)
    {
      g_string_append_c (out, '[');
      for (gsize i = 0; tl_cursor_left (&bytes) >= field->element_size; i++)
        {
          if (i > 0)
            g_string_append_c (out, ',');
          append_number (field, tl_cursor_uint (&bytes, field->element_size), out);
        }
      g_string_append_c (out, ']');
    }
  else
    append_number (field, tl_utrace_field_get_bits (field, event), out);
}
