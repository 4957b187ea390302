/* Starts a program, and records it until it ends. */

#pragma once

#include "recorder/tl-session.h"

G_BEGIN_DECLS

typedef struct
{
  const char *program; /* its path */
  char **arguments;
  const char *library_folder;
  const char *trace_name; /* for messages */
  gboolean records_files;
  gboolean records_memory;
  gboolean samples;
  gboolean forces_ptrace;
} TlLaunch;

/* Sets @status to the program's, as wait() gives it. Fails only if the program was not started. Afterwards,
 * @session is finished. */
gboolean tl_launch_run (const TlLaunch *launch, TlSession *session, int *status, GError **error);

/* Writes one line to standard error. */
void tl_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

G_END_DECLS
