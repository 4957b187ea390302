#include "ui/app/tl-opening.h"

#include <glib/gi18n.h>

#include "document/tl-trace-list.h"
#include "ui/app/tl-welcome.h"
#include "ui/app/tl-window.h"
#include "ui/widgets/tl-dialogs.h"

#define ATTRIBUTES G_FILE_ATTRIBUTE_STANDARD_TYPE "," G_FILE_ATTRIBUTE_ID_FILE "," G_FILE_ATTRIBUTE_ETAG_VALUE

static gboolean
agree (GFileInfo *a, GFileInfo *b, const char *attribute)
{
  const char *value = g_file_info_get_attribute_string (a, attribute);

  return value != NULL && g_strcmp0 (value, g_file_info_get_attribute_string (b, attribute)) == 0;
}

static GtkWindow *
find_window (GtkApplication *application, GFileInfo *info, gboolean must_be_current)
{
  for (const GList *link = gtk_application_get_windows (application); info != NULL && link != NULL;
       link = link->next)
    {
      GFileInfo *shown = g_object_get_data (link->data, "tl-file-info");

      if (shown != NULL && tl_window_get_document (link->data) != NULL
          && agree (shown, info, G_FILE_ATTRIBUTE_ID_FILE)
          && (!must_be_current || agree (shown, info, G_FILE_ATTRIBUTE_ETAG_VALUE)))
        return link->data;
    }

  return NULL;
}

static gboolean
is_same_file (GFile *file, GFileInfo *info)
{
  g_autoptr (GFileInfo) own =
      file != NULL ? g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL) : NULL;

  return own != NULL && agree (own, info, G_FILE_ATTRIBUTE_ID_FILE);
}

/* Whether the window has the file as an added recording, or as the base of a comparison. */
static gboolean
has_beside (TlWindow *window, GFileInfo *info)
{
  TlDocument *document = tl_window_get_document (window);

  for (guint i = 0; document != NULL && i < tl_document_get_added_inputs (document)->len; i++)
    if (is_same_file (tl_document_get_source_file (document, i + 1), info))
      return TRUE;

  return is_same_file (tl_window_get_base_file (window), info);
}

gboolean
tl_is_open (GFile *file)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);

  GtkApplication *application = GTK_APPLICATION (g_application_get_default ());

  for (const GList *link = gtk_application_get_windows (application); info != NULL && link != NULL;
       link = link->next)
    if (TL_IS_WINDOW (link->data) && has_beside (link->data, info))
      return TRUE;
  return find_window (application, info, FALSE) != NULL;
}

static TlWindow *
get_empty_window (GtkApplication *application)
{
  GtkWindow *active = gtk_application_get_active_window (application);

  return TL_IS_WINDOW (active) && tl_window_is_empty (TL_WINDOW (active)) ? TL_WINDOW (active)
                                                                          : tl_window_new (application);
}

static void
on_listed (GObject *folder, GAsyncResult *result, gpointer application)
{
  g_autoptr (GPtrArray) traces = tl_trace_list_finish (result, NULL);

  /* It is one trace of many files. Or it cannot be listed, and then opening fails too and says why. */
  if (traces == NULL)
    tl_window_open (get_empty_window (application), G_FILE (folder));
  else if (traces->len == 1)
    tl_open (application, tl_trace_list_get_file (traces->pdata[0]));
  else
    tl_window_show_welcome (get_empty_window (application),
                            tl_welcome_new_for_folder (G_FILE (folder), traces));
  g_application_release (application);
}

static void
on_identified (GObject *file, GAsyncResult *result, gpointer application)
{
  g_autoptr (GFileInfo) info = g_file_query_info_finish (G_FILE (file), result, NULL);
  GtkWindow *showing = find_window (application, info, TRUE);
  TlWindow *window;

  if (info != NULL && g_file_info_get_file_type (info) == G_FILE_TYPE_DIRECTORY)
    {
      tl_trace_list_async (G_FILE (file), NULL, on_listed, application);
      return;
    }

  if (showing != NULL)
    gtk_window_present (showing);
  else
    {
      window = get_empty_window (application);
      g_object_set_data_full (G_OBJECT (window), "tl-file-info", g_steal_pointer (&info), g_object_unref);
      tl_window_open (window, G_FILE (file));
    }
  g_application_release (application);
}

void
tl_open (GtkApplication *application, GFile *file)
{
  g_application_hold (G_APPLICATION (application));
  g_file_query_info_async (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, G_PRIORITY_DEFAULT, NULL, on_identified,
                           application);
}

static void
on_chosen (gpointer self, GFile *file)
{
  tl_open (gtk_window_get_application (self), file);
}

static gboolean
on_dropped (GtkWindow *self, const GValue *value)
{
  g_autoptr (GSList) files = gdk_file_list_get_files (g_value_get_boxed (value));

  gtk_window_present (self);
  for (const GSList *link = files; link != NULL; link = link->next)
    on_chosen (self, link->data);
  return TRUE;
}

void
tl_open_dropped_files (GtkWindow *window)
{
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  g_signal_connect_swapped (drop, "drop", G_CALLBACK (on_dropped), window);
  gtk_widget_add_controller (GTK_WIDGET (window), GTK_EVENT_CONTROLLER (drop));
}

void
tl_ask_for_trace (GtkWindow *window, gboolean as_folder)
{
  static const char *const suffixes[] = { "tltrace", "utrace", "strace", "log", "data",    "dat",
                                          "json",    "db",     "rpd",    "csv", "pftrace", "perfetto-trace",
                                          "pprof",   "prof",   "pb",     "pgo", "folded",  "cpuprofile",
                                          "txt",     "gz",     "zst",    "xz",  "bz2",     "zip",
                                          "tar",     "tgz" };
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, _ ("Traces"));
  gtk_file_filter_add_pattern (filter, "perf.data*");
  gtk_file_filter_add_pattern (filter, "metadata");
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    gtk_file_filter_add_suffix (filter, suffixes[i]);
  if (as_folder)
    tl_choose_file (window, _ ("Open a Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, on_chosen);
  else
    tl_choose_file (window, _ ("Open a Trace"), GTK_FILE_CHOOSER_ACTION_OPEN, filter, on_chosen);
}
