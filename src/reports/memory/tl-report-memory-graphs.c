/* Heaps, swap and sampled tags, each from the start of the range to its end. */

#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  const TlCounterView *counter;
  guint32 n_before; /* the values that come before the range */
  guint32 n_through;
} Item;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY },
  { "start_bytes", N_ ("At the Start"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "end_bytes", N_ ("At the End"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "change_bytes", N_ ("Change"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "peak_bytes", N_ ("Peak"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC },
  { NULL },
};

static gint64
get_value_after (const TlCounterView *counter, guint32 n_values)
{
  return n_values > 0 ? tl_rows_get (counter->values, TlCounterValue, n_values - 1)->integer : 0;
}

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  static const char *const kinds[] = { NULL, "root-heap", "heap", "swap", "llm" };
  const Item *item = data;
  gint64 start = get_value_after (item->counter, item->n_before),
         end = get_value_after (item->counter, item->n_through);
  double peak =
      tl_counter_view_get_extremes (item->counter, MAX (item->n_before, 1) - 1, item->n_through).high;

  tl_row_set (row, tl_cell_text (tl_trace_get_name (table->snapshot->trace, item->counter->name)),
              tl_cell_text (kinds[item->counter->kind]), tl_cell_int (start), tl_cell_int (end),
              tl_cell_int ((gint64) ((guint64) end - start)), tl_cell_int ((gint64) CLAMP (peak, 0, 0x1p62)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  const Item *item = data;

  return (TlSubject){ TL_SUBJECT_COUNTER_VALUE, MAX (item->n_through, 1) - 1, item->counter->name };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->n_memory_graphs > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint i = 0; i < run->snapshot->counters->len; i++)
    {
      const TlCounterView *counter = &g_array_index (run->snapshot->counters, TlCounterView, i);

      if (counter->kind != TL_COUNTER_PLAIN)
        *tl_table_add (run->table, Item) =
            (Item){ counter, tl_counter_view_count_before (counter, run->when.range.from),
                    tl_counter_view_count_before (counter, run->when.range.to) };
    }
  return TRUE;
}

const TlReport tl_memory_graphs_report = {
  .name = "memory-graphs",
  .title = N_ ("Graphs"),
  .summary = N_ ("How each heap, swap and each LLM tag changed"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "peak_bytes",
  .hint = "allocations",
  .has_data = has_data,
  .run = collect,
};
