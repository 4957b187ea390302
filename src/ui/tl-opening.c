#include "ui/tl-opening.h"

#include "document/tl-trace-list.h"
#include "ui/tl-welcome.h"
#include "ui/tl-window.h"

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

gboolean
tl_is_open (GtkApplication *application, GFile *file)
{
  g_autoptr (GFileInfo) info = g_file_query_info (file, ATTRIBUTES, G_FILE_QUERY_INFO_NONE, NULL, NULL);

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
