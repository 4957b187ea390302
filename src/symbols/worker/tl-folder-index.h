/* Finds files by name in any letter case. What a search has listed serves the next ones for a short while,
 * since a thousand modules are usually looked for in the same folders. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Grows while any search lists a folder. That shows that one which waits for it has not stalled. */
guint tl_folder_count_listed (void);

/* Returns the path of the file or folder in @folder that is called @name, or NULL. */
char *tl_folder_find_child (const char *folder, const char *name);

/* Hands @found the path of each file below @root that has one of @names, the nearest first. Links to folders
 * are not followed, so that the search ends. */
void tl_folder_find_below (const char *root, const char *const *names, const _Atomic gboolean *is_stopped,
                           GFunc found, gpointer user_data);

G_END_DECLS
