/* A table as a list model. An object exists only for each row that a view asks for. */

#pragma once

#include <gio/gio.h>

#include "reports/tl-table.h"

G_BEGIN_DECLS

#define TL_TYPE_TABLE_MODEL (tl_table_model_get_type ())
G_DECLARE_FINAL_TYPE (TlTableModel, tl_table_model, TL, TABLE_MODEL, GObject)

/* @table may be NULL. */
void tl_table_model_set_table (TlTableModel *self, TlTable *table);
TlTable *tl_table_model_get_table (TlTableModel *self);

/* The cells of one of the model's items. */
const TlRow *tl_table_item_get_row (GObject *item);

G_END_DECLS
