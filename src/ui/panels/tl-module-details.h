/* Why the selected modules have the symbols that they have, and the buttons that mend that. The buttons use
 * the module panel's actions. */

#pragma once

#include "ui/state/tl-selection.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* @modules holds their rows, and may be empty. */
GtkWidget *tl_module_details_new (const TlSnapshot *snapshot, const GArray *modules);

G_END_DECLS
