/* A button for each filter that narrows the panels, which removes it. The bar hides while there is none. */

#pragma once

#include "ui/state/tl-selection.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

GtkWidget *tl_filter_bar_new (TlSelection *selection);

G_END_DECLS
