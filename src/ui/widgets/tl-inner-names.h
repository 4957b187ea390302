/* Accessible names for the controls that GTK makes itself, inside rows, tabs, menu buttons and bars. GTK 4.8
 * leaves them with the name of their type, and has no way to reach most of them. */

#pragma once

#include <adwaita.h>

G_BEGIN_DECLS

/* From now on, each is named as it comes into view. */
void tl_inner_names_install (void);

G_END_DECLS
