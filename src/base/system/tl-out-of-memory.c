#include "base/system/tl-out-of-memory.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

/* With less, GTask may fail to start its first thread, and then waits for it for ever. */
#define LEAST_MEMORY (16 << 20)

static const char *farewell;
static int exit_status;

/* It allocates nothing. */
static void
leave (void)
{
  static atomic_flag is_leaving = ATOMIC_FLAG_INIT;
  G_GNUC_UNUSED gssize n_written;

  while (atomic_flag_test_and_set (&is_leaving))
    pause ();
  n_written = write (STDERR_FILENO, farewell, strlen (farewell));
  _exit (exit_status);
}

static void
on_fatal_message (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  if (strstr (message, "failed to allocate") != NULL || strstr (message, "creating thread") != NULL)
    leave ();
  g_log_default_handler (domain, level, message, NULL);
}

/* GSlice, and logging that itself lacks memory, abort without a message to intercept. */
static void
on_abort (int number)
{
  if (errno == ENOMEM)
    leave ();
  raise (number);
}

void
tl_exit_when_out_of_memory (const char *message, int status)
{
  struct rlimit limit;

  farewell = message;
  exit_status = status;
  if (getrlimit (RLIMIT_DATA, &limit) == 0 && limit.rlim_cur < LEAST_MEMORY)
    leave ();
  g_log_set_handler ("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, on_fatal_message,
                     NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = on_abort, .sa_flags = SA_RESETHAND }, NULL);
}
