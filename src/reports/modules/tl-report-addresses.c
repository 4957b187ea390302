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

static const TlColumnSpec columns[] = {
  { "module", N_ ("Module"), TL_UNIT_TEXT },
  { "offset", N_ ("Offset"), TL_UNIT_ADDRESS },
  { "status", N_ ("Status"), TL_UNIT_TEXT },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "file", N_ ("File"), TL_UNIT_TEXT },
  { "line", N_ ("Line"), TL_UNIT_PLAIN },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlAddress *address = tl_snapshot_get_address (table->snapshot, item->address);
  const TlModule *module =
      address->module != TL_NO_MODULE ? tl_snapshot_get_module (table->snapshot, address->module) : NULL;
  gboolean is_inside = module != NULL && (item->symbol == NULL || !item->symbol->outside);
  TlSourceFrame frame = item->symbol != NULL && item->symbol->n_frames > 0 ? item->symbol->frames[item->depth]
                                                                           : (TlSourceFrame){ NULL };

  tl_row_set (row, tl_cell_text (is_inside ? tl_module_get_title (module) : NULL),
              tl_cell_uint (address->offset + (module != NULL && !is_inside ? module->base : 0)),
              tl_cell_text (item->status), tl_cell_uint (item->depth), tl_cell_text (frame.function),
              tl_cell_text (frame.file), tl_cell_if (frame.line != 0, tl_cell_uint (frame.line)));
}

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
  .schema = { columns, sizeof (Item), fill, get_subject },
  .needs_symbols = tl_report_always,
  .hint = "modules",
  .has_data = has_data,
  .run = collect,
};
