#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  guint64 count;
  gboolean is_used;
} Item;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Event"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, name) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, count) },
  { "used", N_ ("Used"), TL_UNIT_BOOLEAN, TL_MEMBER (Item, is_used) },
  { NULL },
};

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->n_events > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlIdMap) by_name = { 0 };

  /* Recordings in one format have the same kinds of record. */
  for (guint32 i = 0; i < run->snapshot->event_counts.len; i++)
    {
      const TlEventCount *events = tl_rows_get (run->snapshot->event_counts, TlEventCount, i);
      Item *item = tl_vector_find_or_add (&run->table->items, &by_name,
                                          tl_table_add_string (run->table, events->name), NULL);

      *item = (Item){ events->name, item->count + events->count, !events->is_skipped };
    }

  return TRUE;
}

const TlReport tl_events_report = {
  .name = "events",
  .title = N_ ("Events"),
  .summary = N_ ("Each kind of record in the file, and whether it was used"),
  .schema = { columns, sizeof (Item) },
  .default_sort = "count",
  .has_data = has_data,
  .run = collect,
};
