/* Small things that many widgets are built from, and the wrappers of APIs that later GTK versions replace. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* A wrapping label of inert text. @style is a CSS class, or NULL. */
GtkWidget *tl_label_new (const char *text, const char *style);

void tl_widget_set_accessible_name (gpointer widget, const char *name);

/* Titles and subtitles of rows are markup. These take text. */
void tl_row_set_text (gpointer row, const char *title, const char *subtitle);

GtkWidget *tl_remove_button_new (const char *action, GVariant *target);

/* Removes all rows but the last @n_kept. */
void tl_list_box_trim (GtkListBox *list, int n_kept);

GdkRGBA tl_widget_get_foreground (GtkWidget *widget);

typedef void (*TlChosenFunc) (gpointer owner, GFile *file);

/* Calls @chosen unless the user cancels or @owner, a widget, goes first. */
void tl_choose_file (gpointer owner, const char *title, GtkFileChooserAction action, GtkFileFilter *filter,
                     TlChosenFunc chosen);

G_END_DECLS
