#include "ui/app/tl-recording.h"

#include <glib/gi18n.h>

#include "ui/widgets/tl-widgets.h"

typedef struct
{
  TlWindow *parent;
  GtkWindow *dialog;
  GtkEditable *address;
  GtkSpinButton *port;
  GtkLabel *problem;
} Dialog;

/* The data folder can be written to inside the sandbox too. */
static GFile *
make_file (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "tracelathe", "recordings", NULL);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *name = g_date_time_format (now, "%Y%m%d_%H%M%S.utrace");

  g_mkdir_with_parents (folder, 0700);
  return g_file_new_build_filename (folder, name, NULL);
}

static void
on_listen (Dialog *self)
{
  g_autoptr (GFile) file = make_file ();
  g_autoptr (TlRecorder) recorder = NULL;
  g_autoptr (GError) error = NULL;

  gtk_spin_button_update (self->port);
  if ((recorder = tl_recorder_new (file, gtk_editable_get_text (self->address),
                                   gtk_spin_button_get_value_as_int (self->port), &error))
      == NULL)
    {
      gtk_label_set_text (self->problem, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self->problem), TRUE);
      return;
    }
  tl_window_record (tl_window_is_empty (self->parent)
                        ? self->parent
                        : tl_window_new (gtk_window_get_application (GTK_WINDOW (self->parent))),
                    recorder);
  gtk_window_destroy (self->dialog);
}

void
tl_recording_ask (TlWindow *parent)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/tl-recording.ui");
  Dialog *self = g_new (Dialog, 1);

  *self = (Dialog){ parent, GTK_WINDOW (gtk_builder_get_object (builder, "dialog")),
                    GTK_EDITABLE (gtk_builder_get_object (builder, "address")),
                    GTK_SPIN_BUTTON (gtk_builder_get_object (builder, "port")),
                    GTK_LABEL (gtk_builder_get_object (builder, "problem")) };
  g_object_set_data_full (G_OBJECT (self->dialog), "dialog", self, g_free);
  gtk_editable_set_text (self->address, TL_DEFAULT_ADDRESS);
  gtk_spin_button_set_value (self->port, TL_DEFAULT_PORT);
  g_signal_connect_swapped (gtk_builder_get_object (builder, "listen"), "clicked", G_CALLBACK (on_listen),
                            self);
  gtk_window_set_transient_for (self->dialog, GTK_WINDOW (parent));
  gtk_window_present (self->dialog);
}
