/* Saves the bytes of one Unreal connection unchanged, on a thread that does nothing else.
 *
 * It emits "started" once the file has enough of them to open. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define TL_DEFAULT_ADDRESS "127.0.0.1"
#define TL_UE4_PORT 1980
#define TL_DEFAULT_PORT 1981

#define TL_TYPE_RECORDER (tl_recorder_get_type ())
G_DECLARE_FINAL_TYPE (TlRecorder, tl_recorder, TL, RECORDER, GObject)

/* Listens, and creates @file, which must not exist. @address may be NULL. */
TlRecorder *tl_recorder_new (GFile *file, const char *address, int port, GError **error);

GFile *tl_recorder_get_file (TlRecorder *self);

/* "127.0.0.1:1981" */
const char *tl_recorder_get_address (TlRecorder *self);
/* What to give a program as -tracehost. */
char *tl_recorder_dup_trace_host (TlRecorder *self);

/* Ends when the program disconnects. Cancelling ends it too, and is no error. If nothing came, the file goes.
 */
void tl_recorder_run_async (TlRecorder *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
gboolean tl_recorder_run_finish (TlRecorder *self, GAsyncResult *result, GError **error);

G_END_DECLS
