#include "model/tl-metadata.h"

#include "base/text/tl-text.h"

guint32
tl_trace_add_record (TlTrace *trace)
{
  tl_vector_append (&trace->records);
  return trace->records.len - 1;
}

static gsize
record_size (guint n_fields)
{
  return sizeof (TlRecord) + n_fields * sizeof (TlField);
}

static void
fill_record (TlRecord *record, const TlField *fields, guint n_fields)
{
  record->n_fields = n_fields;
  for (guint i = 0; i < n_fields; i++)
    record->fields[i] = fields[i];
}

void
tl_trace_set_record (TlTrace *trace, guint32 id, const char *summary, const TlField *fields, guint n_fields)
{
  TlRecord *record = tl_arena_alloc (&trace->arena, record_size (n_fields));

  record->summary = summary;
  fill_record (record, fields, n_fields);
  *tl_vector_row (&trace->records, TlRecordCell, id) = record;
}

const TlRecord *
tl_trace_get_record (const TlTrace *trace, guint32 id)
{
  return *tl_vector_row (&trace->records, TlRecordCell, id);
}

guint32
tl_trace_add_metadata_type (TlTrace *trace, const char *name, const TlFieldSpec *fields, guint n_fields)
{
  *tl_vector_add (&trace->metadata_types, TlMetadataType) =
      (TlMetadataType){ name, n_fields, tl_arena_copy (&trace->arena, fields, n_fields * sizeof *fields) };
  return trace->metadata_types.len - 1;
}

guint32
tl_trace_add_metadata_value (TlTrace *trace, guint32 type, const TlField *fields, guint n_fields)
{
  g_autofree TlRecord *record = g_malloc0 (record_size (n_fields));

  record->type = type;
  fill_record (record, fields, n_fields);
  return tl_pool_add (&trace->metadata_values, record, record_size (n_fields));
}

guint32
tl_trace_push_metadata (TlTrace *trace, guint32 stack, guint32 value)
{
  TlMetadataStack node = { stack, value,
                           stack != 0 ? tl_trace_get_metadata_stack (trace, stack)->depth + 1 : 1 };

  return tl_pool_add (&trace->metadata_stacks, &node, sizeof node);
}

static const char *
get_text (const TlField *field, const TlTrace *trace)
{
  return field->kind == TL_VALUE_NAME   ? tl_trace_get_name (trace, field->late_name)
         : field->kind == TL_VALUE_TEXT ? field->text
                                        : NULL;
}

const char *
tl_trace_find_role (const TlTrace *trace, guint32 stack, TlRole role)
{
  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    {
      const TlRecord *record =
          tl_trace_get_metadata_value (trace, tl_trace_get_metadata_stack (trace, stack)->value);

      for (guint i = 0; i < record->n_fields; i++)
        if (record->fields[i].role == role)
          return get_text (&record->fields[i], trace);
    }

  return NULL;
}

void
tl_field_append_value (const TlField *field, const TlTrace *trace, GString *out)
{
  const char *text = get_text (field, trace);

  if (field->kind == TL_VALUE_SIGNED)
    g_string_append_printf (out, "%" G_GINT64_FORMAT, field->integer);
  else if (field->kind == TL_VALUE_UNSIGNED)
    g_string_append_printf (out, "%" G_GUINT64_FORMAT, field->natural);
  else if (field->kind == TL_VALUE_REAL)
    tl_text_append_double (out, field->real);
  else
    g_string_append (out, text != NULL ? text : "<unknown>");
}

void
tl_record_append_fields (const TlRecord *record, const TlTrace *trace, GString *out)
{
  for (guint i = 0; i < record->n_fields; i++)
    {
      g_string_append_printf (out, "%s%s=", i > 0 ? ", " : "", record->fields[i].name);
      tl_field_append_value (&record->fields[i], trace, out);
    }
}

guint32 *
tl_trace_list_metadata (const TlTrace *trace, guint32 stack, guint32 *depth)
{
  guint32 *values;

  *depth = stack != 0 ? tl_trace_get_metadata_stack (trace, stack)->depth : 0;
  values = g_new0 (guint32, *depth + 1);
  for (guint32 i = *depth; i-- > 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    values[i] = tl_trace_get_metadata_stack (trace, stack)->value;

  return values;
}

char *
tl_trace_describe_metadata (const TlTrace *trace, guint32 stack)
{
  guint32 depth;
  g_autofree guint32 *values = tl_trace_list_metadata (trace, stack, &depth);
  GString *out;

  if (depth == 0)
    return NULL;

  out = g_string_new (NULL);
  for (guint32 i = 0; i < depth; i++)
    {
      const TlRecord *record = tl_trace_get_metadata_value (trace, values[i]);

      g_string_append_printf (out, "%s%s(", i > 0 ? " > " : "",
                              tl_trace_get_metadata_type (trace, record->type)->name);
      tl_record_append_fields (record, trace, out);
      g_string_append_c (out, ')');
    }

  return g_string_free (out, FALSE);
}

char *
tl_trace_describe_innermost (const TlTrace *trace, guint32 stack, guint32 type)
{
  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    {
      const TlRecord *record =
          tl_trace_get_metadata_value (trace, tl_trace_get_metadata_stack (trace, stack)->value);
      GString *out;

      if (record->type != type)
        continue;
      tl_record_append_fields (record, trace, out = g_string_new (NULL));
      return g_string_free (out, FALSE);
    }
  return NULL;
}
