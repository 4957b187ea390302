#include "document/tl-trace-list.h"

#include "base/containers/tl-sort.h"
#include "readers/tl-folder.h"

#define ATTRIBUTES "standard::name,standard::display-name,standard::type,standard::size,time::modified"
#define FILE_ATTRIBUTE "tracelathe::file"

/* Looking inside each file is what takes the time, so only the newest are looked at. */
#define MAX_FILES 2000

GFile *
tl_trace_list_get_file (GFileInfo *info)
{
  return G_FILE (g_file_info_get_attribute_object (info, FILE_ATTRIBUTE));
}

static GFile *
find_unreal_store (void)
{
  g_autofree char *home = g_build_filename (g_get_home_dir (), "UnrealEngine", "UnrealTrace", NULL);
  g_autofree char *settings = g_build_filename (home, "Settings.ini", NULL);
  g_autoptr (GRegex) line = g_regex_new ("StoreDir *= *(/[^\r\n]*)", G_REGEX_RAW, 0, NULL);
  g_autofree char *text = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *moved = NULL;

  if (g_file_get_contents (settings, &text, NULL, NULL) && g_regex_match (line, text, 0, &match))
    moved = g_match_info_fetch (match, 1);
  return moved != NULL ? g_file_new_for_path (moved) : g_file_new_build_filename (home, "Store", "001", NULL);
}

static gboolean
list_files (GFile *folder, gboolean with_folders, GPtrArray *files, GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileEnumerator) entries =
      g_file_enumerate_children (folder, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, cancellable, error);
  GFileInfo *info;
  gboolean is_listed = entries != NULL;
  GFile *file;

  while (is_listed && (is_listed = g_file_enumerator_iterate (entries, &info, &file, cancellable, error))
         && info != NULL)
    if (g_file_info_get_file_type (info) == G_FILE_TYPE_REGULAR
        || (with_folders && g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY))
      {
        g_file_info_set_attribute_object (info, FILE_ATTRIBUTE, G_OBJECT (file));
        g_ptr_array_add (files, g_object_ref (info));
      }

  return is_listed;
}

static int
compare_ages (gconstpointer first, gconstpointer second)
{
  GFileInfo *a = *(GFileInfo *const *) first, *b = *(GFileInfo *const *) second;
  int order = TL_COMPARE (g_file_info_get_attribute_uint64 (b, G_FILE_ATTRIBUTE_TIME_MODIFIED),
                          g_file_info_get_attribute_uint64 (a, G_FILE_ATTRIBUTE_TIME_MODIFIED));

  return order != 0 ? order : strcmp (g_file_info_get_name (a), g_file_info_get_name (b));
}

static gboolean
is_one_trace (GFile *folder, GCancellable *cancellable)
{
  g_auto (TlFolderContents) contents = { 0 };

  return tl_folder_find_trace (folder, &contents, cancellable, NULL) && contents.reader->joins != NULL;
}

static const char *
get_extension (GFileInfo *info)
{
  return strrchr (g_file_info_get_name (info), '.');
}

/* With @with_lookalikes, a file also counts if it has the extension of a trace, as what a crashed run left.
 */
static GPtrArray *
pick_traces (const GPtrArray *files, gboolean with_lookalikes, GCancellable *cancellable)
{
  GPtrArray *traces = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) extensions = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) others = g_ptr_array_new ();

  for (guint i = 0; i < MIN (files->len, MAX_FILES); i++)
    {
      GFileInfo *info = files->pdata[i];

      if (g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY
              ? is_one_trace (tl_trace_list_get_file (info), cancellable)
              : tl_reader_find_for_file (tl_trace_list_get_file (info), cancellable) != NULL)
        {
          g_ptr_array_add (traces, g_object_ref (info));
          if (get_extension (info) != NULL)
            g_hash_table_add (extensions, (gpointer) get_extension (info));
        }
      else if (with_lookalikes && get_extension (info) != NULL)
        g_ptr_array_add (others, info);
    }

  for (guint i = 0; i < others->len; i++)
    if (g_hash_table_contains (extensions, get_extension (others->pdata[i])))
      g_ptr_array_add (traces, g_object_ref (others->pdata[i]));
  return traces;
}

static void
list_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  g_autoptr (GFile) folder = object != NULL ? g_object_ref (object) : find_unreal_store ();
  g_autoptr (GFile) profiling = g_file_resolve_relative_path (folder, "Saved/Profiling");
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_object_unref);
  gboolean are_runs = g_task_get_source_tag (task) == tl_trace_list_runs_async;
  GError *error = NULL;

  if (object != NULL && !are_runs && is_one_trace (folder, cancellable))
    {
      g_task_return_pointer (task, NULL, NULL);
      return;
    }
  if (!list_files (folder, are_runs, files, cancellable, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  list_files (profiling, FALSE, files, cancellable, NULL);
  g_ptr_array_sort (files, compare_ages);
  g_task_return_pointer (task, pick_traces (files, are_runs, cancellable),
                         (GDestroyNotify) g_ptr_array_unref);
}

void
tl_trace_list_async (GFile *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (folder, cancellable, callback, user_data);

  g_task_run_in_thread (task, list_in_thread);
}

void
tl_trace_list_runs_async (GFile *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (folder, cancellable, callback, user_data);

  g_task_set_source_tag (task, tl_trace_list_runs_async);
  g_task_run_in_thread (task, list_in_thread);
}

GPtrArray *
tl_trace_list_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
