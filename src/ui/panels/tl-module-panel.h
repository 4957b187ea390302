/* Each module's symbol status, why it is so, and the means to mend it. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_MODULE_PANEL (tl_module_panel_get_type ())
G_DECLARE_FINAL_TYPE (TlModulePanel, tl_module_panel, TL, MODULE_PANEL, AdwBin)

GtkWidget *tl_module_panel_new (TlSelection *selection);

G_END_DECLS
