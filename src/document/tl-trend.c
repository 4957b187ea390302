#include "document/tl-trend.h"

#include "base/system/tl-pages.h"
#include "base/system/tl-parallel.h"
#include "table/tl-cell-table.h"

struct _TlTrend
{
  GObject parent_instance;

  GArray *questions; /* TlTrendQuestion, with copies of their queries */
  TlSearchPaths *paths;
  TlTrendRun *runs;
  guint n_runs, n_started, n_done;
  GPtrArray *documents; /* those that are at work */
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (TlTrend, tl_trend, G_TYPE_OBJECT)

static guint changed_signal;

/* It holds a reference to the trend, from loading until its reports have run. */
typedef struct
{
  TlTrend *trend;
  TlTrendRun *run;
  TlDocument *document;
  TlSnapshot *snapshot;
} Work;

static void start_runs (TlTrend *self);

static void
finish_work (Work *work)
{
  g_autoptr (TlTrend) self = work->trend;

  work->run->is_done = TRUE;
  self->n_done++;
  tl_document_close (work->document);
  g_ptr_array_remove (self->documents, work->document);
  g_clear_pointer (&work->snapshot, tl_snapshot_unref);
  g_free (work);

  start_runs (self);
  g_signal_emit (self, changed_signal, 0);
}

/* The copy does not keep the trace in memory. */
static TlTable *
copy_cells (const TlTable *table)
{
  TlTable *copy = tl_cell_table_new (table->schema->columns, table->n_columns, NULL);
  g_auto (TlRow) row = { 0 };

  copy->omitted = tl_table_get_source (table)->omitted;
  copy->remark = tl_pool_intern (&copy->strings, table->remark);
  for (guint32 i = 0; i < tl_table_get_n_rows (table); i++)
    {
      TlCellRow *added = tl_table_add (copy, TlCellRow);

      tl_table_get_row (table, i, &row);
      for (guint column = 0; column < table->n_columns; column++)
        added->cells[column] = tl_table_keep_cell (copy, row.cells[column]);
    }

  return copy;
}

static void
run_reports (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  const Work *work = data;

  for (guint i = 0; i < work->trend->questions->len; i++)
    {
      const TlTrendQuestion *question = &g_array_index (work->trend->questions, TlTrendQuestion, i);
      GError *error = NULL;
      g_autoptr (TlTable) table =
          tl_report_run (question->report, work->snapshot, question->query, cancellable, &error);

      g_ptr_array_add (work->run->tables, table != NULL ? copy_cells (table) : NULL);
      g_ptr_array_add (work->run->failures, error);
    }

  g_task_return_boolean (task, TRUE);
}

static void
on_reported (GObject *unused, GAsyncResult *result, gpointer work)
{
  finish_work (work);
}

static void
report_once_resolved (Work *work)
{
  g_autoptr (GTask) task = NULL;

  if (tl_document_is_resolving (work->document) && !g_cancellable_is_cancelled (work->trend->cancellable))
    return;

  g_signal_handlers_disconnect_by_data (work->document, work);
  work->snapshot = tl_snapshot_ref (tl_document_get_snapshot (work->document));
  task = g_task_new (NULL, work->trend->cancellable, on_reported, work);
  g_task_set_task_data (task, work, NULL);
  tl_task_run_in_pool (task, run_reports);
}

static void
note_damage (TlTrendRun *run, const TlSnapshot *snapshot)
{
  for (guint i = 0; i < snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (snapshot->diagnostics, TlDiagnostic, i);

      run->is_damaged |= diagnostic->anomaly->severity == TL_SEVERITY_DAMAGE;
      if (diagnostic->anomaly->severity != TL_SEVERITY_NOTE)
        g_ptr_array_add (run->warnings, tl_diagnostic_to_string (diagnostic));
    }
}

static void
on_loaded (GObject *document, GAsyncResult *result, gpointer data)
{
  Work *work = data;
  const TlSnapshot *snapshot = tl_document_get_snapshot (work->document);

  if (!tl_document_load_finish (work->document, result, &work->run->error))
    {
      finish_work (work);
      return;
    }

  note_damage (work->run, snapshot);
  for (guint i = 0; i < work->trend->questions->len; i++)
    {
      const TlTrendQuestion *question = &g_array_index (work->trend->questions, TlTrendQuestion, i);

      if (tl_report_has_data (question->report, snapshot)
          && tl_report_needs_symbols (question->report, snapshot, question->query))
        tl_document_start_symbols (work->document, question->report->lists_modules);
    }

  g_signal_connect_swapped (document, "symbols-changed", G_CALLBACK (report_once_resolved), work);
  report_once_resolved (work);
}

/* Another trace is opened while there is a core for it, and the open ones leave it room in the memory budget.
 */
static void
start_runs (TlTrend *self)
{
  while (self->n_started < self->n_runs && !g_cancellable_is_cancelled (self->cancellable)
         && (self->documents->len == 0
             || (self->documents->len < tl_parallel_count_cores () && tl_pages_get_share_in_use () < 0.5)))
    {
      Work *work = g_new (Work, 1);

      *work = (Work){ g_object_ref (self), &self->runs[self->n_started],
                      tl_document_new (self->runs[self->n_started].file) };
      self->n_started++;
      g_ptr_array_add (self->documents, work->document);
      for (guint i = 0; i < self->paths->len; i++)
        tl_document_add_path (work->document, tl_search_paths_get (self->paths, i));
      tl_document_load_async (work->document, NULL, on_loaded, work);
    }
}

void
tl_trend_cancel (TlTrend *self)
{
  g_cancellable_cancel (self->cancellable);
  for (guint i = 0; i < self->documents->len; i++)
    {
      tl_document_close (self->documents->pdata[i]);
      g_signal_emit_by_name (self->documents->pdata[i], "symbols-changed");
    }
}

guint
tl_trend_get_n_runs (TlTrend *self)
{
  return self->n_runs;
}

guint
tl_trend_get_n_done (TlTrend *self)
{
  return self->n_done;
}

const TlTrendRun *
tl_trend_get_run (TlTrend *self, guint index)
{
  g_assert (index < self->n_runs);
  return &self->runs[index];
}

static void
run_clear (TlTrendRun *self)
{
  for (guint i = 0; i < self->tables->len; i++)
    {
      g_clear_pointer ((TlTable **) &self->tables->pdata[i], tl_table_unref);
      g_clear_error ((GError **) &self->failures->pdata[i]);
    }

  g_clear_object (&self->file);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->warnings);
  g_ptr_array_unref (self->tables);
  g_ptr_array_unref (self->failures);
}

static void
tl_trend_finalize (GObject *object)
{
  TlTrend *self = TL_TREND (object);

  for (guint i = 0; i < self->n_runs; i++)
    run_clear (&self->runs[i]);
  for (guint i = 0; i < self->questions->len; i++)
    tl_query_free ((TlQuery *) g_array_index (self->questions, TlTrendQuestion, i).query);

  g_free (self->runs);
  g_array_unref (self->questions);
  tl_search_paths_free (self->paths);
  g_ptr_array_unref (self->documents);
  g_object_unref (self->cancellable);

  G_OBJECT_CLASS (tl_trend_parent_class)->finalize (object);
}

static void
tl_trend_class_init (TlTrendClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_trend_finalize;
  changed_signal =
      g_signal_new ("changed", TL_TYPE_TREND, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_trend_init (TlTrend *self)
{
  self->questions = g_array_new (FALSE, FALSE, sizeof (TlTrendQuestion));
  self->paths = tl_search_paths_new ();
  self->documents = g_ptr_array_new_with_free_func (g_object_unref);
  self->cancellable = g_cancellable_new ();
}

TlTrend *
tl_trend_new (GPtrArray *files, const TlTrendQuestion *questions, guint n_questions,
              const TlSearchPaths *paths)
{
  TlTrend *self = g_object_new (TL_TYPE_TREND, NULL);

  if (paths != NULL)
    tl_search_paths_add_all (self->paths, paths);
  for (guint i = 0; i < n_questions; i++)
    g_array_append_val (self->questions,
                        ((TlTrendQuestion){ questions[i].report, tl_query_copy (questions[i].query) }));

  self->n_runs = files->len;
  self->runs = g_new (TlTrendRun, files->len);
  for (guint i = 0; i < files->len; i++)
    self->runs[i] = (TlTrendRun){
      .file = files->pdata[i] != NULL ? g_object_ref (files->pdata[i]) : NULL,
      .warnings = g_ptr_array_new_with_free_func (g_free),
      .tables = g_ptr_array_new (),
      .failures = g_ptr_array_new (),
    };

  start_runs (self);
  return self;
}
