#include "config.h"

#include "document/tl-program-recorder.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <pty.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/system/tl-host-launcher.h"
#include "base/system/tl-host.h"
#include "base/system/tl-install.h"
#include "base/text/tl-error.h"

#define POLL_INTERVAL_MS 50
/* A program that has been asked to stop is killed after so many polls. */
#define PATIENCE 100
#define OUTPUT_STEP 16384
#define TERMINAL_COLUMNS 120

struct _TlProgramRecorder
{
  TlRecorder parent_instance;

  char *host_command;   /* in a sandbox */
  GSubprocess *process; /* outside one */
  pid_t group;
  GInputStream *output;
  gboolean has_started;
  guint n_polls_since_stop;
};

G_DEFINE_FINAL_TYPE (TlProgramRecorder, tl_program_recorder, TL_TYPE_RECORDER)

static guint output_signal;

static void
on_output (GObject *stream, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlProgramRecorder) self = data;
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (stream), result, NULL);
  g_autofree char *text = NULL;

  /* A terminal that nobody has open any more gives an error, and no end. */
  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return;
  text = g_utf8_make_valid (g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes));
  g_signal_emit (self, output_signal, 0, text);
  g_input_stream_read_bytes_async (self->output, OUTPUT_STEP, G_PRIORITY_DEFAULT_IDLE, NULL, on_output,
                                   g_object_ref (self));
}

static void
leave_session (gpointer unused)
{
  setsid ();
  /* GIO ignores this signal, and the program would inherit that. */
  signal (SIGPIPE, SIG_DFL);
}

/* The output goes to a terminal, since most programs hold back what they write to a pipe. */
static gboolean
start (TlProgramRecorder *self, const char *folder, char **arguments, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GCharsetConverter) whole_characters = g_charset_converter_new ("UTF-8", "UTF-8", NULL);
  g_autofree char *recorder = tl_install_find ("tracelathe-recorder", RECORDERDIR);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GInputStream) terminal = NULL;
  g_auto (GStrv) command = NULL;
  int ours, theirs;

  if (openpty (&ours, &theirs, NULL, NULL, &(struct winsize){ .ws_col = TERMINAL_COLUMNS }) != 0)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("Cannot make a terminal for the program: %s."),
                   g_strerror (errno));
      return FALSE;
    }
  fcntl (ours, F_SETFD, FD_CLOEXEC);
  fcntl (ours, F_SETFL, O_NONBLOCK);
  terminal = g_unix_input_stream_new (ours, TRUE);
  g_charset_converter_set_use_fallback (whole_characters, TRUE);
  self->output = g_converter_input_stream_new (terminal, G_CONVERTER (whole_characters));

  g_subprocess_launcher_take_stdout_fd (launcher, theirs);
  g_subprocess_launcher_set_cwd (launcher, folder);
  g_subprocess_launcher_set_child_setup (launcher, leave_session, NULL, NULL);
  /* The pane has no colors, and nobody could answer a pager. */
  g_subprocess_launcher_setenv (launcher, "TERM", "dumb", TRUE);
  g_subprocess_launcher_setenv (launcher, "PAGER", "cat", TRUE);
  g_strv_builder_add (builder, recorder);
  g_strv_builder_addv (builder, (const char **) arguments);
  command = g_strv_builder_end (builder);
  self->process = g_subprocess_launcher_spawnv (launcher, (const char *const *) command, error);
  if (self->process != NULL && g_subprocess_get_identifier (self->process) != NULL)
    self->group = (pid_t) g_ascii_strtoll (g_subprocess_get_identifier (self->process), NULL, 10);
  return self->process != NULL;
}

TlRecorder *
tl_program_recorder_new (const TlProgram *program, GError **error)
{
  g_autoptr (TlProgramRecorder) self = g_object_new (TL_TYPE_PROGRAM_RECORDER, NULL);
  g_autoptr (GFile) file = NULL;
  g_auto (GStrv) arguments = tl_program_prepare (program, &file, error);

  if (arguments == NULL)
    return NULL;
  tl_recorder_set_file (TL_RECORDER (self), file);
  if (tl_host_is_sandboxed ()
          ? (self->host_command = tl_host_launcher_dup_command (program->folder, arguments, error)) == NULL
          : !start (self, program->folder, arguments, error))
    return NULL;
  return TL_RECORDER (g_steal_pointer (&self));
}

gboolean
tl_program_recorder_has_output (TlProgramRecorder *self)
{
  return self->process != NULL;
}

static gboolean
is_running (TlProgramRecorder *self)
{
  return self->process != NULL && g_subprocess_get_identifier (self->process) != NULL;
}

char *
tl_program_recorder_dup_outcome (TlProgramRecorder *self)
{
  if (self->process == NULL || is_running (self))
    return NULL;
  if (g_subprocess_get_if_signaled (self->process))
    return g_strdup_printf (_ ("Ended by a signal: %s"),
                            g_strsignal (g_subprocess_get_term_sig (self->process)));
  return g_strdup_printf (_ ("Exited with status %d"), g_subprocess_get_exit_status (self->process));
}

static char *
dup_instructions (TlRecorder *recorder, char **command)
{
  TlProgramRecorder *self = TL_PROGRAM_RECORDER (recorder);

  if (self->host_command == NULL)
    return NULL;
  *command = g_strdup (self->host_command);
  return g_strdup (_ ("The sandbox cannot start your programs. Run this command in a terminal, and the trace "
                      "will open here."));
}

/* The recorder locks its file until it ends. */
static gboolean
is_being_written (const char *path)
{
  int file = open (path, O_RDONLY | O_CLOEXEC);
  gboolean is_locked = file >= 0 && flock (file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;

  if (file >= 0)
    close (file);
  return is_locked;
}

static gboolean
on_poll (gpointer task)
{
  TlProgramRecorder *self = g_task_get_source_object (task);
  const char *path = g_file_peek_path (tl_recorder_get_file (TL_RECORDER (self)));
  gboolean is_stopped = g_cancellable_is_cancelled (g_task_get_cancellable (task));
  gboolean has_ended = self->process != NULL ? !is_running (self)
                                             : is_stopped || (self->has_started && !is_being_written (path));
  struct stat status;

  if (!self->has_started && stat (path, &status) == 0 && status.st_size > 0)
    {
      self->has_started = TRUE;
      tl_recorder_announce_start (TL_RECORDER (self), task);
    }
  if (is_stopped && is_running (self) && ++self->n_polls_since_stop == PATIENCE)
    kill (-self->group, SIGKILL);
  if (has_ended)
    g_task_return_boolean (task, TRUE);
  return !has_ended;
}

/* This cannot wait for the next poll, since closing the last window ends the main loop. */
static void
on_cancelled (TlProgramRecorder *self)
{
  if (is_running (self))
    kill (-self->group, SIGTERM);
}

static void
run (TlRecorder *recorder, GTask *task)
{
  TlProgramRecorder *self = TL_PROGRAM_RECORDER (recorder);

  if (self->output != NULL)
    g_input_stream_read_bytes_async (self->output, OUTPUT_STEP, G_PRIORITY_DEFAULT_IDLE, NULL, on_output,
                                     g_object_ref (self));
  if (g_task_get_cancellable (task) != NULL)
    g_signal_connect_object (g_task_get_cancellable (task), "cancelled", G_CALLBACK (on_cancelled), self,
                             G_CONNECT_SWAPPED);
  g_timeout_add_full (G_PRIORITY_DEFAULT, POLL_INTERVAL_MS, on_poll, g_object_ref (task), g_object_unref);
}

static void
tl_program_recorder_finalize (GObject *object)
{
  TlProgramRecorder *self = TL_PROGRAM_RECORDER (object);

  g_clear_object (&self->process);
  g_clear_object (&self->output);
  g_free (self->host_command);
  G_OBJECT_CLASS (tl_program_recorder_parent_class)->finalize (object);
}

static void
tl_program_recorder_class_init (TlProgramRecorderClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_program_recorder_finalize;
  TL_RECORDER_CLASS (class)->run = run;
  TL_RECORDER_CLASS (class)->dup_instructions = dup_instructions;
  output_signal = g_signal_new ("output", TL_TYPE_PROGRAM_RECORDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING | G_SIGNAL_TYPE_STATIC_SCOPE);
}

static void
tl_program_recorder_init (TlProgramRecorder *self)
{
}
