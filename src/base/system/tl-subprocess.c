#include "config.h"

#include "base/system/tl-subprocess.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/system/tl-install.h"
#include "base/system/tl-out-of-memory.h"

#define POLL_US 2000
#define LONGEST_WAIT_US 1000000

/* The largest real files take seconds. */
#define CPU_SECONDS 120

#define EXIT_OUT_OF_MEMORY 12

GSubprocess *
tl_subprocess_start (const char *name, const char *argument, GSubprocessFlags flags, GError **error)
{
  g_autofree char *program = tl_install_find (name, LIBEXECDIR);

  return g_subprocess_new (flags | G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, error,
                           program, argument, NULL);
}

/* A worker that has sent nonsense may still be running, so this cannot simply wait. */
TlWorkerEnd
tl_subprocess_await_end (GSubprocess *process, GCancellable *cancellable)
{
  for (guint waited = 0; g_subprocess_get_identifier (process) != NULL; waited += POLL_US)
    {
      if (waited >= LONGEST_WAIT_US || g_cancellable_is_cancelled (cancellable))
        return TL_WORKER_FAILED;
      g_usleep (POLL_US);
    }

  g_subprocess_wait (process, NULL, NULL);
  if (g_subprocess_get_if_exited (process) && g_subprocess_get_exit_status (process) == EXIT_OUT_OF_MEMORY)
    return TL_WORKER_KILLED;
  switch (g_subprocess_get_if_signaled (process) ? g_subprocess_get_term_sig (process) : 0)
    {
    case SIGPROF:
      return TL_WORKER_OUT_OF_TIME;
    case SIGKILL:
    case SIGTERM:
    case SIGINT:
    case SIGHUP:
      return TL_WORKER_KILLED;
    default:
      return TL_WORKER_FAILED;
    }
}

void
tl_subprocess_begin_step (void)
{
  static gboolean is_set_up;

  if (!is_set_up)
    {
      setrlimit (RLIMIT_CORE, &(struct rlimit){ 0 });
      tl_exit_when_out_of_memory ("", EXIT_OUT_OF_MEMORY);
      is_set_up = TRUE;
    }
  setitimer (ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = CPU_SECONDS }, NULL);
}
