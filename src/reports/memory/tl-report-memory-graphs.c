/* Heaps, swap and sampled tags, each from the start of the range to its end. */

#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  TlCounterKind kind;
  gint64 start, end, change, peak;
  TlSubject last_value;
} Item;

static const char *const kinds[] = { [TL_COUNTER_ROOT_HEAP] = "root-heap",
                                     [TL_COUNTER_HEAP] = "heap",
                                     [TL_COUNTER_SWAP] = "swap",
                                     [TL_COUNTER_TAG] = "llm",
                                     [TL_COUNTER_TOTAL] = "total" };

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, name) },
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Item, kind), .names = kinds },
  { "start_bytes", N_ ("At the Start"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Item, start) },
  { "end_bytes", N_ ("At the End"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Item, end) },
  { "change_bytes", N_ ("Change"), TL_UNIT_BYTES, TL_COLUMN_METRIC, TL_MEMBER (Item, change) },
  { "peak_bytes", N_ ("Peak"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Item, peak) },
  { NULL },
};

static gint64
get_value_after (const TlCounterView *counter, guint32 n_values)
{
  return n_values > 0 ? tl_rows_get (counter->values, TlCounterValue, n_values - 1)->integer : 0;
}

static Item
make_item (const TlRun *run, const TlCounterView *counter)
{
  guint32 n_before = tl_counter_view_count_before (counter, run->when.range.from);
  guint32 n_through = tl_counter_view_count_before (counter, run->when.range.to);
  gint64 start = get_value_after (counter, n_before), end = get_value_after (counter, n_through);
  double peak = tl_counter_view_get_extremes (counter, MAX (n_before, 1) - 1, n_through).high;

  return (Item){ .name = tl_trace_get_name (run->snapshot->trace, counter->name),
                 .kind = counter->kind,
                 .start = start,
                 .end = end,
                 .change = (gint64) ((guint64) end - start),
                 .peak = (gint64) CLAMP (peak, 0, 0x1p62),
                 .last_value = { TL_SUBJECT_COUNTER_VALUE, MAX (n_through, 1) - 1, counter->name } };
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->last_value;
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
        *tl_table_add (run->table, Item) = make_item (run, counter);
    }
  return TRUE;
}

const TlReport tl_memory_graphs_report = {
  .name = "memory-graphs",
  .title = N_ ("Graphs"),
  .summary = N_ ("How each heap, swap and each LLM tag changed"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "peak_bytes",
  .data = &tl_blocks_table,
  .has_data = has_data,
  .run = collect,
};
