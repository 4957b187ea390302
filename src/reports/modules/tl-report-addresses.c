#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "model/tl-code.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 address;
  guint32 depth;
  const TlSymbol *symbol;
  const char *status;
} Item;

typedef struct
{
  const char *module;
  TlCell offset;
  const char *status;
  guint32 depth;
  TlSourceFrame frame;
} Record;

static void
load (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlAddress *address = tl_snapshot_get_address (table->snapshot, item->address);
  const TlModule *module =
      address->module != TL_NO_MODULE ? tl_snapshot_get_module (table->snapshot, address->module) : NULL;
  gboolean is_inside = module != NULL && (item->symbol == NULL || !item->symbol->outside);

  *(Record *) record = (Record){
    .module = is_inside ? tl_module_get_title (module) : NULL,
    .offset = tl_cell_uint (address->offset + (module != NULL && !is_inside ? module->base : 0)),
    .status = item->status,
    .depth = item->depth,
    .frame = item->symbol != NULL && item->symbol->n_frames > 0 ? item->symbol->frames[item->depth]
                                                                : (TlSourceFrame){ NULL },
  };
}

static const TlColumnSpec columns[] = {
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_MEMBER (Record, module) },
  { "offset", N_ ("Offset"), TL_UNIT_ADDRESS, TL_MEMBER (Record, offset) },
  { "status", N_ ("Status"), TL_UNIT_TEXT, TL_MEMBER (Record, status) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_MEMBER (Record, depth) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, frame.function) },
  { "file", N_ ("File"), TL_UNIT_TEXT, TL_MEMBER (Record, frame.file) },
  { "line", N_ ("Line"), TL_UNIT_PLAIN, TL_COLUMN_NONZERO, TL_MEMBER (Record, frame.line) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_ADDRESS, ((const Item *) item)->address };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->addresses.len > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  guint32 n_addresses = snapshot->addresses.len;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_addresses);

  for (guint32 i = 0; i < n_addresses; i++)
    order[i] = (TlSortItem){ tl_snapshot_get_address (snapshot, i)->offset, i };
  tl_sort (order, n_addresses);
  for (guint32 i = 0; i < n_addresses; i++)
    order[i].key = tl_snapshot_get_address (snapshot, order[i].row)->module;
  tl_sort (order, n_addresses);

  for (guint32 i = 0; i < n_addresses; i++)
    {
      const TlAddress *address = tl_snapshot_get_address (snapshot, order[i].row);
      Item item = { order[i].row, 0, address->symbol, tl_address_get_status (address, snapshot) };

      do
        *tl_table_add (run->table, Item) = item;
      while (item.symbol != NULL && ++item.depth < item.symbol->n_frames);
    }

  return TRUE;
}

const TlReport tl_addresses_report = {
  .name = "addresses",
  .title = N_ ("Addresses"),
  .summary = N_ ("Each frame of each distinct address"),
  .schema = { columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .needs_symbols = tl_report_always,
  .data = &tl_modules_table,
  .has_data = has_data,
  .run = collect,
};
