#include "symbols/tl-resolver.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "base/text/tl-units.h"
#include "symbols/tl-disassembly-job.h"
#include "symbols/tl-download-job.h"
#include "symbols/tl-look-up-job.h"
#include "symbols/tl-module-state.h"

#define MAX_LOOK_UPS 4
#define MAX_DOWNLOADS 4
#define MAX_OPEN_MODULES 8
#define PROGRESS_INTERVAL_MS 500

/* What has been asked of the servers for a module. */
typedef enum
{
  ASKED_NOTHING,
  ASKED_SYMBOLS,
  ASKED_COMPANION
} Asked;

typedef struct
{
  TlModule *row;
  GArray *addresses; /* guint32 rows */
  guint n_answered;
  TlSearchResult *searched; /* NULL until it is searched for, and during a look-up */
  TlSearchResult *downloads;
  TlWorker *worker; /* holds the finding's files open */
  gint64 opening_time;
  GCancellable *job; /* of the one job in progress */
  TlDownloadJob *download;
  Asked asked;
  gboolean is_queued;
  gboolean is_stale;     /* the search must start afresh */
  gboolean was_surveyed; /* it was searched for when it had no address */
} Module;

struct _TlResolver
{
  GObject parent_instance;

  TlQueryFlags flags;
  TlSearchPaths *paths;
  GHashTable *stalled; /* locations, as attempts spell them */
  TlSnapshot *snapshot;
  GPtrArray *modules;
  GPtrArray *spare_workers;

  GQueue to_look_up;
  GQueue to_download;
  GQueue downloading;
  guint n_looking_up;
  guint n_open;
  guint progress_source;

  gboolean is_final;
  gboolean surveys;
  gboolean may_download;
  gboolean is_stopped;
};

G_DEFINE_FINAL_TYPE (TlResolver, tl_resolver, G_TYPE_OBJECT)

static guint changed_signal;

static void start_jobs (TlResolver *self);

static void
module_free (gpointer data)
{
  Module *module = data;

  g_array_unref (module->addresses);
  g_clear_pointer (&module->searched, tl_search_result_free);
  g_clear_pointer (&module->downloads, tl_search_result_free);
  g_clear_pointer (&module->worker, tl_worker_free);
  g_free (module);
}

static TlWorker *
take_worker (TlResolver *self, Module *module)
{
  self->n_open -= module->worker != NULL;
  return g_steal_pointer (&module->worker);
}

static void
set_pending (TlResolver *self, Module *module, const char *message)
{
  /* The first snapshot brings the first modules. */
  g_assert (self->snapshot != NULL);
  module->row->state = tl_module_state_new_pending (self->snapshot->trace, module->row->state, message);
}

static TlSymbolRequest *
make_query (TlResolver *self, const Module *module, gboolean for_servers)
{
  TlSymbolRequest *query = tl_symbol_request_new (self->snapshot, module->row, self->paths, for_servers);

  for (guint i = 0; i < query->paths->len; i++)
    {
      TlSearchPath *path = tl_search_paths_get (query->paths, i);
      g_autofree char *shown = tl_location_to_string (path->location);

      path->flags |= g_hash_table_contains (self->stalled, shown) ? TL_PATH_STALLED : 0;
    }
  query->flags |= self->flags | (module->addresses->len == 0 ? TL_QUERY_ONLY_LOCATE : 0);
  return query;
}

static void
note_stalled (TlResolver *self, const TlSearchResult *searched)
{
  for (guint i = 0; i < searched->attempts->len; i++)
    {
      const TlAttempt *attempt = &g_array_index (searched->attempts, TlAttempt, i);

      if (attempt->outcome == TL_ATTEMPT_TIMED_OUT && attempt->root != NULL)
        g_hash_table_add (self->stalled, g_strdup (attempt->root));
    }
}

static gboolean
wants_download (TlResolver *self, const Module *module)
{
  gboolean lacks_symbols = module->asked == ASKED_NOTHING && module->searched->detail != TL_DETAIL_LINES
                           && module->searched->identity != NULL;
  gboolean lacks_companion = module->asked != ASKED_COMPANION && module->searched->missing_identity != NULL;

  for (guint i = 0; self->may_download && module->addresses->len > 0 && i < self->paths->len; i++)
    if (tl_search_path_applies (tl_search_paths_get (self->paths, i), module->row->name)
        && tl_location_is_server (tl_search_paths_get (self->paths, i)->location))
      return lacks_symbols || lacks_companion;
  return FALSE;
}

/* Queues whatever a module needs next. */
static void
advance (TlResolver *self, Module *module)
{
  gboolean is_used = module->addresses->len > 0;
  gboolean is_surveyed = self->surveys && self->is_final && !module->row->has_names_in_trace;

  if (module->job != NULL || module->is_queued || !(is_used || is_surveyed))
    return;

  if (module->is_stale || (module->was_surveyed && is_used))
    {
      g_autoptr (TlWorker) outdated = take_worker (self, module);

      g_clear_pointer (&module->searched, tl_search_result_free);
      module->n_answered = 0;
      module->is_stale = FALSE;
    }

  if (module->searched == NULL
      || (module->n_answered < module->addresses->len && module->searched->detail != TL_DETAIL_NONE))
    {
      if (module->searched == NULL)
        set_pending (self, module, NULL);
      g_queue_push_head (&self->to_look_up, module);
      module->is_queued = TRUE;
    }
  else if (wants_download (self, module))
    {
      set_pending (self, module, _ ("Waiting for a symbol server…"));
      g_queue_push_tail (&self->to_download, module);
      module->is_queued = TRUE;
    }
}

static int
compare_needs (gconstpointer a, gconstpointer b, gpointer unused)
{
  return TL_COMPARE (((const Module *) b)->addresses->len, ((const Module *) a)->addresses->len);
}

static void
advance_all (TlResolver *self)
{
  for (guint i = 0; i < self->modules->len; i++)
    advance (self, g_ptr_array_index (self->modules, i));
  /* The modules with the most addresses matter most, and take the longest. */
  g_queue_sort (&self->to_look_up, compare_needs, NULL);
  start_jobs (self);
}

static void
run_look_up (GTask *task, gpointer self, gpointer job, GCancellable *cancellable)
{
  tl_look_up_job_run (job, cancellable);
  g_task_return_boolean (task, TRUE);
}

/* While more addresses may come, the files that are slowest to open stay open. */
static void
keep_worker (TlResolver *self, Module *module, TlWorker *worker)
{
  Module *quickest = module;

  module->worker = worker;
  self->n_open++;
  if (module->searched->detail != TL_DETAIL_NONE && !self->is_final)
    {
      if (self->n_open <= MAX_OPEN_MODULES)
        return;
      for (guint i = 0; i < self->modules->len; i++)
        {
          Module *other = g_ptr_array_index (self->modules, i);

          if (other->worker != NULL && other->opening_time < quickest->opening_time)
            quickest = other;
        }
    }
  g_ptr_array_add (self->spare_workers, take_worker (self, quickest));
}

static void
on_looked_up (GObject *object, GAsyncResult *result, gpointer data)
{
  TlResolver *self = TL_RESOLVER (object);
  TlLookUpJob *job = g_task_get_task_data (G_TASK (result));
  Module *module = data;

  self->n_looking_up--;
  g_clear_object (&module->job);

  if (g_task_propagate_boolean (G_TASK (result), NULL))
    {
      module->searched = g_steal_pointer (&job->searched);
      module->row->state =
          tl_module_state_new (self->snapshot->trace, module->searched, module->downloads, job->gaps);
      note_stalled (self, module->searched);
      module->opening_time = job->opening_time != 0 ? job->opening_time : module->opening_time;
      if (job->worker != NULL)
        keep_worker (self, module, g_steal_pointer (&job->worker));
    }
  advance (self, module);
  start_jobs (self);
}

static void
start_task (TlResolver *self, Module *module, gpointer job, GDestroyNotify free_job, GTaskThreadFunc run,
            GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (self, module->job = g_cancellable_new (), done, module);

  g_task_set_task_data (task, job, free_job);
  g_task_run_in_thread (task, run);
}

static void
start_look_up (TlResolver *self, Module *module)
{
  TlLookUpJob *job = g_new0 (TlLookUpJob, 1);

  job->snapshot = tl_snapshot_ref (self->snapshot);
  job->query = make_query (self, module, FALSE);
  job->addresses = g_array_new (FALSE, FALSE, sizeof (guint32));
  if (module->addresses->len > 0)
    g_array_append_vals (job->addresses, &g_array_index (module->addresses, guint32, module->n_answered),
                         module->addresses->len - module->n_answered);

  if ((job->worker = take_worker (self, module)) != NULL)
    job->searched = g_steal_pointer (&module->searched);
  else
    job->worker =
        self->spare_workers->len > 0 ? g_ptr_array_steal_index (self->spare_workers, 0) : tl_worker_new ();

  g_clear_pointer (&module->searched, tl_search_result_free);
  module->n_answered = module->addresses->len;
  module->was_surveyed = module->addresses->len == 0;
  self->n_looking_up++;
  start_task (self, module, job, (GDestroyNotify) tl_look_up_job_free, run_look_up, on_looked_up);
}

static void
run_download (GTask *task, gpointer self, gpointer job, GCancellable *cancellable)
{
  tl_download_job_run (job, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
on_downloaded (GObject *object, GAsyncResult *result, gpointer data)
{
  TlResolver *self = TL_RESOLVER (object);
  Module *module = data;
  TlDownloadJob *job = g_steal_pointer (&module->download);

  g_queue_remove (&self->downloading, module);
  g_clear_object (&module->job);

  if (!module->is_stale && !job->is_companion)
    {
      g_clear_pointer (&module->downloads, tl_search_result_free);
      module->downloads = g_steal_pointer (&job->searched);
      note_stalled (self, module->downloads);
    }
  module->is_stale |= job->succeeded;
  module->row->state = tl_module_state_new (self->snapshot->trace, module->searched, module->downloads, NULL);
  advance (self, module);
  start_jobs (self);
}

static gboolean
show_progress (gpointer data)
{
  TlResolver *self = data;

  for (GList *link = self->downloading.head; link != NULL; link = link->next)
    {
      Module *module = link->data;
      g_autofree char *received = tl_format_bytes (module->download->received);
      g_autofree char *total = tl_format_bytes (module->download->total);
      g_autofree char *message = module->download->total > 0
                                     ? g_strdup_printf (_ ("Downloading: %s of %s"), received, total)
                                     : g_strdup_printf (_ ("Downloading: %s"), received);

      if (module->download->received > 0)
        set_pending (self, module, message);
    }
  g_signal_emit (self, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static void
start_download (TlResolver *self, Module *module)
{
  TlDownloadJob *job = module->download = g_new0 (TlDownloadJob, 1);

  job->query = make_query (self, module, TRUE);
  job->pdb_name = g_strdup (module->searched->pdb_name);
  job->is_companion = module->searched->missing_identity != NULL;
  g_free (job->query->identity);
  job->query->identity =
      g_strdup (job->is_companion ? module->searched->missing_identity : module->searched->identity);

  module->asked = job->is_companion ? ASKED_COMPANION : ASKED_SYMBOLS;
  g_queue_push_tail (&self->downloading, module);
  start_task (self, module, job, (GDestroyNotify) tl_download_job_free, run_download, on_downloaded);
}

static Module *
pop (GQueue *queue)
{
  Module *module = g_queue_pop_head (queue);

  module->is_queued = FALSE;
  return module;
}

/* Downloads have slots of their own, so that a slow server holds up no module that is on disk. */
static void
start_jobs (TlResolver *self)
{
  while (!self->is_stopped && self->n_looking_up < MAX_LOOK_UPS && self->to_look_up.length > 0)
    start_look_up (self, pop (&self->to_look_up));
  while (!self->is_stopped && self->downloading.length < MAX_DOWNLOADS && self->to_download.length > 0)
    start_download (self, pop (&self->to_download));

  if (self->downloading.length == 0)
    g_clear_handle_id (&self->progress_source, g_source_remove);
  else if (self->progress_source == 0)
    self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);

  if (self->n_looking_up == 0 && (self->is_final || self->is_stopped))
    {
      g_ptr_array_set_size (self->spare_workers, 0);
      for (guint i = 0; self->n_open > 0 && i < self->modules->len; i++)
        {
          g_autoptr (TlWorker) unneeded = take_worker (self, g_ptr_array_index (self->modules, i));
        }
    }
  g_signal_emit (self, changed_signal, 0);
}

static void
offer_disassembler (TlResolver *self)
{
  TlSearchPaths *paths = tl_search_paths_new ();

  tl_search_paths_add_all (paths, self->paths);
  tl_trace_set_disassembler (self->snapshot->trace, tl_disassembly_job_run, paths,
                             (GDestroyNotify) tl_search_paths_free);
}

void
tl_resolver_update (TlResolver *self, TlSnapshot *snapshot, gboolean is_final)
{
  g_autoptr (TlSnapshot) previous = g_steal_pointer (&self->snapshot);

  self->snapshot = tl_snapshot_ref (snapshot);
  self->is_final = is_final;
  if (previous == NULL)
    offer_disassembler (self);

  while (self->modules->len < snapshot->modules.len)
    {
      Module module = { tl_vector_at (snapshot->modules.vector, self->modules->len),
                        g_array_new (FALSE, FALSE, sizeof (guint32)) };

      g_ptr_array_add (self->modules, g_memdup2 (&module, sizeof module));
    }
  for (guint32 row = previous != NULL ? previous->addresses.len : 0; row < snapshot->addresses.len; row++)
    {
      guint32 owner = tl_snapshot_get_address (snapshot, row)->module;

      if (owner != TL_NO_MODULE && !tl_snapshot_get_address (snapshot, row)->is_named_by_trace)
        g_array_append_val (((Module *) g_ptr_array_index (self->modules, owner))->addresses, row);
    }
  advance_all (self);
}

static gboolean
has_root (const TlSearchPaths *paths, const char *root)
{
  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *shown = tl_location_to_string (tl_search_paths_get (paths, i)->location);

      if (!(tl_search_paths_get (paths, i)->flags & TL_PATH_DISABLED) && g_strcmp0 (shown, root) == 0)
        return TRUE;
    }
  return FALSE;
}

/* A module with verified lines stays as it is, unless the path that served it has gone. */
static gboolean
is_settled (const Module *module, const TlSearchPaths *old_paths, const TlSearchPaths *paths)
{
  const TlModuleState *state = module->row->state;
  const TlAttempt *used =
      module->searched != NULL ? tl_search_result_get_attempt (module->searched, TL_ATTEMPT_USED) : NULL;

  return used != NULL && state->status == TL_MODULE_LOADED && state->message == NULL
         && (has_root (paths, used->root) || !has_root (old_paths, used->root));
}

static void
empty (GQueue *queue)
{
  while (queue->length > 0)
    pop (queue);
}

void
tl_resolver_set_paths (TlResolver *self, TlSearchPaths *paths)
{
  g_autoptr (TlSearchPaths) old_paths = self->paths;

  self->paths = paths;
  if (self->snapshot != NULL)
    offer_disassembler (self);
  self->may_download = TRUE;
  g_hash_table_remove_all (self->stalled);
  /* Workers remember what the folders held. */
  g_ptr_array_set_size (self->spare_workers, 0);
  empty (&self->to_look_up);
  empty (&self->to_download);

  for (guint i = 0; i < self->modules->len; i++)
    {
      Module *module = g_ptr_array_index (self->modules, i);

      if (is_settled (module, old_paths, paths))
        continue;
      module->is_stale = TRUE;
      module->asked = ASKED_NOTHING;
      g_clear_pointer (&module->downloads, tl_search_result_free);
      g_cancellable_cancel (module->job);
    }
  advance_all (self);
}

void
tl_resolver_survey (TlResolver *self)
{
  self->surveys = TRUE;
  advance_all (self);
}

gboolean
tl_resolver_is_downloading (TlResolver *self)
{
  return self->downloading.length > 0;
}

gboolean
tl_resolver_is_busy (TlResolver *self)
{
  return self->n_looking_up > 0 || tl_resolver_is_downloading (self);
}

void
tl_resolver_cancel_downloads (TlResolver *self)
{
  self->may_download = FALSE;
  for (GList *link = self->downloading.head; link != NULL; link = link->next)
    g_cancellable_cancel (((Module *) link->data)->job);
  while (self->to_download.length > 0)
    {
      Module *module = pop (&self->to_download);

      module->row->state =
          tl_module_state_new (self->snapshot->trace, module->searched, module->downloads, NULL);
    }
  advance_all (self);
}

void
tl_resolver_stop (TlResolver *self)
{
  self->is_stopped = TRUE;
  for (guint i = 0; i < self->modules->len; i++)
    g_cancellable_cancel (((Module *) g_ptr_array_index (self->modules, i))->job);
}

static void
tl_resolver_finalize (GObject *object)
{
  TlResolver *self = TL_RESOLVER (object);

  g_queue_clear (&self->to_look_up);
  g_queue_clear (&self->to_download);
  g_ptr_array_unref (self->modules);
  g_ptr_array_unref (self->spare_workers);
  g_hash_table_unref (self->stalled);
  tl_search_paths_free (self->paths);
  g_clear_pointer (&self->snapshot, tl_snapshot_unref);

  G_OBJECT_CLASS (tl_resolver_parent_class)->finalize (object);
}

static void
tl_resolver_class_init (TlResolverClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_resolver_finalize;
  changed_signal =
      g_signal_new ("changed", TL_TYPE_RESOLVER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);

  /* Writing to a worker that has crashed must be an error, as GSocket makes it for sockets. */
  signal (SIGPIPE, SIG_IGN);
}

static void
tl_resolver_init (TlResolver *self)
{
  self->paths = tl_search_paths_new ();
  self->stalled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->modules = g_ptr_array_new_with_free_func (module_free);
  self->spare_workers = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_worker_free);
}

TlResolver *
tl_resolver_new (TlQueryFlags flags)
{
  TlResolver *self = g_object_new (TL_TYPE_RESOLVER, NULL);

  self->flags = flags;
  return self;
}
