#include "document/tl-listener.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "readers/tl-folder.h"
#include "readers/utrace/tl-utrace.h"

#define BUFFER_SIZE (1 << 20)

/* More than any header. */
#define ENOUGH_TO_OPEN 256

struct _TlListener
{
  TlRecorder parent_instance;

  GOutputStream *output;
  GSocket *listener;
  char *address;
  guint64 size; /* the thread's, while that runs */
};

G_DEFINE_FINAL_TYPE (TlListener, tl_listener, TL_TYPE_RECORDER)

static gboolean
listen_on (TlListener *self, const char *host, int port, GError **error)
{
  g_autoptr (GSocketAddress) wanted =
      port >= 0 && port <= G_MAXUINT16 ? g_inet_socket_address_new_from_string (host, port) : NULL;
  g_autoptr (GSocketAddress) bound = NULL;
  g_autoptr (GError) failure = NULL;

  if (wanted == NULL)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
                   _ ("Cannot listen on “%s”, port %d: give a numeric address, and a port up to 65535."),
                   host, port);
      return FALSE;
    }
  self->listener = g_socket_new (g_socket_address_get_family (wanted), G_SOCKET_TYPE_STREAM,
                                 G_SOCKET_PROTOCOL_TCP, &failure);
  if (self->listener != NULL && g_socket_bind (self->listener, wanted, TRUE, &failure)
      && g_socket_listen (self->listener, &failure)
      && (bound = g_socket_get_local_address (self->listener, &failure)) != NULL)
    {
      self->address = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (bound));
      return TRUE;
    }

  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE,
                 _ ("Port %d is in use. Unreal starts its own trace server on port 1981 unless it is given "
                    "-notraceserver. Stop UnrealTraceServer, or choose another port."),
                 port);
  else
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot listen on “%s”: %s."), host,
                 failure->message);
  return FALSE;
}

TlRecorder *
tl_listener_new (GFile *file, const char *address, int port, GError **error)
{
  g_autoptr (TlListener) self = g_object_new (TL_TYPE_LISTENER, NULL);
  g_autofree char *name = g_file_get_parse_name (file);
  g_autoptr (GError) failure = NULL;

  tl_recorder_set_file (TL_RECORDER (self), file);
  if (!listen_on (self, address != NULL ? address : TL_DEFAULT_ADDRESS, port, error))
    return NULL;
  if ((self->output = G_OUTPUT_STREAM (g_file_create (file, G_FILE_CREATE_NONE, NULL, &failure))) != NULL)
    return TL_RECORDER (g_steal_pointer (&self));
  g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot record to “%s”: %s."), name,
               g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_EXISTS)
                   ? _ ("it exists already, and a recording never overwrites")
                   : failure->message);
  return NULL;
}

const char *
tl_listener_get_address (TlListener *self)
{
  return self->address;
}

/* Engines up to at least 5.4 take all of "127.0.0.1:1981" for a host's name, and always use their own port.
 */
static char *
dup_trace_host (TlListener *self)
{
  TlCursor host = tl_cursor_for_text (tl_listener_get_address (self));

  if (!tl_cursor_skip_suffix (&host, ":" G_STRINGIFY (TL_DEFAULT_PORT)))
    tl_cursor_skip_suffix (&host, ":" G_STRINGIFY (TL_UE4_PORT));
  /* That address stands for all of this machine's, and is not one to connect to. */
  if (tl_cursor_skip (&host, "0.0.0.0"))
    return g_strdup_printf ("%s%.*s", g_get_host_name (), (int) tl_cursor_left (&host), host.at);
  return tl_cursor_dup_text (host);
}

static char *
dup_instructions (TlRecorder *recorder, char **command)
{
  g_autofree char *name = g_file_get_parse_name (tl_recorder_get_file (recorder));
  g_autofree char *host = dup_trace_host (TL_LISTENER (recorder));

  *command = g_strconcat ("-tracehost=", host, NULL);
  return g_strdup_printf (_ ("Start the program with this option. The trace is saved as “%s”."), name);
}

/* Nothing is held back, so a recorder that is killed has lost nothing. A program that crashes resets its
 * connection, which is an end like any other. */
static gboolean
save (TlListener *self, GSocket *connection, GTask *task, GError **error)
{
  g_autofree char *buffer = g_malloc (BUFFER_SIZE);
  gssize n_read;

  while ((n_read = g_socket_receive (connection, buffer, BUFFER_SIZE, g_task_get_cancellable (task), NULL))
         > 0)
    {
      gboolean could_open = self->size >= ENOUGH_TO_OPEN;

      g_socket_close (self->listener, NULL);
      self->size += n_read;
      if (!g_output_stream_write_all (self->output, buffer, n_read, NULL, NULL, error))
        return FALSE;
      if (!could_open && self->size >= ENOUGH_TO_OPEN)
        tl_recorder_announce_start (TL_RECORDER (self), task);
    }
  return TRUE;
}

/* A connection that brings nothing, such as a check that the port is open, does not count. */
static void
record_in_thread (GTask *task, gpointer object, gpointer unused, GCancellable *cancellable)
{
  TlListener *self = object;
  GFile *file = tl_recorder_get_file (object);
  g_autofree char *name = g_file_get_parse_name (file);
  g_autoptr (GError) error = NULL;

  while (self->size == 0 && error == NULL)
    {
      g_autoptr (GSocket) connection = g_socket_accept (self->listener, cancellable, &error);

      if (connection != NULL && save (self, connection, task, &error) && self->size > 0)
        g_output_stream_close (self->output, NULL, &error);
    }
  g_socket_close (self->listener, NULL);
  if (self->size == 0)
    g_file_delete (file, NULL, NULL);

  if (error == NULL && tl_reader_find_for_file (file, NULL) != &tl_utrace_reader)
    g_task_return_new_error (
        task, TL_ERROR, TL_ERROR_UNREADABLE,
        _ ("What arrived is not an Unreal trace, so another program must have connected. It "
           "is saved in “%s”."),
        name);
  else if (error == NULL || g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (task, TL_ERROR, TL_ERROR_UNREADABLE,
                             _ ("Recording to “%s” stopped: %s. What was saved until then can be opened."),
                             name, error->message);
}

static void
run (TlRecorder *self, GTask *task)
{
  g_task_run_in_thread (task, record_in_thread);
}

static void
tl_listener_finalize (GObject *object)
{
  TlListener *self = TL_LISTENER (object);

  g_clear_object (&self->output);
  g_clear_object (&self->listener);
  g_free (self->address);
  G_OBJECT_CLASS (tl_listener_parent_class)->finalize (object);
}

static void
tl_listener_class_init (TlListenerClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_listener_finalize;
  TL_RECORDER_CLASS (class)->run = run;
  TL_RECORDER_CLASS (class)->dup_instructions = dup_instructions;
}

static void
tl_listener_init (TlListener *self)
{
}
