#include "readers/ctf/worker/tl-ctf-salvage.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/system/tl-cache.h"

#define PACKET_MAGIC 0xC1FC1FC1

/* The magic number may also occur in a packet's events. */
#define MAX_TRIES 8

#define HEAD_SIZE 4096

typedef struct
{
  const char *folder;
  TlCtfAcceptFunc *accepts;
} Trial;

/* Returns the start of the last packet before @end, or 0. */
static gsize
find_packet (const char *stream, gsize end)
{
  guint32 word = 0;

  while (end-- > 0)
    if ((word = word << 8 | (guint8) stream[end]) == PACKET_MAGIC
        || word == GUINT32_SWAP_LE_BE (PACKET_MAGIC))
      return end;
  return 0;
}

/* The copy has no name, so it goes with this process however that ends. Returns a path to it, or NULL. */
static char *
copy_whole_packets (const Trial *trial, const char *stream, const char *link)
{
  g_autoptr (GMappedFile) mapping = g_mapped_file_new (stream, FALSE, NULL);
  const char *bytes = mapping != NULL ? g_mapped_file_get_contents (mapping) : NULL;
  gsize size = bytes != NULL ? find_packet (bytes, g_mapped_file_get_length (mapping)) : 0;
  int copy;

  if (size == 0
      || !g_file_set_contents_full (link, bytes, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
    return NULL;
  if ((copy = open (link, O_RDWR | O_CLOEXEC)) < 0)
    return NULL;
  for (guint i = 0; i < MAX_TRIES && size > 0 && ftruncate (copy, (off_t) size) == 0;
       i++, size = find_packet (bytes, size))
    if (trial->accepts (trial->folder))
      return g_strdup_printf ("/proc/self/fd/%d", copy);
  close (copy);
  return NULL;
}

/* Tries one stream by itself, and returns a path to what can be read of it, or NULL. */
static char *
salvage_stream (const Trial *trial, const char *stream, guint *n_cut)
{
  g_autofree char *link = g_build_filename (trial->folder, "stream", NULL);
  gboolean is_whole = symlink (stream, link) == 0 && trial->accepts (trial->folder);
  char *readable;

  /* The copy must not be written through a link to the user's file. */
  if (g_unlink (link) != 0)
    return NULL;
  readable = is_whole ? g_strdup (stream) : copy_whole_packets (trial, stream, link);
  g_unlink (link);
  *n_cut += !is_whole;
  return readable;
}

/* A stream starts with the magic number, if its trace has one. Without that, a file is no stream if it is
 * text, or if its name has an extension and its content a known type, as an image or an archive has. */
static gboolean
is_stray (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GMappedFile) mapping = g_mapped_file_new (path, FALSE, NULL);
  gsize size = mapping != NULL ? MIN (g_mapped_file_get_length (mapping), HEAD_SIZE) : 0;
  const char *head = size > 0 ? g_mapped_file_get_contents (mapping) : NULL;
  g_autofree char *type = NULL;
  guint32 magic = 0;

  if (size == 0)
    return FALSE;
  memcpy (&magic, head, MIN (size, sizeof magic));
  if (magic == PACKET_MAGIC || magic == GUINT32_SWAP_LE_BE (PACKET_MAGIC))
    return FALSE;
  if (size > sizeof magic && memchr (head, '\0', size) == NULL)
    return TRUE;
  type = g_content_type_guess (NULL, (const guchar *) head, size, NULL);
  return strchr (name, '.') != NULL && !g_content_type_is_unknown (type);
}

static gboolean
is_listed (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return *name != '.' && !g_str_equal (name, "metadata") && g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

gboolean
tl_ctf_folder_has_strays (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    if (is_listed (folder, name) && is_stray (folder, name))
      return TRUE;
  return FALSE;
}

static gboolean
add_link (const char *folder, const char *name, const char *target)
{
  g_autofree char *link = g_build_filename (folder, name, NULL);

  return symlink (target, link) == 0;
}

static gboolean
fill (const char *salvaged, const char *folder, TlCtfAcceptFunc *accepts, guint *n_cut)
{
  g_autoptr (GHashTable) streams = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *metadata = g_build_filename (folder, "metadata", NULL);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  gpointer name, target;
  GHashTableIter iter;

  if (entries == NULL || !add_link (salvaged, "metadata", metadata) || !accepts (salvaged))
    return FALSE;
  for (const char *entry; (entry = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *stream = g_build_filename (folder, entry, NULL);

      if (is_listed (folder, entry) && !is_stray (folder, entry))
        g_hash_table_insert (streams, g_strdup (entry),
                             salvage_stream (&(Trial){ salvaged, accepts }, stream, n_cut));
    }
  for (g_hash_table_iter_init (&iter, streams); g_hash_table_iter_next (&iter, &name, &target);)
    if (target != NULL && !add_link (salvaged, name, target))
      return FALSE;
  return TRUE;
}

char *
tl_ctf_salvage (const char *folder, TlCtfAcceptFunc *accepts, guint *n_cut)
{
  g_autofree char *salvaged = tl_cache_dup_scratch_path ();

  if (g_mkdir (salvaged, 0700) != 0)
    return NULL;
  if (fill (salvaged, folder, accepts, n_cut))
    return g_steal_pointer (&salvaged);
  tl_cache_delete (salvaged);
  return NULL;
}
