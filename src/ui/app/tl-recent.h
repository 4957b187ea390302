/* The traces that were opened lately, kept in the desktop's list of recent files. */

#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* @program is the one that was traced, or NULL. */
void tl_recent_add (GFile *file, const char *program);

/* Returns a few GtkRecentInfos, the latest first. */
GPtrArray *tl_recent_list (void);

/* Keeps them in @menu from now on. */
void tl_recent_fill_menu (GMenu *menu);

G_END_DECLS
