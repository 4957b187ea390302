/* Samples one by one, and by thread in periods. */

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-units.h"
#include "query/tl-row-cursor.h"
#include "reports/samples/tl-sample-selection.h"
#include "reports/tl-reports.h"

#define DEFAULT_PERIOD 100000000

typedef struct
{
  TlTime start;
  guint32 first;
  guint32 count;
  const char *thread;
  guint64 thread_id;
} Period;

typedef struct
{
  TlTime time;
  TlThread thread;
  TlCell pc, weight;
  const char *module, *function;
} Sample;

static const TlColumnSpec sample_columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_MEMBER (Sample, time) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Sample, thread.name) },
  { "address", N_ ("Address"), TL_UNIT_ADDRESS, TL_MEMBER (Sample, pc) },
  { "module", N_ ("Module"), TL_UNIT_TEXT, TL_MEMBER (Sample, module) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Sample, function) },
  { "weight", N_ ("Weight"), TL_UNIT_DURATION, TL_MEMBER (Sample, weight) },
  { "thread_id", N_ ("Thread ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Sample, thread.id) },
  { NULL },
};

static const TlColumnSpec period_columns[] = {
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Period, start) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Period, thread) },
  { "samples", N_ ("Samples"), TL_UNIT_COUNT, TL_MEMBER (Period, count) },
  { "thread_id", N_ ("Thread ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Period, thread_id) },
  { NULL },
};

static gboolean
has_timed_samples (const TlSnapshot *snapshot)
{
  return tl_snapshot_has_samples (snapshot) && snapshot->has_times;
}

static guint32
get_thread_index (const TlSnapshot *snapshot, guint32 row)
{
  return tl_snapshot_get_sample_context (snapshot, tl_snapshot_get_sample (snapshot, row)->context)->thread;
}

static void
load_sample (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlSnapshot *snapshot = table->snapshot;
  const TlSample *sample = tl_snapshot_get_sample (snapshot, *(const guint32 *) item);
  const TlAddress *address = tl_snapshot_get_address (snapshot, tl_sample_get_address (sample, snapshot));
  const TlSymbol *symbol = tl_address_get_symbol (address);

  *(Sample *) record = (Sample){
    .time = sample->time,
    .thread = *tl_snapshot_get_thread (snapshot, get_thread_index (snapshot, *(const guint32 *) item)),
    .pc = tl_cell_uint (sample->pc),
    .weight = tl_cell_uint (sample->weight),
    .module = tl_address_get_module_name (address, snapshot),
    .function = symbol != NULL ? symbol->frames[symbol->n_frames - 1].function : NULL,
  };
}

static gboolean
takes_sample (const TlRun *run, gconstpointer sample, gconstpointer selection)
{
  return tl_sample_selection_takes (selection, sample);
}

static TlSubject
get_sample_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_sample (table->snapshot, *(const guint32 *) item);
}

static gboolean
collect_samples (TlRun *run, GError **error)
{
  g_auto (TlSampleSelection) selection = { 0 };

  if (!tl_sample_selection_init (&selection, run, error))
    return FALSE;
  tl_run_list_rows (run, takes_sample, &selection);
  return TRUE;
}

static TlSubject
get_period_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_sample (table->snapshot, ((const Period *) item)->first);
}

static TlTime
get_period_start (const TlTable *table, gconstpointer item)
{
  return ((const Period *) item)->start;
}

static gint64
get_period (const TlQuery *query)
{
  return tl_query_has (query, TL_OPTION_PERIOD) ? tl_query_get_value (query, TL_OPTION_PERIOD)->duration
                                                : DEFAULT_PERIOD;
}

static gboolean
check_period (const TlQuery *query, GError **error)
{
  if (get_period (query) <= 0)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE, _ ("--period must be above 0."));
  return get_period (query) > 0;
}

/* A thread's samples are in time order, so only its latest period can get more. */
static gboolean
collect_periods (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_autofree Period **latest = g_new0 (Period *, snapshot->threads.len);
  TlTime first = MAX (run->when.range.from, snapshot->first);
  g_auto (TlSampleSelection) selection = { 0 };
  gint64 length = get_period (run->query);

  if (!check_period (run->query, error) || !tl_sample_selection_init (&selection, run, error))
    return FALSE;
  for (guint32 i = 0; i < snapshot->samples.len && !tl_run_should_stop (run, i); i++)
    {
      const TlSample *sample = tl_snapshot_get_sample (snapshot, i);
      Period **period = &latest[get_thread_index (snapshot, i)];

      if (!tl_sample_selection_takes (&selection, sample))
        continue;
      if (*period == NULL || sample->time - (*period)->start >= length)
        {
          const TlThread *thread = tl_snapshot_get_thread (snapshot, get_thread_index (snapshot, i));

          *period = tl_table_add (run->table, Period);
          **period = (Period){ .start = sample->time - (sample->time - first) % length,
                               .first = i,
                               .thread = thread->name,
                               .thread_id = thread->id };
        }
      (*period)->count++;
    }
  tl_run_sort_items (run, get_period_start);
  return TRUE;
}

const TlReport tl_samples_report = {
  .name = "samples",
  .title = N_ ("Samples"),
  .summary = N_ ("Each sample"),
  .schema = { sample_columns, sizeof (guint32), get_sample_subject, TL_LOAD (load_sample, Sample),
              &tl_samples_table },
  .options = TL_TAKES_SAMPLES,
  .is_listing = TRUE,
  .needs_symbols = tl_report_always,
  .data = &tl_samples_table,
  .has_data = has_timed_samples,
  .run = collect_samples,
};

const TlReport tl_activity_report = {
  .name = "activity",
  .title = N_ ("Activity"),
  .summary = N_ ("The samples of each thread in each period"),
  .schema = { period_columns, sizeof (Period), get_period_subject },
  .options = TL_TAKES_SAMPLES | TL_TAKES (PERIOD),
  .is_listing = TRUE,
  .data = &tl_samples_table,
  .has_data = has_timed_samples,
  .check = check_period,
  .run = collect_periods,
};
