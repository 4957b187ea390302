/* What loading each package cost, who asked for it, and what it imports. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-loading.h"
#include "query/tl-row-cursor.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

static const TlGroupKey *const keys[] = { &tl_by_loaded_package, &tl_by_export_class, &tl_by_request_group,
                                          &tl_by_load_step,      &tl_by_thread,       NULL };

typedef struct
{
  TlGroup group;
  guint64 exports, bytes;
  gint64 time, longest_time;
  guint32 longest; /* a step, or TL_NO_ROW */
  const char *importer;
  gboolean is_used;
} Group;

typedef struct
{
  guint32 row;
  guint32 n_packages;
} RequestItem;

typedef struct
{
  const char *package, *group, *thread;
  TlTime start;
  gint64 duration;
  gboolean is_synchronous;
  guint n_packages;
} Request;

static const TlColumnSpec package_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Group, group.name) },
  { "exports", N_ ("Exports"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, exports) },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Group, bytes) },
  { "load_ns", N_ ("Load Time"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, time) },
  { "imported_by", N_ ("Imported By"), TL_UNIT_TEXT, TL_MEMBER (Group, importer) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Group, group.depth) },
  { NULL },
};

static const TlColumnSpec request_columns[] = {
  { "name", N_ ("Package"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Request, package) },
  { "group", N_ ("Group"), TL_UNIT_TEXT, TL_MEMBER (Request, group) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Request, thread) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Request, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Request, duration) },
  { "synchronous", N_ ("Synchronous"), TL_UNIT_BOOLEAN, TL_MEMBER (Request, is_synchronous) },
  { "packages", N_ ("Packages"), TL_UNIT_COUNT, TL_COLUMN_SUMMED, TL_MEMBER (Request, n_packages) },
  { NULL },
};

static TlCell
get_importer (gconstpointer import, TlRow *row)
{
  return tl_cell_text (
      tl_snapshot_get_package (row->snapshot, ((const TlPackageImport *) import)->importer)->name);
}

static TlCell
get_imported (gconstpointer import, TlRow *row)
{
  return tl_cell_text (
      tl_snapshot_get_package (row->snapshot, ((const TlPackageImport *) import)->imported)->name);
}

static const TlColumnSpec import_columns[] = {
  { "name", N_ ("Package"), TL_UNIT_TEXT, TL_COLUMN_NAME, .get = get_imported },
  { "imported_by", N_ ("Imported By"), TL_UNIT_TEXT, .get = get_importer },
  { NULL },
};

static TlSubject
get_package_subject (const TlTable *table, gconstpointer item)
{
  guint32 step = ((const Group *) item)->longest;

  return step != TL_NO_ROW
             ? tl_subject_for_instance (table->snapshot, tl_instance_for_load_step (table->snapshot, step))
             : TL_NO_SUBJECT;
}

static gboolean
check_packages (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

/* Counts @step, which is row @row or, for the header of a package that has no step, TL_NO_ROW. */
static void
count_step (TlGroupBy *groups, const TlLoadStep *step, guint32 row, guint64 bytes)
{
  const TlSnapshot *snapshot = groups->run->snapshot;
  guint32 importer = tl_snapshot_get_package (snapshot, step->package)->importer;
  guint32 facets[TL_N_FACETS] = { [TL_FACET_PACKAGE] = step->package,
                                  [TL_FACET_CLASS] = step->class,
                                  [TL_FACET_LOAD_STEP_KIND] = step->kind,
                                  [TL_FACET_THREAD] = step->thread };

  for (Group *group = tl_group_by_enter (groups, facets); group != NULL;
       group = (Group *) group->group.parent)
    {
      if (!group->is_used || step->self_time > group->longest_time)
        {
          group->longest = row;
          group->longest_time = step->self_time;
        }
      if (group->importer == NULL && groups->levels[group->group.depth].key == &tl_by_loaded_package)
        group->importer = tl_snapshot_get_package (snapshot, importer)->name;

      group->is_used = TRUE;
      group->exports += step->kind == TL_LOAD_CREATE;
      group->bytes += bytes;
      group->time = tl_time_add_saturating (group->time, step->self_time);
    }
}

/* A header belongs to no class, so it counts as a summary step that takes no time. */
static void
count_headers (TlGroupBy *groups, const guint32 *threads)
{
  const TlRun *run = groups->run;
  gboolean takes_all = tl_range_is_all (run->when.range) && tl_query_takes_all_threads (run->query);

  for (guint32 i = 1; i < run->snapshot->packages.len; i++)
    {
      const TlPackage *package = tl_snapshot_get_package (run->snapshot, i);

      if (package->header_size > 0
          && (takes_all || (threads[i] != TL_ANY_THREAD && tl_when_contains (&run->when, package->start))))
        count_step (groups, &(TlLoadStep){ .package = i, .thread = threads[i], .kind = TL_LOAD_SUMMARY },
                    TL_NO_ROW, package->header_size);
    }
}

static gboolean
collect_packages (TlRun *run, GError **error)
{
  TlRowCursor cursor = tl_row_cursor_begin (run, &tl_load_steps_table);
  tl_autopages guint32 *first_threads = tl_pages_new (guint32, run->snapshot->packages.len);
  g_auto (TlGroupBy) groups = { 0 };

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;

  for (guint32 i = 0; i < run->snapshot->packages.len; i++)
    first_threads[i] = TL_ANY_THREAD;

  tl_group_by_start (&groups, run, sizeof (Group), NULL);
  while (tl_row_cursor_next (&cursor))
    {
      const TlLoadStep *step = cursor.row;

      if (!tl_load_step_has_ended (step, run->snapshot))
        continue;
      if (first_threads[step->package] == TL_ANY_THREAD)
        first_threads[step->package] = step->thread;
      count_step (&groups, step, cursor.id, step->size);
    }

  count_headers (&groups, first_threads);
  tl_group_by_finish (&groups, NULL);
  tl_table_omit_empty_columns (run->table);
  return TRUE;
}

static void
load_request (const TlTable *table, gconstpointer data, gpointer record)
{
  const RequestItem *item = data;
  const TlLoadRequest *request = tl_snapshot_get_load_request (table->snapshot, item->row);

  *(Request *) record = (Request){
    .package = tl_snapshot_get_package (table->snapshot, request->package)->name,
    .group = request->group,
    .thread = tl_snapshot_get_thread (table->snapshot, request->thread)->name,
    .start = request->start,
    .duration = request->end != TL_TIME_OPEN ? request->end - request->start : TL_NO_VALUE,
    .is_synchronous = request->id == 0,
    .n_packages = item->n_packages,
  };
}

static TlSubject
get_request_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (
      table->snapshot, tl_instance_for_load_request (table->snapshot, ((const RequestItem *) item)->row));
}

static gint64
get_request_start (const TlTable *table, gconstpointer item)
{
  return tl_snapshot_get_load_request (table->snapshot, ((const RequestItem *) item)->row)->start;
}

static gboolean
collect_requests (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  tl_autopages guint32 *n_packages = tl_pages_new (guint32, snapshot->load_requests.len);

  for (guint32 i = 1; i < snapshot->packages.len; i++)
    n_packages[tl_snapshot_get_package (snapshot, i)->request]++;

  for (guint32 i = 1; i < snapshot->load_requests.len; i++)
    {
      const TlLoadRequest *request = tl_snapshot_get_load_request (snapshot, i);

      if (run->threads[request->thread] && tl_when_overlaps (&run->when, request->start, request->end))
        *tl_table_add (run->table, RequestItem) = (RequestItem){ i, n_packages[i] };
    }

  tl_run_sort_items (run, get_request_start);
  tl_table_omit_empty_columns (run->table);
  return TRUE;
}

static TlSubject
get_import_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_package (
      table->snapshot,
      tl_rows_get (table->snapshot->package_imports, TlPackageImport, *(const guint32 *) item)->imported);
}

const TlReport tl_packages_report = {
  .name = "packages",
  .title = N_ ("Packages"),
  .summary = N_ ("The time and bytes that loading each package or class took"),
  .schema = { package_columns, sizeof (Group), get_package_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (BY),
  .default_sort = "load_ns",
  .is_noisy = TRUE,
  .data = &tl_packages_table,
  .check = check_packages,
  .run = collect_packages,
};

const TlReport tl_load_requests_report = {
  .name = "load-requests",
  .title = N_ ("Load Requests"),
  .summary = N_ ("Each request to load a package"),
  .schema = { request_columns, sizeof (RequestItem), get_request_subject, TL_LOAD (load_request, Request) },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .is_listing = TRUE,
  .data = &tl_load_requests_table,
  .run = collect_requests,
};

const TlReport tl_package_imports_report = {
  .name = "package-imports",
  .title = N_ ("Imports"),
  .summary = N_ ("Each package that another imports"),
  .schema = { import_columns, sizeof (guint32), get_import_subject, .table = &tl_package_imports_table },
  .is_listing = TRUE,
  .data = &tl_package_imports_table,
  .run = tl_report_list_rows,
};
