#include "symbols/tl-unwind-rules.h"

#include "symbols/tl-download-job.h"
#include "symbols/tl-worker.h"

/* The states of an address. One that has a rule is NO_BINARY plus the rule's id. */
enum
{
  UNSEEN,
  WANTED,
  NO_BINARY
};

typedef struct
{
  gboolean was_located;
  char *path;
  GArray *wanted; /* addresses */
} Binary;

struct _TlUnwindRules
{
  const TlSnapshot *snapshot;
  TlSearchPaths *paths; /* a copy, in which servers that do not answer are marked */
  Binary *binaries;
  GArray *wanting; /* the modules that have wanted addresses */
  GArray *by_address;
  TlPool rules;
  TlWorker *locator;
  TlWorker *reader;
};

TlUnwindRules *
tl_unwind_rules_new (const TlSnapshot *snapshot, const TlSearchPaths *paths)
{
  TlUnwindRules *self = g_new (TlUnwindRules, 1);

  *self = (TlUnwindRules){ snapshot, tl_search_paths_new (), g_new0 (Binary, snapshot->modules.len),
                           g_array_new (FALSE, FALSE, sizeof (guint32)),
                           g_array_new (FALSE, TRUE, sizeof (guint32)) };
  tl_search_paths_add_all (self->paths, paths);
  tl_pool_init (&self->rules);
  return self;
}

void
tl_unwind_rules_free (TlUnwindRules *self)
{
  for (guint32 i = 0; i < self->snapshot->modules.len; i++)
    {
      g_free (self->binaries[i].path);
      g_clear_pointer (&self->binaries[i].wanted, g_array_unref);
    }
  g_free (self->binaries);
  tl_search_paths_free (self->paths);
  g_array_unref (self->wanting);
  g_array_unref (self->by_address);
  tl_pool_clear (&self->rules);
  g_clear_pointer (&self->locator, tl_worker_free);
  g_clear_pointer (&self->reader, tl_worker_free);
  g_free (self);
}

/* It may be newer than the snapshot. */
static const TlAddress *
get_address (TlUnwindRules *self, guint32 address)
{
  return tl_vector_at (self->snapshot->addresses.vector, address);
}

static guint32
want (TlUnwindRules *self, guint32 address)
{
  guint32 module = get_address (self, address)->module;
  Binary *binary;

  if (module == TL_NO_MODULE)
    return NO_BINARY;
  if (tl_snapshot_get_module (self->snapshot, module)->kind == TL_IMAGE_GENERATED)
    return NO_BINARY
           + tl_pool_add (&self->rules, &(TlUnwindRule){ TL_UNWIND_UNKNOWN }, sizeof (TlUnwindRule));
  binary = &self->binaries[module];
  if (binary->wanted == NULL)
    {
      binary->wanted = g_array_new (FALSE, FALSE, sizeof (guint32));
      g_array_append_val (self->wanting, module);
    }
  g_array_append_val (binary->wanted, address);
  return WANTED;
}

gboolean
tl_unwind_rules_peek (const TlUnwindRules *self, guint32 address, const TlUnwindRule **rule)
{
  guint32 state =
      address < self->by_address->len ? g_array_index (self->by_address, guint32, address) : UNSEEN;

  *rule = state > NO_BINARY ? tl_pool_get (&self->rules, state - NO_BINARY) : NULL;
  return state >= NO_BINARY;
}

void
tl_unwind_rules_want (TlUnwindRules *self, guint32 address)
{
  guint32 *state;

  if (G_UNLIKELY (address >= self->by_address->len))
    g_array_set_size (self->by_address, address + 1);
  state = &g_array_index (self->by_address, guint32, address);
  if (G_UNLIKELY (*state == UNSEEN))
    *state = want (self, address);
}

static char *
locate (TlUnwindRules *self, guint32 module, GCancellable *cancellable)
{
  g_autoptr (TlSymbolRequest) query = tl_symbol_request_new (
      self->snapshot, tl_snapshot_get_module (self->snapshot, module), self->paths, FALSE);
  g_autoptr (TlSearchResult) searched = NULL;

  if (self->locator == NULL)
    self->locator = tl_worker_new ();
  query->flags |= TL_QUERY_ONLY_LOCATE | TL_QUERY_UNWIND;
  if ((searched = tl_worker_locate (self->locator, query, cancellable, NULL)) == NULL)
    g_clear_pointer (&self->locator, tl_worker_free);
  return searched != NULL ? g_strdup (searched->symbol_file) : NULL;
}

static void
mark_stalled_servers (TlUnwindRules *self, const TlSearchResult *searched)
{
  const TlAttempt *attempt = tl_search_result_get_attempt (searched, TL_ATTEMPT_TIMED_OUT);

  for (guint i = 0; attempt != NULL && i < self->paths->len; i++)
    {
      TlSearchPath *path = tl_search_paths_get (self->paths, i);
      g_autofree char *shown = tl_location_to_string (path->location);

      path->flags |= g_strcmp0 (shown, attempt->root) == 0 ? TL_PATH_STALLED : 0;
    }
}

/* Returns whether a server had the module's binary, which a search then finds among the downloads. */
static gboolean
download (TlUnwindRules *self, guint32 module, GCancellable *cancellable)
{
  TlDownloadJob *job = g_new0 (TlDownloadJob, 1);
  gboolean succeeded;

  job->query = tl_symbol_request_new (self->snapshot, tl_snapshot_get_module (self->snapshot, module),
                                      self->paths, TRUE);
  job->query->flags |= TL_QUERY_UNWIND;
  tl_download_job_run (job, cancellable);
  mark_stalled_servers (self, job->searched);
  succeeded = job->succeeded;
  tl_download_job_free (job);
  return succeeded;
}

/* A binary that stops the worker is not asked about again. */
static GVariant *
ask (TlUnwindRules *self, Binary *binary, const GArray *addresses, GCancellable *cancellable)
{
  g_autofree guint64 *offsets = g_new (guint64, addresses->len);
  GVariant *reply;

  for (guint i = 0; i < addresses->len; i++)
    {
      const TlAddress *address = get_address (self, g_array_index (addresses, guint32, i));

      offsets[i] = address->offset - (address->is_return ? 1 : 0);
    }
  if (self->reader == NULL)
    self->reader = tl_worker_new ();
  reply = tl_worker_call (self->reader, "tracelathe-unwind-worker",
                          g_variant_new ("(^ay@at)", binary->path,
                                         g_variant_new_fixed_array (G_VARIANT_TYPE_UINT64, offsets,
                                                                    addresses->len, sizeof *offsets)),
                          cancellable, NULL);
  if (reply == NULL)
    {
      g_clear_pointer (&self->reader, tl_worker_free);
      g_clear_pointer (&binary->path, g_free);
    }
  return reply;
}

static void
fetch_for_module (TlUnwindRules *self, guint32 module, GCancellable *cancellable)
{
  Binary *binary = &self->binaries[module];
  g_autoptr (GArray) addresses = g_steal_pointer (&binary->wanted);
  g_autoptr (GVariant) reply = NULL;
  TlCursor rules;

  if (!binary->was_located)
    binary->path = locate (self, module, cancellable);
  if (!binary->was_located && binary->path == NULL && download (self, module, cancellable))
    binary->path = locate (self, module, cancellable);
  binary->was_located = TRUE;
  reply = binary->path != NULL ? ask (self, binary, addresses, cancellable) : NULL;
  rules = reply != NULL ? tl_cursor (g_variant_get_data (reply), g_variant_get_size (reply))
                        : tl_cursor (NULL, 0);
  for (guint i = 0; i < addresses->len; i++)
    {
      const guint8 *rule = tl_cursor_take (&rules, sizeof (TlUnwindRule));

      g_array_index (self->by_address, guint32, g_array_index (addresses, guint32, i)) =
          NO_BINARY + (rule != NULL ? tl_pool_add (&self->rules, rule, sizeof (TlUnwindRule)) : 0);
    }
}

void
tl_unwind_rules_fetch (TlUnwindRules *self, GCancellable *cancellable)
{
  for (guint i = 0; i < self->wanting->len; i++)
    fetch_for_module (self, g_array_index (self->wanting, guint32, i), cancellable);
  g_array_set_size (self->wanting, 0);
}
