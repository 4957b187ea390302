#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Maps a regular file. Anything else is refused without being read. */
GBytes *tl_map_file (const char *host_path, GError **error);

/* Sets an error, a clause such as "it is cut short" to follow the file's name, and returns FALSE. */
gboolean tl_symbol_source_refuse (GError **error, const char *clause);

G_END_DECLS
