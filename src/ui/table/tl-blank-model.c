#include "ui/table/tl-blank-model.h"

/* Steps are spaced, so that no frame has to lay out the rows of many. */
#define STEP_INTERVAL_MS 12
#define ROWS_PER_STEP 24
#define ROWS_WITH_WIDGETS 208

struct _TlBlankModel
{
  GObject parent_instance;

  guint size;
  guint wanted_size;
  guint growing;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return TL_BLANK_MODEL (model)->size;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *iface)
{
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TlBlankModel, tl_blank_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static gboolean
step (gpointer data)
{
  TlBlankModel *self = data;
  guint old_size = self->size, n_kept;

  self->size =
      old_size < ROWS_WITH_WIDGETS ? MIN (self->wanted_size, old_size + ROWS_PER_STEP) : self->wanted_size;
  self->growing = self->size < self->wanted_size
                      ? g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, STEP_INTERVAL_MS, step, self, NULL)
                      : 0;

  n_kept = MIN (old_size, self->size);
  g_list_model_items_changed (G_LIST_MODEL (self), n_kept, old_size - n_kept, self->size - n_kept);
  return G_SOURCE_REMOVE;
}

void
tl_blank_model_set_size (TlBlankModel *self, guint size)
{
  g_clear_handle_id (&self->growing, g_source_remove);
  self->wanted_size = size;
  if (size != self->size)
    step (self);
}

gboolean
tl_blank_model_is_growing (TlBlankModel *self)
{
  return self->growing != 0;
}

static void
tl_blank_model_finalize (GObject *object)
{
  g_clear_handle_id (&TL_BLANK_MODEL (object)->growing, g_source_remove);
  G_OBJECT_CLASS (tl_blank_model_parent_class)->finalize (object);
}

static void
tl_blank_model_class_init (TlBlankModelClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_blank_model_finalize;
}

static void
tl_blank_model_init (TlBlankModel *self)
{
}
