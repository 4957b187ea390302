#include <glib/gi18n.h>

#include "base/tl-pattern.h"
#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME },  { "text", N_ ("Message"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT }, { "category", N_ ("Category"), TL_UNIT_TEXT },
  { "level", N_ ("Level"), TL_UNIT_TEXT },   { NULL },
};

static const TlLog *
get_log (const TlSnapshot *snapshot, gconstpointer item)
{
  return tl_rows_get (snapshot->logs, TlLog, *(const guint32 *) item);
}

static TlTime
get_time (const TlSnapshot *snapshot, gconstpointer item)
{
  return get_log (snapshot, item)->time;
}

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlLog *log = get_log (table->snapshot, item);

  tl_row_set (row, tl_table_time (table, log->time), tl_cell_text (log->text),
              tl_cell_text (tl_snapshot_get_thread (table->snapshot, log->thread)->name),
              tl_cell_text (tl_trace_get_name (table->snapshot->trace, log->category)),
              tl_cell_text (log->level));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_LOG, *(const guint32 *) item };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->logs.len > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->logs.len && !tl_run_should_stop (run, i); i++)
    {
      const TlLog *log = get_log (run->snapshot, &i);

      if (tl_range_contains (run->range, log->time) && run->threads[log->thread]
          && tl_pattern_match (run->category, tl_trace_get_name (run->snapshot->trace, log->category)))
        *tl_table_add (run->table, guint32) = i;
    }

  tl_run_sort_by_time (run, get_time);
  return TRUE;
}

const TlReport tl_logs_report = {
  .name = "logs",
  .title = N_ ("Messages"),
  .summary = N_ ("Each log message"),
  .schema = { columns, sizeof (guint32), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY),
  .has_data = has_data,
  .run = collect,
};
