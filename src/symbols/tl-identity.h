/* The hex strings that tell builds apart: build ids, UUIDs, and GUIDs with an age. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether @identity is hex of a plausible length, and so safe in a path or a URL. */
gboolean tl_identity_is_valid (const char *identity);

/* Compares at most @digits, taking a shorter identity as padded with zeros, the way Unreal records it. */
gboolean tl_identity_matches (const char *recorded, const char *found, guint digits);

/* The build ids that a recorded one may stand for once its padding is dropped, shortest first. */
GStrv tl_identity_list_build_ids (const char *recorded);

/* Turns a build id's first 16 bytes into the GUID that Breakpad makes of them, or back. */
char *tl_identity_swap_guid (const char *identity);

/* ".build-id/ab/cdef.debug" */
char *tl_identity_dup_debug_path (const char *build_id);

G_END_DECLS
