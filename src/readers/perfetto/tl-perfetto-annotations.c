/* The debug annotations of track events, which become arguments. As for Chrome's JSON, the keys of
 * dictionaries are joined with dots, and an array is one value in JSON. */

#include "base/text/tl-text.h"
#include "readers/perfetto/tl-perfetto-private.h"

#define MAX_DEPTH 32

enum
{
  ANNOTATION_NAME_ID = 1,
  ANNOTATION_BOOLEAN,
  ANNOTATION_UNSIGNED,
  ANNOTATION_SIGNED,
  ANNOTATION_DOUBLE,
  ANNOTATION_TEXT,
  ANNOTATION_POINTER,
  ANNOTATION_NESTED,
  ANNOTATION_JSON,
  ANNOTATION_NAME,
  ANNOTATION_ENTRY,
  ANNOTATION_ELEMENT,
  ANNOTATION_TEXT_ID = 17,
};

/* The older form of a nested value. */
enum
{
  NESTED_TYPE = 1,
  NESTED_KEY,
  NESTED_ENTRY,
  NESTED_ELEMENT,
  NESTED_SIGNED,
  NESTED_DOUBLE,
  NESTED_BOOLEAN,
  NESTED_TEXT
};
enum
{
  NESTED_DICTIONARY = 1,
  NESTED_ARRAY
};

typedef struct
{
  TlPerfetto *perfetto;
  const TlPerfettoSequence *sequence;
} Context;

typedef struct
{
  TlText name;
  TlProtoField value; /* the last, where it is a dictionary or an array */
} Annotation;

static Annotation
parse (const Context *self, TlCursor message)
{
  Annotation annotation = { .value.bytes = tl_cursor (NULL, 0) };

  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number == ANNOTATION_NAME_ID)
      annotation.name =
          tl_perfetto_get_interned (self->perfetto, self->sequence, TL_INTERNED_ANNOTATION_NAME, field.value);
    else if (field.number == ANNOTATION_NAME)
      annotation.name = tl_trace_add_text_span (self->perfetto->trace, field.bytes);
    else if (field.number <= ANNOTATION_ELEMENT || field.number == ANNOTATION_TEXT_ID)
      annotation.value = field;

  return annotation;
}

/* Returns FALSE for a dictionary, an array, and no value at all. */
static gboolean
read_scalar (const Context *self, const TlProtoField *value, TlField *field)
{
  TlTrace *trace = self->perfetto->trace;

  switch (value->number)
    {
    case ANNOTATION_BOOLEAN:
      *field = (TlField){ .kind = TL_VALUE_TEXT, .text = value->value != 0 ? "true" : "false" };
      break;
    case ANNOTATION_UNSIGNED:
      *field = (TlField){ .kind = TL_VALUE_UNSIGNED, .natural = value->value };
      break;
    case ANNOTATION_SIGNED:
      *field = (TlField){ .kind = TL_VALUE_SIGNED, .integer = (gint64) value->value };
      break;
    case ANNOTATION_POINTER:
      *field = (TlField){ .kind = TL_VALUE_ADDRESS, .natural = value->value };
      break;
    case ANNOTATION_DOUBLE:
      *field = (TlField){ .kind = TL_VALUE_REAL, .real = tl_float_from_bits (value->value, 8) };
      break;
    case ANNOTATION_TEXT:
    case ANNOTATION_JSON:
      *field = (TlField){ .kind = TL_VALUE_TEXT, .text = tl_trace_intern_span (trace, value->bytes) };
      break;
    case ANNOTATION_TEXT_ID:
      *field = (TlField){ .kind = TL_VALUE_TEXT,
                          .text = tl_trace_get_text (
                              trace, tl_perfetto_get_interned (self->perfetto, self->sequence,
                                                               TL_INTERNED_STRING, value->value)) };
      return field->text != NULL;
    default:
      return FALSE;
    }

  return TRUE;
}

static void
append_scalar (const Context *self, const TlProtoField *value, GString *out)
{
  TlField field;

  if (value->number == ANNOTATION_JSON)
    g_string_append_len (out, (const char *) value->bytes.at, (gssize) tl_cursor_left (&value->bytes));
  else if (!read_scalar (self, value, &field))
    g_string_append (out, "null");
  else if (field.kind == TL_VALUE_TEXT && value->number != ANNOTATION_BOOLEAN)
    tl_text_append_json (out, field.text);
  else if (field.kind == TL_VALUE_REAL)
    tl_text_append_json_double (out, field.real);
  else if (field.kind == TL_VALUE_ADDRESS)
    tl_text_append_uint (out, field.natural);
  else
    tl_field_append_value (&field, self->perfetto->trace, out);
}

static void
append_separator (GString *out, const char *key)
{
  if (strchr ("[{", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');
  if (key != NULL)
    {
      tl_text_append_json (out, key);
      g_string_append_c (out, ':');
    }
}

/* A dictionary has all its keys in one repeated field, and its values in another. */
static void
append_nested (const Context *self, TlCursor message, guint depth, GString *out)
{
  static const guint scalars[] = { [NESTED_SIGNED] = ANNOTATION_SIGNED,
                                   [NESTED_DOUBLE] = ANNOTATION_DOUBLE,
                                   [NESTED_BOOLEAN] = ANNOTATION_BOOLEAN,
                                   [NESTED_TEXT] = ANNOTATION_TEXT };
  TlProtoField fields[NESTED_TEXT + 1], scalar = { .bytes = tl_cursor (NULL, 0) }, key;
  TlCursor keys = message;
  guint64 type;

  tl_proto_read (message, fields, G_N_ELEMENTS (fields));
  type = fields[NESTED_TYPE].value;
  if ((type != NESTED_DICTIONARY && type != NESTED_ARRAY) || depth == MAX_DEPTH)
    {
      for (guint number = NESTED_SIGNED; number <= NESTED_TEXT; number++)
        if (tl_proto_has (&fields[number]))
          scalar = (TlProtoField){ scalars[number], fields[number].type, fields[number].value,
                                   fields[number].bytes };
      append_scalar (self, &scalar, out);
      return;
    }

  g_string_append_c (out, type == NESTED_ARRAY ? '[' : '{');
  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number == (type == NESTED_ARRAY ? NESTED_ELEMENT : NESTED_ENTRY))
      {
        const char *name = NULL;

        while (type == NESTED_DICTIONARY && name == NULL && tl_proto_next (&keys, &key))
          name = key.number == NESTED_KEY ? tl_trace_intern_span (self->perfetto->trace, key.bytes) : NULL;
        append_separator (out, name);
        append_nested (self, field.bytes, depth + 1, out);
      }
  g_string_append_c (out, type == NESTED_ARRAY ? ']' : '}');
}

static void
append_json (const Context *self, TlCursor message, guint depth, GString *out)
{
  TlProtoField value = parse (self, message).value;
  gboolean is_array = value.number == ANNOTATION_ELEMENT;

  if (value.number == ANNOTATION_NESTED)
    append_nested (self, value.bytes, depth, out);
  else if ((!is_array && value.number != ANNOTATION_ENTRY) || depth == MAX_DEPTH)
    append_scalar (self, &value, out);
  else
    {
      g_string_append_c (out, is_array ? '[' : '{');
      for (TlProtoField field; tl_proto_next (&message, &field);)
        if (field.number == value.number)
          {
            append_separator (
                out,
                is_array ? NULL : tl_trace_get_text (self->perfetto->trace, parse (self, field.bytes).name));
            append_json (self, field.bytes, depth + 1, out);
          }
      g_string_append_c (out, is_array ? ']' : '}');
    }
}

void
tl_perfetto_append_json (TlPerfetto *self, const TlPerfettoSequence *sequence, TlCursor annotation,
                         GString *out)
{
  append_json (&(Context){ self, sequence }, annotation, 0, out);
}

static void
pack (const Context *self, TlCursor message, const char *prefix, guint depth)
{
  Annotation annotation = parse (self, message);
  TlTrace *trace = self->perfetto->trace;
  const char *name = annotation.name != 0 ? tl_trace_get_text (trace, annotation.name) : "value";
  g_autofree char *joined = prefix != NULL ? g_strconcat (prefix, ".", name, NULL) : NULL;
  g_autoptr (GString) json = NULL;
  TlField field;

  name = joined != NULL ? joined : name;
  if (annotation.value.number == ANNOTATION_SIGNED && joined == NULL && annotation.name != 0)
    {
      tl_packer_add_int (&self->perfetto->packer, annotation.name, (gint64) annotation.value.value);
      return;
    }

  if (annotation.value.number == ANNOTATION_ENTRY && depth < MAX_DEPTH)
    {
      for (TlProtoField entry;
           tl_proto_next (&message, &entry) && self->perfetto->packer.n_fields < TL_MAX_FIELDS;)
        if (entry.number == ANNOTATION_ENTRY)
          pack (self, entry.bytes, name, depth + 1);
      tl_diagnostics_add (&trace->diagnostics, &tl_too_many_arguments, tl_cursor_more (&message));
      return;
    }

  if (!read_scalar (self, &annotation.value, &field))
    {
      append_json (self, message, depth, json = g_string_new (NULL));
      field = (TlField){ .kind = TL_VALUE_TEXT, .text = json->str };
    }

  field.name = name;
  tl_packer_add_fields (&self->perfetto->packer, &field, 1);
}

void
tl_perfetto_pack_annotation (TlPerfetto *self, const TlPerfettoSequence *sequence, TlCursor annotation)
{
  pack (&(Context){ self, sequence }, annotation, NULL, 0);
}
