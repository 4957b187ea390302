#include "table/tl-cell-table.h"

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const TlCellRow *) item)->subject;
}

static TlRange
get_span (gconstpointer item)
{
  return ((const TlCellRow *) item)->span;
}

void
tl_table_hold_cells (TlTable *self, const TlColumnSpec *columns, guint n_columns)
{
  TlColumnSpec *own = tl_arena_new (&self->arena, TlColumnSpec, n_columns + 1);
  TlSchema schema = { own, sizeof (TlCellRow) + n_columns * sizeof (TlCell), get_subject,
                      .get_span = get_span };

  g_assert (self->items.len == 0 && n_columns <= TL_MAX_COLUMNS);

  for (guint i = 0; i < n_columns; i++)
    own[i] = (TlColumnSpec){
      .name = tl_pool_intern (&self->strings, columns[i].name),
      .title = tl_pool_intern (&self->strings, columns[i].title),
      .unit = columns[i].unit,
      .flags = columns[i].flags & ~TL_COLUMN_NONZERO,
      .member_type = TL_MEMBER_CELL,
      .offset = sizeof (TlCellRow) + i * sizeof (TlCell),
    };

  self->schema = tl_arena_copy (&self->arena, &schema, sizeof schema);
  self->n_columns = n_columns;
  self->items.row_size = schema.item_size;
}

TlTable *
tl_cell_table_new (const TlColumnSpec *columns, guint n_columns, TlSnapshot *snapshot)
{
  static const TlColumnSpec none[] = { { NULL } };
  static const TlSchema empty = { none };
  TlTable *self = tl_table_new (&empty, snapshot);

  tl_table_hold_cells (self, columns, n_columns);
  return self;
}

TlCell
tl_table_keep_cell (TlTable *self, TlCell cell)
{
  return tl_cell_is_text (cell) ? tl_cell_text (tl_pool_intern (&self->strings, cell.text)) : cell;
}
