/* SQL over a trace. The reports and the model's tables are SQLite virtual tables, so nothing is copied. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

/* Its rows are the result of the statement in TL_OPTION_SQL. It is in no list of reports. */
extern const TlReport tl_sql_report;

/* The name of the last column of the result. Returns NULL if the statement has a mistake. */
char *tl_sql_dup_last_column (const TlQuery *query, GError **error);

/* What the name of a column of a result says of its numbers. */
TlUnit tl_sql_guess_unit (const char *name);

/* Returns the name of each table that has data, and after it its columns, separated by commas. */
GStrv tl_sql_list_tables (const TlSnapshot *snapshot);

/* Writes each report that has data and needs no options as a table of the database at @path, which must be
 * empty. */
gboolean tl_sql_write_database (const TlRun *run, const char *path, GError **error);

G_END_DECLS
