#include "readers/tl-folder.h"

#include <glib/gi18n.h>

#include "readers/tl-archive.h"
#include "readers/tl-copies.h"

#define MAX_ENTRIES 70000

/* How many files a warning names, and a property. */
#define MAX_NAMES_IN_WARNING 5
#define MAX_NAMES_IN_PROPERTY 1000

static const TlAnomaly left_out_anomalies[] = {
  [TL_LEFT_OUT_OTHER_FORMAT] = { "other-formats", TL_SEVERITY_ADVICE,
                                 N_ ("The folder has traces in more than one format, and these were not "
                                     "read") },
  [TL_LEFT_OUT_OTHER_RUN] = { "other-runs", TL_SEVERITY_ADVICE,
                              N_ ("The folder has other traces further down, which were not read") },
  [TL_LEFT_OUT_COPY] = { "copied-files", TL_SEVERITY_ADVICE,
                         N_ ("Files that repeat others in the folder were not read") },
  [TL_LEFT_OUT_NO_EVENTS] = { "files-without-events", TL_SEVERITY_NOTE,
                              N_ ("Files in the folder have no events") },
};

static const TlAnomaly large_folder = {
  "large-folder", TL_SEVERITY_ADVICE,
  N_ ("The folder has more than 70000 files, so traces in its deepest subfolders may be missing")
};

typedef struct
{
  GFile *file;
  goffset size;
  const TlReader *reader;
  guint depth;
  gboolean is_sure;
} Candidate;

typedef struct
{
  GArray *candidates;
  GPtrArray *folders; /* all that were met, level by level */
  guint depth;
  guint n_entries;
  GCancellable *cancellable;
} Search;

static const TlReader *
recognise (GFile *file, gboolean *is_sure, GCancellable *cancellable)
{
  g_autoptr (GFileInputStream) source = g_file_read (file, cancellable, NULL);
  g_autoptr (GInputStream) content = NULL;

  if (source == NULL)
    return NULL;
  return tl_reader_open (G_INPUT_STREAM (source), TL_READER_HEAD_SIZE, &content, is_sure, cancellable, NULL);
}

const TlReader *
tl_reader_find_for_file (GFile *file, GCancellable *cancellable)
{
  return recognise (file, NULL, cancellable);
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
      Candidate candidate = { file, g_file_info_get_size (info), .depth = self->depth };

      if (*g_file_info_get_name (info) == '.')
        continue;
      if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY && !g_file_info_get_is_symlink (info))
        g_ptr_array_add (self->folders, g_object_ref (file));
      else if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR
               && (candidate.reader = recognise (file, &candidate.is_sure, self->cancellable)) != NULL
               && candidate.reader != &tl_archive_reader)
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

static guint
get_reader_rank (const TlReader *reader)
{
  guint rank = 0;

  while (tl_readers[rank] != reader)
    rank++;
  return rank;
}

static gboolean
is_better (const Candidate *a, const Candidate *b)
{
  if (a->is_sure != b->is_sure)
    return a->is_sure;
  if (a->reader->yields_in_folder != b->reader->yields_in_folder)
    return b->reader->yields_in_folder;
  if (a->depth != b->depth)
    return a->depth < b->depth;
  return get_reader_rank (a->reader) < get_reader_rank (b->reader);
}

/* The file that decides the format, or NULL. */
static const Candidate *
find_leader (const GArray *candidates)
{
  const Candidate *best = NULL;

  for (guint i = 0; i < candidates->len; i++)
    if (best == NULL || is_better (&g_array_index (candidates, Candidate, i), best))
      best = &g_array_index (candidates, Candidate, i);
  return best;
}

void
tl_folder_contents_leave_out (TlFolderContents *self, GFile *file, TlLeftOutReason reason)
{
  if (self->left_out[reason] == NULL)
    self->left_out[reason] = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (self->left_out[reason], g_object_ref (file));
}

static gboolean
is_copy_of (const Candidate *candidate, const Candidate *leader, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) pair = g_ptr_array_new ();
  g_autofree guint *originals = NULL;

  g_ptr_array_add (pair, leader->file);
  g_ptr_array_add (pair, candidate->file);
  originals = tl_find_copies (pair, leader->reader, cancellable);
  return originals[1] == 0;
}

static gboolean
take_files (const Search *search, const Candidate *leader, TlFolderContents *contents, GError **error)
{
  const TlReader *reader = contents->reader = leader->reader;
  g_autofree char *leader_name = g_file_get_basename (leader->file);

  for (guint i = 0; i < search->candidates->len; i++)
    {
      const Candidate *candidate = &g_array_index (search->candidates, Candidate, i);
      g_autofree char *name = g_file_get_basename (candidate->file);

      if (candidate->reader != reader)
        {
          if (candidate->is_sure)
            tl_folder_contents_leave_out (contents, candidate->file, TL_LEFT_OUT_OTHER_FORMAT);
        }
      else if (candidate == leader || (reader->joins != NULL && reader->joins (leader_name, name)))
        {
          g_ptr_array_add (contents->files, g_object_ref (candidate->file));
          contents->size += candidate->size;
        }
      else if (candidate->depth > leader->depth)
        tl_folder_contents_leave_out (contents, candidate->file, TL_LEFT_OUT_OTHER_RUN);
      else if (is_copy_of (candidate, leader, search->cancellable))
        tl_folder_contents_leave_out (contents, candidate->file, TL_LEFT_OUT_COPY);
      else
        return tl_reading_refuse (
            error, _ ("it is a folder with several traces, such as “%s” and “%s”, so name one"), leader_name,
            name);
    }
  return TRUE;
}

gboolean
tl_folder_find_trace (GFile *folder, TlFolderContents *contents, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_object_unref);
  Search self = { .candidates = candidates, .folders = folders, .cancellable = cancellable };
  guint n_whole_levels = 0;
  const Candidate *leader;

  *contents = (TlFolderContents){ .folder = g_object_ref (folder),
                                  .files = g_ptr_array_new_with_free_func (g_object_unref) };
  g_array_set_clear_func (candidates, clear_candidate);
  if (!list_folder (&self, folder, error))
    return FALSE;
  for (guint done = 0; self.n_entries <= MAX_ENTRIES;)
    {
      n_whole_levels = ++self.depth;
      if (done == folders->len)
        break;
      for (guint end = folders->len; done < end && self.n_entries <= MAX_ENTRIES; done++)
        list_folder (&self, g_ptr_array_index (folders, done), NULL);
    }

  g_array_sort (candidates, compare_names);
  leader = find_leader (candidates);
  contents->is_cut = self.n_entries > MAX_ENTRIES;
  if (contents->is_cut && (leader == NULL || leader->depth >= n_whole_levels))
    return tl_reading_refuse (error, _ ("it is a folder with more than %u files"), MAX_ENTRIES);
  if (leader == NULL)
    return tl_reading_refuse (error, _ ("it is a folder with no trace in it"));
  return take_files (&self, leader, contents, error);
}

void
tl_folder_contents_drop_copies (TlFolderContents *self, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) all = self->files;
  g_autofree guint *originals = tl_find_copies (all, self->reader, cancellable);

  self->files = g_ptr_array_new_with_free_func (g_object_unref);
  for (guint i = 0; i < all->len; i++)
    if (originals[i] == i)
      g_ptr_array_add (self->files, g_object_ref (all->pdata[i]));
    else
      tl_folder_contents_leave_out (self, all->pdata[i], TL_LEFT_OUT_COPY);
}

char *
tl_folder_contents_dup_name (const TlFolderContents *self, GFile *file)
{
  g_autofree char *path =
      self->folder != NULL ? g_file_get_relative_path (self->folder, file) : g_file_get_basename (file);

  g_autoptr (GString) name = g_string_new (path);

  if (self->is_unpacked)
    g_string_replace (name, TL_UNPACKED_FOLDER_SUFFIX "/", "/", 0);
  return g_filename_display_name (name->str);
}

static const char *
list_names (const TlFolderContents *self, const GPtrArray *files, guint max_names, TlTrace *trace)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < MIN (files->len, max_names); i++)
    {
      g_autofree char *name = tl_folder_contents_dup_name (self, files->pdata[i]);

      g_string_append (g_string_append (text, i > 0 ? ", " : ""), name);
    }
  if (files->len > max_names)
    g_string_append_printf (text, ngettext (" and %u more", " and %u more", files->len - max_names),
                            files->len - max_names);
  return tl_trace_intern (trace, text->str);
}

static void
set_list_property (const TlFolderContents *self, const char *name, const GPtrArray *files, TlTrace *trace)
{
  if (files->len > 0)
    tl_trace_set_property (
        trace,
        (TlField){ name, TL_VALUE_TEXT, .text = list_names (self, files, MAX_NAMES_IN_PROPERTY, trace) });
}

void
tl_folder_contents_describe (const TlFolderContents *self, TlTrace *trace)
{
  const GPtrArray *empty = self->left_out[TL_LEFT_OUT_NO_EVENTS];
  g_autoptr (GPtrArray) read = g_ptr_array_new ();
  g_autoptr (GPtrArray) left_out = g_ptr_array_new ();

  /* The empty files are in the order of all files. */
  for (guint i = 0, n_empty = 0; i < self->files->len; i++)
    if (empty != NULL && n_empty < empty->len && empty->pdata[n_empty] == self->files->pdata[i])
      n_empty++;
    else
      g_ptr_array_add (read, self->files->pdata[i]);
  for (TlLeftOutReason reason = 0; reason < TL_N_LEFT_OUT_REASONS; reason++)
    if (self->left_out[reason] != NULL)
      {
        g_ptr_array_extend (left_out, self->left_out[reason], NULL, NULL);
        tl_diagnostics_add_about (&trace->diagnostics, &left_out_anomalies[reason],
                                  self->left_out[reason]->len,
                                  list_names (self, self->left_out[reason], MAX_NAMES_IN_WARNING, trace));
      }
  tl_diagnostics_add (&trace->diagnostics, &large_folder, self->is_cut);
  set_list_property (self, "FilesRead", read, trace);
  set_list_property (self, "FilesLeftOut", left_out, trace);
  if (self->left_out[TL_LEFT_OUT_OTHER_FORMAT] != NULL)
    tl_trace_set_property (
        trace, (TlField){ "FirstFileRead", TL_VALUE_TEXT,
                          .text = tl_trace_take_text (trace, g_file_get_basename (self->files->pdata[0])) });
}

void
tl_folder_contents_clear (TlFolderContents *self)
{
  g_clear_object (&self->folder);
  for (guint i = 0; i < TL_N_LEFT_OUT_REASONS; i++)
    g_clear_pointer (&self->left_out[i], g_ptr_array_unref);
  g_clear_pointer (&self->files, g_ptr_array_unref);
}
