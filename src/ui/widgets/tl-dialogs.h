/* Dialogs whose APIs later GTK versions replace. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

typedef void (*TlChosenFunc) (gpointer owner, GFile *file);

/* The application calls this once. A destination for which @is_open returns TRUE is refused. */
void tl_protect_open_traces (gboolean (*is_open) (GFile *file));

/* Each calls @chosen unless the user cancels or @owner, a widget, goes first. */
void tl_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, GtkFileFilter *filter,
                     TlChosenFunc chosen);
void tl_choose_destination (gpointer owner, const char *title, const char *suggestion, TlChosenFunc chosen);

void tl_show_about (GtkWindow *parent);
void tl_show_shortcuts (GtkWindow *parent);

G_END_DECLS
