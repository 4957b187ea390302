/* The weights of several events side by side. */

#include "reports/samples/tl-buckets.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_EVENTS 8
#define FIRST_EVENT_COLUMN 3

/* With fewer samples of either event, their ratio is mostly chance. */
#define FEWEST_SAMPLES_FOR_RATIO 10

typedef struct
{
  TlBucket bucket;
  TlCell per_cycle;
  guint64 weights[MAX_EVENTS];
  guint64 counts[MAX_EVENTS];
  TlSubject example;
} Item;

#define EVENT_COLUMN(n)                                                                                      \
  {                                                                                                          \
    "event_" #n, N_ ("Event"), TL_UNIT_COUNT, TL_COLUMN_SUMMED, TL_MEMBER (Item, weights[n])                 \
  }

/* Each event's column is renamed after it. */
static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, bucket.name) },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Item, bucket.module) },
  { "ipc", N_ ("Instructions per Cycle"), TL_UNIT_PLAIN, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Item, per_cycle) },
  EVENT_COLUMN (0),
  EVENT_COLUMN (1),
  EVENT_COLUMN (2),
  EVENT_COLUMN (3),
  EVENT_COLUMN (4),
  EVENT_COLUMN (5),
  EVENT_COLUMN (6),
  EVENT_COLUMN (7),
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->example;
}

/* Returns the first event of each name that has samples. */
static GPtrArray *
list_events (const TlSnapshot *snapshot)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *events = g_ptr_array_new ();

  for (guint32 i = 0; i < snapshot->sample_events.len; i++)
    {
      const TlSampleEvent *event = tl_snapshot_get_sample_event (snapshot, i);

      if (event->n_samples > 0 && g_hash_table_add (names, (gpointer) tl_sample_event_get_title (event)))
        g_ptr_array_add (events, (gpointer) event);
    }

  return events;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  g_autoptr (GPtrArray) events = list_events (snapshot);

  return events->len > 1;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return tl_bucket_options_read (&(TlBucketOptions){ 0 }, query, error);
}

static gboolean
add_event (TlRun *run, TlBuckets *buckets, TlIdMap *rows, const TlSampleEvent *event, guint column,
           GError **error)
{
  g_autoptr (TlQuery) query = tl_query_copy (run->query);
  g_autoptr (TlTable) for_remarks = tl_table_new (run->table->schema, NULL);
  g_auto (TlSampleSelection) selection = { 0 };
  g_auto (TlVector) sums = { 0 };
  TlRun of_event = *run;

  /* The selection would remark that the other events are left out. */
  tl_query_set (query, TL_OPTION_EVENT, tl_sample_event_get_title (event));
  of_event.query = query;
  of_event.table = for_remarks;
  if (!tl_sample_selection_init (&selection, &of_event, error))
    return FALSE;

  sums = tl_sample_selection_sum (&selection, tl_buckets_get_keys (buckets));
  for (guint32 i = 0; i < sums.len; i++)
    {
      const TlSampleSum *sum = tl_vector_at (&sums, i);
      const TlSample *sample = tl_snapshot_get_sample (run->snapshot, sum->first);
      guint32 bucket = tl_buckets_find_sample (buckets, sample),
              address = tl_sample_get_address (sample, run->snapshot);
      Item *item = tl_vector_find_or_add (&run->table->items, rows, bucket, NULL);

      item->bucket = *tl_buckets_get (buckets, bucket);
      item->weights[column] += sum->weight;
      item->counts[column] += sum->count;
      item->example =
          tl_bucket_kind_is_of_threads (buckets->options.kind)
              ? (TlSubject){ TL_SUBJECT_THREAD,
                             tl_snapshot_get_sample_context (run->snapshot, sample->context)->thread }
              : tl_numbered_frame_get_subject (tl_functions_get_frames (&buckets->functions, address),
                                               address);
    }

  return TRUE;
}

/* Returns the column of an event such as "cycles:u", or MAX_EVENTS. */
static guint
find_event (const GPtrArray *events, const char *name, const char *other_name)
{
  for (guint i = 0; i < MIN (events->len, MAX_EVENTS); i++)
    {
      const char *whole = tl_sample_event_get_title (g_ptr_array_index (events, i));
      g_autofree char *bare = g_strndup (whole, strcspn (whole, ":/"));

      if (g_str_equal (bare, name) || g_str_equal (bare, other_name))
        return i;
    }

  return MAX_EVENTS;
}

static void
add_ratios (TlTable *table, const GPtrArray *events)
{
  guint cycles = find_event (events, "cycles", "cpu-cycles"),
        instructions = find_event (events, "instructions", "inst_retired.any");

  if (MAX (cycles, instructions) == MAX_EVENTS)
    {
      tl_table_omit_column (table, "ipc");
      return;
    }

  for (guint32 i = 0; i < table->items.len; i++)
    {
      Item *item = tl_vector_at (&table->items, i);

      if (MIN (item->counts[cycles], item->counts[instructions]) >= FEWEST_SAMPLES_FOR_RATIO
          && item->weights[cycles] > 0)
        item->per_cycle = tl_cell_real (
            round (100.0 * (double) item->weights[instructions] / (double) item->weights[cycles]) / 100);
    }
  tl_table_add_remark (table,
                       _ ("Instructions per cycle are given where both events have at least %u samples."),
                       FEWEST_SAMPLES_FOR_RATIO);
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_autoptr (GPtrArray) events = list_events (run->snapshot);
  TlColumnSpec *named = tl_table_edit_columns (run->table) + FIRST_EVENT_COLUMN;
  g_auto (TlBuckets) buckets = { 0 };
  g_auto (TlIdMap) rows = { 0 };

  if (!tl_buckets_init (&buckets, run, error))
    return FALSE;

  for (guint i = events->len; i < MAX_EVENTS; i++)
    {
      tl_table_omit_column (run->table, named[i].name);
      named[i].flags |= TL_COLUMN_NONZERO;
    }
  for (guint i = 0; i < MIN (events->len, MAX_EVENTS); i++)
    if (!add_event (run, &buckets, &rows, g_ptr_array_index (events, i), i, error))
      return FALSE;

  add_ratios (run->table, events);
  if (!tl_bucket_kind_needs_symbols (buckets.options.kind) || buckets.options.kind == TL_BUCKET_BY_MODULE)
    tl_table_omit_column (run->table, "module");

  for (guint i = 0; i < MIN (events->len, MAX_EVENTS); i++)
    {
      const TlSampleEvent *event = g_ptr_array_index (events, i);

      named[i].name = named[i].title = tl_sample_event_get_title (event);
      named[i].unit = tl_sample_event_get_unit (event);
    }
  if (events->len > MAX_EVENTS)
    tl_table_add_remark (run->table, _ ("Only the first %u of the %u events are shown."), MAX_EVENTS,
                         events->len);

  return TRUE;
}

const TlReport tl_profile_events_report = {
  .name = "profile-events",
  .title = N_ ("All Events"),
  .summary = N_ ("The self weight of every event in each function, module, line or thread"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = (TL_TAKES_SAMPLES & ~TL_TAKES (EVENT)) | TL_TAKES (BY) | TL_TAKES (MODULE) | TL_TAKES (FUNCTION)
             | TL_TAKES (INLINES),
  .default_sort = "event_0",
  .names_columns = TRUE,
  .needs_symbols = tl_report_always,
  .data = &tl_samples_table,
  .has_data = has_data,
  .check = check,
  .run = collect,
};
