#include "symbols/worker/tl-folder-walk.h"

#include "base/system/tl-host.h"
#include "symbols/worker/tl-folder-index.h"

#define PATIENCE ((guint64) 3 * G_USEC_PER_SEC)

typedef struct
{
  TlSighting kind;
  char *path;
} Sighting;

struct _TlFolderWalk
{
  char *root;
  GStrv paths;
  GStrv names; /* to look for in every folder below, or NULL */
  gboolean ignores_case;
  GAsyncQueue *sightings;
  _Atomic guint n_steps;
  _Atomic gboolean is_stopped;
};

static void
sighting_free (gpointer sighting)
{
  g_free (((Sighting *) sighting)->path);
  g_free (sighting);
}

static void
walk_clear (gpointer data)
{
  TlFolderWalk *self = data;

  g_free (self->root);
  g_strfreev (self->paths);
  g_strfreev (self->names);

  g_async_queue_unref (self->sightings);
}

static void
report (TlFolderWalk *self, TlSighting kind, char *path)
{
  g_async_queue_push (self->sightings, g_memdup2 (&(Sighting){ kind, path }, sizeof (Sighting)));
}

static char *
find_child (TlFolderWalk *self, const char *folder, const char *name)
{
  g_autofree char *exact = g_build_filename (folder, name, NULL);

  self->n_steps++;
  if (tl_host_test (exact, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&exact);
  return self->ignores_case ? tl_folder_find_child (folder, name) : NULL;
}

/* A layout that the folder shows no sign of is not worth listing as a place tried. */
static void
probe (TlFolderWalk *self, const char *relative)
{
  g_auto (GStrv) parts = g_strsplit (relative, "/", -1);
  g_autofree char *reached = g_strdup (self->root);
  guint depth = 0;

  for (char *child; parts[depth] != NULL && (child = find_child (self, reached, parts[depth])) != NULL;
       depth++)
    {
      g_free (reached);
      reached = child;
    }

  if (parts[depth] == NULL && !tl_host_test (reached, G_FILE_TEST_IS_DIR))
    report (self, TL_SIGHTING_PRESENT, g_steal_pointer (&reached));
  else if (parts[depth] != NULL && (parts[depth + 1] == NULL || (depth > 0 && parts[depth + 2] == NULL)))
    report (self, TL_SIGHTING_ABSENT, g_build_filename (self->root, relative, NULL));
}

static void
report_present (gpointer path, gpointer self)
{
  report (self, TL_SIGHTING_PRESENT, path);
}

static void
walk (gpointer data, gpointer unused)
{
  TlFolderWalk *self = data;

  if (!tl_host_test (self->root, G_FILE_TEST_IS_DIR))
    report (self,
            tl_host_test (self->root, G_FILE_TEST_EXISTS) ? TL_SIGHTING_PATH_IS_FILE
                                                          : TL_SIGHTING_PATH_IS_MISSING,
            g_strdup (self->root));
  else
    {
      for (guint i = 0; self->paths[i] != NULL && !self->is_stopped; i++)
        probe (self, self->paths[i]);
      if (self->names != NULL)
        tl_folder_find_below (self->root, (const char *const *) self->names, &self->is_stopped,
                              report_present, self);
      report (self, TL_SIGHTING_END, NULL);
    }
  g_atomic_rc_box_release_full (self, walk_clear);
}

/* It has no limit, since a thread that stalls never comes back. */
static GThreadPool *
get_pool (void)
{
  static GThreadPool *pool;

  if (pool == NULL)
    pool = g_thread_pool_new (walk, NULL, -1, FALSE, NULL);
  return pool;
}

TlFolderWalk *
tl_folder_walk_start (const TlSearchPath *path, const TlWanted *wanted)
{
  TlFolderWalk *self = g_atomic_rc_box_new0 (TlFolderWalk);

  self->root = g_strdup (path->location);
  self->paths = tl_wanted_list_paths (wanted, path->origin);
  self->names = path->flags & TL_PATH_RECURSIVE ? tl_wanted_list_names (wanted) : NULL;
  self->sightings = g_async_queue_new_full (sighting_free);
  self->ignores_case = path->origin < TL_ORIGIN_RECORDED && !(path->flags & TL_PATH_EXACT_CASE);

  if (path->flags & TL_PATH_STALLED)
    report (self, TL_SIGHTING_STALLED, g_strdup (self->root));
  else
    g_thread_pool_push (get_pool (), g_atomic_rc_box_acquire (self), NULL);
  return self;
}

void
tl_folder_walk_stop (TlFolderWalk *self)
{
  self->is_stopped = TRUE;
  g_atomic_rc_box_release_full (self, walk_clear);
}

TlSighting
tl_folder_walk_next (TlFolderWalk *self, char **path)
{
  g_autofree Sighting *sighting = NULL;
  guint n_steps;

  do
    n_steps = self->n_steps + tl_folder_count_listed ();
  while ((sighting = g_async_queue_timeout_pop (self->sightings, PATIENCE)) == NULL
         && self->n_steps + tl_folder_count_listed () != n_steps);

  *path = sighting != NULL ? sighting->path : g_strdup (self->root);
  return sighting != NULL ? sighting->kind : TL_SIGHTING_STALLED;
}
