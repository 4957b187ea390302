#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* Reads a source file that symbols name, through the user's mappings, as valid UTF-8. */
void tl_source_file_read_async (const char *recorded, GAsyncReadyCallback callback, gpointer user_data);
char *tl_source_file_read_finish (GAsyncResult *result, GError **error);

G_END_DECLS
