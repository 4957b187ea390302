#include "document/tl-session.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/text/tl-error.h"
#include "model/tl-messages.h"

/* A file is told by its size, and by this much of its start and of its end. */
#define SAMPLED_BYTES 65536
#define MOST_SAMPLED_FILES 64
#define LARGEST_SESSION (16 << 20)
#define HEADER "Tracelathe Session"

void
tl_session_free (TlSession *self)
{
  g_free (self->path);
  g_key_file_unref (self->keys);
  g_clear_error (&self->problem);
  g_free (self);
}

static gboolean
hash_file (GChecksum *sum, GFile *file, goffset size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (file, cancellable, error);
  g_autofree guint8 *bytes = g_malloc (SAMPLED_BYTES);
  const goffset places[] = { 0, MAX (size - SAMPLED_BYTES, 0) };
  guint64 length = GUINT64_TO_LE (size);
  gsize n_read;

  g_checksum_update (sum, (const guint8 *) &length, sizeof length);
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    {
      if (stream == NULL || !g_seekable_seek (G_SEEKABLE (stream), places[i], G_SEEK_SET, cancellable, error)
          || !g_input_stream_read_all (G_INPUT_STREAM (stream), bytes, SAMPLED_BYTES, &n_read, cancellable,
                                       error))
        return FALSE;
      g_checksum_update (sum, bytes, (gssize) n_read);
    }

  return TRUE;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (g_file_info_get_name (*(GFileInfo **) a), g_file_info_get_name (*(GFileInfo **) b));
}

/* Takes a folder's files in order of their names, at any depth, until @n_left runs out. */
static gboolean
hash_contents (GChecksum *sum, GFile *file, guint *n_left, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                         G_FILE_QUERY_INFO_NONE, cancellable, error);
  g_autoptr (GPtrArray) children = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GFileEnumerator) folder = NULL;

  (*n_left)--;
  if (info == NULL)
    return FALSE;
  if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR)
    return hash_file (sum, file, g_file_info_get_size (info), cancellable, error);
  if ((folder = g_file_enumerate_children (file, G_FILE_ATTRIBUTE_STANDARD_NAME, G_FILE_QUERY_INFO_NONE,
                                           cancellable, error))
      == NULL)
    return FALSE;

  for (GFileInfo *child; (child = g_file_enumerator_next_file (folder, cancellable, NULL)) != NULL;)
    g_ptr_array_add (children, child);
  g_ptr_array_sort (children, compare_names);
  for (guint i = 0; i<children->len && * n_left> 0; i++)
    {
      g_autoptr (GFile) child = g_file_enumerator_get_child (folder, children->pdata[i]);

      hash_contents (sum, child, n_left, cancellable, NULL);
    }

  return TRUE;
}

static gboolean
read_keys (TlSession *self, GError **error)
{
  GStatBuf status;
  int version;

  if (g_stat (self->path, &status) != 0)
    return TRUE;

  version = status.st_size <= LARGEST_SESSION
                    && g_key_file_load_from_file (self->keys, self->path, G_KEY_FILE_NONE, NULL)
                ? g_key_file_get_integer (self->keys, HEADER, "version", NULL)
                : 0;
  self->is_newer = version > TL_SESSION_VERSION;

  /* The last group shows that the file was not cut short. */
  if (version == TL_SESSION_VERSION && g_key_file_has_group (self->keys, "End"))
    return TRUE;

  g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE,
               self->is_newer ? _ ("The saved view and marks were ignored: a later release wrote “%s”")
                              : _ ("The saved view and marks were ignored: “%s” is damaged"),
               self->path);
  g_key_file_unref (self->keys);
  self->keys = g_key_file_new ();
  return FALSE;
}

static void
load_in_thread (GTask *task, gpointer trace, gpointer unused, GCancellable *cancellable)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *name = NULL;
  GError *error = NULL;
  TlSession *self;

  if (!hash_contents (sum, trace, &(guint){ MOST_SAMPLED_FILES }, cancellable, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  name = g_strdup_printf ("%.32s.ini", g_checksum_get_string (sum));
  self = g_new0 (TlSession, 1);
  self->path = g_build_filename (g_get_user_state_dir (), "tracelathe", "sessions", name, NULL);
  self->keys = g_key_file_new ();
  read_keys (self, &self->problem);
  g_task_return_pointer (task, self, (GDestroyNotify) tl_session_free);
}

void
tl_session_load_async (GFile *trace, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (trace, cancellable, callback, user_data);

  g_task_run_in_thread (task, load_in_thread);
}

TlSession *
tl_session_load_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

gboolean
tl_session_save (TlSession *self, GKeyFile *keys, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *kept = g_strconcat (self->path, ".damaged", NULL);
  g_autofree char *body = g_key_file_to_data (keys, NULL, NULL);
  g_autofree char *text =
      g_strdup_printf ("[" HEADER "]\nversion=%d\n\n%s\n[End]\n", TL_SESSION_VERSION, body);

  if (self->is_newer)
    {
      g_propagate_error (error, g_error_copy (self->problem));
      return FALSE;
    }

  if (self->problem != NULL)
    g_rename (self->path, kept);
  g_clear_error (&self->problem);
  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents (self->path, text, -1, error);
}

char *
tl_session_dup_group (const char *name, guint index)
{
  return g_strdup_printf ("%s %u", name, index + 1);
}

void
tl_session_write_range (GKeyFile *keys, const char *group, TlRange range)
{
  g_key_file_set_int64 (keys, group, "from", range.from);
  g_key_file_set_int64 (keys, group, "to", range.to);
}

gboolean
tl_session_read_range (GKeyFile *keys, const char *group, const TlSnapshot *snapshot, TlRange *range)
{
  *range = (TlRange){ g_key_file_get_int64 (keys, group, "from", NULL),
                      g_key_file_get_int64 (keys, group, "to", NULL) };
  return g_key_file_has_key (keys, group, "to", NULL) && range->from <= range->to
         && range->from >= snapshot->first - 2 * TL_TIME_REACH
         && range->to <= snapshot->last + 2 * TL_TIME_REACH;
}

/* A path need not be UTF-8, which a key file must be, so it is stored escaped. */
void
tl_session_write_paths (GKeyFile *keys, TlDocument *document)
{
  g_autoptr (TlSearchPaths) paths = tl_document_dup_search_paths (document);

  for (guint i = 0; i < paths->len && tl_search_paths_get (paths, i)->origin == TL_ORIGIN_THIS_TRACE; i++)
    {
      const TlSearchPath *path = tl_search_paths_get (paths, i);
      g_autofree char *group = tl_session_dup_group ("Symbol Path", i);
      g_autofree char *location = g_uri_escape_string (path->location, "/:", TRUE);

      g_key_file_set_string (keys, group, "location", location);
      if (path->module != NULL)
        g_key_file_set_string (keys, group, "module", path->module);
      g_key_file_set_boolean (keys, group, "subfolders", (path->flags & TL_PATH_RECURSIVE) != 0);
      g_key_file_set_boolean (keys, group, "forced", (path->flags & TL_PATH_FORCED) != 0);
    }
}

void
tl_session_read_paths (GKeyFile *keys, TlDocument *document)
{
  for (guint i = 0;; i++)
    {
      g_autofree char *group = tl_session_dup_group ("Symbol Path", i);
      g_autofree char *escaped = g_key_file_get_string (keys, group, "location", NULL);
      g_autofree char *location = g_uri_unescape_string (escaped, NULL);
      g_autofree char *module = g_key_file_get_string (keys, group, "module", NULL);

      if (location == NULL)
        return;

      tl_document_add_path (
          document,
          &(TlSearchPath){ location, TL_ORIGIN_THIS_TRACE,
                           (g_key_file_get_boolean (keys, group, "subfolders", NULL) ? TL_PATH_RECURSIVE : 0)
                               | (g_key_file_get_boolean (keys, group, "forced", NULL) ? TL_PATH_FORCED : 0),
                           module });
    }
}

GArray *
tl_session_list_marks (const TlSession *self, const TlSnapshot *snapshot)
{
  g_autofree char *first_group = self != NULL ? g_key_file_get_start_group (self->keys) : NULL;
  GArray *marks = tl_exported_marks_new ();

  for (guint32 i = 0; first_group == NULL && i < snapshot->notes.len; i++)
    {
      const TlNote *note = tl_rows_get (snapshot->notes, TlNote, i);

      g_array_append_val (
          marks, ((TlExportedMark){
                     { note->start, note->end },
                     g_strdup (note->text != 0 ? tl_snapshot_get_text (snapshot, note->text) : "") }));
    }

  for (guint i = 0; first_group != NULL; i++)
    {
      g_autofree char *group = tl_session_dup_group ("Mark", i);
      g_autofree char *note = g_key_file_get_string (self->keys, group, "note", NULL);
      TlRange span;

      if (!g_key_file_has_group (self->keys, group))
        break;
      if (tl_session_read_range (self->keys, group, snapshot, &span))
        g_array_append_val (marks, ((TlExportedMark){ span, g_strdup (note != NULL ? note : "") }));
    }

  return marks;
}
