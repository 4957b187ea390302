#include "readers/utrace/wire/tl-utrace-type.h"

#include "base/text/tl-text.h"

enum
{
  FLAG_IMPORTANT = 0x01,
  FLAG_MAYBE_HAS_AUX = 0x02,
  FLAG_NO_SYNC = 0x04,
  FLAG_DEFINITION = 0x08
};
enum
{
  TYPE_SIZE_BITS = 0x03,
  TYPE_STRING = 0x08,
  TYPE_SIGNED = 0x10,
  TYPE_REAL = 0x40,
  TYPE_ARRAY = 0x80
};
enum
{
  FAMILY_REGULAR,
  FAMILY_REFERENCE,
  FAMILY_DEFINITION_ID
};

#define FIRST_PROTOCOL_WITH_FAMILIES 6

static void
bind_key (TlUtraceType *self, guint index)
{
#define KEY_NAME(name) #name,
  static const char *const names[] = { TL_UTRACE_KEYS (KEY_NAME) };

  for (guint key = 0; key < TL_UTRACE_N_KEYS; key++)
    if (g_str_equal (names[key], self->fields[index].name))
      self->by_key[key] = index + 1;
}

/* Returns the bytes that the field takes in the fixed part. */
static guint
read_field (TlUtraceField *field, TlCursor *descriptors, TlCursor *names, guint protocol)
{
  guint family =
      protocol >= FIRST_PROTOCOL_WITH_FAMILIES ? tl_cursor_u16 (descriptors) & 0xff : FAMILY_REGULAR;
  guint16 offset = tl_cursor_u16 (descriptors);
  guint16 size_or_uid = tl_cursor_u16 (descriptors);
  guint8 type = tl_cursor_u8 (descriptors);
  guint8 last = tl_cursor_u8 (descriptors);

  if (family > FAMILY_DEFINITION_ID)
    tl_cursor_fail (descriptors);
  if (family == FAMILY_DEFINITION_ID)
    type = last;

  *field = (TlUtraceField){
    .name = family == FAMILY_DEFINITION_ID ? g_strdup ("DefinitionId")
                                           : tl_text_decode (tl_cursor_split (names, last), 1),
    .element_size = 1 << (type & TYPE_SIZE_BITS),
    .is_array = (type & TYPE_ARRAY) != 0,
    .is_reference = family == FAMILY_REFERENCE,
    .offset = offset,
    .definition_uid = size_or_uid,
  };

  if (field->is_array && (type & TYPE_STRING) && field->element_size <= 4)
    field->kind = TL_UTRACE_STRING;
  else if ((type & TYPE_REAL) && field->element_size >= 4)
    field->kind = TL_UTRACE_REAL;
  else if (type & TYPE_SIGNED)
    field->kind = TL_UTRACE_SIGNED;

  return family == FAMILY_REGULAR ? size_or_uid : field->element_size;
}

TlUtraceType *
tl_utrace_type_new (TlCursor body, guint protocol)
{
  g_autoptr (TlUtraceType) self = g_new0 (TlUtraceType, 1);
  guint16 uid = tl_cursor_u16 (&body);
  gsize n_fields = tl_cursor_u8 (&body);
  guint flags = tl_cursor_u8 (&body);
  guint logger_length = tl_cursor_u8 (&body);
  guint event_length = tl_cursor_u8 (&body);
  TlCursor descriptors =
      tl_cursor_split (&body, n_fields * (protocol >= FIRST_PROTOCOL_WITH_FAMILIES ? 8 : 6));
  g_autofree char *logger = tl_text_decode (tl_cursor_split (&body, logger_length), 1);
  g_autofree char *event = tl_text_decode (tl_cursor_split (&body, event_length), 1);

  self->name = g_strconcat (logger, ".", event, NULL);
  self->event_name = self->name + strlen (logger) + 1;
  self->uid = uid;
  self->is_important = (flags & FLAG_IMPORTANT) != 0;
  self->is_synced = protocol > 0 && !(flags & FLAG_NO_SYNC);
  self->is_definition = protocol >= FIRST_PROTOCOL_WITH_FAMILIES && (flags & FLAG_DEFINITION) && n_fields > 0;
  self->has_aux = protocol > 0 && (flags & FLAG_MAYBE_HAS_AUX);
  self->n_fields = n_fields;
  self->fields = g_new0 (TlUtraceField, n_fields);

  for (guint i = 0; i < n_fields; i++)
    {
      self->fixed_size += read_field (&self->fields[i], &descriptors, &body, protocol);
      bind_key (self, i);
    }

  for (guint i = 0; i < n_fields; i++)
    if (!self->fields[i].is_array && self->fields[i].offset + self->fields[i].element_size > self->fixed_size)
      return NULL;

  if (body.failed || descriptors.failed || *logger == '\0' || *event == '\0'
      || self->fixed_size > G_MAXUINT16)
    return NULL;

  return g_steal_pointer (&self);
}

void
tl_utrace_type_free (TlUtraceType *self)
{
  for (guint i = 0; i < self->n_fields; i++)
    g_free (self->fields[i].name);
  g_free (self->fields);
  g_free (self->name);
  g_free (self);
}

char *
tl_utrace_field_describe (const TlUtraceField *field)
{
  if (field->is_reference)
    return g_strdup ("string reference");
  if (field->kind == TL_UTRACE_STRING)
    return g_strdup ("string");

  return g_strdup_printf ("%c%d%s", "uif"[field->kind], field -> element_size * 8,
                          field -> is_array ? "[]" : "");
}
