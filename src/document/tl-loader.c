#include "document/tl-loader.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>

#include "base/tl-error.h"
#include "base/tl-host.h"
#include "readers/tl-reader.h"

#define FIRST_SNAPSHOT_US 40000
#define SNAPSHOT_INTERVAL_US 100000

typedef struct
{
  TlReading reading;
  const TlLoad *load;
  GInputStream *source;
  goffset size;
  gint64 next_snapshot;
} Loader;

char *
tl_describe_input (GFile *file)
{
  return file != NULL ? g_file_get_parse_name (file) : g_strdup (_ ("standard input"));
}

static gboolean
wants_snapshot (TlReading *reading)
{
  Loader *self = (Loader *) reading;

  return self->load->progress != NULL && g_get_monotonic_time () >= self->next_snapshot;
}

static void
publish (TlReading *reading)
{
  Loader *self = (Loader *) reading;
  gint64 start = g_get_monotonic_time ();

  self->load->progress (
      tl_snapshot_new (reading->trace),
      self->size > 0 ? (double) g_seekable_tell (G_SEEKABLE (self->source)) / (double) self->size : -1,
      self->load->user_data);

  /* However many lanes there are, snapshots take at most a tenth of the time. */
  self->next_snapshot = start + MAX (SNAPSHOT_INTERVAL_US, (g_get_monotonic_time () - start) * 10);
}

/* GIO's messages repeat the path, so the usual causes are worded here. */
static void
reword (GFile *file, GError **error)
{
  gboolean may_be_hidden =
      file != NULL && g_file_is_native (file) && tl_host_may_hide (g_file_peek_path (file));
  const char *cause =
      g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
          ? (may_be_hidden ? _ ("it does not exist, or the sandbox hides it") : _ ("it does not exist"))
      : g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY) ? _ ("it is a folder")
      : g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED)
          ? _ ("you do not have permission to read it")
          : NULL;

  if (cause != NULL)
    {
      g_clear_error (error);
      g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, cause);
    }
}

static GInputStream *
open_source (Loader *self, GError **error)
{
  g_autoptr (GFileInfo) info = NULL;
  g_autofree char *path = NULL;
  g_autoptr (GFile) file = NULL;
  GFileInputStream *stream;

  if (self->load->file == NULL)
    return g_unix_input_stream_new (STDIN_FILENO, FALSE);

  path = g_file_is_native (self->load->file) ? tl_host_map (g_file_peek_path (self->load->file)) : NULL;
  file = path != NULL ? g_file_new_for_path (path) : g_object_ref (self->load->file);
  if ((stream = g_file_read (file, self->load->cancellable, error)) == NULL)
    return NULL;

  info =
      g_file_input_stream_query_info (stream, G_FILE_ATTRIBUTE_STANDARD_SIZE, self->load->cancellable, NULL);
  self->size = info != NULL ? g_file_info_get_size (info) : 0;
  return G_INPUT_STREAM (stream);
}

TlSnapshot *
tl_load (const TlLoad *load, GError **error)
{
  g_autoptr (TlTrace) trace = tl_trace_new ();
  Loader self = { { NULL, load->cancellable, trace, wants_snapshot, publish },
                  load,
                  .next_snapshot = g_get_monotonic_time () + FIRST_SNAPSHOT_US };
  g_autoptr (GError) failure = NULL;
  g_autoptr (GInputStream) source = self.source = open_source (&self, &failure);
  g_autoptr (GInputStream) content = NULL;
  const TlReader *reader =
      source != NULL ? tl_reader_open (source, &content, load->cancellable, &failure) : NULL;
  g_autofree char *name = tl_describe_input (load->file);

  if (reader != NULL)
    {
      self.reading.stream = content;
      trace->traits.format = reader->name;
      if (load->dump != NULL ? reader->dump (&self.reading, load->dump, &failure)
                             : reader->read (&self.reading, &failure))
        {
          trace->is_complete = TRUE;
          return tl_snapshot_new (trace);
        }
    }

  /* Once a reader runs, it keeps input errors to itself, and what remains of GIO's are the dump's. */
  reword (load->file, &failure);
  g_assert (failure != NULL);
  if (reader != NULL && failure->domain == G_IO_ERROR)
    g_propagate_error (error, g_steal_pointer (&failure));
  else if (!g_cancellable_set_error_if_cancelled (load->cancellable, error))
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot open “%s”: %s."), name, failure->message);
  return NULL;
}
