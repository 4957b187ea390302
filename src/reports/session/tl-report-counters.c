#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  guint32 counter;
  guint32 index;
} Item;

typedef struct
{
  const char *name;
  TlTime time;
  TlCell value;
} Record;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Counter"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, name) },
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_MEMBER (Record, time) },
  { "value", N_ ("Value"), TL_UNIT_PLAIN, TL_MEMBER (Record, value) },
  { NULL },
};

static const TlCounterView *
get_counter (const TlSnapshot *snapshot, const Item *item)
{
  return &g_array_index (snapshot->counters, TlCounterView, item->counter);
}

static const TlCounterValue *
get_value (const TlSnapshot *snapshot, const Item *item)
{
  return tl_rows_get (get_counter (snapshot, item)->values, TlCounterValue, item->index);
}

static TlTime
get_time (const TlTable *table, gconstpointer item)
{
  return get_value (table->snapshot, item)->time;
}

static void
load (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlCounterView *counter = get_counter (table->snapshot, item);
  const TlCounterValue *value = get_value (table->snapshot, item);

  *(Record *) record =
      (Record){ .name = tl_trace_get_name (table->snapshot->trace, counter->name),
                .time = value->time,
                .value = counter->is_real ? tl_cell_real (value->real) : tl_cell_int (value->integer) };
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_COUNTER_VALUE, ((const Item *) item)->index,
                      get_counter (table->snapshot, item)->name };
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (Item item = { 0 }; item.counter < run->snapshot->counters->len; item.counter++)
    for (item.index = 0; get_counter (run->snapshot, &item)->kind == TL_COUNTER_PLAIN
                         && item.index < get_counter (run->snapshot, &item)->values.len
                         && !tl_run_should_stop (run, item.index);
         item.index++)
      if (tl_when_contains (&run->when, get_time (run->table, &item)))
        *tl_table_add (run->table, Item) = item;

  tl_run_sort_items (run, get_time);
  return TRUE;
}

const TlReport tl_counters_report = {
  .name = "counters",
  .title = N_ ("Counters"),
  .summary = N_ ("Each value of each counter"),
  .schema = { columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .data = &tl_counter_values_info,
  .has_data = tl_snapshot_has_counters,
  .run = collect,
};
