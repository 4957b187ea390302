/* A table that holds its cells itself, for columns that are known only when it is made. */

#pragma once

#include "table/tl-table.h"

G_BEGIN_DECLS

typedef struct
{
  TlSubject subject;
  TlRange span;
  TlCell cells[];
} TlCellRow;

/* Gives an empty table these columns. Only their names, titles, units and flags are used. */
void tl_table_hold_cells (TlTable *self, const TlColumnSpec *columns, guint n_columns);

/* The same for a new table. @snapshot may be NULL. */
TlTable *tl_cell_table_new (const TlColumnSpec *columns, guint n_columns, TlSnapshot *snapshot);

/* Returns @cell with text that lives as long as the table. */
TlCell tl_table_keep_cell (TlTable *self, TlCell cell);

G_END_DECLS
