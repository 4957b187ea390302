#pragma once

#include <adwaita.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

/* Shows a recorded source file at @line, or says why it cannot. */
void tl_source_window_show (GtkWindow *parent, TlSelection *selection, const char *recorded, guint line);

G_END_DECLS
