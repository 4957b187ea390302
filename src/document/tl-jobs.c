#include "document/tl-jobs.h"

#include "base/system/tl-parallel.h"
#include "document/tl-settings.h"

typedef struct _Job Job;

/* Each kind of job uses the few fields that it needs. */
struct _Job
{
  gpointer (*run) (const Job *job, GCancellable *cancellable, GError **error);
  GDestroyNotify free_result;

  TlSnapshot *snapshot;
  const TlReport *report;
  TlQuery *query;
  TlTable *table;
  TlArrangement arrangement;
  GArray *toggled;
  TlFormat format;
  GBytes *bytes;
  GFile *file;
  char *text;
  TlSearchMode mode;
  TlMatches *matches;
  TlSubject from;
  TlTime time;
  gboolean backwards;
};

static void
job_free (Job *job)
{
  g_clear_pointer (&job->snapshot, tl_snapshot_unref);
  g_clear_pointer (&job->query, tl_query_free);
  g_clear_pointer (&job->table, tl_table_unref);
  g_clear_pointer (&job->toggled, g_array_unref);
  g_clear_pointer (&job->matches, tl_matches_unref);
  g_clear_pointer (&job->bytes, g_bytes_unref);
  g_clear_object (&job->file);
  g_free (job->text);
  g_free (job);
}

static void
run_in_pool (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Job *job = data;
  GError *error = NULL;
  gpointer result = job->run (job, cancellable, &error);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, result, job->free_result);
}

static void
start (const Job *job, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_task_data (task, g_memdup2 (job, sizeof *job), (GDestroyNotify) job_free);
  tl_task_run_in_pool (task, run_in_pool);
}

static gpointer
collect (const Job *job, GCancellable *cancellable, GError **error)
{
  return tl_report_collect (job->report, job->snapshot, job->query, TL_MAX_LISTED_ROWS, cancellable, error);
}

void
tl_report_collect_async (const TlReport *report, TlSnapshot *snapshot, const TlQuery *query,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  Job job = { collect, (GDestroyNotify) tl_table_unref, .snapshot = tl_snapshot_ref (snapshot),
              .report = report, .query = tl_query_copy (query) };

  tl_settings_add_frame_filter (job.query);
  start (&job, cancellable, callback, user_data);
}

TlTable *
tl_report_collect_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gpointer
prepare (const Job *job, GCancellable *cancellable, GError **error)
{
  job->report->prepare (job->snapshot, cancellable);
  return NULL;
}

void
tl_report_prepare_async (const TlReport *report, TlSnapshot *snapshot, GCancellable *cancellable,
                         GAsyncReadyCallback callback, gpointer user_data)
{
  start (&(Job){ prepare, NULL, .snapshot = tl_snapshot_ref (snapshot), .report = report }, cancellable,
         callback, user_data);
}

static gpointer
arrange (const Job *job, GCancellable *cancellable, GError **error)
{
  return tl_table_arrange (job->table, &job->arrangement, cancellable, error);
}

void
tl_table_arrange_async (TlTable *source, const TlArrangement *arrangement, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  Job job = { arrange, (GDestroyNotify) tl_table_unref, .table = tl_table_ref (source),
              .arrangement = *arrangement };

  g_return_if_fail (arrangement->match == NULL);

  job.arrangement.filter = job.text = g_strdup (arrangement->filter);
  job.arrangement.toggled = job.toggled =
      arrangement->toggled != NULL ? g_array_copy ((GArray *) arrangement->toggled) : NULL;
  job.arrangement.limit = MIN (arrangement->limit, TL_MAX_LISTED_ROWS);
  start (&job, cancellable, callback, user_data);
}

TlTable *
tl_table_arrange_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gboolean
write_content (const Job *job, GOutputStream *output, GCancellable *cancellable, GError **error)
{
  return (job->table != NULL
              ? tl_table_print (job->table, job->format, output, cancellable, error)
              : g_output_stream_write_all (output, g_bytes_get_data (job->bytes, NULL),
                                           g_bytes_get_size (job->bytes), NULL, cancellable, error))
         && g_output_stream_close (output, cancellable, error);
}

static gpointer
write_to_memory (const Job *job, GCancellable *cancellable, GError **error)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();

  return write_content (job, output, cancellable, error)
             ? g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (output))
             : NULL;
}

/* GIO keeps the old file only if closing is cancelled, which g_file_replace_contents() does not do after a
 * failed write. Without REPLACE_DESTINATION it writes over a file that has links, and with it the old mode is
 * lost. A new file is written in place. */
static gpointer
write_to_file (const Job *job, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInfo) old =
      g_file_query_info (job->file, G_FILE_ATTRIBUTE_UNIX_MODE, G_FILE_QUERY_INFO_NONE, NULL, NULL);
  gboolean is_private =
      old != NULL && (g_file_info_get_attribute_uint32 (old, G_FILE_ATTRIBUTE_UNIX_MODE) & 0077) == 0;
  gboolean is_new = !g_file_query_exists (job->file, NULL);
  g_autoptr (GCancellable) abandon = g_cancellable_new ();
  g_autoptr (GOutputStream) output = G_OUTPUT_STREAM (g_file_replace (
      job->file, NULL, FALSE, G_FILE_CREATE_REPLACE_DESTINATION | (is_private ? G_FILE_CREATE_PRIVATE : 0),
      cancellable, error));

  if (output == NULL)
    return NULL;
  if (write_content (job, output, cancellable, error))
    return g_bytes_new (NULL, 0);

  g_cancellable_cancel (abandon);
  g_output_stream_close (output, abandon, NULL);
  if (is_new)
    g_file_delete (job->file, NULL, NULL);
  return NULL;
}

void
tl_table_export_async (TlTable *table, TlFormat format, GFile *file, GCancellable *cancellable,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  start (&(Job){ file != NULL ? write_to_file : write_to_memory, (GDestroyNotify) g_bytes_unref,
                 .table = tl_table_ref (table), .format = format,
                 .file = file != NULL ? g_object_ref (file) : NULL },
         cancellable, callback, user_data);
}

void
tl_bytes_export_async (GBytes *bytes, GFile *file, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  start (&(Job){ write_to_file, (GDestroyNotify) g_bytes_unref, .bytes = g_bytes_ref (bytes),
                 .file = g_object_ref (file) },
         cancellable, callback, user_data);
}

GBytes *
tl_export_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gpointer
find_derived_tracks (const Job *job, GCancellable *cancellable, GError **error)
{
  return tl_derived_tracks_new (job->snapshot, cancellable);
}

void
tl_derived_tracks_new_async (TlSnapshot *snapshot, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  start (&(Job){ find_derived_tracks, (GDestroyNotify) tl_derived_tracks_free,
                 .snapshot = tl_snapshot_ref (snapshot) },
         cancellable, callback, user_data);
}

TlDerivedTracks *
tl_derived_tracks_new_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gpointer
search (const Job *job, GCancellable *cancellable, GError **error)
{
  return tl_matches_new (job->snapshot, job->text, job->mode, cancellable);
}

void
tl_matches_new_async (TlSnapshot *snapshot, const char *text, TlSearchMode mode, GCancellable *cancellable,
                      GAsyncReadyCallback callback, gpointer user_data)
{
  start (&(Job){ search, (GDestroyNotify) tl_matches_unref, .snapshot = tl_snapshot_ref (snapshot),
                 .text = g_strdup (text), .mode = mode },
         cancellable, callback, user_data);
}

TlMatches *
tl_matches_new_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static gpointer
step (const Job *job, GCancellable *cancellable, GError **error)
{
  TlMatch match = tl_matches_step (job->matches, job->from, job->time, job->backwards, cancellable);

  return g_memdup2 (&match, sizeof match);
}

void
tl_matches_step_async (TlMatches *matches, TlSubject from, TlTime time, gboolean backwards,
                       GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  start (&(Job){ step, g_free, .matches = tl_matches_ref (matches), .from = from, .time = time,
                 .backwards = backwards },
         cancellable, callback, user_data);
}

gboolean
tl_matches_step_finish (GAsyncResult *result, TlMatch *match, GError **error)
{
  g_autofree TlMatch *found = g_task_propagate_pointer (G_TASK (result), error);

  if (found != NULL)
    *match = *found;
  return found != NULL;
}
