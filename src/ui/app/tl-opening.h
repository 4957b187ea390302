/* Decides where a file or a folder that the user asks for is shown. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* Raises the window that has @file, if the file has not changed since. Otherwise it takes the active window
 * if that is empty, or a new one. A folder with one trace opens that trace, and any other is listed. */
void tl_open (GtkApplication *application, GFile *file);

/* These two lead to tl_open(). */
void tl_ask_for_trace (GtkWindow *window, gboolean as_folder);
void tl_open_dropped_files (GtkWindow *window);

/* Whether a window shows @file, by any name. It waits on the file system. */
gboolean tl_is_open (GFile *file);

G_END_DECLS
