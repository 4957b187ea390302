#include <glib/gi18n.h>

#include "base/text/tl-pattern.h"
#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME },  { "text", N_ ("Message"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT }, { "category", N_ ("Category"), TL_UNIT_TEXT },
  { "level", N_ ("Level"), TL_UNIT_TEXT },   { NULL },
};

static const TlColumnSpec category_columns[] = {
  { "name", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "count", N_ ("Messages"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { NULL },
};

typedef struct
{
  const char *name;
  guint64 count;
} Category;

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
              tl_cell_text (tl_log_level_names[log->level]));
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
read_level (const TlQuery *query, guint *level, GError **error)
{
  *level = TL_LOG_UNKNOWN;
  return tl_query_get (query, TL_OPTION_LEVEL) == NULL
         || tl_query_get_choice (query, TL_OPTION_LEVEL, tl_log_level_names, level, error);
}

static gboolean
check (const TlQuery *query, GError **error)
{
  guint level;

  return read_level (query, &level, error);
}

static gboolean
collect (TlRun *run, GError **error)
{
  guint level;

  if (!read_level (run->query, &level, error))
    return FALSE;

  for (guint32 i = 0; i < run->snapshot->logs.len && !tl_run_should_stop (run, i); i++)
    {
      const TlLog *log = get_log (run->snapshot, &i);

      if (tl_when_contains (&run->when, log->time) && run->threads[log->thread] && log->level <= level
          && (log->level != TL_LOG_SILENT || level == TL_LOG_SILENT || level == TL_LOG_UNKNOWN)
          && tl_pattern_match (run->category, tl_trace_get_name (run->snapshot->trace, log->category)))
        *tl_table_add (run->table, guint32) = i;
    }

  tl_run_sort_by_time (run, get_time);
  return TRUE;
}

static void
fill_category (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Category *category = item;

  tl_row_set (row, tl_cell_text (category->name), tl_cell_uint (category->count));
}

static gboolean
collect_categories (TlRun *run, GError **error)
{
  g_auto (TlIdMap) rows = { 0 };

  for (guint32 i = 0; i < run->snapshot->logs.len && !tl_run_should_stop (run, i); i++)
    {
      const char *name = tl_trace_get_name (run->snapshot->trace, get_log (run->snapshot, &i)->category);
      guint32 row = tl_id_map_lookup (&rows, (guintptr) name);

      if (row == 0)
        {
          tl_table_add (run->table, Category)->name = name;
          tl_id_map_insert (&rows, (guintptr) name, row = run->table->items.len);
        }
      tl_vector_row (&run->table->items, Category, row - 1)->count++;
    }

  return TRUE;
}

const TlReport tl_log_categories_report = {
  .name = "log-categories",
  .title = N_ ("Categories"),
  .summary = N_ ("Each category of log message"),
  .schema = { category_columns, sizeof (Category), fill_category },
  .default_sort = "name",
  .hint = "logs",
  .has_data = has_data,
  .run = collect_categories,
};

const TlReport tl_logs_report = {
  .name = "logs",
  .title = N_ ("Messages"),
  .summary = N_ ("Each log message"),
  .schema = { columns, sizeof (guint32), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY) | TL_TAKES (LEVEL),
  .is_listing = TRUE,
  .has_data = has_data,
  .check = check,
  .run = collect,
};
