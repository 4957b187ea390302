#include "table/tl-column.h"

#include "model/tl-arguments.h"
#include "table/tl-table.h"

static TlCell
get_time_cell (const TlSnapshot *snapshot, TlTime time)
{
  return time != TL_TIME_OPEN ? tl_cell_int (time - snapshot->origin) : TL_NULL_CELL;
}

const char *
tl_snapshot_get_row_name (const TlSnapshot *snapshot, const TlTableInfo *table, guint32 id)
{
  if (tl_table_info_is_none (table, id) || id >= snapshot->tables[table->id].len)
    return NULL;
  if (table == &tl_labels_table)
    return tl_trace_get_label (snapshot->trace, id)->name;

  for (const TlFieldInfo *field = table->fields; field->name != NULL; field++)
    if (field->type == TL_TYPE_TEXT || field->type == TL_TYPE_STRING)
      return tl_cell_for_field (snapshot, field, tl_snapshot_get_row (snapshot, table, id)).text;
  return NULL;
}

TlCell
tl_cell_for_field (const TlSnapshot *snapshot, const TlFieldInfo *field, gconstpointer row)
{
  gconstpointer cell = G_STRUCT_MEMBER_P (row, field->offset);

  switch (field->type)
    {
    case TL_TYPE_NUMBER:
    case TL_TYPE_BYTES:
    case TL_TYPE_ADDRESS:
    case TL_TYPE_BOOLEAN:
      return tl_cell_uint (tl_field_info_get (field, row));
    case TL_TYPE_TIME:
      return get_time_cell (snapshot, *(const TlTime *) cell);
    case TL_TYPE_LATE_TIME:
      return get_time_cell (snapshot, tl_snapshot_get_late_time (snapshot, cell));
    case TL_TYPE_TEXT:
      return tl_cell_text (tl_snapshot_get_text (snapshot, tl_field_info_get (field, row)));
    case TL_TYPE_STRING:
      return tl_cell_text (*(const char *const *) cell);
    case TL_TYPE_ROW:
      return tl_cell_text (
          tl_snapshot_get_row_name (snapshot, field->target, tl_field_info_get (field, row)));
    case TL_TYPE_ARGUMENTS:
    case TL_TYPE_BLOB:
    case TL_TYPE_RECORD:
      break;
    }
  return TL_NULL_CELL;
}

TlUnit
tl_unit_for_field (const TlFieldInfo *field)
{
  switch (field->type)
    {
    case TL_TYPE_NUMBER:
      return TL_UNIT_PLAIN;
    case TL_TYPE_BYTES:
      return TL_UNIT_BYTES;
    case TL_TYPE_ADDRESS:
      return TL_UNIT_ADDRESS;
    case TL_TYPE_BOOLEAN:
      return TL_UNIT_BOOLEAN;
    case TL_TYPE_TIME:
    case TL_TYPE_LATE_TIME:
      return TL_UNIT_TIME;
    default:
      return TL_UNIT_TEXT;
    }
}

static TlCell
read_row_field (guint16 offset, gconstpointer record, TlRow *row)
{
  const TlFieldInfo *field = row->table->schema->table->fields;

  while (field->name != NULL && field->offset != offset)
    field++;
  g_assert (field->name != NULL);

  if (field->type == TL_TYPE_ARGUMENTS)
    return tl_row_take_text (
        row, tl_trace_describe_arguments (row->snapshot->trace, tl_field_info_get (field, record)));
  return tl_cell_for_field (row->snapshot, field, record);
}

static TlCell
read_member (const TlColumnSpec *self, gconstpointer record, TlRow *row)
{
  gconstpointer member = G_STRUCT_MEMBER_P (record, self->offset);

  switch (self->member_type)
    {
    case TL_MEMBER_ROW_FIELD:
      return read_row_field (self->offset, record, row);
    case TL_MEMBER_STRING:
      return tl_cell_text (*(const char *const *) member);
    case TL_MEMBER_INT:
      return self->unit == TL_UNIT_BOOLEAN ? tl_cell_uint (*(const int *) member != 0)
                                           : tl_cell_int (*(const int *) member);
    case TL_MEMBER_UINT:
      return tl_cell_uint (*(const guint *) member);
    case TL_MEMBER_INT64:
      if (self->unit == TL_UNIT_TIME)
        return get_time_cell (row->snapshot, *(const TlTime *) member);
      return tl_cell_if (*(const gint64 *) member != TL_NO_VALUE, tl_cell_int (*(const gint64 *) member));
    case TL_MEMBER_UINT64:
      return tl_cell_if (*(const guint64 *) member != TL_UNKNOWN_ID,
                         tl_cell_uint (*(const guint64 *) member));
    case TL_MEMBER_DOUBLE:
      return tl_cell_real (*(const double *) member);
    case TL_MEMBER_CELL:
      return *(const TlCell *) member;
    case TL_MEMBER_NONE:
      break;
    }
  g_assert_not_reached ();
}

TlCell
tl_column_read (const TlColumnSpec *self, gconstpointer record, TlRow *row)
{
  TlCell cell = self->get != NULL ? self->get (record, row) : read_member (self, record, row);

  if (self->names != NULL)
    return tl_cell_text (self->names[cell.natural]);
  return self->flags & TL_COLUMN_NONZERO && cell.natural == 0 ? TL_NULL_CELL : cell;
}

TlTone
tl_tone_for_failure (TlCell cell)
{
  return tl_cell_is_text (cell) || (cell.kind != TL_CELL_NULL && cell.natural != 0) ? TL_TONE_BAD
                                                                                    : TL_TONE_QUIET;
}
