/* Hands a source file to the user's editor. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Says so beside @widget if no editor starts. */
void tl_editor_open (GtkWidget *widget, const char *path, guint line);

G_END_DECLS
