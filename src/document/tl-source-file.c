#include "document/tl-source-file.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/system/tl-host.h"
#include "base/text/tl-error.h"
#include "document/tl-settings.h"
#include "model/tl-code.h"

#define LARGEST_SOURCE (16 << 20)

/* A build folder lies inside its project, so this many folders above a binary are tried too. */
#define N_PARENT_FOLDERS 3

typedef struct
{
  char *recorded;
  GStrv places;
  char *trace; /* its path, or NULL */
  TlSnapshot *snapshot;
} Request;

static void
request_free (gpointer data)
{
  Request *request = data;

  g_free (request->recorded);
  g_strfreev (request->places);
  g_free (request->trace);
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
            *module = address->module != TL_NO_MODULE
                          ? tl_snapshot_get_module (request->snapshot, address->module)
                          : NULL;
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
  const TlModuleState *state = module != NULL ? module->state : NULL;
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

void
tl_source_file_free (TlSourceFile *self)
{
  g_free (self->path);
  g_free (self->text);
  g_free (self);
}

static TlSourceFile *
try_place (const Request *request, const char *place)
{
  g_autofree char *path = tl_host_map (place);
  g_autofree char *bytes = NULL;
  struct stat status;
  gsize size;

  /* The path comes from a debug file, and may name a FIFO, a device or a file of /proc. */
  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size == 0
      || status.st_size > LARGEST_SOURCE || !g_file_get_contents (path, &bytes, &size, NULL))
    return NULL;

  return g_memdup2 (&(TlSourceFile){ g_strdup (place), g_utf8_make_valid (bytes, (gssize) size),
                                     check_state (request, bytes, status.st_mtime) },
                    sizeof (TlSourceFile));
}

/* Tries ever shorter ends of the recorded path in the folders around @neighbour. A bare file name is too weak
 * a likeness for any folder but its own. */
static TlSourceFile *
try_beside (const Request *request, const char *neighbour)
{
  g_autofree char *recorded = g_strdelimit (g_strconcat ("/", request->recorded, NULL), "\\", '/');
  TlSourceFile *found = NULL;

  for (const char *end = recorded; neighbour != NULL && *neighbour == '/' && end != NULL && found == NULL;
       end = strchr (end + 1, '/'))
    for (guint up = 0; up <= (strchr (end + 1, '/') != NULL ? N_PARENT_FOLDERS : 0) && found == NULL; up++)
      {
        g_autoptr (GString) place = g_string_new (neighbour);
        g_autofree char *path = NULL;

        for (guint i = 0; i <= up; i++)
          g_string_append (place, "/..");
        path = g_canonicalize_filename (g_string_append (place, end)->str, NULL);
        found = try_place (request, path);
      }

  return found;
}

static void
read_in_thread (GTask *task, gpointer unused, gpointer data, GCancellable *cancellable)
{
  const Request *request = data;
  const TlModule *module = NULL;
  TlSourceFile *found = NULL;

  for (char **place = request->places; *place != NULL && found == NULL; place++)
    found = try_place (request, *place);
  if (found == NULL && find_frame (request, &module) != NULL && module != NULL)
    found = try_beside (request, module->state->symbol_file);
  if (found == NULL)
    found = try_beside (request, request->trace);

  if (found != NULL)
    g_task_return_pointer (task, found, (GDestroyNotify) tl_source_file_free);
  else
    g_task_return_new_error (task, TL_ERROR, TL_ERROR_UNREADABLE,
                             _ ("“%s” is not here as a readable file of at most 16 MiB."), request->recorded);
}

void
tl_source_file_read_async (const char *recorded, TlDocument *document, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);
  Request request = { g_strdup (recorded), tl_settings_map_source (recorded),
                      g_file_get_path (tl_document_get_file (document)),
                      tl_snapshot_ref (tl_document_get_snapshot (document)) };

  g_task_set_task_data (task, g_memdup2 (&request, sizeof request), request_free);
  g_task_run_in_thread (task, read_in_thread);
}

TlSourceFile *
tl_source_file_read_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

/* The two paths end alike. What comes before that in each is the mapping. */
void
tl_source_file_locate (const char *recorded, const char *path)
{
  g_autofree char *from = g_strdelimit (g_strconcat ("/", recorded, NULL), "\\", '/');
  g_autofree char *to = g_utf8_make_valid (path, -1);

  for (char *a, *b; (a = strrchr (from, '/')) != NULL && (b = strrchr (to, '/')) != NULL && b > to
                    && g_ascii_strcasecmp (a, b) == 0;)
    *a = *b = '\0';

  tl_settings_set_source_mapping (from + (*from != '\0'), to);
}
