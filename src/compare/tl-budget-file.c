#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-units.h"
#include "compare/tl-budget.h"
#include "compare/tl-comparison.h"
#include "query/tl-query-parse.h"
#include "query/tl-query-time.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql.h"

static const char *const limit_keys[] = { "max", "min", "max-increase", "max-decrease" };

static const TlColumnSpec row_count = { "count", NULL, TL_UNIT_COUNT, TL_COLUMN_METRIC };

static void
budget_free (gpointer data)
{
  TlBudget *self = data;

  g_free (self->name);
  g_free ((char *) self->result_column.name);
  tl_query_free (self->query);
  g_free (self);
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE, message);
  return FALSE;
}

const TlColumnSpec *
tl_budget_get_column (const TlBudget *self)
{
  if (self->result_column.name != NULL)
    return &self->result_column;
  return self->column == TL_COUNTS_ROWS ? &row_count : &self->report->schema.columns[self->column];
}

static gboolean
read_report (TlBudget *self, const char *value, GError **error)
{
  return value != NULL ? (self->report = tl_report_find (value, error)) != NULL
                       : refuse (error, _ ("It is missing."));
}

static gboolean
read_column (TlBudget *self, const char *value, GError **error)
{
  const char *names[TL_MAX_COLUMNS + 1] = { NULL };
  const TlColumnSpec *columns = self->report->schema.columns;

  if (value == NULL)
    return refuse (error, _ ("It is missing."));
  for (guint i = 0, n_names = 0; columns[i].name != NULL; i++)
    if (tl_unit_is_numeric (columns[i].unit) && g_str_equal (names[n_names++] = columns[i].name, value))
      {
        self->column = i;
        self->sums_rows = (columns[i].flags & (TL_COLUMN_METRIC | TL_COLUMN_STATISTIC)) == TL_COLUMN_METRIC;
        return TRUE;
      }
  self->column = TL_COUNTS_ROWS;
  self->sums_rows = g_str_equal (value, row_count.name);
  if (!self->sums_rows)
    tl_error_set_unknown (error, _ ("column"), value, names);
  return self->sums_rows;
}

/* Each row of the result is held to the limits, in the column that is named or else in the last. */
static gboolean
read_query (TlBudget *self, const char *sql, const char *column, GError **error)
{
  g_autofree char *last = NULL;

  self->report = &tl_sql_report;
  tl_query_set (self->query, TL_OPTION_SQL, sql);
  if ((last = tl_sql_dup_last_column (self->query, error)) == NULL)
    return FALSE;
  self->result_column.name = g_strdup (column != NULL ? column : last);
  self->result_column.unit = tl_sql_guess_unit (self->result_column.name);
  return TRUE;
}

static gboolean
read_switch (const char *value, const char *no, const char *yes, gboolean *is_on, GError **error)
{
  *is_on = g_ascii_strcasecmp (value, yes) == 0;
  if (*is_on || g_ascii_strcasecmp (value, no) == 0)
    return TRUE;
  tl_error_set_unknown (error, _ ("value"), value, (const char *[]){ no, yes, NULL });
  return FALSE;
}

/* A weight is a time in some traces and a count or a size in others, so it takes any unit. */
static gboolean
read_limit (TlBudget *self, TlLimitKind kind, const char *value, GError **error)
{
  const TlColumnSpec *column = tl_budget_get_column (self);
  TlLimit *limit = &self->limits[kind];
  gboolean is_time = column->unit == TL_UNIT_DURATION || column->unit == TL_UNIT_TIME;
  gint64 time = 0;
  guint64 size = 0;
  char *unit;

  *limit = (TlLimit){ TRUE, .amount = g_ascii_strtod (value, &unit) };
  if (unit == value || !isfinite (limit->amount))
    return refuse (error, _ ("It must start with a number."));
  unit += strspn (unit, " ");
  limit->is_share = g_str_equal (unit, "%") && kind >= TL_LIMIT_INCREASE;
  if (limit->is_share || (g_str_equal (unit, "%") && column->unit == TL_UNIT_PERCENT)
      || (*unit == '\0' && (limit->amount == 0 || !g_str_has_suffix (column->name, "_ns"))))
    return TRUE;
  if (!is_time && column->unit != TL_UNIT_BYTES)
    return refuse (error, _ ("This column takes a plain number."));
  if (is_time ? !tl_parse_duration (value, &time, error) : !tl_parse_bytes (value, &size, error))
    return FALSE;
  limit->amount = is_time ? (double) time : (double) size;
  return TRUE;
}

static gboolean
takes (const TlBudget *self, TlOption option)
{
  return option == TL_OPTION_PER
         || (tl_report_takes (self->report, option) && option != TL_OPTION_SORT && option != TL_OPTION_LIMIT);
}

/* An option that can be given several times has its values between semicolons. */
static gboolean
read_option (TlBudget *self, TlOption option, const char *value, GError **error)
{
  g_auto (GStrv) values =
      g_strsplit (value, ";", option == TL_OPTION_AT || option == TL_OPTION_SKIP_FRAMES ? -1 : 1);
  gboolean is_on = TRUE;

  if (tl_option_specs[option].argument == NULL && !read_switch (value, "false", "true", &is_on, error))
    return FALSE;
  for (guint i = 0; is_on && values[i] != NULL; i++)
    if (!tl_query_parse (self->query, option, g_strstrip (values[i]), error))
      return FALSE;
  return tl_query_resolve_range (self->query, NULL, &(TlRange){ 0 }, error);
}

static gboolean
read_key (TlBudget *self, const char *key, const char *value, GError **error)
{
  const char *known[TL_N_LIMITS + TL_N_OPTIONS + 6] = { "report", "column", "rows", "beyond-noise",
                                                        "allow-absent" };
  guint n_known = 5;

  if (g_str_equal (key, "report") || g_str_equal (key, "column"))
    return TRUE;
  if (g_str_equal (key, "rows"))
    return read_switch (value, "each", "sum", &self->sums_rows, error);
  if (g_str_equal (key, "beyond-noise"))
    return read_switch (value, "false", "true", &self->ignores_noise, error);
  if (g_str_equal (key, "allow-absent"))
    return read_switch (value, "false", "true", &self->may_be_absent, error);
  for (guint kind = 0; kind < TL_N_LIMITS; kind++)
    if (g_str_equal (key, known[n_known++] = limit_keys[kind]))
      return read_limit (self, kind, value, error);
  for (guint option = 0; option < TL_N_OPTIONS; option++)
    if (takes (self, option) && g_str_equal (key, known[n_known++] = tl_option_specs[option].name))
      return read_option (self, option, value, error);
  tl_error_set_unknown (error, _ ("key"), key, known);
  return FALSE;
}

/* Returns the key that is at fault, or NULL. */
static const char *
check_whole (TlBudget *self, GError **error)
{
  if (!self->limits[TL_LIMIT_MAX].is_set && !self->limits[TL_LIMIT_MIN].is_set && !tl_budget_needs_base (self)
      && !refuse (error, _ ("It is missing, as is any other limit.")))
    return "max";
  if (self->ignores_noise && (self->sums_rows || !self->report->is_noisy || !tl_budget_needs_base (self))
      && !refuse (error,
                  _ ("It needs rows=each, a limit that is relative to the base, and a report of times.")))
    return "beyond-noise";
  if (self->report == &tl_sql_report)
    {
      self->sums_rows |= tl_budget_needs_base (self);
      return NULL;
    }

  if (tl_budget_needs_base (self) && !self->sums_rows)
    {
      tl_query_set (self->query, TL_OPTION_METRIC, tl_budget_get_column (self)->name);
      return tl_comparison_check (self->report, self->query, error) ? NULL : "rows";
    }
  return tl_report_check (self->report, self->query, &(TlArrangement){ 0 }, error) ? NULL : "report";
}

static char *
dup_value (GKeyFile *file, const char *group, const char *key)
{
  char *value = g_key_file_get_value (file, group, key, NULL);

  return value != NULL ? g_strstrip (value) : NULL;
}

static gboolean
read_budget (TlBudget *self, GKeyFile *file, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (file, self->name, NULL, NULL);
  g_autofree char *report = dup_value (file, self->name, "report");
  g_autofree char *column = dup_value (file, self->name, "column");
  g_autofree char *sql = report == NULL ? dup_value (file, self->name, "query") : NULL;
  const char *wrong = NULL;

  if (sql != NULL)
    wrong = read_query (self, sql, column, error) ? NULL : "query";
  else if (!read_report (self, report, error))
    wrong = "report";
  else if (!read_column (self, column, error))
    wrong = "column";

  for (guint i = 0; wrong == NULL && keys[i] != NULL; i++)
    {
      g_autofree char *value = dup_value (file, self->name, keys[i]);

      if (g_strv_contains ((const char *const *) keys + i + 1, keys[i])
              ? !refuse (error, _ ("It is there twice."))
              : !read_key (self, keys[i], value, error))
        wrong = keys[i];
    }
  if (wrong != NULL || (wrong = check_whole (self, error)) != NULL)
    g_prefix_error (error, _ ("[%s], key “%s”: "), self->name, wrong);
  return wrong == NULL;
}

/* GKeyFile merges groups of one name, which would lose a budget. */
static gboolean
check_names (TlCursor text, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  while (tl_cursor_more (&text))
    {
      g_autofree char *line = g_strstrip (tl_cursor_dup_text (tl_cursor_split_line (&text)));

      if (*line == '[' && !g_hash_table_add (seen, g_strdup (line)))
        {
          g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("Two budgets have the same name, %s."), line);
          return FALSE;
        }
    }
  return g_hash_table_size (seen) > 0 || refuse (error, _ ("It has no budgets."));
}

GPtrArray *
tl_budgets_parse (TlCursor text, GError **error)
{
  g_autoptr (GPtrArray) budgets = g_ptr_array_new_with_free_func (budget_free);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_auto (GStrv) groups = NULL;
  gsize n_groups;

  tl_cursor_skip (&text, TL_UTF8_BOM);
  if (!g_utf8_validate_len ((const char *) text.at, tl_cursor_left (&text), NULL)
      && !refuse (error, _ ("It is not UTF-8 text.")))
    return NULL;
  if (!g_key_file_load_from_data (file, (const char *) text.at, tl_cursor_left (&text),
                                  G_KEY_FILE_KEEP_TRANSLATIONS, error))
    return NULL;
  groups = g_key_file_get_groups (file, &n_groups);
  if (!check_names (text, error))
    return NULL;

  for (gsize i = 0; i < n_groups; i++)
    {
      TlBudget *budget = g_new (TlBudget, 1);

      *budget = (TlBudget){ g_strdup (groups[i]), .query = tl_query_new () };
      g_ptr_array_add (budgets, budget);
      if (!read_budget (budget, file, error))
        return NULL;
    }
  return g_steal_pointer (&budgets);
}
