/* Reads a source file that symbols name, and says whether it is still the one that was compiled. */

#pragma once

#include <gio/gio.h>

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef enum
{
  TL_SOURCE_SEEMS_CURRENT,
  TL_SOURCE_IS_NEWER, /* than the debug file, which has no checksum of it */
  TL_SOURCE_DIFFERS,  /* from its checksum in the debug file */
} TlSourceState;

/* Looks for @recorded through the user's mappings. The text is valid UTF-8. */
void tl_source_file_read_async (const char *recorded, TlSnapshot *snapshot, GAsyncReadyCallback callback,
                                gpointer user_data);
char *tl_source_file_read_finish (GAsyncResult *result, TlSourceState *state, GError **error);

G_END_DECLS
