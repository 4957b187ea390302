/* A Flatpak cannot start the host's programs, but the host can start the Flatpak's recorder. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Writes a script to the data folder that runs the recorder on the host, and returns the shell command that
 * calls the script with @arguments in @folder, which may be NULL. */
char *tl_host_launcher_dup_command (const char *folder, char *const *arguments, GError **error);

G_END_DECLS
