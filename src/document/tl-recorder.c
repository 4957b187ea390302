#include "document/tl-recorder.h"

typedef struct
{
  GFile *file;
} TlRecorderPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (TlRecorder, tl_recorder, G_TYPE_OBJECT)

static guint started_signal;

/* The data folder can be written to inside the sandbox too, and has the same path on the host. */
GFile *
tl_recorder_make_file (const char *stem, const char *extension)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "tracelathe", "recordings", NULL);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%Y%m%d_%H%M%S");

  g_mkdir_with_parents (folder, 0700);
  for (guint number = 1;; number++)
    {
      g_autofree char *suffix = number > 1 ? g_strdup_printf ("-%u", number) : g_strdup ("");
      g_autofree char *name = g_strconcat (stem, *stem != '\0' ? "_" : "", time, suffix, extension, NULL);
      g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);

      if (!g_file_query_exists (file, NULL))
        return g_steal_pointer (&file);
    }
}

void
tl_recorder_set_file (TlRecorder *self, GFile *file)
{
  TlRecorderPrivate *priv = tl_recorder_get_instance_private (self);

  g_set_object (&priv->file, file);
}

GFile *
tl_recorder_get_file (TlRecorder *self)
{
  TlRecorderPrivate *priv = tl_recorder_get_instance_private (self);

  return priv->file;
}

char *
tl_recorder_dup_instructions (TlRecorder *self, char **command)
{
  TlRecorderClass *class = TL_RECORDER_GET_CLASS (self);

  return class->dup_instructions != NULL ? class->dup_instructions (self, command) : NULL;
}

static gboolean
emit_started (gpointer self)
{
  g_signal_emit (self, started_signal, 0);
  return G_SOURCE_REMOVE;
}

void
tl_recorder_announce_start (TlRecorder *self, GTask *task)
{
  g_main_context_invoke_full (g_task_get_context (task), G_PRIORITY_DEFAULT, emit_started,
                              g_object_ref (self), g_object_unref);
}

void
tl_recorder_run_async (TlRecorder *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_check_cancellable (task, FALSE);
  TL_RECORDER_GET_CLASS (self)->run (self, task);
}

gboolean
tl_recorder_run_finish (TlRecorder *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
tl_recorder_finalize (GObject *object)
{
  tl_recorder_set_file (TL_RECORDER (object), NULL);
  G_OBJECT_CLASS (tl_recorder_parent_class)->finalize (object);
}

static void
tl_recorder_class_init (TlRecorderClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_recorder_finalize;
  started_signal =
      g_signal_new ("started", TL_TYPE_RECORDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
tl_recorder_init (TlRecorder *self)
{
}
