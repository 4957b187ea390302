/* libbabeltrace2 refuses a whole trace if one stream ends in the middle of a packet, as after a crash, and
 * takes any other file in the folder for a stream. This makes a folder of links in the cache, which has only
 * the streams, and of each only its whole packets. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef gboolean TlCtfAcceptFunc (const char *folder);

/* Whether the folder has files that are clearly no streams, such as a README. */
gboolean tl_ctf_folder_has_strays (const char *folder);

/* Returns a scratch folder, or NULL if the metadata is unreadable. It counts the streams that lost something.
 */
char *tl_ctf_salvage (const char *folder, TlCtfAcceptFunc *accepts, guint *n_cut);

G_END_DECLS
