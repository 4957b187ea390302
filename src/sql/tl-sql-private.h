/* What the virtual tables share. */

#pragma once

#include "base/text/tl-error.h"
#include "sql/tl-sql.h"
#include <sqlite3.h>

G_BEGIN_DECLS

/* The declared type of a column that has the ids of slices. */
#define TL_SQL_SLICE_ID "SLICE_ID"

#define TL_SQL_SLICE_COLUMNS                                                                                 \
  "track, track_id, depth, name, category, start_ns, duration_ns, arguments, id, parent_id"
#define TL_SQL_ARGUMENT_COLUMNS "slice_id, key, value"
#define TL_SQL_MODEL_PREFIX "model_"

/* One lane of a track that has slices. A slice's id is the position of its lane and its ordinal there. */
typedef struct
{
  guint32 track;
  guint32 lane;
} TlSqlLane;

typedef struct
{
  sqlite3 *handle;
  const TlRun *run; /* its range and its threads hold for every table */
  GArray *lanes;    /* TlSqlLane */
  GError *failure;  /* of a report, which says more than SQLite's message */
} TlSqlConnection;

/* The name of each virtual table starts with @prefix. */
gboolean tl_sql_connection_open (TlSqlConnection *self, const TlRun *run, const char *path,
                                 const char *prefix, GError **error);
void tl_sql_connection_clear (TlSqlConnection *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlSqlConnection, tl_sql_connection_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

/* Sets @error to why the last call failed, and returns FALSE. */
gboolean tl_sql_connection_fail (TlSqlConnection *self, GError **error);

/* Whether the trace has data for @report. If not, the result says so. */
gboolean tl_sql_connection_check_data (const TlSqlConnection *self, const TlReport *report);

char *tl_sql_dup_table_name (const TlReport *report);
void tl_sql_return_cell (sqlite3_context *context, TlCell cell, TlUnit unit);

/* tl-sql-rows.c */
void tl_sql_add_row_tables (TlSqlConnection *self, const char *prefix);
char *tl_sql_dup_report_columns (const TlReport *report);
char *tl_sql_dup_model_columns (const TlTableInfo *table);

/* tl-sql-slices.c */
void tl_sql_add_slice_tables (TlSqlConnection *self, const char *prefix);
TlSubject tl_sql_find_slice (const TlSqlConnection *self, gint64 id);

G_END_DECLS
