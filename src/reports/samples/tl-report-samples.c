/* Samples one by one, and by thread in periods. */

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-units.h"
#include "reports/samples/tl-sample-selection.h"
#include "reports/tl-reports.h"

#define DEFAULT_PERIOD 100000000

typedef struct
{
  TlTime start;
  guint32 first;
  guint32 count;
} Period;

static const TlColumnSpec sample_columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT },
  { "address", N_ ("Address"), TL_UNIT_ADDRESS },
  { "module", N_ ("Module"), TL_UNIT_TEXT },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "weight", N_ ("Weight"), TL_UNIT_DURATION },
  { "thread_id", N_ ("Thread ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR },
  { NULL },
};

static const TlColumnSpec period_columns[] = {
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "samples", N_ ("Samples"), TL_UNIT_COUNT },
  { "thread_id", N_ ("Thread ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR },
  { NULL },
};

static guint32
get_thread_index (const TlSnapshot *snapshot, guint32 row)
{
  return tl_snapshot_get_sample_context (snapshot, tl_snapshot_get_sample (snapshot, row)->context)->thread;
}

static void
fill_sample (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlSnapshot *snapshot = table->snapshot;
  const TlSample *sample = tl_snapshot_get_sample (snapshot, *(const guint32 *) item);
  const TlThread *thread =
      tl_snapshot_get_thread (snapshot, get_thread_index (snapshot, *(const guint32 *) item));
  const TlAddress *address = tl_snapshot_get_address (snapshot, tl_sample_get_address (sample, snapshot));
  const TlSymbol *symbol = tl_address_get_symbol (address);

  tl_row_set (row, tl_table_time (table, sample->time), tl_cell_text (thread->name),
              tl_cell_uint (sample->pc), tl_cell_text (tl_address_get_module_name (address, snapshot)),
              tl_cell_text (symbol != NULL ? symbol->frames[symbol->n_frames - 1].function : NULL),
              tl_cell_uint (sample->weight), tl_cell_uint (thread->id));
}

static TlSubject
get_sample_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_sample (table->snapshot, *(const guint32 *) item);
}

static TlTime
get_sample_time (const TlSnapshot *snapshot, gconstpointer item)
{
  return tl_snapshot_get_sample (snapshot, *(const guint32 *) item)->time;
}

static gboolean
collect_samples (TlRun *run, GError **error)
{
  g_auto (TlSampleSelection) selection = { 0 };

  if (!tl_sample_selection_init (&selection, run, error))
    return FALSE;
  for (guint32 i = 0; i < run->snapshot->samples.len && !tl_run_should_stop (run, i); i++)
    if (tl_sample_selection_takes (&selection, tl_snapshot_get_sample (run->snapshot, i)))
      *tl_table_add (run->table, guint32) = i;
  tl_run_sort_by_time (run, get_sample_time);
  return TRUE;
}

static void
fill_period (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Period *period = item;
  const TlThread *thread =
      tl_snapshot_get_thread (table->snapshot, get_thread_index (table->snapshot, period->first));

  tl_row_set (row, tl_table_time (table, period->start), tl_cell_text (thread->name),
              tl_cell_uint (period->count), tl_cell_uint (thread->id));
}

static TlSubject
get_period_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_sample (table->snapshot, ((const Period *) item)->first);
}

static TlTime
get_period_start (const TlSnapshot *snapshot, gconstpointer item)
{
  return ((const Period *) item)->start;
}

static gboolean
read_period (const TlQuery *query, gint64 *length, GError **error)
{
  const char *text = tl_query_get (query, TL_OPTION_PERIOD);

  *length = DEFAULT_PERIOD;
  if (text != NULL && !tl_parse_duration (text, length, error))
    return FALSE;
  if (*length <= 0)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE, _ ("--period must be above 0."));
  return *length > 0;
}

static gboolean
check_period (const TlQuery *query, GError **error)
{
  return read_period (query, &(gint64){ 0 }, error);
}

/* A thread's samples are in time order, so only its latest period can get more. */
static gboolean
collect_periods (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree Period **latest = g_new0 (Period *, snapshot->threads->len);
  TlTime first = MAX (run->when.range.from, snapshot->first);
  g_auto (TlSampleSelection) selection = { 0 };
  gint64 length;

  if (!read_period (run->query, &length, error) || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  for (guint32 i = 0; i < snapshot->samples.len && !tl_run_should_stop (run, i); i++)
    {
      const TlSample *sample = tl_snapshot_get_sample (snapshot, i);
      Period **period = &latest[get_thread_index (snapshot, i)];

      if (!tl_sample_selection_takes (&selection, sample))
        continue;
      if (*period == NULL || sample->time - (*period)->start >= length)
        *(*period = tl_table_add (run->table, Period)) =
            (Period){ sample->time - (sample->time - first) % length, i };
      (*period)->count++;
    }
  tl_run_sort_by_time (run, get_period_start);
  return TRUE;
}

const TlReport tl_samples_report = {
  .name = "samples",
  .title = N_ ("Samples"),
  .summary = N_ ("Each sample"),
  .schema = { sample_columns, sizeof (guint32), fill_sample, get_sample_subject },
  .options = TL_TAKES_SAMPLES,
  .is_listing = TRUE,
  .needs_symbols = tl_report_always,
  .hint = "profile",
  .has_data = tl_snapshot_has_samples,
  .run = collect_samples,
};

const TlReport tl_activity_report = {
  .name = "activity",
  .title = N_ ("Activity"),
  .summary = N_ ("The samples of each thread in each period"),
  .schema = { period_columns, sizeof (Period), fill_period, get_period_subject },
  .options = TL_TAKES_SAMPLES | TL_TAKES (PERIOD),
  .is_listing = TRUE,
  .hint = "profile",
  .has_data = tl_snapshot_has_samples,
  .check = check_period,
  .run = collect_periods,
};
