#include "ui/app/tl-listen-dialog.h"

#include <glib/gi18n.h>

#include "document/tl-listener.h"
#include "ui/widgets/tl-widgets.h"

typedef struct
{
  TlWindow *parent;
  GtkWindow *dialog;
  GtkEditable *address;
  GtkSpinButton *port;
  GtkLabel *problem;
} Dialog;

static void
on_listen (Dialog *self)
{
  g_autoptr (GFile) file = tl_recorder_make_file ("", ".utrace");
  g_autoptr (TlRecorder) recorder = NULL;
  g_autoptr (GError) error = NULL;

  gtk_spin_button_update (self->port);
  if ((recorder = tl_listener_new (file, gtk_editable_get_text (self->address),
                                   gtk_spin_button_get_value_as_int (self->port), &error))
      == NULL)
    {
      gtk_label_set_text (self->problem, error->message);
      gtk_widget_set_visible (GTK_WIDGET (self->problem), TRUE);
      return;
    }
  tl_window_record (self->parent, recorder);
  gtk_window_destroy (self->dialog);
}

void
tl_listen_dialog_show (TlWindow *parent)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/tl-listen-dialog.ui");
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
