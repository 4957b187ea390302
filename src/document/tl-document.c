#include "document/tl-document.h"

#include "document/tl-job-slot.h"
#include "document/tl-jobs.h"
#include "document/tl-loader.h"
#include "document/tl-settings.h"
#include "symbols/tl-resolver.h"
#include "symbols/tl-unwind-job.h"

/* Listeners go through all modules, so they get at most a tenth of the time. */
#define SHORTEST_QUIET_MS 50
#define QUIET_FACTOR 10

struct _TlDocument
{
  GObject parent_instance;

  GFile *file;
  GArray *added;
  TlSnapshot *snapshot;
  double progress;
  GCancellable *loading;
  TlFollowing following;

  const TlReport *prepared_report;
  guint prepared_serial;
  TlJobSlot preparing;

  TlSearchPaths *own_paths;
  TlResolver *resolver;
  GCancellable *unwinding;
  gboolean needs_unwinding;
  guint quiet_period; /* the timer after which "symbols-changed" may be emitted again */
  gboolean has_symbol_news;

  /* The loader overwrites these, with at most one idle callback pending. */
  GMutex lock;
  TlSnapshot *published;
  double published_progress;
};

G_DEFINE_FINAL_TYPE (TlDocument, tl_document, G_TYPE_OBJECT)

enum
{
  CHANGED,
  SYMBOLS_CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

static void prepare_latest (TlDocument *self);

static void
on_prepared (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlDocument) self = data;

  tl_job_slot_end (&self->preparing);
  prepare_latest (self);
}

static void
prepare_latest (TlDocument *self)
{
  if (self->prepared_report == NULL || tl_job_slot_is_busy (&self->preparing) || self->snapshot == NULL
      || self->snapshot->serial == self->prepared_serial)
    return;

  self->prepared_serial = self->snapshot->serial;
  tl_report_prepare_async (self->prepared_report, self->snapshot, tl_job_slot_begin (&self->preparing),
                           on_prepared, g_object_ref (self));
}

void
tl_document_prepare_for (TlDocument *self, const TlReport *report)
{
  self->prepared_report = report != NULL && report->prepare != NULL ? report : NULL;
  tl_job_slot_cancel (&self->preparing);
  prepare_latest (self);
}

gboolean
tl_document_is_preparing (TlDocument *self)
{
  return tl_job_slot_is_busy (&self->preparing);
}

typedef struct
{
  TlSnapshot *snapshot;
  TlSearchPaths *paths;
} Unwinding;

static void
unwinding_free (gpointer data)
{
  Unwinding *job = data;

  tl_snapshot_unref (job->snapshot);
  tl_search_paths_free (job->paths);
  g_free (job);
}

static void
unwind_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  Unwinding *job = data;

  g_task_return_pointer (task, tl_unwind (job->snapshot, job->paths, cancellable),
                         (GDestroyNotify) tl_snapshot_unref);
}

static void take_snapshot (TlDocument *self, TlSnapshot *snapshot);

static void
on_unwound (GObject *object, GAsyncResult *result, gpointer unused)
{
  TlDocument *self = TL_DOCUMENT (object);

  g_clear_object (&self->unwinding);
  take_snapshot (self, g_task_propagate_pointer (G_TASK (result), NULL));
}

/* The unwinder writes to the trace, so it waits for the loader, and for its own last run. */
static void
update_symbols (TlDocument *self)
{
  g_autoptr (GTask) task = NULL;

  if (self->resolver == NULL || self->snapshot == NULL)
    return;
  if (self->needs_unwinding && self->unwinding == NULL && self->snapshot->is_complete
      && self->snapshot->stack_copies.len > 0)
    {
      self->needs_unwinding = FALSE;
      task = g_task_new (self, self->unwinding = g_cancellable_new (), on_unwound, NULL);
      g_task_set_task_data (
          task,
          g_memdup2 (&(Unwinding){ tl_snapshot_ref (self->snapshot), tl_document_dup_search_paths (self) },
                     sizeof (Unwinding)),
          unwinding_free);
      g_task_run_in_thread (task, unwind_in_thread);
    }
  tl_resolver_update (self->resolver, self->snapshot, self->loading == NULL && self->unwinding == NULL);
}

static void
take_snapshot (TlDocument *self, TlSnapshot *snapshot)
{
  if (snapshot != NULL)
    {
      g_clear_pointer (&self->snapshot, tl_snapshot_unref);
      self->snapshot = snapshot;
    }
  update_symbols (self);
  prepare_latest (self);
  g_signal_emit (self, signals[CHANGED], 0);
}

static TlSnapshot *
steal_published (TlDocument *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->progress = self->published_progress;
  return g_steal_pointer (&self->published);
}

static gboolean
on_published (gpointer self)
{
  TlSnapshot *snapshot = steal_published (self);

  if (snapshot != NULL)
    take_snapshot (self, snapshot);
  return G_SOURCE_REMOVE;
}

static void
publish (TlSnapshot *snapshot, double fraction, gpointer data)
{
  TlDocument *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->published == NULL)
    g_idle_add_full (G_PRIORITY_DEFAULT, on_published, g_object_ref (self), g_object_unref);
  g_clear_pointer (&self->published, tl_snapshot_unref);
  self->published = snapshot;
  self->published_progress = fraction;
}

static void
load_in_thread (GTask *task, gpointer object, gpointer unused, GCancellable *cancellable)
{
  TlDocument *self = object;
  GError *error = NULL;
  TlSnapshot *snapshot = tl_load (
      &(TlLoad){ self->file, cancellable, NULL, publish, self, &self->following, self->added }, &error);

  if (snapshot != NULL)
    g_task_return_pointer (task, snapshot, (GDestroyNotify) tl_snapshot_unref);
  else
    g_task_return_error (task, error);
}

static void
on_loaded (GObject *object, GAsyncResult *result, gpointer data)
{
  TlDocument *self = TL_DOCUMENT (object);
  g_autoptr (GTask) task = data;
  g_autoptr (TlSnapshot) unseen = steal_published (self);
  GError *error = NULL;
  TlSnapshot *snapshot = g_task_propagate_pointer (G_TASK (result), &error);

  g_clear_object (&self->loading);
  take_snapshot (self, snapshot != NULL ? snapshot : g_steal_pointer (&unseen));
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
tl_document_load_async (TlDocument *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_autoptr (GTask) reading = NULL;

  g_return_if_fail (self->loading == NULL && self->snapshot == NULL);

  self->loading = cancellable != NULL ? g_object_ref (cancellable) : g_cancellable_new ();
  reading = g_task_new (self, self->loading, on_loaded, g_task_new (self, NULL, callback, user_data));
  g_task_run_in_thread (reading, load_in_thread);
}

gboolean
tl_document_load_finish (TlDocument *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
tl_document_set_follow (TlDocument *self, TlFollow mode)
{
  self->following.mode = mode;
}

gboolean
tl_document_is_live (TlDocument *self)
{
  return self->following.is_live && tl_document_is_loading (self);
}

gboolean
tl_document_is_loading (TlDocument *self)
{
  return self->loading != NULL;
}

double
tl_document_get_progress (TlDocument *self)
{
  return self->progress;
}

GFile *
tl_document_get_file (TlDocument *self)
{
  return self->file;
}

void
tl_document_add_input (TlDocument *self, const TlAddedInput *input)
{
  g_return_if_fail (self->loading == NULL && self->snapshot == NULL);

  tl_added_inputs_append (self->added, input);
}

const GArray *
tl_document_get_added_inputs (TlDocument *self)
{
  return self->added;
}

GFile *
tl_document_get_source_file (TlDocument *self, guint32 source)
{
  g_assert (source <= self->added->len);
  return source > 0 ? g_array_index (self->added, TlAddedInput, source - 1).file : self->file;
}

char *
tl_document_dup_name (TlDocument *self)
{
  g_autofree char *name = self->file != NULL ? g_file_get_basename (self->file) : tl_describe_input (NULL);

  return g_filename_display_name (name);
}

TlSnapshot *
tl_document_get_snapshot (TlDocument *self)
{
  return self->snapshot;
}

TlSearchPaths *
tl_document_dup_search_paths (TlDocument *self)
{
  TlSearchPaths *paths = tl_settings_dup_search_paths ();

  tl_search_paths_add_all (paths, self->own_paths);
  for (guint32 i = 0; i <= self->added->len; i++)
    {
      GFile *file = tl_document_get_source_file (self, i);
      g_autofree char *folder = file != NULL && g_file_peek_path (file) != NULL
                                    ? g_path_get_dirname (g_file_peek_path (file))
                                    : NULL;

      if (folder != NULL)
        tl_search_paths_add (paths, &(TlSearchPath){ folder, TL_ORIGIN_TRACE_FOLDER });
    }
  return paths;
}

void
tl_document_search_again (TlDocument *self)
{
  if (self->resolver == NULL)
    return;
  tl_resolver_set_paths (self->resolver, tl_document_dup_search_paths (self));
  self->needs_unwinding = TRUE;
  update_symbols (self);
}

void
tl_document_add_path (TlDocument *self, const TlSearchPath *path)
{
  /* The latest choice for a module, or of how to search a folder, replaces the one before. */
  for (guint i = self->own_paths->len; i-- > 0;)
    if (g_strcmp0 (tl_search_paths_get (self->own_paths, i)->module, path->module) == 0
        && (path->module != NULL
            || g_str_equal (tl_search_paths_get (self->own_paths, i)->location, path->location)))
      g_array_remove_index (self->own_paths, i);

  tl_search_paths_add (self->own_paths, path);
  tl_document_search_again (self);
}

void
tl_document_remove_path (TlDocument *self, const char *location)
{
  for (guint i = self->own_paths->len; i-- > 0;)
    if (g_str_equal (tl_search_paths_get (self->own_paths, i)->location, location))
      g_array_remove_index (self->own_paths, i);
  tl_document_search_again (self);
}

static void
emit_symbols_changed (TlDocument *self)
{
  g_signal_emit (self, signals[SYMBOLS_CHANGED], 0);
}

static void on_resolver_changed (TlDocument *self);

static void
end_quiet_period (gpointer data)
{
  TlDocument *self = data;

  self->quiet_period = 0;
  if (self->has_symbol_news)
    on_resolver_changed (self);
}

/* The end of the work is told at once. */
static void
on_resolver_changed (TlDocument *self)
{
  gboolean is_busy = tl_resolver_is_busy (self->resolver);
  gint64 start = g_get_monotonic_time ();
  g_autoptr (TlDocument) kept = g_object_ref (self);

  if ((self->has_symbol_news = is_busy && self->quiet_period != 0))
    return;
  g_clear_handle_id (&self->quiet_period, g_source_remove);
  emit_symbols_changed (self);
  if (is_busy && self->quiet_period == 0 && !self->following.is_abandoned)
    self->quiet_period =
        g_timeout_add_once (MAX (SHORTEST_QUIET_MS, (g_get_monotonic_time () - start) * QUIET_FACTOR / 1000),
                            end_quiet_period, self);
}

void
tl_document_start_symbols (TlDocument *self, gboolean survey)
{
  if (self->resolver != NULL)
    {
      if (survey)
        tl_resolver_survey (self->resolver);
      return;
    }

  self->resolver = tl_resolver_new (0);
  g_signal_connect_object (self->resolver, "changed", G_CALLBACK (on_resolver_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_SYMBOL_PATHS,
                           G_CALLBACK (tl_document_search_again), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_ENVIRONMENT_SERVERS,
                           G_CALLBACK (tl_document_search_again), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_FRAME_FILTER,
                           G_CALLBACK (emit_symbols_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_SKIP_FRAMES,
                           G_CALLBACK (emit_symbols_changed), self, G_CONNECT_SWAPPED);

  /* GSettings announces changes only to keys that have been read. */
  g_strfreev (tl_settings_dup_frame_filter ());
  if (survey)
    tl_resolver_survey (self->resolver);
  tl_document_search_again (self);
}

gboolean
tl_document_is_resolving (TlDocument *self)
{
  return self->resolver != NULL && (self->unwinding != NULL || tl_resolver_is_busy (self->resolver));
}

gboolean
tl_document_is_downloading (TlDocument *self)
{
  return self->resolver != NULL && tl_resolver_is_downloading (self->resolver);
}

void
tl_document_cancel_downloads (TlDocument *self)
{
  tl_resolver_cancel_downloads (self->resolver);
}

void
tl_document_close (TlDocument *self)
{
  self->following.is_abandoned = TRUE;
  g_cancellable_cancel (self->loading);
  g_cancellable_cancel (self->unwinding);
  self->needs_unwinding = FALSE;
  tl_document_prepare_for (self, NULL);
  if (self->resolver == NULL)
    return;
  /* A task may drop the last reference on its own thread, and no signal must meet that. */
  g_signal_handlers_disconnect_by_data (tl_settings_get (), self);
  tl_resolver_stop (self->resolver);
  g_clear_handle_id (&self->quiet_period, g_source_remove);
  g_signal_handlers_disconnect_by_data (self->resolver, self);
}

static void
tl_document_finalize (GObject *object)
{
  TlDocument *self = TL_DOCUMENT (object);

  tl_document_close (self);
  g_clear_object (&self->resolver);
  g_clear_object (&self->file);
  g_array_unref (self->added);
  g_clear_pointer (&self->snapshot, tl_snapshot_unref);
  tl_search_paths_free (self->own_paths);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (tl_document_parent_class)->finalize (object);
}

static void
tl_document_class_init (TlDocumentClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_document_finalize;
  signals[CHANGED] =
      g_signal_new ("changed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[SYMBOLS_CHANGED] = g_signal_new ("symbols-changed", TL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL,
                                           NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_document_init (TlDocument *self)
{
  self->added = tl_added_inputs_new ();
  self->own_paths = tl_search_paths_new ();
  g_mutex_init (&self->lock);
}

TlDocument *
tl_document_new (GFile *file)
{
  TlDocument *self = g_object_new (TL_TYPE_DOCUMENT, NULL);

  self->file = file != NULL ? g_object_ref (file) : NULL;
  return self;
}

TlDocument *
tl_document_new_like (TlDocument *self)
{
  TlDocument *copy = tl_document_new (self->file);

  tl_search_paths_add_all (copy->own_paths, self->own_paths);
  return copy;
}
