#include "base/system/tl-subprocess.h"

#include <signal.h>

#define POLL_US 2000
#define LONGEST_WAIT_US 1000000

/* A worker that has sent nonsense may still be running, so this cannot simply wait. */
int
tl_subprocess_await_signal (GSubprocess *process, GCancellable *cancellable)
{
  for (guint waited = 0; g_subprocess_get_identifier (process) != NULL; waited += POLL_US)
    {
      if (waited >= LONGEST_WAIT_US || g_cancellable_is_cancelled (cancellable))
        return 0;
      g_usleep (POLL_US);
    }
  g_subprocess_wait (process, NULL, NULL);
  return g_subprocess_get_if_signaled (process) ? g_subprocess_get_term_sig (process) : 0;
}

gboolean
tl_signal_is_from_outside (int signal)
{
  return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}
