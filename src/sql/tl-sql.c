/* The connection, the list of tables, and copying them to a database. */

#include "config.h"

#include <glib/gi18n.h>

#include "reports/tl-reports.h"
#include "sql/tl-sql-private.h"

#define LONGEST_VALUE (64 << 20)
#define STEPS_BETWEEN_CHECKS 10000
#define SOURCE_PREFIX "source_"

static int
on_progress (void *cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

gboolean
tl_sql_connection_open (TlSqlConnection *self, const TlRun *run, const char *path, const char *prefix,
                        GError **error)
{
  *self = (TlSqlConnection){ .run = run, .lanes = g_array_new (FALSE, FALSE, sizeof (TlSqlLane)) };
  if (sqlite3_open_v2 (path, &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
    return tl_sql_connection_fail (self, error);

  /* Otherwise a misspelled column in double quotes would silently be a string. */
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_DQS_DML, FALSE, NULL);
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, FALSE, NULL);
  sqlite3_limit (self->handle, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_limit (self->handle, SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
  sqlite3_progress_handler (self->handle, STEPS_BETWEEN_CHECKS, on_progress, run->cancellable);
  sqlite3_drop_modules (self->handle, (const char *[]){ "json_each", "json_tree", NULL });

  tl_sql_add_row_tables (self, prefix);
  tl_sql_add_slice_tables (self, prefix);
  return TRUE;
}

void
tl_sql_connection_clear (TlSqlConnection *self)
{
  g_clear_pointer (&self->handle, sqlite3_close);
  g_clear_pointer (&self->lanes, g_array_unref);
  g_clear_error (&self->failure);
}

gboolean
tl_sql_connection_fail (TlSqlConnection *self, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->run->cancellable, error))
    return FALSE;

  if (self->failure != NULL)
    g_propagate_error (error, g_steal_pointer (&self->failure));
  else
    g_set_error_literal (error, TL_ERROR,
                         sqlite3_errcode (self->handle) == SQLITE_ERROR ? TL_ERROR_USAGE
                                                                        : TL_ERROR_UNREADABLE,
                         sqlite3_errmsg (self->handle));
  return FALSE;
}

gboolean
tl_sql_connection_check_data (const TlSqlConnection *self, const TlReport *report)
{
  TlTable *result = self->run->table;

  if (tl_report_has_data (report, self->run->snapshot))
    return TRUE;

  if (result != NULL && result->lacked_table == NULL)
    {
      g_autofree char *name = tl_sql_dup_table_name (report);

      result->lacked_table = tl_pool_intern (&result->strings, name);
      tl_table_add_remark (result, _ ("The trace has no data for the table %s."), name);
    }
  return FALSE;
}

char *
tl_sql_dup_table_name (const TlReport *report)
{
  return g_strdelimit (g_strdup (report->name), "-", '_');
}

/* Values are as a report prints them in CSV, except that a truth value is 0 or 1. */
void
tl_sql_return_cell (sqlite3_context *context, TlCell cell, TlUnit unit)
{
  if (cell.kind == TL_CELL_NULL)
    sqlite3_result_null (context);
  else if (tl_cell_is_text (cell))
    sqlite3_result_text (context, cell.text, -1,
                         cell.kind == TL_CELL_TEXT ? SQLITE_STATIC : SQLITE_TRANSIENT);
  else if (unit == TL_UNIT_ADDRESS)
    sqlite3_result_text (context, tl_cell_to_string (cell, unit), -1, g_free);
  else if (cell.kind == TL_CELL_REAL || (cell.kind == TL_CELL_UNSIGNED && cell.integer < 0))
    sqlite3_result_double (context, tl_cell_to_double (cell));
  else
    sqlite3_result_int64 (context, cell.integer);
}

GStrv
tl_sql_list_tables (const TlSnapshot *snapshot)
{
  GPtrArray *list = g_ptr_array_new ();

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      if (!tl_report_has_data (*report, snapshot) || (*report)->names_columns)
        continue;

      g_ptr_array_add (list, tl_sql_dup_table_name (*report));
      g_ptr_array_add (list, *report == &tl_slices_report ? g_strdup (TL_SQL_SLICE_COLUMNS)
                                                          : tl_sql_dup_report_columns (*report));
      if (*report == &tl_slices_report)
        {
          g_ptr_array_add (list, g_strdup ("args"));
          g_ptr_array_add (list, g_strdup (TL_SQL_ARGUMENT_COLUMNS));
        }
    }

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    if (snapshot->tables[id].len > (guint32) tl_tables[id]->has_none_row)
      {
        g_ptr_array_add (list, g_strconcat (TL_SQL_MODEL_PREFIX, tl_tables[id]->name, NULL));
        g_ptr_array_add (list, tl_sql_dup_model_columns (tl_tables[id]));
      }

  g_ptr_array_add (list, NULL);
  return (GStrv) g_ptr_array_free (list, FALSE);
}

/* These reports are about this machine or its user, and not about the run. */
static gboolean
is_private (const TlReport *report)
{
  return report == &tl_environment_report || report == &tl_symbol_search_report
         || report == &tl_instructions_report;
}

static gboolean
execute (TlSqlConnection *self, const char *sql, GError **error)
{
  return sqlite3_exec (self->handle, sql, NULL, NULL, NULL) == SQLITE_OK
         || tl_sql_connection_fail (self, error);
}

static gboolean
copy_table (TlSqlConnection *self, const char *name, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("CREATE TABLE \"%s\" AS SELECT * FROM " SOURCE_PREFIX "%s", name, name);

  return execute (self, sql, error);
}

gboolean
tl_sql_write_database (const TlRun *run, const char *path, GError **error)
{
  g_autoptr (TlQuery) no_options = tl_query_new ();
  g_auto (TlSqlConnection) self = { 0 };

  if (!tl_sql_connection_open (&self, run, path, SOURCE_PREFIX, error)
      || !execute (&self, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF", error))
    return FALSE;

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autofree char *name = tl_sql_dup_table_name (*report);

      if (tl_report_has_data (*report, run->snapshot) && !(*report)->names_columns && !is_private (*report)
          && tl_report_check (*report, no_options, &(TlArrangement){ 0 }, NULL)
          && !copy_table (&self, name, error))
        return FALSE;
    }

  return !tl_snapshot_has_slices (run->snapshot) || copy_table (&self, "args", error);
}
