/* Something that makes a trace file grow: a connection of an Unreal program, or a program that is recorded.
 *
 * It emits "started" once the file has enough in it to open. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define TL_TYPE_RECORDER (tl_recorder_get_type ())
G_DECLARE_DERIVABLE_TYPE (TlRecorder, tl_recorder, TL, RECORDER, GObject)

struct _TlRecorderClass
{
  GObjectClass parent_class;

  /* Returns TRUE or an error through @task, whose cancellable asks for the recording to stop. */
  void (*run) (TlRecorder *self, GTask *task);
  char *(*dup_instructions) (TlRecorder *self, char **command);
};

/* A new file in the user's data folder, named after @stem, which may be empty, and the time. */
GFile *tl_recorder_make_file (const char *stem, const char *extension);

GFile *tl_recorder_get_file (TlRecorder *self);

/* What the user must do for the recording to start, or NULL. @command is set if there is text to copy. */
char *tl_recorder_dup_instructions (TlRecorder *self, char **command);

/* Ends with the recording. Cancelling ends it too, and is no error. */
void tl_recorder_run_async (TlRecorder *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
gboolean tl_recorder_run_finish (TlRecorder *self, GAsyncResult *result, GError **error);

/* For subclasses. The first comes before any other call, and the second may be called on any thread. */
void tl_recorder_set_file (TlRecorder *self, GFile *file);
void tl_recorder_announce_start (TlRecorder *self, GTask *task);

G_END_DECLS
