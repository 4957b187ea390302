#include "recorder/tl-launch.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text/tl-text.h"
#include "recorder/common/tl-exec.h"
#include "recorder/tl-proc.h"
#include "recorder/tl-ring-reader.h"
#include "recorder/tl-sampler.h"
#include "recorder/tl-signals.h"
#include "recorder/tl-tracer.h"

#define FLUSH_INTERVAL_NS 100000000
#define BUSY_PAUSE_NS 1000000
#define IDLE_PAUSE_NS 10000000

/* After this much in one turn, the ring is read again at once. */
#define BACKLOG_BYTES (256 << 10)

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

typedef struct
{
  const TlLaunch *launch;
  TlSession *session;
  TlSignals *signals;
  TlRingReader *reader;
  TlRing *ring;
  TlRemoteStacks *stacks;
  TlTracer *tracer;
  TlSampler *sampler;

  pid_t pid;
  guint32 id;
  int status;
  gboolean has_ended;
  gboolean has_complained;
} Recording;

static void
recording_clear (Recording *self)
{
  g_clear_pointer (&self->sampler, tl_sampler_free);
  g_clear_pointer (&self->tracer, tl_tracer_free);
  g_clear_pointer (&self->stacks, tl_remote_stacks_free);
  g_clear_pointer (&self->reader, tl_ring_reader_free);
  g_clear_pointer (&self->signals, tl_signals_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recording, recording_clear)

long
tl_syscall6 (long number, long a, long b, long c, long d, long e, long f)
{
  long result = syscall (number, a, b, c, d, e, f);

  return result == -1 ? -errno : result;
}

void
tl_say (const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  printable = tl_text_dup_printable (text);
  fprintf (stderr, "tracelathe-cli: %s\n", printable);
}

/* The child waits at @gate until the recorder is ready for it. */
G_GNUC_NORETURN static void
become_program (const Recording *self, int gate, char **environment)
{
  char go;

  if (read (gate, &go, 1) != 1)
    _exit (EXIT_CANNOT_RUN);
  tl_signals_restore (self->signals);
  /* The path has a slash, so this searches nothing, but runs a script without "#!" as a shell does. */
  execvpe (self->launch->program, self->launch->arguments, environment);
  tl_say ("Cannot run “%s”: %s.", self->launch->program, g_strerror (errno));
  _exit (errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void
add_made_up_call (Recording *self, TlCall call, const char *path, const char *target)
{
  call.start = call.end = tl_get_monotonic_time ();
  call.descriptors[1] = TL_NO_DESCRIPTOR;
  tl_session_add_call (self->session, tl_session_get_thread (self->session, self->id), &call, 0,
                       (const char *[]){ path, "", target });
}

/* The program starts with the recorder's folder, and those of its descriptors that do not close on exec. */
static void
describe_inheritance (Recording *self)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  g_autofree char *folder = g_file_read_link ("/proc/self/cwd", NULL);

  if (folder != NULL)
    add_made_up_call (self,
                      (TlCall){ .descriptors = { TL_WORKING_FOLDER },
                                .number = TL_MAX_SYSCALL,
                                .kind = TL_CALL_CHANGE_FOLDER },
                      folder, "");
  for (const char *name; descriptors != NULL && (name = g_dir_read_name (descriptors)) != NULL;)
    {
      int descriptor = (int) g_ascii_strtoll (name, NULL, 10);
      g_autofree char *target = tl_proc_dup_target (getpid (), descriptor);
      struct stat status;

      if (fcntl (descriptor, F_GETFD) == 0 && fstat (descriptor, &status) == 0)
        add_made_up_call (self,
                          (TlCall){ .offsets = { lseek (descriptor, 0, SEEK_CUR) },
                                    .size = status.st_size,
                                    .descriptors = { descriptor },
                                    .number = TL_MAX_SYSCALL,
                                    .kind = TL_CALL_INHERIT,
                                    .flags = (fcntl (descriptor, F_GETFL) & O_APPEND ? TL_CALL_APPENDS : 0)
                                             | (S_ISFIFO (status.st_mode) ? TL_CALL_ON_SPECIAL : 0) },
                          "", target);
    }
}

static void
attach (gpointer data, guint32 id, const TlRingAttach *request, TlNotice reason, const char *program)
{
  Recording *self = data;

  if (tl_tracer_attach (self->tracer, id, request))
    {
      if (reason != TL_NOTICE_NONE)
        tl_session_add_notice (self->session, reason, 1, program);
      return;
    }
  if (!self->has_complained)
    tl_say ("warning: “%s” needs ptrace, which failed: %s. kernel.yama.ptrace_scope must be below 2, and no "
            "debugger may be attached.",
            program, g_strerror (errno));
  self->has_complained = TRUE;
  /* After an exec, the session notices that by itself. */
  tl_session_add_notice (self->session, TL_NOTICE_UNRECORDED_PROGRAM, !request->awaits_exec, program);
}

static gboolean
start_program (Recording *self, GError **error)
{
  const TlLaunch *launch = self->launch;
  TlNotice obstacle = tl_exec_find_obstacle (self->ring, AT_FDCWD, launch->program);
  gboolean uses_agent = obstacle == TL_NOTICE_NONE && !launch->forces_ptrace;
  g_autofree gpointer room = g_malloc (tl_exec_measure_environment (environ));
  gboolean is_ready;
  int gate[2];

  self->id = tl_ring_new_id (self->ring);
  if (pipe2 (gate, O_CLOEXEC) != 0 || (self->pid = fork ()) < 0)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "Cannot start a process: %s", g_strerror (errno));
      return FALSE;
    }
  if (self->pid == 0)
    {
      close (gate[1]);
      become_program (self, gate[0],
                      uses_agent ? tl_exec_build_environment (self->ring, self->id, environ, 0, room)
                                 : environ);
    }
  close (gate[0]);

  is_ready = !launch->samples
             || (self->sampler = tl_sampler_new (self->session, self->stacks, self->pid, error)) != NULL;
  if (is_ready)
    {
      tl_session_announce_thread (self->session, self->id, self->id, self->pid, self->pid,
                                  tl_get_monotonic_time ());
      describe_inheritance (self);
      if (!uses_agent && obstacle != TL_NOTICE_UNRECORDED_PROGRAM)
        attach (self, self->id, &(TlRingAttach){ self->pid, TRUE },
                launch->forces_ptrace ? TL_NOTICE_NONE : obstacle, launch->program);
      add_made_up_call (self,
                        (TlCall){ .descriptors = { TL_WORKING_FOLDER },
                                  .number = SYS_execve,
                                  .kind = TL_CALL_EXEC,
                                  .flags = TL_CALL_HAS_NO_RESULT },
                        launch->program, "");
      is_ready = write (gate[1], "", 1) == 1 || errno == EPIPE;
    }
  close (gate[1]);
  return is_ready;
}

/* Returns as waitpid() does: 0 if none is waiting, and less if no child is left. */
static pid_t
take_statuses (Recording *self)
{
  gint64 deadline = tl_get_monotonic_time () + BUSY_PAUSE_NS;
  pid_t tid;
  int status;

  while ((tid = waitpid (-1, &status, WNOHANG | __WALL)) > 0)
    {
      /* What an agent sent before this stop must come first. */
      if (self->ring->head != self->ring->tail)
        tl_ring_reader_drain (self->reader, FALSE);
      tl_tracer_handle_status (self->tracer, tid, status);
      if (tid == self->pid && !WIFSTOPPED (status))
        {
          self->status = status;
          self->has_ended = TRUE;
        }
      if (tl_get_monotonic_time () > deadline)
        break;
    }
  return tid;
}

static void
flush (Recording *self)
{
  TlTraceWriter *writer = &self->session->writer;

  if (self->ring->is_stopped)
    return;
  tl_session_name_new_threads (self->session);
  tl_session_add_time (self->session, tl_get_monotonic_time ());
  tl_trace_writer_flush (writer);
  if (writer->error_number == 0)
    return;

  tl_say ("The recording has stopped, because “%s” cannot be written: %s. The program goes on.",
          self->launch->trace_name, g_strerror (writer->error_number));
  self->ring->is_stopped = TRUE;
  g_clear_pointer (&self->sampler, tl_sampler_free);
}

static void
record_until_end (Recording *self)
{
  gboolean has_statuses = FALSE;

  for (gint64 next_flush = 0; !self->has_ended;)
    {
      guint64 n_bytes = tl_ring_reader_drain (self->reader, FALSE);
      gboolean is_busy = n_bytes > 0 || self->launch->records_memory || self->sampler != NULL;

      if (self->sampler != NULL)
        tl_sampler_drain (self->sampler, FALSE);
      if (tl_get_monotonic_time () >= next_flush)
        {
          flush (self);
          next_flush = tl_get_monotonic_time () + FLUSH_INTERVAL_NS;
        }
      tl_signals_wait (self->signals, self->pid,
                       n_bytes >= BACKLOG_BYTES || has_statuses ? 0
                       : is_busy                                ? BUSY_PAUSE_NS
                                                                : IDLE_PAUSE_NS);
      has_statuses = take_statuses (self) > 0;
    }
}

gboolean
tl_launch_run (const TlLaunch *launch, TlSession *session, int *status, GError **error)
{
  g_auto (Recording) self = { launch, session, tl_signals_new (),
                              tl_ring_reader_new (session, launch->library_folder, error) };
  gboolean has_stragglers, was_stopped;
  int cause;

  if (self.reader != NULL)
    {
      self.ring = tl_ring_reader_get_ring (self.reader);
      self.ring->records_files = session->records_files = launch->records_files;
      self.ring->records_memory = launch->records_memory;
      self.stacks = tl_remote_stacks_new (session);
      self.tracer = tl_tracer_new (session, self.ring, self.stacks);
      tl_ring_reader_set_attach_func (self.reader, attach, &self);
      /* Orphans then stay descendants, which alone may be traced under Yama. */
      prctl (PR_SET_CHILD_SUBREAPER, 1);
    }
  if (self.reader == NULL || !start_program (&self, error))
    {
      tl_session_finish (session, FALSE);
      return FALSE;
    }

  record_until_end (&self);
  tl_signals_end_witness (self.signals);
  has_stragglers = take_statuses (&self) >= 0;
  was_stopped = self.ring->is_stopped;
  self.ring->is_stopped = TRUE;
  if (has_stragglers)
    g_usleep (IDLE_PAUSE_NS / 1000);
  tl_ring_reader_drain (self.reader, !was_stopped);
  if (self.sampler != NULL)
    tl_sampler_drain (self.sampler, TRUE);
  tl_session_add_exit (session, tl_session_get_thread (session, self.id), 0, tl_get_monotonic_time (),
                       *status = self.status);
  if (launch->records_memory && !session->has_allocations
      && session->notices[TL_NOTICE_NO_ALLOCATIONS].count == 0)
    tl_session_add_notice (session, TL_NOTICE_NO_ALLOCATIONS, 1, launch->program);
  if ((cause = tl_session_finish (session, has_stragglers)) != 0 && !was_stopped)
    tl_say ("The end of the recording is lost, because “%s” cannot be written: %s.", launch->trace_name,
            g_strerror (cause));
  return TRUE;
}
