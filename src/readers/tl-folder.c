#include "readers/tl-folder.h"

#include <glib/gi18n.h>

/* LTTng puts its streams four folders down. */
#define MAX_DEPTH 5
#define MAX_ENTRIES 70000

typedef struct
{
  GFile *file;
  goffset size;
  const TlReader *reader;
} Candidate;

typedef struct
{
  GArray *candidates;
  GPtrArray *deeper; /* the folders of the next level */
  guint n_entries;
  GCancellable *cancellable;
} Search;

const TlReader *
tl_reader_find_for_file (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GFileInputStream) source = g_file_read (file, cancellable, NULL);
  g_autoptr (GInputStream) content = NULL;

  return source != NULL ? tl_reader_open (G_INPUT_STREAM (source), &content, cancellable, NULL) : NULL;
}

static gboolean
list_folder (Search *self, GFile *folder, GError **error)
{
  g_autoptr (GFileEnumerator) entries =
      g_file_enumerate_children (folder, "standard::name,standard::type,standard::size,standard::is-symlink",
                                 G_FILE_QUERY_INFO_NONE, self->cancellable, error);
  GFileInfo *info;
  gboolean is_listed = entries != NULL;
  GFile *file;

  while (is_listed
         && (is_listed = g_file_enumerator_iterate (entries, &info, &file, self->cancellable, error))
         && info != NULL && ++self->n_entries <= MAX_ENTRIES)
    {
      Candidate candidate = { file, g_file_info_get_size (info) };

      if (*g_file_info_get_name (info) == '.')
        continue;
      if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY && !g_file_info_get_is_symlink (info))
        g_ptr_array_add (self->deeper, g_object_ref (file));
      else if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR
               && (candidate.reader = tl_reader_find_for_file (file, self->cancellable)) != NULL)
        {
          g_object_ref (file);
          g_array_append_val (self->candidates, candidate);
        }
    }
  return is_listed;
}

static void
clear_candidate (gpointer candidate)
{
  g_object_unref (((Candidate *) candidate)->file);
}

/* Numbers in names order by value, so that the lowest process id comes first. */
static int
compare_names (gconstpointer a, gconstpointer b)
{
  g_autofree char *first = g_file_get_uri (((const Candidate *) a)->file);
  g_autofree char *second = g_file_get_uri (((const Candidate *) b)->file);

  return strverscmp (first, second);
}

static gboolean
take_files (const GArray *candidates, const TlReader *reader, TlFolderContents *contents, GError **error)
{
  g_autofree char *first = NULL;

  for (guint i = 0; i < candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (candidates, Candidate, i);
      g_autofree char *name = g_file_get_basename (candidate->file);

      if (candidate->reader != reader)
        continue;
      if (first != NULL && (reader->joins == NULL || !reader->joins (first, name)))
        return tl_reading_refuse (
            error, _ ("it is a folder with several traces, such as “%s” and “%s”, so name one"), first, name);
      if (first == NULL)
        first = g_steal_pointer (&name);
      g_ptr_array_add (contents->files, g_object_ref (candidate->file));
      contents->size += candidate->size;
      contents->reader = reader;
    }
  contents->n_passed_over = candidates->len - contents->files->len;
  return TRUE;
}

gboolean
tl_folder_find_trace (GFile *folder, TlFolderContents *contents, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GPtrArray) deeper = g_ptr_array_new_with_free_func (g_object_unref);
  Search self = { candidates, deeper, 0, cancellable };

  *contents = (TlFolderContents){ .files = g_ptr_array_new_with_free_func (g_object_unref) };
  g_array_set_clear_func (candidates, clear_candidate);
  if (!list_folder (&self, folder, error))
    return FALSE;
  for (guint depth = 0, done = 0; depth < MAX_DEPTH && candidates->len == 0; depth++)
    for (guint end = deeper->len; done < end && self.n_entries <= MAX_ENTRIES; done++)
      list_folder (&self, g_ptr_array_index (deeper, done), NULL);
  if (self.n_entries > MAX_ENTRIES)
    return tl_reading_refuse (error, _ ("it is a folder with more than %u files"), MAX_ENTRIES);

  g_array_sort (candidates, compare_names);
  for (const TlReader *const *reader = tl_readers; *reader != NULL && contents->reader == NULL; reader++)
    if (!take_files (candidates, *reader, contents, error))
      return FALSE;
  return contents->reader != NULL || tl_reading_refuse (error, _ ("it is a folder with no trace in it"));
}

void
tl_folder_contents_clear (TlFolderContents *self)
{
  g_clear_pointer (&self->files, g_ptr_array_unref);
}
