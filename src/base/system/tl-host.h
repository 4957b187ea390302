/* Paths are always the host's, as traces record them and users type them. In a Flatpak sandbox /usr is the
 * runtime's and the host's lies elsewhere, so a path passes through here just before the system sees it. */

#pragma once

#include <glib.h>

/* Whether this process is in a sandbox. */
gboolean tl_host_is_sandboxed (void);

/* Follows the links in @path as the host would. */
char *tl_host_resolve (const char *path);

/* Where this process can open @path. */
char *tl_host_map (const char *path);

/* g_file_test() of where @path leads. */
gboolean tl_host_test (const char *path, GFileTest test);

/* Whether @path, if it seems to be missing, may only be kept from the sandbox. */
gboolean tl_host_may_hide (const char *path);

/* Whether @folder is one that the document portal made around a single file. */
gboolean tl_host_is_wrapper (const char *folder);

/* Makes the process act as in a sandbox that has the host's system folders below @root. For tests. */
void tl_host_pretend (const char *root);
