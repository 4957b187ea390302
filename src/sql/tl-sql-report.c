/* Runs one statement that may only read, and makes a table of its result. */

#include "config.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql-private.h"
#include "table/tl-cell-table.h"

/* Which columns of a result say what a row is about. Each may be -1. */
typedef struct
{
  int slice, start, duration;
} Links;

/* SQLite itself writes to its schema when it declares a virtual table. */
static int
authorize (void *unused, int action, const char *first, const char *second, const char *database,
           const char *view)
{
  switch (action)
    {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      return g_str_equal (second, "load_extension") || g_str_equal (second, "fts3_tokenizer") ? SQLITE_DENY
                                                                                              : SQLITE_OK;
    case SQLITE_UPDATE:
      return g_str_equal (first, "sqlite_master") ? SQLITE_IGNORE : SQLITE_DENY;
    default:
      return SQLITE_DENY;
    }
}

static gboolean
refuse (GError **error, const char *message)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_USAGE, message);
  return FALSE;
}

/* SQLite gives no position for a table that does not exist, so the name is searched for. */
static int
find_mistake (sqlite3 *handle, const char *sql)
{
  const char *message = sqlite3_errmsg (handle), *found;

  if (sqlite3_error_offset (handle) >= 0)
    return MIN (sqlite3_error_offset (handle), (int) strlen (sql));

  found = g_str_has_prefix (message, "no such ") && strstr (message, ": ") != NULL
              ? strstr (sql, strstr (message, ": ") + 2)
              : NULL;
  if (found != NULL)
    return (int) (found - sql);
  return g_str_equal (message, "incomplete input") ? (int) strlen (sql) : -1;
}

static gboolean
explain_mistake (sqlite3 *handle, const char *sql, GError **error)
{
  int offset = find_mistake (handle, sql);
  const char *line_start = sql;
  guint line = 1;

  if (sqlite3_errcode (handle) == SQLITE_AUTH)
    return refuse (error, _ ("only a SELECT statement is allowed"));
  if (offset < 0)
    return refuse (error, sqlite3_errmsg (handle));

  for (const char *at = sql; at < sql + offset; at++)
    if (*at == '\n')
      {
        line++;
        line_start = at + 1;
      }

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("%s, at line %u, column %u"), sqlite3_errmsg (handle),
               line, (guint) g_utf8_pointer_to_offset (line_start, sql + offset) + 1);
  return FALSE;
}

static gboolean
prepare (sqlite3 *handle, const char *sql, sqlite3_stmt **statement, GError **error)
{
  g_autoptr (sqlite3_stmt) second = NULL;
  const char *rest;

  sqlite3_set_authorizer (handle, authorize, NULL);
  if (sqlite3_prepare_v2 (handle, sql, -1, statement, &rest) != SQLITE_OK)
    return explain_mistake (handle, sql, error);
  if (*statement == NULL || !sqlite3_stmt_readonly (*statement) || sqlite3_column_count (*statement) == 0)
    return refuse (error, _ ("only a SELECT statement is allowed"));
  if (sqlite3_prepare_v2 (handle, rest, -1, &second, NULL) != SQLITE_OK || second != NULL)
    return refuse (error, _ ("only one statement is allowed"));
  if (sqlite3_column_count (*statement) > TL_MAX_COLUMNS)
    return refuse (error, _ ("a result can have at most 32 columns"));
  return TRUE;
}

static gboolean
is_plain_name (const char *name)
{
  return name[strspn (name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
}

TlUnit
tl_sql_guess_unit (const char *name)
{
  if (g_str_equal (name, "start_ns") || g_str_equal (name, "time_ns") || g_str_equal (name, "end_ns"))
    return TL_UNIT_TIME;
  if (is_plain_name (name) && g_str_has_suffix (name, "_ns"))
    return TL_UNIT_DURATION;
  return is_plain_name (name) && g_str_has_suffix (name, "bytes") ? TL_UNIT_BYTES : TL_UNIT_PLAIN;
}

/* JSON cannot hold two values under one key, so a name that repeats gets a number. */
static char *
dup_column_name (sqlite3_stmt *statement, int index)
{
  const char *name = sqlite3_column_name (statement, index);

  for (int i = 0; i < index; i++)
    if (g_str_equal (sqlite3_column_name (statement, i), name))
      return g_strdup_printf ("%s:%d", name, index + 1);
  return g_strdup (name);
}

static Links
describe_columns (TlTable *table, sqlite3_stmt *statement)
{
  TlColumnSpec columns[TL_MAX_COLUMNS];
  Links links = { -1, -1, -1 };
  int count = sqlite3_column_count (statement);

  for (int i = 0; i < count; i++)
    {
      g_autofree char *distinct = dup_column_name (statement, i);
      const char *name = tl_pool_intern (&table->strings, distinct);

      columns[i] = (TlColumnSpec){ name, name, tl_sql_guess_unit (sqlite3_column_name (statement, i)),
                                   g_str_equal (name, "name") ? TL_COLUMN_NAME : 0 };
      if (links.slice < 0 && g_strcmp0 (sqlite3_column_decltype (statement, i), TL_SQL_SLICE_ID) == 0)
        links.slice = i;
      if (links.start < 0 && columns[i].unit == TL_UNIT_TIME)
        links.start = i;
      if (g_str_equal (name, "duration_ns"))
        links.duration = i;
    }

  tl_table_hold_cells (table, columns, count);
  return links;
}

static TlCell
read_cell (TlTable *table, sqlite3_stmt *statement, int column)
{
  switch (sqlite3_column_type (statement, column))
    {
    case SQLITE_NULL:
      return TL_NULL_CELL;
    case SQLITE_INTEGER:
      return tl_cell_int (sqlite3_column_int64 (statement, column));
    case SQLITE_FLOAT:
      return tl_cell_real (sqlite3_column_double (statement, column));
    default:
      return tl_table_keep_cell (table,
                                 tl_cell_text ((const char *) sqlite3_column_text (statement, column)));
    }
}

static gboolean
get_time (const TlCellRow *row, int column, gint64 *time)
{
  double value =
      column >= 0 && !tl_cell_is_text (row->cells[column]) ? tl_cell_to_double (row->cells[column]) : 0;

  *time = (gint64) CLAMP (value, (double) -TL_TIME_REACH, (double) TL_TIME_REACH);
  return column >= 0 && row->cells[column].kind != TL_CELL_NULL && !tl_cell_is_text (row->cells[column]);
}

static void
link_row (const TlSqlConnection *connection, Links links, TlCellRow *row)
{
  gint64 start, duration;

  if (links.slice >= 0 && row->cells[links.slice].kind == TL_CELL_SIGNED)
    row->subject = tl_sql_find_slice (connection, row->cells[links.slice].integer);
  if (row->subject.kind == TL_SUBJECT_NONE && get_time (row, links.start, &start))
    {
      get_time (row, links.duration, &duration);
      start += connection->run->snapshot->origin;
      row->span = (TlRange){ start, start + MAX (duration, 1) };
    }
}

/* SQL types values and not columns. A column with any text is text, and one with any fraction sorts as real
 * numbers. */
static void
settle_units (TlTable *table, guint32 with_text, guint32 with_reals)
{
  TlColumnSpec *columns = tl_table_edit_columns (table);

  for (guint i = 0; i < table->n_columns; i++)
    {
      if (with_text >> i & 1)
        columns[i].unit = TL_UNIT_TEXT;

      for (guint32 index = 0; with_reals >> i & 1 && columns[i].unit != TL_UNIT_TEXT
                              && columns[i].unit != TL_UNIT_PLAIN && index < table->items.len;
           index++)
        {
          TlCell *cell = &tl_vector_row (&table->items, TlCellRow, index)->cells[i];

          if (cell->kind == TL_CELL_SIGNED)
            *cell = tl_cell_real ((double) cell->integer);
        }
    }
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlSqlConnection) connection = { 0 };
  g_autoptr (sqlite3_stmt) statement = NULL;
  guint32 with_text = 0, with_reals = 0;
  TlTable *table = run->table;
  Links links;
  int status;

  if (!tl_sql_connection_open (&connection, run, ":memory:", "", error)
      || !prepare (connection.handle, tl_query_get (run->query, TL_OPTION_SQL), &statement, error))
    return FALSE;

  links = describe_columns (table, statement);
  while ((status = sqlite3_step (statement)) == SQLITE_ROW && table->items.len < run->max_rows)
    {
      TlCellRow *row = tl_table_add (table, TlCellRow);

      for (guint i = 0; i < table->n_columns; i++)
        {
          row->cells[i] = read_cell (table, statement, (int) i);
          with_text |= (guint32) tl_cell_is_text (row->cells[i]) << i;
          with_reals |= (guint32) (row->cells[i].kind == TL_CELL_REAL) << i;
        }
      link_row (&connection, links, row);
      if (!tl_pages_check (error))
        return FALSE;
    }

  table->is_cut = status == SQLITE_ROW;
  settle_units (table, with_text, with_reals);
  return status == SQLITE_ROW || status == SQLITE_DONE || tl_sql_connection_fail (&connection, error);
}

/* A statement is compiled against the tables alone, so its mistakes show before any trace is loaded. */
char *
tl_sql_dup_last_column (const TlQuery *query, GError **error)
{
  const char *sql = tl_query_get (query, TL_OPTION_SQL);
  g_auto (TlSqlConnection) connection = { 0 };
  g_autoptr (sqlite3_stmt) statement = NULL;
  TlRun run = { .query = query };

  if (!tl_sql_connection_open (&connection, &run, ":memory:", "", error)
      || !prepare (connection.handle, sql != NULL ? sql : "", &statement, error))
    return NULL;
  return dup_column_name (statement, sqlite3_column_count (statement) - 1);
}

static gboolean
check (const TlQuery *query, GError **error)
{
  g_autofree char *column = tl_sql_dup_last_column (query, error);

  return column != NULL;
}

/* This goes by the names in the text, so it may say yes without need. */
static gboolean
needs_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  g_autofree char *sql = g_ascii_strdown (tl_query_get (query, TL_OPTION_SQL), -1);

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autofree char *name = tl_sql_dup_table_name (*report);

      if ((*report)->needs_symbols != NULL && strstr (sql, name) != NULL)
        return TRUE;
    }

  return strstr (sql, "--stack") != NULL;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return TRUE;
}

static const TlColumnSpec no_columns[] = { { NULL } };

const TlReport tl_sql_report = {
  .name = "query",
  .title = N_ ("Query"),
  .summary = N_ ("The result of a query"),
  .schema = { no_columns },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (SQL) | TL_TAKES (SKIP_FRAMES),
  .lists_modules = TRUE,
  .names_columns = TRUE,
  .has_data = has_data,
  .needs_symbols = needs_symbols,
  .check = check,
  .run = collect,
};
