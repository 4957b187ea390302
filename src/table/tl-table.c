#include "table/tl-table.h"

#include "base/system/tl-pages.h"
#include "base/text/tl-text.h"

#define LONGEST_TEXT 400

TlTable *
tl_table_new (const TlSchema *schema, TlSnapshot *snapshot)
{
  TlTable *self = g_atomic_rc_box_new0 (TlTable);

  self->schema = schema;
  self->snapshot = snapshot != NULL ? tl_snapshot_ref (snapshot) : NULL;
  self->items.row_size = schema->item_size;
  tl_pool_init (&self->strings);
  while (schema->columns[self->n_columns].name != NULL)
    self->n_columns++;
  g_assert (self->n_columns <= TL_MAX_COLUMNS);

  return self;
}

static void
table_clear (gpointer data)
{
  TlTable *self = data;

  g_clear_pointer (&self->snapshot, tl_snapshot_unref);
  g_clear_pointer (&self->source, tl_table_unref);
  for (gsize i = 0; i < G_N_ELEMENTS (self->compared); i++)
    g_clear_pointer (&self->compared[i], tl_table_unref);
  tl_vector_clear (&self->items);
  tl_arena_clear (&self->arena);
  tl_pool_clear (&self->strings);
  tl_vector_clear (&self->storage);
  tl_pages_free (self->order);
  tl_pages_free (self->folds);
}

TlTable *
tl_table_ref (TlTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
tl_table_unref (TlTable *self)
{
  g_atomic_rc_box_release_full (self, table_clear);
}

guint32
tl_table_add_string (TlTable *self, const char *text)
{
  return text != NULL ? tl_pool_add (&self->strings, text, strlen (text)) : 0;
}

const char *
tl_table_get_string (const TlTable *self, guint32 id)
{
  return id != 0 ? tl_pool_get (&tl_table_get_source (self)->strings, id) : NULL;
}

void
tl_table_add_remark (TlTable *self, const char *format, ...)
{
  g_autoptr (GString) text = g_string_new (self->remark);
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (g_string_append (text, text->len > 0 ? " " : ""), format, arguments);
  va_end (arguments);
  self->remark = tl_pool_intern (&self->strings, text->str);
}

TlColumnSpec *
tl_table_edit_columns (TlTable *self)
{
  TlSchema *schema = tl_arena_copy (&self->arena, self->schema, sizeof *schema);
  TlColumnSpec *columns =
      tl_arena_copy (&self->arena, schema->columns, (self->n_columns + 1) * sizeof *columns);

  schema->columns = columns;
  self->schema = schema;
  return columns;
}

void
tl_table_replace_unit (TlTable *self, TlUnit unit, TlUnit replacement)
{
  TlColumnSpec *columns = tl_table_edit_columns (self);

  for (guint i = 0; i < self->n_columns; i++)
    columns[i].unit = columns[i].unit == unit ? replacement : columns[i].unit;
}

void
tl_table_omit_column (TlTable *self, const char *name)
{
  int column = tl_schema_find_column (self->schema, name);

  self->omitted |= column >= 0 ? 1u << column : 0;
}

static gconstpointer
get_item (const TlTable *self, guint32 index)
{
  return tl_vector_at (&tl_table_get_source (self)->items, tl_table_get_source_row (self, index));
}

TlTable *
tl_table_pick (TlTable *self, const guint32 *rows, guint32 n_rows)
{
  TlTable *picked = tl_table_new (self->schema, self->snapshot);

  picked->source = tl_table_ref (self->source != NULL ? self->source : self);
  picked->order = tl_pages_new (guint32, n_rows);
  picked->n_shown = picked->n_matching = n_rows;
  for (guint32 i = 0; i < n_rows; i++)
    picked->order[i] = tl_table_get_source_row (self, rows[i]);
  return picked;
}

static gconstpointer
load_record (const TlTable *self, guint32 index, TlRow *row)
{
  gconstpointer item = get_item (self, index);

  tl_row_clear (row);
  row->table = self;
  row->snapshot = self->snapshot;
  if (self->schema->load != NULL)
    {
      self->schema->load (self, item, row->record);
      return row->record;
    }
  return self->schema->table != NULL
             ? tl_snapshot_get_row (self->snapshot, self->schema->table, *(const guint32 *) item)
             : item;
}

void
tl_table_get_row (const TlTable *self, guint32 index, TlRow *row)
{
  gconstpointer record = load_record (self, index, row);

  for (guint i = 0; i < self->n_columns; i++)
    row->cells[i] = tl_column_read (&self->schema->columns[i], record, row);
}

TlCell
tl_table_get_cell (const TlTable *self, guint32 index, guint column, TlRow *row)
{
  g_assert (column < self->n_columns);
  return tl_column_read (&self->schema->columns[column], load_record (self, index, row), row);
}

void
tl_table_omit_empty_columns (TlTable *self)
{
  g_auto (TlRow) row = { 0 };

  for (guint column = 0; column < self->n_columns && self->items.len > 0; column++)
    {
      guint32 index = 0;

      while (index < self->items.len && tl_table_get_cell (self, index, column, &row).kind == TL_CELL_NULL)
        index++;
      if (index == self->items.len)
        self->omitted |= 1u << column;
    }
}

TlCell
tl_table_get_number (const TlTable *self, guint32 index, const char *column)
{
  int found = tl_schema_find_column (self->schema, column);
  g_auto (TlRow) row = { 0 };

  g_assert (found >= 0);
  return tl_table_get_cell (self, index, found, &row);
}

char *
tl_table_dup_text (const TlTable *self, guint32 index, guint column)
{
  g_auto (TlRow) row = { 0 };
  TlCell cell = tl_table_get_cell (self, index, column, &row);

  return tl_cell_is_text (cell) ? tl_text_dup_excerpt (cell.text, LONGEST_TEXT)
                                : tl_cell_to_string (cell, self->schema->columns[column].unit);
}

TlRange
tl_table_get_span (const TlTable *self, guint32 index)
{
  return self->schema->get_span != NULL ? self->schema->get_span (get_item (self, index)) : (TlRange){ 0 };
}

TlSubject
tl_table_get_subject (const TlTable *self, guint32 index)
{
  return self->schema->get_subject != NULL ? self->schema->get_subject (self, get_item (self, index))
                                           : TL_NO_SUBJECT;
}

int
tl_schema_find_column (const TlSchema *schema, const char *name)
{
  for (int i = 0; schema->columns[i].name != NULL; i++)
    if (g_str_equal (schema->columns[i].name, name))
      return i;

  return -1;
}

int
tl_schema_find_flag (const TlSchema *schema, TlColumnFlags flag)
{
  for (int i = 0; schema->columns[i].name != NULL; i++)
    if (schema->columns[i].flags & flag)
      return i;

  return -1;
}

void
tl_row_clear (TlRow *row)
{
  while (row->n_scratch > 0)
    g_free (row->scratch[--row->n_scratch]);
}

TlCell
tl_row_take_text (TlRow *row, char *text)
{
  row->scratch[row->n_scratch++] = text;
  return (TlCell){ text != NULL ? TL_CELL_SCRATCH : TL_CELL_NULL, .text = text };
}
