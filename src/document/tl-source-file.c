#include "document/tl-source-file.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/system/tl-host.h"
#include "base/text/tl-error.h"
#include "document/tl-settings.h"
#include "model/tl-code.h"

#define LARGEST_SOURCE (16 << 20)

typedef struct
{
  char *recorded;
  GStrv places;
  TlSnapshot *snapshot;
  TlSourceState state;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_free (request->recorded);
  g_strfreev (request->places);
  tl_snapshot_unref (request->snapshot);
  g_free (request);
}

/* Finds a frame in the file, preferably one with a checksum, and its module. */
static const TlSourceFrame *
find_frame (const Request *request, const TlModule **module)
{
  const TlSourceFrame *found = NULL;

  for (guint32 i = 0; i < request->snapshot->addresses.len && (found == NULL || found->checksum == NULL); i++)
    {
      const TlAddress *address = tl_snapshot_get_address (request->snapshot, i);
      const TlSymbol *symbol = tl_address_get_symbol (address);

      for (guint depth = 0; symbol != NULL && depth < symbol->n_frames; depth++)
        if (g_strcmp0 (symbol->frames[depth].file, request->recorded) == 0)
          {
            found = &symbol->frames[depth];
            *module = tl_snapshot_get_module (request->snapshot, address->module);
          }
    }
  return found;
}

/* The length of a sum tells its kind. */
static gboolean
has_checksum (const char *text, const char *checksum)
{
  static const GChecksumType types[] = { G_CHECKSUM_MD5, G_CHECKSUM_SHA1, G_CHECKSUM_SHA256 };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    if (strlen (checksum) == 2 * (gsize) g_checksum_type_get_length (types[i]))
      {
        g_autofree char *actual = g_compute_checksum_for_string (types[i], text, -1);

        return g_str_equal (actual, checksum);
      }
  return TRUE;
}

/* A checkout on another system has other line endings, and the same lines. */
static gboolean
has_checksum_with_any_endings (const char *text, const char *checksum)
{
  g_autoptr (GRegex) ending = g_regex_new ("\r?\n", G_REGEX_RAW, 0, NULL);
  g_autofree char *with_lf = g_regex_replace_literal (ending, text, -1, 0, "\n", 0, NULL);
  g_autofree char *with_crlf = g_regex_replace_literal (ending, text, -1, 0, "\r\n", 0, NULL);

  return has_checksum (text, checksum) || has_checksum (with_lf, checksum)
         || has_checksum (with_crlf, checksum);
}

static TlSourceState
check_state (const Request *request, const char *text, time_t modified)
{
  const TlModule *module = NULL;
  const TlSourceFrame *frame = find_frame (request, &module);
  const TlModuleState *state = frame != NULL ? module->state : NULL;
  g_autofree char *debug_file =
      state != NULL && state->symbol_file != NULL ? tl_host_map (state->symbol_file) : NULL;
  struct stat status;

  if (frame != NULL && frame->checksum != NULL)
    return has_checksum_with_any_endings (text, frame->checksum) ? TL_SOURCE_SEEMS_CURRENT
                                                                 : TL_SOURCE_DIFFERS;
  return debug_file != NULL && stat (debug_file, &status) == 0 && modified > status.st_mtime
             ? TL_SOURCE_IS_NEWER
             : TL_SOURCE_SEEMS_CURRENT;
}

static void
read_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  Request *request = data;

  for (char **place = request->places; *place != NULL; place++)
    {
      g_autofree char *path = tl_host_map (*place);
      g_autofree char *bytes = NULL;
      struct stat status;
      gsize size;

      /* The path comes from a debug file, and may name a FIFO, a device or a file of /proc. */
      if (stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0
          && status.st_size <= LARGEST_SOURCE && g_file_get_contents (path, &bytes, &size, NULL))
        {
          request->state = check_state (request, bytes, status.st_mtime);
          g_task_return_pointer (task, g_utf8_make_valid (bytes, (gssize) size), g_free);
          return;
        }
    }
  g_task_return_new_error (
      task, TL_ERROR, TL_ERROR_UNREADABLE,
      _ ("“%s” is not here as a readable file of at most 16 MiB. Add a source mapping in Preferences."),
      request->recorded);
}

void
tl_source_file_read_async (const char *recorded, TlSnapshot *snapshot, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Request request = { g_strdup (recorded), tl_settings_map_source (recorded), tl_snapshot_ref (snapshot) };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
  g_task_run_in_thread (task, read_in_thread);
}

char *
tl_source_file_read_finish (GAsyncResult *result, TlSourceState *state, GError **error)
{
  *state = ((Request *) g_task_get_task_data (G_TASK (result)))->state;
  return g_task_propagate_pointer (G_TASK (result), error);
}
