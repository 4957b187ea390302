#include "ui/widgets/tl-dialogs.h"

#include <glib/gi18n.h>

#include "config.h"
#include "ui/widgets/tl-widgets.h"

static gboolean (*is_open_trace) (GFile *file);

void
tl_protect_open_traces (gboolean (*is_open) (GFile *file))
{
  is_open_trace = is_open;
}

static void
on_response (GtkNativeDialog *dialog, int response, gpointer owner)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (dialog)) : NULL;
  TlChosenFunc chosen = g_object_get_data (G_OBJECT (dialog), "chosen");

  if (file == NULL)
    return;
  if (gtk_file_chooser_get_action (GTK_FILE_CHOOSER (dialog)) == GTK_FILE_CHOOSER_ACTION_SAVE
      && is_open_trace (file))
    tl_widget_notify (owner, _ ("Nothing was saved, because that would replace the trace"), NULL, NULL);
  else
    chosen (owner, file);
}

static GtkFileChooser *
make_chooser (gpointer owner, const char *title, GtkFileChooserAction action, TlChosenFunc chosen)
{
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (owner)), action, NULL, NULL);

  g_object_set_data (G_OBJECT (dialog), "chosen", chosen);
  g_object_set_data_full (owner, "tl-chooser", dialog, g_object_unref);
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_response), owner, 0);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  return GTK_FILE_CHOOSER (dialog);
}

void
tl_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, GtkFileFilter *filter,
                TlChosenFunc chosen)
{
  GtkFileChooser *chooser = make_chooser (owner, title, action, chosen);

  if (filter != NULL)
    {
      g_autoptr (GtkFileFilter) everything = gtk_file_filter_new ();

      gtk_file_filter_set_name (everything, _ ("All Files"));
      gtk_file_filter_add_pattern (everything, "*");
      gtk_file_chooser_add_filter (chooser, filter);
      gtk_file_chooser_add_filter (chooser, everything);
    }
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
tl_choose_destination (gpointer owner, const char *title, const char *suggestion, TlChosenFunc chosen)
{
  GtkFileChooser *chooser = make_chooser (owner, title, GTK_FILE_CHOOSER_ACTION_SAVE, chosen);

  gtk_file_chooser_set_current_name (chooser, suggestion);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

void
tl_show_shortcuts (GtkWindow *parent)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/io/github/tracelathe/Tracelathe/shortcuts.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "shortcuts"));

  gtk_window_set_transient_for (window, parent);
  gtk_window_present (window);
}

void
tl_show_about (GtkWindow *parent)
{
  adw_show_about_window (parent, "application-name", _ ("Tracelathe"), "application-icon", APP_ID,
                         "developer-name", _ ("The Tracelathe project"), "version", PACKAGE_VERSION,
                         "license-type", GTK_LICENSE_MIT_X11, "comments",
                         _ ("See where a program’s time, file activity and memory went"), NULL);
}
