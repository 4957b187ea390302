/* A recorded source file at one line, or why it cannot be shown and a way to locate it. It hides itself when
 * it is closed. */

#pragma once

#include "ui/state/tl-selection.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define TL_TYPE_SOURCE_PANE (tl_source_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlSourcePane, tl_source_pane, TL, SOURCE_PANE, AdwBin)

GtkWidget *tl_source_pane_new (TlSelection *selection);
void tl_source_pane_show (TlSourcePane *self, const char *recorded, guint line);

/* Opens the file in the user's editor. If it is missing, the pane shows that. */
void tl_source_pane_edit (TlSourcePane *self, const char *recorded, guint line);

G_END_DECLS
