#include "symbols/worker/tl-folder-walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/system/tl-host.h"
#include "base/text/tl-text.h"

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
  GStrv names;          /* to look for in every folder below, or NULL */
  GHashTable *listings; /* a folder to a table from folded names to real ones; NULL where case matters */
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
  g_clear_pointer (&self->listings, g_hash_table_unref);
  g_async_queue_unref (self->sightings);
}

static void
report (TlFolderWalk *self, TlSighting kind, char *path)
{
  g_async_queue_push (self->sightings, g_memdup2 (&(Sighting){ kind, path }, sizeof (Sighting)));
}

static GHashTable *
get_listing (TlFolderWalk *self, const char *folder)
{
  GHashTable *listing = g_hash_table_lookup (self->listings, folder);
  g_autofree char *mapped = NULL;
  g_autoptr (GDir) dir = NULL;

  if (listing != NULL)
    return listing;

  listing = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_hash_table_insert (self->listings, g_strdup (folder), listing);
  mapped = tl_host_map (folder);
  dir = g_dir_open (mapped, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL; self->n_steps++)
    g_hash_table_insert (listing, tl_text_fold (name), g_strdup (name));
  return listing;
}

static char *
find_child (TlFolderWalk *self, const char *folder, const char *name)
{
  g_autofree char *exact = g_build_filename (folder, name, NULL);
  g_autofree char *folded = tl_text_fold (name);
  const char *real_name;

  self->n_steps++;
  if (tl_host_test (exact, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&exact);
  real_name = self->listings != NULL ? g_hash_table_lookup (get_listing (self, folder), folded) : NULL;
  return real_name != NULL ? g_build_filename (folder, real_name, NULL) : NULL;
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

static gboolean
is_real_folder (DIR *parent, const char *name)
{
  struct stat status;

  return fstatat (dirfd (parent), name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR (status.st_mode);
}

/* Nearest first. Links to folders are not followed, so that the walk ends. */
static void
descend (TlFolderWalk *self)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GQueue folders = G_QUEUE_INIT;

  for (guint i = 0; self->names[i] != NULL; i++)
    g_hash_table_add (wanted, tl_text_fold (self->names[i]));

  for (char *folder = g_strdup (self->root); folder != NULL;
       g_free (folder), folder = g_queue_pop_head (&folders))
    {
      g_autofree char *mapped = tl_host_map (folder);
      DIR *dir = self->is_stopped ? NULL : opendir (mapped);

      for (const struct dirent *entry; dir != NULL && (entry = readdir (dir)) != NULL; self->n_steps++)
        {
          g_autofree char *folded = tl_text_fold (entry->d_name);
          g_autofree char *path = g_build_filename (folder, entry->d_name, NULL);
          gboolean is_folder =
              entry->d_type == DT_DIR || (entry->d_type == DT_UNKNOWN && is_real_folder (dir, entry->d_name));

          if (is_folder && !g_str_equal (folded, ".") && !g_str_equal (folded, ".."))
            g_queue_push_tail (&folders, g_steal_pointer (&path));
          else if (!is_folder && g_hash_table_contains (wanted, folded))
            report (self, TL_SIGHTING_PRESENT, g_steal_pointer (&path));
        }
      g_clear_pointer (&dir, closedir);
    }
}

static gpointer
walk (gpointer data)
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
        descend (self);
      report (self, TL_SIGHTING_END, NULL);
    }
  g_atomic_rc_box_release_full (self, walk_clear);
  return NULL;
}

TlFolderWalk *
tl_folder_walk_start (const TlSearchPath *path, const TlWanted *wanted)
{
  TlFolderWalk *self = g_atomic_rc_box_new0 (TlFolderWalk);

  self->root = g_strdup (path->location);
  self->paths = tl_wanted_list_paths (wanted, path->origin);
  self->names = path->flags & TL_PATH_RECURSIVE ? tl_wanted_list_names (wanted) : NULL;
  self->sightings = g_async_queue_new_full (sighting_free);
  if (path->origin < TL_ORIGIN_RECORDED && !(path->flags & TL_PATH_EXACT_CASE))
    self->listings =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);

  if (path->flags & TL_PATH_STALLED)
    report (self, TL_SIGHTING_STALLED, g_strdup (self->root));
  else
    g_thread_unref (g_thread_new ("folder-walk", walk, g_atomic_rc_box_acquire (self)));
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
    n_steps = self->n_steps;
  while ((sighting = g_async_queue_timeout_pop (self->sightings, PATIENCE)) == NULL
         && self->n_steps != n_steps);

  *path = sighting != NULL ? sighting->path : g_strdup (self->root);
  return sighting != NULL ? sighting->kind : TL_SIGHTING_STALLED;
}
