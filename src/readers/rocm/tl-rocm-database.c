/* The SQLite files of rocprofv3 (rocpd), of rpd_tracer, and of the first rocprof. */

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#include "base/system/tl-pages.h"
#include "readers/rocm/tl-rocm-rows.h"
#include "readers/rocm/tl-rocm.h"

#define MAX_TEXT (16 << 20)

/* A file brings its own views, which could compute for ever. Real ones take a few dozen nanoseconds a byte.
 */
#define BASE_BUDGET_NS 1000000000
#define NS_PER_BYTE 2000
#define STEPS_PER_CHECK 250
#define LONGEST_PATTERN 64

static const TlAnomaly damaged = { "damaged-database", TL_SEVERITY_DAMAGE,
                                   N_ ("Tables of the database are damaged, so rows are lost") };
static const TlAnomaly unsaved = {
  "unsaved-log", TL_SEVERITY_DAMAGE,
  N_ ("The database was left with a log or a journal beside it, which is not applied. The sqlite3 program "
      "applies it when it reads the database")
};

typedef struct
{
  TlReading *reading;
  sqlite3 *handle;
  TlRocmRows rows;
  gint64 deadline; /* on the clock of get_cpu_time() */
  gboolean is_unsaved;
  char *problem;
  GError *failure;   /* of the memory, not of the file */
  const char *guid;  /* whose scope it is in */
  TlIdMap arguments; /* of calls */
} Database;

typedef struct Query Query;

/* One whose table is absent is skipped. */
struct Query
{
  const char *table;
  const char *sql;
  void (*add) (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns);
  TlRocmKind kind;
};

static TlCursor
get_text (sqlite3_stmt *row, int column)
{
  const unsigned char *text = sqlite3_column_text (row, column);

  return text != NULL ? tl_cursor (text, sqlite3_column_bytes (row, column)) : tl_cursor_for_text ("");
}

static void
set_cells (Database *self, sqlite3_stmt *row, const TlRocmColumn *columns, int first)
{
  for (int i = first; i < sqlite3_column_count (row); i++)
    if (columns[i].role != TL_ROCM_IGNORED)
      tl_rocm_rows_set (&self->rows, columns[i], get_text (row, i));
}

static void
add_plain (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  set_cells (self, row, columns, 0);
  tl_rocm_rows_add (&self->rows, query->kind);
}

/* In rocpd, ids hold within the guid, which each query gives first. Returns a key for the id that follows. */
static guint64
enter_guid (Database *self, sqlite3_stmt *row)
{
  const char *guid = tl_trace_intern_span (self->reading->trace, get_text (row, 0));

  if (guid != self->guid)
    {
      self->guid = guid;
      tl_intervals_enter_scope (self->rows.intervals, guid, TL_UNKNOWN_ID);
      tl_intervals_set_scope_title (self->rows.intervals, guid);
    }
  return (guint64) (guintptr) guid << 24 ^ sqlite3_column_int64 (row, 1);
}

static void
add_argument (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  TlPacker *packer = &self->rows.packer;
  guint64 key = enter_guid (self, row);
  guint32 arguments;

  tl_packer_extend (packer, tl_id_map_lookup (&self->arguments, key));
  tl_packer_add_text (packer, tl_trace_add_text_span (packer->trace, get_text (row, 2)), get_text (row, 3));
  if ((arguments = tl_packer_finish (packer)) != 0)
    tl_id_map_insert (&self->arguments, key, arguments);
}

/* Where a query has a column twice, the later wins unless it is empty. */
static void
add_rocpd (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  guint64 key = enter_guid (self, row);

  tl_packer_extend (&self->rows.packer,
                    query->kind == TL_ROCM_CALL ? tl_id_map_lookup (&self->arguments, key) : 0);
  set_cells (self, row, columns, 2);
  tl_rocm_rows_add (&self->rows, query->kind);
}

/* The query gives a kind of record that is not read, and how many there are. */
static void
count_skipped (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  if (sqlite3_column_int64 (row, 1) > 0)
    tl_intervals_count_skipped (self->rows.intervals,
                                tl_trace_intern_span (self->reading->trace, get_text (row, 0)),
                                sqlite3_column_int64 (row, 1));
}

static void
add_process (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  TlTrace *trace = self->reading->trace;

  tl_intervals_note_host (self->rows.intervals, get_text (row, 0));
  tl_trace_set_property (trace, (TlField){ "CommandLine", TL_VALUE_TEXT,
                                           .text = tl_trace_intern_span (trace, get_text (row, 1)) });
}

static void
add_environment (Database *self, const Query *query, sqlite3_stmt *row, const TlRocmColumn *columns)
{
  self->reading->trace->source->environment = tl_trace_intern_span (self->reading->trace, get_text (row, 0));
}

#define MESSAGE                                                                                              \
  "CASE WHEN category LIKE 'MARKER%' AND json_valid (extdata) THEN extdata ->> 'message' END AS name"

/* From schema 4 on, the views have a correlation_id too, which is not the link. */
#define LINK "stack_id"

static const Query rocpd[] = {
  { "region_args", "SELECT guid, id, name, value FROM region_args", add_argument },
  { "regions", "SELECT guid, id, *, " LINK ", " MESSAGE " FROM regions", add_rocpd, TL_ROCM_CALL },
  { "samples", "SELECT guid, -1, *, " LINK ", timestamp AS end, " MESSAGE " FROM samples", add_rocpd,
    TL_ROCM_CALL },
  { "kernels", "SELECT guid, id, *, " LINK " FROM kernels", add_rocpd, TL_ROCM_KERNEL },
  { "counters_collection",
    "SELECT guid, 0, dispatch_id, start, end, counter_name, total (value) AS counter_value FROM "
    "counters_collection "
    "GROUP BY guid, dispatch_id, counter_name",
    add_rocpd, TL_ROCM_KERNEL },
  { "memory_copies", "SELECT guid, id, *, " LINK " FROM memory_copies", add_rocpd, TL_ROCM_COPY },
  { "memory_allocations", "SELECT guid, id, *, 'MEMORY_ALLOCATION_' || type AS name FROM memory_allocations",
    add_rocpd, TL_ROCM_ALLOCATION },
  { "processes", "SELECT hostname, command FROM processes", add_process },
  { "rocpd_info_process",
    "SELECT group_concat (key || char (31) || value, char (31)) FROM json_each ("
    "(SELECT environment FROM rocpd_info_process WHERE json_valid (environment)))",
    add_environment },
  { NULL },
};

static const Query rpd[] = {
  { "rocpd_api",
    "SELECT a.id AS correlation_id, pid, tid, start, end, 'api' AS category, n.string AS name, g.string AS "
    "args, "
    "iif (n.string = 'UserMarker', g.string, NULL) AS name FROM rocpd_api a LEFT JOIN rocpd_string n ON n.id "
    "= apiName_id "
    "LEFT JOIN rocpd_string g ON g.id = args_id",
    add_plain, TL_ROCM_CALL },
  { "rocpd_op",
    "SELECT gpuId, queueId, o.start, o.end, t.string AS category, t.string AS name, d.string AS name, "
    "l.api_id AS correlation_id, "
    "a.pid, c.size, gridX, gridY, gridZ, workgroupX, workgroupY, workgroupZ, groupSegmentSize, "
    "privateSegmentSize FROM rocpd_op o "
    "LEFT JOIN rocpd_string t ON t.id = opType_id LEFT JOIN rocpd_string d ON d.id = description_id "
    "LEFT JOIN rocpd_api_ops l ON l.op_id = o.id LEFT JOIN rocpd_api a ON a.id = l.api_id "
    "LEFT JOIN rocpd_copyapi c ON c.api_ptr_id = l.api_id LEFT JOIN rocpd_kernelapi k ON k.api_ptr_id = "
    "l.api_id",
    add_plain, TL_ROCM_OPERATION },
  { "rocpd_monitor",
    "SELECT start, end, deviceType || ' ' || deviceId || ' ' || monitorType AS name, value AS counter_value "
    "FROM rocpd_monitor",
    add_plain, TL_ROCM_GAUGE },
  { "rocpd_stackframe", "SELECT 'stack frame', count (*) FROM rocpd_stackframe", count_skipped },
  { NULL },
};

static const Query rocprof[] = {
  { "HIP", "SELECT *, 'HIP' AS category FROM HIP", add_plain, TL_ROCM_CALL },
  { "HSA", "SELECT *, 'HSA' AS category, 0 AS correlation_id FROM HSA", add_plain, TL_ROCM_CALL },
  { "OPS", "SELECT * FROM OPS", add_plain, TL_ROCM_OPERATION },
  { "COPY", "SELECT * FROM COPY", add_plain, TL_ROCM_COPY },
  { "rocTX", "SELECT 'rocTX', count (*) FROM rocTX", count_skipped },
  { NULL },
};

static gint64
get_cpu_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (gint64) now.tv_sec * 1000000000 + now.tv_nsec;
}

static void
note_problem (Database *self)
{
  if (self->problem == NULL)
    self->problem =
        g_strdup (get_cpu_time () > self->deadline ? _ ("its views compute far more than a trace's do")
                                                   : sqlite3_errmsg (self->handle));
}

static gboolean
has_table (Database *self, const char *name)
{
  sqlite3_stmt *lookup = NULL;
  int status =
      sqlite3_prepare_v2 (self->handle, "SELECT 1 FROM sqlite_schema WHERE name = ?", -1, &lookup, NULL);

  if (status == SQLITE_OK && sqlite3_bind_text (lookup, 1, name, -1, SQLITE_STATIC) == SQLITE_OK)
    status = sqlite3_step (lookup);
  if (status != SQLITE_ROW && status != SQLITE_DONE)
    note_problem (self);
  sqlite3_finalize (lookup);
  return status == SQLITE_ROW;
}

static void
run_query (Database *self, const Query *query)
{
  sqlite3_stmt *row = NULL;
  int status = sqlite3_prepare_v2 (self->handle, query->sql, -1, &row, NULL);
  g_autofree TlRocmColumn *columns = g_new (TlRocmColumn, sqlite3_column_count (row));

  for (int i = 0; i < sqlite3_column_count (row); i++)
    columns[i] = tl_rocm_rows_find_column (&self->rows, sqlite3_column_name (row, i));
  while (row != NULL && (status = sqlite3_step (row)) == SQLITE_ROW)
    {
      query->add (self, query, row, columns);
      tl_reading_offer_snapshot (self->reading);
    }
  if (status != SQLITE_DONE && !g_cancellable_is_cancelled (self->reading->cancellable))
    {
      note_problem (self);
      tl_trace_report (self->reading->trace, &damaged);
    }
  sqlite3_finalize (row);
}

static int
should_stop (void *data)
{
  Database *self = data;

  return get_cpu_time () > self->deadline || g_cancellable_is_cancelled (self->reading->cancellable)
         || self->failure != NULL || !tl_pages_check (&self->failure);
}

static int
authorize (void *data, int action, const char *first, const char *second, const char *database,
           const char *view)
{
  /* One call of these can take quadratic time, and nothing interrupts it. */
  static const char *const slow[] = { "instr", "replace",    "trim",  "ltrim",
                                      "rtrim", "json_patch", "unhex", NULL };

  return action == SQLITE_SELECT || action == SQLITE_READ
                 || (action == SQLITE_FUNCTION && !g_strv_contains (slow, second))
             ? SQLITE_OK
             : SQLITE_DENY;
}

/* A journal that is finished with is empty or starts with zeros. */
static gboolean
has_log (const char *path, const char *suffix)
{
  g_autofree char *name = g_strconcat (path, suffix, NULL);
  g_autoptr (GMappedFile) log =
      g_file_test (name, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new (name, FALSE, NULL) : NULL;

  return log != NULL && g_mapped_file_get_length (log) > 0 && *g_mapped_file_get_contents (log) != '\0';
}

/* As an immutable file it gets no locks, journal or shared memory beside it. A schema that can be written,
 * which nothing here does, makes SQLite read what there is of a file that is cut short. */
static gboolean
open_database (Database *self, const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, "/", FALSE);
  g_autofree char *uri = g_strconcat ("file://", escaped, "?immutable=1", NULL);
  GStatBuf status;

  self->is_unsaved = has_log (path, "-wal") || has_log (path, "-journal");
  tl_diagnostics_add (&self->reading->trace->diagnostics, &unsaved, self->is_unsaved);
  self->deadline =
      get_cpu_time () + BASE_BUDGET_NS + (g_stat (path, &status) == 0 ? status.st_size * NS_PER_BYTE : 0);
  if (sqlite3_open_v2 (uri, &self->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL)
      != SQLITE_OK)
    {
      note_problem (self);
      return FALSE;
    }
  sqlite3_db_config (self->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
  sqlite3_limit (self->handle, SQLITE_LIMIT_LENGTH, MAX_TEXT);
  sqlite3_limit (self->handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, LONGEST_PATTERN);

  /* The first use of a table function declares it, which the authorizer would refuse. */
  sqlite3_exec (self->handle, "PRAGMA cell_size_check = ON; SELECT * FROM json_each (0)", NULL, NULL, NULL);
  sqlite3_set_authorizer (self->handle, authorize, NULL);
  sqlite3_progress_handler (self->handle, STEPS_PER_CHECK, should_stop, self);
  return TRUE;
}

static const Query *
choose_queries (Database *self)
{
  static const struct
  {
    const char *sign;
    const char *format;
    const Query *queries;
  } designs[] = { { "rocpd_region", "rocpd", rocpd },
                  { "rocpd_api", "rpd", rpd },
                  { "HIP", "rocprof-db", rocprof },
                  { "HSA", "rocprof-db", rocprof },
                  { "OPS", "rocprof-db", rocprof } };

  for (gsize i = 0; i < G_N_ELEMENTS (designs); i++)
    if (has_table (self, designs[i].sign))
      {
        self->reading->trace->source->format = designs[i].format;
        return designs[i].queries;
      }
  return NULL;
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  Database self = { reading };
  const Query *queries = open_database (&self, reading->path) ? choose_queries (&self) : NULL;
  g_autofree char *problem = NULL;

  tl_rocm_rows_init (&self.rows, reading->trace, intervals);
  for (const Query *query = queries; query != NULL && query->sql != NULL; query++)
    if (has_table (&self, query->table))
      run_query (&self, query);
  tl_rocm_rows_clear (&self.rows);
  tl_id_map_clear (&self.arguments);
  sqlite3_close (self.handle);

  problem = self.problem;
  if (self.failure != NULL)
    {
      g_propagate_error (error, self.failure);
      return FALSE;
    }
  if (g_cancellable_set_error_if_cancelled (reading->cancellable, error))
    return FALSE;
  if (self.is_unsaved && queries == NULL)
    return tl_reading_refuse (error, _ ("it is a database whose tables are still in the log beside it. The "
                                        "sqlite3 program applies that when it reads the database"));
  if (problem != NULL && (queries == NULL || !tl_intervals_has_events (intervals)))
    return tl_reading_refuse (error, _ ("it is a database that is damaged or cut short: %s"), problem);
  return queries != NULL
         || tl_reading_refuse (error, _ ("it is an SQLite database, but not one of a ROCm profiler"));
}

static gboolean
read_database (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_file,
                                  _ ("it is a ROCm database with no calls or GPU operations"), error);
}

static gboolean
recognise (TlCursor head)
{
  return tl_cursor_starts_with (head, "SQLite format 3");
}

const TlReader tl_rocm_database_reader = { "rocpd", recognise, read_database, .joins = tl_reader_joins_all,
                                           .needs_file = TRUE };
