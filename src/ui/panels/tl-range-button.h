#pragma once

#include <gtk/gtk.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

/* Narrows the time that the panels cover to that of what is selected. */
GtkWidget *tl_range_button_new (TlSelection *selection);

G_END_DECLS
