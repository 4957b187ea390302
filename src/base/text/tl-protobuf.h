/* Walks the fields of a Protocol Buffers message, without a schema. */

#pragma once

#include "base/text/tl-cursor.h"

G_BEGIN_DECLS

typedef enum
{
  TL_WIRE_VARINT = 0,
  TL_WIRE_FIXED64 = 1,
  TL_WIRE_BYTES = 2,
  TL_WIRE_FIXED32 = 5,
} TlWireType;

typedef struct
{
  guint64 number;
  TlWireType type;
  guint64 value; /* or the length of a field of bytes */

  /* Its content. A repeated number is read from here, whether it is packed or alone. */
  TlCursor bytes;
} TlProtoField;

/* Returns FALSE at the end of @message, and at a field that is malformed or cut short, which also fails the
 * cursor. */
static inline __attribute__ ((always_inline)) gboolean
tl_proto_next (TlCursor *message, TlProtoField *field)
{
  const guint8 *start;
  guint64 tag;

  if (!tl_cursor_more (message))
    return FALSE;

  tag = tl_cursor_leb (message);
  start = message->at;
  field->number = tag >> 3;
  field->type = tag & 7;
  field->value = 0;
  if (field->type == TL_WIRE_VARINT || field->type == TL_WIRE_BYTES)
    field->value = tl_cursor_leb (message);
  else if (field->type == TL_WIRE_FIXED64)
    field->value = tl_cursor_u64 (message);
  else if (field->type == TL_WIRE_FIXED32)
    field->value = tl_cursor_u32 (message);
  else
    tl_cursor_fail (message);

  field->bytes = field->type == TL_WIRE_BYTES ? tl_cursor_split (message, field->value)
                                              : (TlCursor){ start, message->at };
  if (G_UNLIKELY (field->number == 0))
    tl_cursor_fail (message);
  return !message->failed;
}

/* For a small message whose fields do not repeat: gives the last of each number below @n_fields, and an empty
 * field with the number 0 for each that is absent. Returns whether the message is well formed. */
static inline gboolean
tl_proto_read (TlCursor message, TlProtoField *fields, guint n_fields)
{
  for (guint i = 0; i < n_fields; i++)
    fields[i] = (TlProtoField){ .bytes = tl_cursor (NULL, 0) };

  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number < n_fields)
      fields[field.number] = field;
  return !message.failed;
}

static inline gboolean
tl_proto_has (const TlProtoField *field)
{
  return field->number != 0;
}

G_END_DECLS
