#include "config.h"

#include <errno.h>
#include <unistd.h>

#include "base/system/tl-host-launcher.h"
#include "base/system/tl-host.h"
#include "base/system/tl-install.h"
#include "cli/tl-invocation.h"

#define EXIT_CANNOT_RECORD 125

static void
point_to_host (char **arguments)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *command = tl_host_launcher_dup_command (NULL, arguments, &error);

  if (command == NULL)
    tl_complain ("%s", error->message);
  else
    {
      tl_complain ("The sandbox cannot start your programs. Run this command instead:");
      g_print ("%s\n", command);
    }
}

static void
hand_over (char **arguments)
{
  g_autofree char *recorder = tl_install_find ("tracelathe-recorder", RECORDERDIR);

  if (tl_host_is_sandboxed ())
    {
      point_to_host (arguments + 1);
      exit (EXIT_CANNOT_RECORD);
    }
  arguments[0] = recorder;
  execv (recorder, arguments);
  tl_complain ("Cannot start “%s”: %s.", recorder, g_strerror (errno));
  exit (EXIT_CANNOT_RECORD);
}

const TlCommand tl_run_command = { "run", "-- PROGRAM", "Record a program and its children",
                                   .hand_over = hand_over };
