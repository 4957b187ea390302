/* The virtual tables of the reports and of the model's tables.
 *
 * A report runs once for a statement. A table that is searched more than once, as in a join, gets an index on
 * the column that is searched. */

#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/system/tl-pages.h"
#include "model/tl-arguments.h"
#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql-private.h"

/* A plan is these flags, and above them the column that is searched. The arguments come in this order. */
enum
{
  PLAN_HAS_OPTIONS = 1 << 0,
  PLAN_IS_EQUAL = 1 << 1,
  PLAN_HAS_LOW = 1 << 2,
  PLAN_HAS_HIGH = 1 << 3,
  PLAN_COLUMN_SHIFT = 4
};

#define ASSUMED_ROWS 100000

/* A join can run a report with new options for each row. */
#define LONGEST_REMARK 500

/* One of `report` and `model` is set. */
typedef struct
{
  TlSqlConnection *connection;
  const TlReport *report;
  const TlTableInfo *model;
} Source;

/* The rows of a source, for one set of options. */
typedef struct
{
  TlTable *table; /* a report's, or NULL if it has no data */
  guint32 first, end;
  guint n_searches;
  TlSortItem *indexes[TL_MAX_COLUMNS];
} Rows;

typedef struct
{
  sqlite3_vtab base;
  Source source;
  guint n_columns;
  const TlFieldInfo
      *fields[TL_MAX_COLUMNS]; /* of a model's table, by column. That of the row's number is NULL */
  GHashTable *rows_by_options;
} Table;

typedef struct
{
  sqlite3_vtab_cursor base;
  const char *options;
  Rows *rows;
  const TlSortItem *index; /* or NULL, to go through the rows themselves */
  guint32 position, end;
  TlRow row;
} Cursor;

static gboolean
is_column (const TlFieldInfo *field)
{
  return field->type != TL_TYPE_BLOB && !field->is_internal && strchr (field->name, '[') == NULL;
}

char *
tl_sql_dup_report_columns (const TlReport *report)
{
  GString *names = g_string_new (NULL);

  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL; column++)
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", column->name);
  return g_string_free (names, FALSE);
}

char *
tl_sql_dup_model_columns (const TlTableInfo *table)
{
  GString *names = g_string_new ("row_id");

  for (const TlFieldInfo *field = table->fields; field->name != NULL; field++)
    if (is_column (field))
      g_string_append_printf (names, ", %s", field->name);
  return g_strdelimit (g_string_free (names, FALSE), ".", '_');
}

static void
rows_free (gpointer data)
{
  Rows *self = data;

  g_clear_pointer (&self->table, tl_table_unref);
  for (guint i = 0; i < TL_MAX_COLUMNS; i++)
    tl_pages_free (self->indexes[i]);
  g_free (self);
}

/* The hidden last column makes a report a function of its options: allocations('--by=function'). */
static int
on_connect (sqlite3 *handle, void *data, int argc, const char *const *argv, sqlite3_vtab **vtab,
            char **message)
{
  const Source *source = data;
  g_autofree char *names = source->report != NULL ? tl_sql_dup_report_columns (source->report)
                                                  : tl_sql_dup_model_columns (source->model);
  g_autoptr (GString) sql = g_string_new (names);
  Table *self;
  guint n_columns = g_string_replace (sql, ", ", "\", \"", 0) + 1;
  int status;

  g_assert (n_columns <= TL_MAX_COLUMNS);
  g_string_append (g_string_prepend (sql, "CREATE TABLE x (\""), "\", report_options HIDDEN)");
  if ((status = sqlite3_declare_vtab (handle, sql->str)) != SQLITE_OK)
    return status;

  self = g_new (Table, 1);
  *self = (Table){ .source = *source,
                   .n_columns = n_columns,
                   .rows_by_options = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, rows_free) };
  for (guint i = 0, column = 1; source->model != NULL && source->model->fields[i].name != NULL; i++)
    if (is_column (&source->model->fields[i]))
      self->fields[column++] = &source->model->fields[i];

  *vtab = &self->base;
  return SQLITE_OK;
}

static int
on_disconnect (sqlite3_vtab *vtab)
{
  g_hash_table_unref (((Table *) vtab)->rows_by_options);
  g_free (vtab);
  return SQLITE_OK;
}

static int
get_plan_flag (sqlite3_index_info *info, int index)
{
  switch (info->aConstraint[index].op)
    {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      return g_ascii_strcasecmp (sqlite3_vtab_collation (info, index), "BINARY") == 0 ? PLAN_IS_EQUAL : 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
      return PLAN_HAS_LOW;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      return PLAN_HAS_HIGH;
    default:
      return 0;
    }
}

static int
find_constraint (sqlite3_index_info *info, int column, int flag)
{
  for (int i = 0; i < info->nConstraint; i++)
    if (info->aConstraint[i].usable && info->aConstraint[i].iColumn == column
        && get_plan_flag (info, i) == flag)
      return i;
  return -1;
}

/* How much a search of @column narrows the rows. */
static int
rate_column (sqlite3_index_info *info, int column)
{
  return find_constraint (info, column, PLAN_IS_EQUAL) >= 0
             ? 3
             : (find_constraint (info, column, PLAN_HAS_LOW) >= 0)
                   + (find_constraint (info, column, PLAN_HAS_HIGH) >= 0);
}

/* An index may give too many rows, so SQLite checks each constraint again. */
static int
on_best_index (sqlite3_vtab *vtab, sqlite3_index_info *info)
{
  static const int shares[] = { 1, 3, 100, 10000 };
  int n_columns = (int) ((Table *) vtab)->n_columns, n_arguments = 0, best = 0;
  int options = find_constraint (info, n_columns, PLAN_IS_EQUAL);

  for (int i = 0; i < info->nConstraint; i++)
    if (info->aConstraint[i].iColumn == n_columns && !info->aConstraint[i].usable && options < 0)
      return SQLITE_CONSTRAINT;

  if (options >= 0)
    {
      info->idxNum = PLAN_HAS_OPTIONS;
      info->aConstraintUsage[options] = (struct sqlite3_index_constraint_usage){ ++n_arguments, TRUE };
    }

  for (int column = 1; column < n_columns; column++)
    best = rate_column (info, column) > rate_column (info, best) ? column : best;
  for (int flag = PLAN_IS_EQUAL; flag <= PLAN_HAS_HIGH && !(info->idxNum & PLAN_IS_EQUAL); flag <<= 1)
    if (find_constraint (info, best, flag) >= 0)
      {
        info->idxNum |= flag;
        info->aConstraintUsage[find_constraint (info, best, flag)].argvIndex = ++n_arguments;
      }

  info->idxNum |= best << PLAN_COLUMN_SHIFT;
  info->estimatedRows = ASSUMED_ROWS / shares[rate_column (info, best)];
  info->estimatedCost = (double) info->estimatedRows;
  return SQLITE_OK;
}

/* Reads "--NAME=VALUE", "--NAME VALUE" or "--NAME" at @words, and moves past it. */
static gboolean
read_option (const TlReport *report, TlQuery *query, char ***words, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (*(*words)++, "=", 2);

  for (TlOption option = 0; option < TL_N_OPTIONS && parts[0] != NULL && g_str_has_prefix (parts[0], "--");
       option++)
    if (tl_report_takes (report, option)
        && g_str_equal (parts[0] + strlen ("--"), tl_option_specs[option].name))
      {
        const char *value = parts[1] == NULL && tl_option_specs[option].argument != NULL && **words != NULL
                                ? *(*words)++
                                : parts[1];

        return tl_query_parse (query, option, value != NULL ? value : "", error);
      }

  g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("“%s” is not an option of the report “%s”"),
               parts[0] != NULL ? parts[0] : "", report->name);
  return FALSE;
}

static void
pass_remark_on (TlTable *result, const char *remark)
{
  if (result != NULL && remark != NULL
      && (result->remark == NULL
          || (strlen (result->remark) < LONGEST_REMARK && strstr (result->remark, remark) == NULL)))
    tl_table_add_remark (result, "%s", remark);
}

/* A report without data is an empty table, so that one query serves many traces. */
static gboolean
run_report (const Source *source, const char *options, Rows *rows, GError **error)
{
  const TlRun *run = source->connection->run;
  g_autoptr (TlQuery) query = tl_query_new ();
  g_autoptr (GError) failure = NULL;
  g_auto (GStrv) words = NULL;

  if (!tl_sql_connection_check_data (source->connection, source->report))
    return TRUE;

  query->range = run->query->range;
  query->threads = run->query->threads != NULL ? g_array_ref (run->query->threads) : NULL;
  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (source->report->options & tl_sql_report.options & TL_OPTION_BIT (option))
      tl_query_copy_option (query, run->query, option);

  if (*options != '\0' && !g_shell_parse_argv (options, NULL, &words, error))
    return FALSE;
  for (char **word = words; word != NULL && *word != NULL;)
    if (!read_option (source->report, query, &word, error))
      return FALSE;

  rows->table =
      tl_report_run (source->report, (TlSnapshot *) run->snapshot, query, run->cancellable, &failure);
  if (rows->table != NULL)
    {
      rows->end = tl_table_get_n_rows (rows->table);
      pass_remark_on (run->table, rows->table->remark);
    }
  else if (*options != '\0' || !g_error_matches (failure, TL_ERROR, TL_ERROR_NO_DATA))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  return TRUE;
}

static gboolean
provide_rows (Table *table, const char *options, Cursor *cursor)
{
  const Source *source = &table->source;

  if (!g_hash_table_contains (table->rows_by_options, options))
    {
      Rows *rows = g_new0 (Rows, 1);

      g_hash_table_insert (table->rows_by_options, g_strdup (options), rows);
      if (source->model != NULL)
        *rows = (Rows){ .first = source->model->has_none_row,
                        .end = source->connection->run->snapshot->tables[source->model->id].len };
      else if (!run_report (source, options, rows,
                            source->connection->failure == NULL ? &source->connection->failure : NULL))
        return FALSE;
    }

  return g_hash_table_lookup_extended (table->rows_by_options, options, (gpointer *) &cursor->options,
                                       (gpointer *) &cursor->rows);
}

/* A reference to another table is the `row_id` there. */
static TlCell
get_model_cell (const Table *table, guint32 id, guint column, TlRow *scratch)
{
  const TlSnapshot *snapshot = table->source.connection->run->snapshot;
  gconstpointer row = tl_snapshot_get_row (snapshot, table->source.model, id);
  const TlFieldInfo *field = table->fields[column];

  tl_row_clear (scratch);
  if (field == NULL)
    return tl_cell_uint (id);
  if (field->type == TL_TYPE_RECORD)
    return tl_cell_text (tl_snapshot_get_row_name (snapshot, table->source.model, id));
  if (field->type == TL_TYPE_ARGUMENTS)
    return tl_row_take_text (scratch,
                             tl_trace_describe_arguments (snapshot->trace, tl_field_info_get (field, row)));
  if (field->type == TL_TYPE_ROW)
    return tl_cell_if (!tl_table_info_is_none (field->target, tl_field_info_get (field, row)),
                       tl_cell_uint (tl_field_info_get (field, row)));
  return tl_cell_for_field (snapshot, field, row);
}

static TlCell
get_cell (Cursor *self, guint32 row, guint column)
{
  return self->rows->table != NULL ? tl_table_get_cell (self->rows->table, row, column, &self->row)
                                   : get_model_cell ((Table *) self->base.pVtab, row, column, &self->row);
}

static TlUnit
get_unit (const Cursor *self, guint column)
{
  const TlFieldInfo *field = ((Table *) self->base.pVtab)->fields[column];

  if (self->rows->table != NULL)
    return self->rows->table->schema->columns[column].unit;
  return field != NULL && field->type != TL_TYPE_ROW ? tl_unit_for_field (field) : TL_UNIT_PLAIN;
}

/* Adding zero makes -0 and 0 one key. */
static guint64
make_number_key (double number)
{
  return tl_sort_key_from_double (number + 0.0);
}

static const TlSortItem *
provide_index (Cursor *self, guint column)
{
  Rows *rows = self->rows;

  if (rows->indexes[column] == NULL)
    {
      rows->indexes[column] = tl_pages_new (TlSortItem, rows->end - rows->first);
      for (guint32 row = rows->first; row < rows->end; row++)
        {
          TlCell cell = get_cell (self, row, column);

          rows->indexes[column][row - rows->first] =
              (TlSortItem){ tl_cell_is_text (cell) ? tl_hash_bytes (cell.text, strlen (cell.text))
                                                   : make_number_key (tl_cell_to_double (cell)),
                            row };
        }
      tl_sort (rows->indexes[column], rows->end - rows->first);
    }

  return rows->indexes[column];
}

/* Returns FALSE where the index cannot serve, since SQL would compare values of different types. */
static gboolean
make_key (sqlite3_value *value, TlUnit unit, int flag, guint64 *key)
{
  int type = sqlite3_value_type (value);

  if (unit == TL_UNIT_TEXT && type == SQLITE_TEXT && flag == PLAN_IS_EQUAL)
    *key = tl_hash_bytes (sqlite3_value_text (value), sqlite3_value_bytes (value));
  else if (unit != TL_UNIT_TEXT && unit != TL_UNIT_ADDRESS
           && (type == SQLITE_INTEGER || type == SQLITE_FLOAT))
    *key = make_number_key (sqlite3_value_double (value));
  else
    return FALSE;
  return TRUE;
}

static void
search (Cursor *self, int plan, sqlite3_value **values)
{
  guint column = plan >> PLAN_COLUMN_SHIFT;
  guint32 n_rows = self->rows->end - self->rows->first;
  guint64 low = 0, high = G_MAXUINT64, key;

  for (int flag = PLAN_IS_EQUAL; flag <= PLAN_HAS_HIGH; flag <<= 1)
    if (plan & flag)
      {
        if (!make_key (*values++, get_unit (self, column), flag, &key))
          return;
        low = flag != PLAN_HAS_HIGH ? key : low;
        high = flag != PLAN_HAS_LOW ? key : high;
      }

  self->index = provide_index (self, column);
  self->position = tl_sort_count_below (self->index, n_rows, low);
  self->end = high < G_MAXUINT64 ? tl_sort_count_below (self->index, n_rows, high + 1) : n_rows;
}

static int
on_filter (sqlite3_vtab_cursor *cursor, int plan, const char *unused, int n_values, sqlite3_value **values)
{
  const char *options = plan & PLAN_HAS_OPTIONS ? (const char *) sqlite3_value_text (*values++) : NULL;
  Cursor *self = (Cursor *) cursor;

  if (!provide_rows ((Table *) cursor->pVtab, options != NULL ? options : "", self))
    return SQLITE_ERROR;

  self->index = NULL;
  self->position = self->rows->first;
  self->end = self->rows->end;
  if (plan & (PLAN_IS_EQUAL | PLAN_HAS_LOW | PLAN_HAS_HIGH) && self->position < self->end
      && self->rows->n_searches++ > 0)
    search (self, plan, values);
  return SQLITE_OK;
}

static int
on_open (sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor)
{
  Cursor *self = g_new0 (Cursor, 1);

  *cursor = &self->base;
  return SQLITE_OK;
}

static int
on_close (sqlite3_vtab_cursor *cursor)
{
  tl_row_clear (&((Cursor *) cursor)->row);
  g_free (cursor);
  return SQLITE_OK;
}

static int
on_next (sqlite3_vtab_cursor *cursor)
{
  ((Cursor *) cursor)->position++;
  return SQLITE_OK;
}

static int
on_eof (sqlite3_vtab_cursor *cursor)
{
  return ((Cursor *) cursor)->position >= ((Cursor *) cursor)->end;
}

static guint32
get_row (const Cursor *self)
{
  return self->index != NULL ? self->index[self->position].row : self->position;
}

static int
on_column (sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
  Cursor *self = (Cursor *) cursor;

  if ((guint) column == ((Table *) cursor->pVtab)->n_columns)
    tl_sql_return_cell (context, tl_cell_text (self->options), TL_UNIT_TEXT);
  else
    tl_sql_return_cell (context, get_cell (self, get_row (self), column), get_unit (self, column));
  return SQLITE_OK;
}

static int
on_rowid (sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
  *id = get_row ((Cursor *) cursor);
  return SQLITE_OK;
}

static void
add_table (const char *prefix, const char *name, Source source)
{
  static const sqlite3_module module = {
    .xConnect = on_connect,
    .xBestIndex = on_best_index,
    .xDisconnect = on_disconnect,
    .xOpen = on_open,
    .xClose = on_close,
    .xFilter = on_filter,
    .xNext = on_next,
    .xEof = on_eof,
    .xColumn = on_column,
    .xRowid = on_rowid,
  };
  g_autofree char *whole = g_strconcat (prefix, source.model != NULL ? TL_SQL_MODEL_PREFIX : "", name, NULL);

  sqlite3_create_module_v2 (source.connection->handle, whole, &module, g_memdup2 (&source, sizeof source),
                            g_free);
}

void
tl_sql_add_row_tables (TlSqlConnection *self, const char *prefix)
{
  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autofree char *name = tl_sql_dup_table_name (*report);

      if (*report != &tl_slices_report && !(*report)->names_columns)
        add_table (prefix, name, (Source){ self, .report = *report });
    }

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    add_table (prefix, tl_tables[id]->name, (Source){ self, .model = tl_tables[id] });
}
