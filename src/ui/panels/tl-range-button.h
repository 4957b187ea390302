#pragma once

#include <gtk/gtk.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

/* Says what time the panels cover, and narrows it to what is selected or widens it again. */
GtkWidget *tl_range_button_new (TlSelection *selection);

G_END_DECLS
