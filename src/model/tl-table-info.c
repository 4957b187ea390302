#include "model/tl-table-info.h"

#define LIST_TABLE(name) &tl_##name##_table,

const TlTableInfo *const tl_tables[TL_N_TABLES] = { TL_FOR_EACH_TABLE (LIST_TABLE) };

const TlFieldInfo *
tl_table_info_find_field (const TlTableInfo *self, TlFieldType type, const TlTableInfo *target)
{
  for (const TlFieldInfo *field = self->fields; field->name != NULL; field++)
    if (field->type == type && field->target == target)
      return field;
  return NULL;
}

/* The loads are atomic, since some cells are filled while other threads read them. */
guint64
tl_field_info_get (const TlFieldInfo *self, gconstpointer row)
{
  switch (self->size)
    {
    case sizeof (guint8):
      return G_STRUCT_MEMBER (_Atomic guint8, row, self->offset);
    case sizeof (guint16):
      return G_STRUCT_MEMBER (_Atomic guint16, row, self->offset);
    case sizeof (guint32):
      return G_STRUCT_MEMBER (_Atomic guint32, row, self->offset);
    default:
      g_assert (self->size == sizeof (guint64));
      return G_STRUCT_MEMBER (_Atomic guint64, row, self->offset);
    }
}

void
tl_field_info_set (const TlFieldInfo *self, gpointer row, guint64 value)
{
  G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
  g_assert (self->size == sizeof value || value >> 8 * self->size == 0);

  memcpy (G_STRUCT_MEMBER_P (row, self->offset), &value, self->size);
}
