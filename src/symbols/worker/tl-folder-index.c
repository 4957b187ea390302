#include "symbols/worker/tl-folder-index.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/containers/tl-heap.h"
#include "base/containers/tl-pool.h"
#include "base/system/tl-host.h"
#include "base/text/tl-text.h"

/* A listing is trusted for this long, or for so many times as long as it took. */
#define SHORTEST_LIFE G_USEC_PER_SEC
#define LIFE_FACTOR 20

typedef struct
{
  const char *folder;
  const char *name;
  guint32 namesake; /* an earlier entry with the same folded name, counted from 1 */
} Entry;

/* A search that a stalled mount holds up keeps the lock, so later searches of that folder stall too. */
typedef struct
{
  GMutex lock;
  gboolean is_recursive;
  gint64 started_at; /* 0 until the first search */
  gint64 listing_time;
  GQueue unlisted; /* folders, in `texts` */
  TlArena texts;
  TlVector entries;
  TlIdMap latest_by_name; /* by the hash of the folded name */
} Index;

static _Atomic guint n_listed;

guint
tl_folder_count_listed (void)
{
  return n_listed;
}

static guint64
hash_name (const char *name)
{
  g_autofree char *folded = tl_text_fold (name);

  return tl_hash_bytes (folded, strlen (folded));
}

/* An index lasts as long as the process. */
static Index *
lock_index (const char *root, gboolean is_recursive)
{
  static GHashTable *by_root[2];
  static GMutex lock;
  Index *self;

  g_mutex_lock (&lock);
  if (by_root[is_recursive] == NULL)
    by_root[is_recursive] = g_hash_table_new (g_str_hash, g_str_equal);
  if ((self = g_hash_table_lookup (by_root[is_recursive], root)) == NULL)
    {
      self = g_memdup2 (&(Index){ .is_recursive = is_recursive, .entries = TL_VECTOR_INIT (Entry) },
                        sizeof *self);
      g_mutex_init (&self->lock);
      g_hash_table_insert (by_root[is_recursive], g_strdup (root), self);
    }
  g_mutex_unlock (&lock);

  g_mutex_lock (&self->lock);
  if (self->started_at == 0
      || g_get_monotonic_time () - self->started_at > MAX (SHORTEST_LIFE, LIFE_FACTOR * self->listing_time))
    {
      g_queue_clear (&self->unlisted);
      tl_arena_clear (&self->texts);
      tl_vector_clear (&self->entries);
      tl_id_map_clear (&self->latest_by_name);
      self->started_at = g_get_monotonic_time ();
      self->listing_time = 0;
      g_queue_push_tail (&self->unlisted, (gpointer) tl_arena_strdup (&self->texts, root));
    }
  return self;
}

static void
unlock_index (Index *self)
{
  g_mutex_unlock (&self->lock);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Index, unlock_index)

static gboolean
is_real_folder (DIR *parent, const struct dirent *entry)
{
  struct stat status;

  return entry->d_type == DT_DIR
         || (entry->d_type == DT_UNKNOWN
             && fstatat (dirfd (parent), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0
             && S_ISDIR (status.st_mode));
}

static void
list_next_folder (Index *self)
{
  gint64 start = g_get_monotonic_time ();
  const char *folder = g_queue_pop_head (&self->unlisted);
  g_autofree char *mapped = tl_host_map (folder);
  DIR *dir = opendir (mapped);

  for (const struct dirent *entry; dir != NULL && (entry = readdir (dir)) != NULL; n_listed++)
    if (!self->is_recursive || !is_real_folder (dir, entry))
      {
        guint32 namesake =
            tl_id_map_insert (&self->latest_by_name, hash_name (entry->d_name), self->entries.len + 1);

        *tl_vector_add (&self->entries, Entry) =
            (Entry){ folder, tl_arena_strdup (&self->texts, entry->d_name), namesake };
      }
    else if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, ".."))
      {
        g_autofree char *path = g_build_filename (folder, entry->d_name, NULL);

        g_queue_push_tail (&self->unlisted, (gpointer) tl_arena_strdup (&self->texts, path));
      }
  g_clear_pointer (&dir, closedir);
  self->listing_time += g_get_monotonic_time () - start;
}

static const Entry *
get_entry (const Index *self, guint32 number)
{
  return tl_vector_at (&self->entries, number - 1);
}

char *
tl_folder_find_child (const char *folder, const char *name)
{
  g_autoptr (Index) self = lock_index (folder, FALSE);
  guint32 number;

  if (self->unlisted.length > 0)
    list_next_folder (self);
  number = tl_id_map_lookup (&self->latest_by_name, hash_name (name));
  return number != 0 ? g_build_filename (folder, get_entry (self, number)->name, NULL) : NULL;
}

void
tl_folder_find_below (const char *root, const char *const *names, const _Atomic gboolean *is_stopped,
                      GFunc found, gpointer user_data)
{
  g_autoptr (Index) self = lock_index (root, TRUE);
  g_autoptr (GArray) hashes = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) matches = tl_heap_new ();

  for (; *names != NULL; names++)
    g_array_append_vals (hashes, &(guint64){ hash_name (*names) }, 1);

  for (guint32 n_seen = 0;; list_next_folder (self))
    {
      for (guint i = 0; i < hashes->len; i++)
        for (guint32 number = tl_id_map_lookup (&self->latest_by_name, g_array_index (hashes, guint64, i));
             number > n_seen; number = get_entry (self, number)->namesake)
          tl_heap_push (matches, number, 0);
      while (matches->len > 0)
        {
          const Entry *entry = get_entry (self, tl_heap_pop (matches).key);

          found (g_build_filename (entry->folder, entry->name, NULL), user_data);
        }

      n_seen = self->entries.len;
      if (self->unlisted.length == 0 || *is_stopped)
        return;
    }
}
