#include "document/tl-source-file.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/tl-error.h"
#include "base/tl-host.h"
#include "document/tl-settings.h"

#define LARGEST_SOURCE (16 << 20)

static void
read_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  for (char **place = data; *place != NULL; place++)
    {
      g_autofree char *path = tl_host_map (*place);
      g_autofree char *bytes = NULL;
      struct stat status;
      gsize size;

      /* The path comes from a debug file, and may name a FIFO, a device or a file of /proc. */
      if (stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0
          && status.st_size <= LARGEST_SOURCE && g_file_get_contents (path, &bytes, &size, NULL))
        {
          g_task_return_pointer (task, g_utf8_make_valid (bytes, (gssize) size), g_free);
          return;
        }
    }
  g_task_return_new_error (
      task, TL_ERROR, TL_ERROR_UNREADABLE,
      _ ("“%s” is not here as a readable file of at most 16 MiB. Add a source mapping in Preferences."),
      g_task_get_name (task));
}

void
tl_source_file_read_async (const char *recorded, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_set_name (task, recorded);
  g_task_set_task_data (task, tl_settings_map_source (recorded), (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, read_in_thread);
}

char *
tl_source_file_read_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
