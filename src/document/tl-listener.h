/* Saves the bytes of one Unreal connection unchanged, on a thread that does nothing else. */

#pragma once

#include "document/tl-recorder.h"

G_BEGIN_DECLS

#define TL_DEFAULT_ADDRESS "127.0.0.1"
#define TL_UE4_PORT 1980
#define TL_DEFAULT_PORT 1981

#define TL_TYPE_LISTENER (tl_listener_get_type ())
G_DECLARE_FINAL_TYPE (TlListener, tl_listener, TL, LISTENER, TlRecorder)

/* Listens, and creates @file, which must not exist. @address may be NULL. If nothing comes, the file goes. */
TlRecorder *tl_listener_new (GFile *file, const char *address, int port, GError **error);

/* "127.0.0.1:1981" */
const char *tl_listener_get_address (TlListener *self);

G_END_DECLS
