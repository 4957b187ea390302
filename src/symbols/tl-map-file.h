#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Maps a regular file. Anything else is refused without being read. */
GBytes *tl_map_file (const char *host_path, GError **error);

/* Sets an error, a clause such as "it is cut short" to follow the file's name, and returns FALSE. */
gboolean tl_symbol_source_refuse (GError **error, const char *clause);

/* The same for a file that may be intact. */
gboolean tl_symbol_source_decline (GError **error, const char *clause);

/* A path that stands for the vdso of the running kernel, as this process has it mapped. */
#define TL_RUNNING_VDSO "/proc/self/auxv"

G_END_DECLS
