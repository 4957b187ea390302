/* Where, below a folder or on a server, a module's files are conventionally kept. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

/* A module, with what has been learned from its binary. Any member but `query` may be NULL. */
typedef struct
{
  const TlSymbolRequest *query;
  const char *identity;
  const char *link;
} TlWanted;

/* No result is absolute or has a ".." in it, whatever the trace or the binary says. */

/* The names that the module's files can have. */
GStrv tl_wanted_list_names (const TlWanted *self);

/* Paths relative to a search folder, most likely first. */
GStrv tl_wanted_list_paths (const TlWanted *self, TlPathOrigin origin);

/* Pairs of paths: one on a server, then the one below the downloads folder where a search finds it. */
GStrv tl_wanted_list_downloads (const TlWanted *self);

/* The folder that a module was loaded from, if it can be on this machine. */
char *tl_dup_recorded_folder (const char *module_name);

G_END_DECLS
