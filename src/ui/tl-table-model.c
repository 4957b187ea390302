#include "ui/tl-table-model.h"

struct _TlTableModel
{
  GObject parent_instance;

  TlTable *table;
};

typedef struct
{
  TlTable *table; /* owns the text in the cells */
  TlRow row;
} Item;

static void
item_free (gpointer data)
{
  Item *item = data;

  tl_row_clear (&item->row);
  tl_table_unref (item->table);
  g_free (item);
}

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return TL_TABLE_MODEL (model)->table != NULL ? tl_table_get_n_rows (TL_TABLE_MODEL (model)->table) : 0;
}

static gpointer
get_item (GListModel *model, guint position)
{
  GObject *object;
  Item *item;

  if (position >= get_n_items (model))
    return NULL;

  item = g_new0 (Item, 1);
  item->table = tl_table_ref (TL_TABLE_MODEL (model)->table);
  tl_table_get_row (item->table, position, &item->row);
  object = g_object_new (G_TYPE_OBJECT, NULL);
  g_object_set_data_full (object, "item", item, item_free);
  return object;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TlTableModel, tl_table_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

const TlRow *
tl_table_item_get_row (GObject *item)
{
  return &((Item *) g_object_get_data (item, "item"))->row;
}

TlTable *
tl_table_model_get_table (TlTableModel *self)
{
  return self->table;
}

void
tl_table_model_set_table (TlTableModel *self, TlTable *table)
{
  guint n_removed = get_n_items (G_LIST_MODEL (self));

  g_clear_pointer (&self->table, tl_table_unref);
  self->table = table != NULL ? tl_table_ref (table) : NULL;
  g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, get_n_items (G_LIST_MODEL (self)));
}

static void
tl_table_model_finalize (GObject *object)
{
  g_clear_pointer (&TL_TABLE_MODEL (object)->table, tl_table_unref);
  G_OBJECT_CLASS (tl_table_model_parent_class)->finalize (object);
}

static void
tl_table_model_class_init (TlTableModelClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_table_model_finalize;
}

static void
tl_table_model_init (TlTableModel *self)
{
}
