/* Save As: packs or exports the trace, or its selected range and threads. */

#pragma once

#include "ui/state/tl-selection.h"
#include <adwaita.h>

G_BEGIN_DECLS

/* @view is the trace's view, which shows the outcome. */
void tl_save_dialog_show (GtkWidget *view, TlSelection *selection);

G_END_DECLS
