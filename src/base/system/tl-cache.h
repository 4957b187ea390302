/* The program's folder in the user's cache. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

char *tl_cache_dup_folder (void);

/* Returns a new path for a file, or a folder of files, that is needed while one trace is read. It also
 * deletes those that a killed process left behind over a day ago. */
char *tl_cache_dup_scratch_path (void);
void tl_cache_delete (const char *scratch_path);

G_END_DECLS
