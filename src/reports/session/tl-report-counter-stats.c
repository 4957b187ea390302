/* The statistics of each counter. */

#include "reports/tl-reports.h"

#include <glib/gi18n.h>
#include <math.h>

typedef struct
{
  const char *name;
  guint64 count;
  TlCell min, mean, max, last;
  TlSubject highest;
} Item;

#define STATISTIC (TL_COLUMN_METRIC | TL_COLUMN_STATISTIC)

static const TlColumnSpec columns[] = {
  { "name", N_ ("Counter"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, name) },
  { "count", N_ ("Values"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Item, count) },
  { "min", N_ ("Lowest"), TL_UNIT_PLAIN, STATISTIC, TL_MEMBER (Item, min) },
  { "mean", N_ ("Mean"), TL_UNIT_PLAIN, STATISTIC, TL_MEMBER (Item, mean) },
  { "max", N_ ("Highest"), TL_UNIT_PLAIN, STATISTIC, TL_MEMBER (Item, max) },
  { "last", N_ ("Last"), TL_UNIT_PLAIN, STATISTIC, TL_MEMBER (Item, last) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->highest;
}

static TlCell
get_cell (const TlCounterView *counter, guint32 row)
{
  const TlCounterValue *value = tl_rows_get (counter->values, TlCounterValue, row);

  return counter->is_real ? tl_cell_real (value->real) : tl_cell_int (value->integer);
}

static gboolean
is_below (TlCell a, TlCell b)
{
  return a.kind == TL_CELL_REAL ? a.real < b.real : a.integer < b.integer;
}

static void
add_counter (TlRun *run, const TlCounterView *counter)
{
  guint32 first = tl_counter_view_count_before (counter, run->when.range.from);
  guint32 end = tl_counter_view_count_before (counter, run->when.range.to);
  Item item = { tl_trace_get_name (run->snapshot->trace, counter->name),
                .highest = { TL_SUBJECT_COUNTER_VALUE, end - 1, counter->name } };
  long double sum = 0;
  guint64 n_finite = 0;

  for (guint32 i = first; i < end && !tl_run_should_stop (run, i); i++)
    {
      if (!tl_when_contains (&run->when, tl_rows_get (counter->values, TlCounterValue, i)->time))
        continue;

      item.count++;
      item.last = get_cell (counter, i);
      if (!isfinite (tl_counter_view_get (counter, i)))
        continue;

      if (n_finite == 0 || is_below (item.last, item.min))
        item.min = item.last;
      if (n_finite == 0 || is_below (item.max, item.last))
        {
          item.max = item.last;
          item.highest.id = i;
        }
      sum += tl_counter_view_get (counter, i);
      n_finite++;
    }

  if (n_finite > 0)
    item.mean = tl_cell_real ((double) (sum / n_finite));
  /* A counter that is not set in the range keeps the value that it had. */
  if (item.count == 0 && end > 0)
    item.min = item.mean = item.max = item.last = get_cell (counter, end - 1);
  if (end > 0)
    *tl_table_add (run->table, Item) = item;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint i = 0; i < run->snapshot->counters->len; i++)
    if (g_array_index (run->snapshot->counters, TlCounterView, i).kind == TL_COUNTER_PLAIN)
      add_counter (run, &g_array_index (run->snapshot->counters, TlCounterView, i));

  return TRUE;
}

const TlReport tl_counter_stats_report = {
  .name = "counter-stats",
  .title = N_ ("Statistics"),
  .summary = N_ ("The lowest, mean, highest and last value of each counter"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_RANGE,
  .default_sort = "name",
  .lead_metric = "mean",
  .data = &tl_counter_values_info,
  .has_data = tl_snapshot_has_counters,
  .run = collect,
};
