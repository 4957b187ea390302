#include "query/tl-row-cursor.h"

TlRowCursor
tl_row_cursor_begin (const TlRun *run, const TlTableInfo *table)
{
  return (TlRowCursor){ .run = run,
                        .rows = run->snapshot->tables[table->id],
                        .time = tl_table_info_find_field (table, TL_TYPE_TIME, NULL),
                        .thread = tl_table_info_find_field (table, TL_TYPE_ROW, &tl_threads_table),
                        .next = table->has_none_row ? 1 : 0 };
}

static gboolean
takes_thread (const TlRun *run, guint64 thread)
{
  return thread != TL_ANY_THREAD ? run->threads[thread] : tl_query_takes_all_threads (run->query);
}

static gboolean
takes_time (const TlRowCursor *self)
{
  TlTime time = G_STRUCT_MEMBER (TlTime, self->row, self->time->offset);
  gconstpointer end;

  if (self->end == NULL)
    return tl_when_contains (&self->run->when, time);
  end = (const guint8 *) self->row + self->end->offset;
  return tl_when_overlaps (&self->run->when, time,
                           self->end->type == TL_TYPE_LATE_TIME
                               ? tl_snapshot_get_late_time (self->run->snapshot, end)
                               : *(const TlTime *) end);
}

gboolean
tl_row_cursor_next (TlRowCursor *self)
{
  while (self->next < self->rows.len && !tl_run_should_stop (self->run, self->next))
    {
      self->id = self->next++;
      self->row = tl_vector_at (self->rows.vector, self->id);
      if ((self->time == NULL || takes_time (self))
          && (self->thread == NULL || takes_thread (self->run, tl_field_info_get (self->thread, self->row))))
        return TRUE;
    }
  return FALSE;
}

static TlTime
get_time (const TlTable *table, gconstpointer item)
{
  const TlTableInfo *rows = table->schema->table;

  return G_STRUCT_MEMBER (TlTime, tl_snapshot_get_row (table->snapshot, rows, *(const guint32 *) item),
                          tl_table_info_find_field (rows, TL_TYPE_TIME, NULL)->offset);
}

void
tl_run_list_rows (TlRun *run, gboolean (*takes) (const TlRun *run, gconstpointer row, gconstpointer data),
                  gconstpointer data)
{
  TlRowCursor cursor = tl_row_cursor_begin (run, run->table->schema->table);

  g_assert (run->table->schema->item_size == sizeof (guint32));

  for (const TlFieldInfo *field = run->table->schema->table->fields; field->name != NULL; field++)
    if (g_str_equal (field->name, "end"))
      cursor.end = field;
  while (tl_row_cursor_next (&cursor))
    if (takes == NULL || takes (run, cursor.row, data))
      *tl_table_add (run->table, guint32) = cursor.id;
  if (cursor.time != NULL)
    tl_run_sort_items (run, get_time);
}

gboolean
tl_report_list_rows (TlRun *run, GError **error)
{
  tl_run_list_rows (run, NULL, NULL);
  tl_table_omit_empty_columns (run->table);
  return TRUE;
}
