#include "recorder/tl-signals.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL_STATUS 128

static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

struct _TlSignals
{
  sigset_t awaited;
  sigset_t original_mask;
  struct sigaction original_child_action;
  pid_t witness;
  int witness_socket;
};

static gboolean
take_signal (int number)
{
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, number);
  return sigtimedwait (&set, NULL, &(struct timespec){ 0 }) == number;
}

/* Nothing in a signal says whether it went to the whole process group, and so has reached the program
 * already. The witness is another process in the group, which tells whether it got the signal too. */
static void
start_witness (TlSignals *self)
{
  int sockets[2];
  guint8 number;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    return;
  if ((self->witness = fork ()) == 0)
    {
      dup2 (sockets[1], STDIN_FILENO);
      closefrom (STDIN_FILENO + 1);
      prctl (PR_SET_NAME, "signal-witness");
      while (read (STDIN_FILENO, &number, 1) == 1
             && write (STDIN_FILENO, &(guint8){ take_signal (number) }, 1) == 1)
        continue;
      _exit (EXIT_SUCCESS);
    }
  close (sockets[1]);
  self->witness_socket = sockets[0];
}

static gboolean
went_to_group (const TlSignals *self, guint8 number)
{
  guint8 was_seen = FALSE;

  return write (self->witness_socket, &number, 1) == 1 && read (self->witness_socket, &was_seen, 1) == 1
         && was_seen;
}

void
tl_signals_end_witness (TlSignals *self)
{
  if (self->witness_socket >= 0)
    close (self->witness_socket);
  if (self->witness > 0)
    waitpid (self->witness, NULL, 0);
  self->witness_socket = self->witness = -1;
}

TlSignals *
tl_signals_new (void)
{
  TlSignals *self = g_new0 (TlSignals, 1);
  sigset_t blocked;

  self->witness_socket = -1;
  sigemptyset (&self->awaited);
  sigaddset (&self->awaited, SIGCHLD);
  for (gsize i = 0; i < G_N_ELEMENTS (passed_on); i++)
    sigaddset (&self->awaited, passed_on[i]);

  /* A failed write then returns an error. */
  blocked = self->awaited;
  sigaddset (&blocked, SIGPIPE);
  sigaddset (&blocked, SIGXFSZ);
  sigprocmask (SIG_BLOCK, &blocked, &self->original_mask);
  sigaction (SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &self->original_child_action);
  start_witness (self);
  return self;
}

void
tl_signals_free (TlSignals *self)
{
  tl_signals_end_witness (self);
  g_free (self);
}

void
tl_signals_restore (const TlSignals *self)
{
  sigaction (SIGCHLD, &self->original_child_action, NULL);
  sigprocmask (SIG_SETMASK, &self->original_mask, NULL);
}

void
tl_signals_wait (TlSignals *self, pid_t program, gint64 timeout_ns)
{
  int number = sigtimedwait (&self->awaited, NULL, &(struct timespec){ 0, timeout_ns });

  if (number > 0 && number != SIGCHLD && !(went_to_group (self, number) && getpgid (program) == getpgrp ()))
    kill (program, number);
}

void
tl_exit_like (int status)
{
  sigset_t set;

  if (!WIFSIGNALED (status))
    exit (WEXITSTATUS (status));

  /* The core file that matters is the program's. */
  prctl (PR_SET_DUMPABLE, 0);
  signal (WTERMSIG (status), SIG_DFL);
  sigemptyset (&set);
  sigaddset (&set, WTERMSIG (status));
  sigprocmask (SIG_UNBLOCK, &set, NULL);
  raise (WTERMSIG (status));
  _exit (SIGNAL_STATUS + WTERMSIG (status));
}
