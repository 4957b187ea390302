#include "config.h"

#include <errno.h>
#include <unistd.h>

#include "base/system/tl-install.h"
#include "cli/tl-invocation.h"

#define EXIT_CANNOT_RECORD 125

static void
hand_over (char **arguments)
{
  g_autofree char *recorder = tl_install_find ("tracelathe-recorder", RECORDERDIR);

  arguments[0] = recorder;
  execv (recorder, arguments);
  tl_complain ("Cannot start “%s”: %s.", recorder, g_strerror (errno));
  exit (EXIT_CANNOT_RECORD);
}

const TlCommand tl_run_command = { "run", "-- PROGRAM", "Record a program and its children",
                                   .hand_over = hand_over };
