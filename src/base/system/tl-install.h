#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Finds a file that comes with the program: at @name beside it, as in a build folder, or else under its base
 * name in @installed_folder. Tests name the build folder in TRACELATHE_BUILD_DIR. */
char *tl_install_find (const char *name, const char *installed_folder);

G_END_DECLS
