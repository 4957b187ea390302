#include "model/tl-metadata.h"

static const TlFieldInfo type_fields[] = {
  TL_FIELD (TlMetadataType, name, TL_TYPE_TEXT),
  TL_FIELD (TlMetadataType, schema, TL_TYPE_ARGUMENTS),
  { NULL },
};

static const TlFieldInfo value_fields[] = {
  TL_FIELD (TlMetadataValue, type, TL_TYPE_ROW, &tl_metadata_types_table),
  TL_FIELD (TlMetadataValue, fields, TL_TYPE_ARGUMENTS),
  { NULL },
};

static const TlFieldInfo stack_fields[] = {
  TL_FIELD (TlMetadataStack, parent, TL_TYPE_ROW, &tl_metadata_stacks_table),
  TL_FIELD (TlMetadataStack, value, TL_TYPE_ROW, &tl_metadata_values_table),
  TL_FIELD (TlMetadataStack, depth, TL_TYPE_NUMBER),
  { NULL },
};

const TlTableInfo tl_metadata_types_table = { TL_TABLE (metadata_types, TlMetadataType), type_fields };
const TlTableInfo tl_metadata_values_table = { TL_TABLE (metadata_values, TlMetadataValue), value_fields,
                                               .has_none_row = TRUE };
const TlTableInfo tl_metadata_stacks_table = { TL_TABLE (metadata_stacks, TlMetadataStack), stack_fields,
                                               .has_none_row = TRUE };

guint32
tl_trace_add_metadata_value (TlTrace *trace, guint32 type, const TlField *fields, guint n_fields)
{
  TlPacker packer;

  g_assert (type < trace->metadata_types.len);

  tl_packer_init (&packer, trace);
  tl_packer_add_fields (&packer, fields, n_fields);
  return tl_trace_intern_row (trace, &tl_metadata_values_table,
                              &(TlMetadataValue){ type, tl_packer_intern (&packer) });
}

guint32
tl_trace_push_metadata (TlTrace *trace, guint32 stack, guint32 value)
{
  TlMetadataStack node = { .parent = stack,
                           .value = value,
                           .depth = tl_trace_get_metadata_stack (trace, stack)->depth + 1 };

  return tl_trace_intern_row (trace, &tl_metadata_stacks_table, &node);
}

static const TlMetadataValue *
get_top (const TlTrace *trace, guint32 stack)
{
  return tl_trace_get_metadata_value (trace, tl_trace_get_metadata_stack (trace, stack)->value);
}

const char *
tl_trace_find_role (const TlTrace *trace, guint32 stack, TlRole role)
{
  TlField field;

  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    if (tl_trace_find_argument (trace, get_top (trace, stack)->fields, NULL, role, &field))
      {
        if (field.kind == TL_VALUE_NAME)
          return tl_trace_get_name (trace, field.late_name);
        return field.kind == TL_VALUE_TEXT ? field.text : NULL;
      }
  return NULL;
}

guint32 *
tl_trace_list_metadata (const TlTrace *trace, guint32 stack, guint32 *depth)
{
  guint32 *values;

  *depth = tl_trace_get_metadata_stack (trace, stack)->depth;
  values = g_new0 (guint32, *depth + 1);
  for (guint32 i = *depth; i-- > 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    values[i] = tl_trace_get_metadata_stack (trace, stack)->value;

  return values;
}

void
tl_trace_append_metadata_value (const TlTrace *trace, guint32 value, GString *out)
{
  const TlMetadataValue *row = tl_trace_get_metadata_value (trace, value);

  g_string_append_printf (out, "%s(", tl_trace_get_metadata_type_name (trace, row->type));
  tl_trace_append_arguments (trace, row->fields, out);
  g_string_append_c (out, ')');
}

char *
tl_trace_dup_metadata_name (const TlTrace *trace, guint32 value)
{
  g_autoptr (GArray) fields =
      tl_trace_list_arguments (trace, tl_trace_get_metadata_value (trace, value)->fields);
  GString *name = g_string_new (NULL);

  for (guint i = 0; i < fields->len; i++)
    {
      const TlField *field = &g_array_index (fields, TlField, i);

      if (field->role == TL_ROLE_ASSET
          || (name->len == 0 && (field->kind == TL_VALUE_TEXT || field->kind == TL_VALUE_NAME)))
        tl_field_append_value (field, trace, g_string_truncate (name, 0));
    }

  if (name->len == 0)
    tl_trace_append_metadata_value (trace, value, name);

  return g_string_free (name, FALSE);
}

char *
tl_trace_dup_metadata_field (const TlTrace *trace, guint32 stack, const char *name)
{
  TlField field;

  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    if (tl_trace_find_argument (trace, get_top (trace, stack)->fields, name, TL_ROLE_NONE, &field))
      {
        GString *text = g_string_new (NULL);

        tl_field_append_value (&field, trace, text);
        return g_string_free (text, FALSE);
      }

  return NULL;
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
    tl_trace_append_metadata_value (trace, values[i], g_string_append (out, i > 0 ? " > " : ""));

  return g_string_free (out, FALSE);
}

char *
tl_trace_describe_innermost (const TlTrace *trace, guint32 stack, const char *type)
{
  for (; stack != 0; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    if (g_ascii_strcasecmp (tl_trace_get_metadata_type_name (trace, get_top (trace, stack)->type), type) == 0)
      {
        GString *out = g_string_new (NULL);

        tl_trace_append_arguments (trace, get_top (trace, stack)->fields, out);
        return g_string_free (out, FALSE);
      }
  return NULL;
}
