#include "reports/tl-table.h"

#include "base/tl-pages.h"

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

  return self;
}

static void
table_clear (gpointer data)
{
  TlTable *self = data;

  g_clear_pointer (&self->snapshot, tl_snapshot_unref);
  g_clear_pointer (&self->source, tl_table_unref);
  tl_column_clear (&self->items);
  tl_pool_clear (&self->strings);
  tl_pages_free (self->order);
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

static gconstpointer
get_item (const TlTable *self, guint32 index)
{
  return tl_column_at (self->source != NULL ? &self->source->items : &self->items,
                       self->order != NULL ? self->order[index] : index);
}

void
tl_table_get_row (const TlTable *self, guint32 index, TlRow *row)
{
  tl_row_clear (row);
  self->schema->fill (self, get_item (self, index), row);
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
