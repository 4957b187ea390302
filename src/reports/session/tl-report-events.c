#include <glib/gi18n.h>

#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "name", N_ ("Event"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "used", N_ ("Used"), TL_UNIT_BOOLEAN },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlEventCount *events = item;

  tl_row_set (row, tl_cell_text (events->name), tl_cell_uint (events->count),
              tl_cell_uint (!events->is_skipped));
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->n_events > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint i = 0; i < run->snapshot->event_counts->len; i++)
    *tl_table_add (run->table, TlEventCount) = g_array_index (run->snapshot->event_counts, TlEventCount, i);

  return TRUE;
}

const TlReport tl_events_report = {
  .name = "events",
  .title = N_ ("Events"),
  .summary = N_ ("Each kind of record in the file, and whether it was used"),
  .schema = { columns, sizeof (TlEventCount), fill },
  .default_sort = "count",
  .has_data = has_data,
  .run = collect,
};
