/* libbabeltrace2 refuses a whole trace if one stream ends in the middle of a packet, as after a crash. This
 * makes a folder of links in the cache, where each stream has only its whole packets. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef gboolean TlCtfAcceptFunc (const char *folder);

/* Returns a scratch folder, or NULL if it would be no better. It counts the streams that lost something. */
char *tl_ctf_salvage (const char *folder, TlCtfAcceptFunc *accepts, guint *n_cut);

G_END_DECLS
