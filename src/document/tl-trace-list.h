/* Finds the traces in a folder, off the main thread. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

/* A NULL @folder is Unreal's trace store. Of an Unreal project, its Saved/Profiling is listed too. */
void tl_trace_list_async (GFile *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data);

/* The same for a folder of runs. Each file is a trace of its own, and so is each subfolder that holds one. */
void tl_trace_list_runs_async (GFile *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data);

/* Returns GFileInfos with a display name, a size and a time of change, newest first; or NULL, without an
 * error, if the files together are one trace. */
GPtrArray *tl_trace_list_finish (GAsyncResult *result, GError **error);

GFile *tl_trace_list_get_file (GFileInfo *info);

G_END_DECLS
