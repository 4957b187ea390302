#include <glib/gi18n.h>

#include "base/text/tl-pattern.h"
#include "query/tl-row-cursor.h"
#include "reports/tl-reports.h"

static TlTone
get_level_tone (TlCell cell)
{
  if (cell.text == tl_log_level_names[TL_LOG_FATAL] || cell.text == tl_log_level_names[TL_LOG_ERROR])
    return TL_TONE_BAD;

  return cell.text == tl_log_level_names[TL_LOG_WARNING] ? TL_TONE_WARNING : TL_TONE_QUIET;
}

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_ROW_FIELD (TlLog, time) },
  { "text", N_ ("Message"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_ROW_FIELD (TlLog, text) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_ROW_FIELD (TlLog, thread) },
  { "category", N_ ("Category"), TL_UNIT_TEXT, TL_ROW_FIELD (TlLog, category) },
  { "level", N_ ("Level"), TL_UNIT_TEXT, TL_ROW_FIELD (TlLog, level), .names = tl_log_level_names,
    .get_tone = get_level_tone },
  { NULL },
};

typedef struct
{
  const char *name;
  guint64 count;
} Category;

static const TlColumnSpec category_columns[] = {
  { "name", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Category, name) },
  { "count", N_ ("Messages"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Category, count) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_LOG, *(const guint32 *) item };
}

static gboolean
read_level (const TlQuery *query, guint *level, GError **error)
{
  *level = TL_LOG_UNKNOWN;
  return !tl_query_has (query, TL_OPTION_LEVEL)
         || tl_query_get_choice (query, TL_OPTION_LEVEL, tl_log_level_names, level, error);
}

static gboolean
check (const TlQuery *query, GError **error)
{
  guint level;

  return read_level (query, &level, error);
}

static gboolean
takes (const TlRun *run, gconstpointer row, gconstpointer least_severe)
{
  const TlLog *log = row;
  guint level = *(const guint *) least_severe;

  return log->level <= level
         && (log->level != TL_LOG_SILENT || level == TL_LOG_SILENT || level == TL_LOG_UNKNOWN)
         && tl_pattern_match (run->category, tl_trace_get_name (run->snapshot->trace, log->category));
}

static gboolean
collect (TlRun *run, GError **error)
{
  guint level;

  if (!read_level (run->query, &level, error))
    return FALSE;
  tl_run_list_rows (run, takes, &level);
  return TRUE;
}

static gboolean
collect_categories (TlRun *run, GError **error)
{
  g_auto (TlIdMap) by_name = { 0 };

  for (guint32 i = 0; i < run->snapshot->logs.len && !tl_run_should_stop (run, i); i++)
    {
      const char *name =
          tl_trace_get_name (run->snapshot->trace, tl_rows_get (run->snapshot->logs, TlLog, i)->category);
      Category *category = tl_vector_find_or_add (&run->table->items, &by_name, (guintptr) name, NULL);

      category->name = name;
      category->count++;
    }
  return TRUE;
}

const TlReport tl_log_categories_report = {
  .name = "log-categories",
  .title = N_ ("Categories"),
  .summary = N_ ("Each category of log message"),
  .schema = { category_columns, sizeof (Category) },
  .default_sort = "name",
  .data = &tl_logs_table,
  .run = collect_categories,
};

const TlReport tl_logs_report = {
  .name = "logs",
  .title = N_ ("Messages"),
  .summary = N_ ("Each log message"),
  .schema = { columns, sizeof (guint32), get_subject, .table = &tl_logs_table },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY) | TL_TAKES (LEVEL),
  .is_listing = TRUE,
  .data = &tl_logs_table,
  .check = check,
  .run = collect,
};
