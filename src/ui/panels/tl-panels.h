/* The tabs below the timeline. A tab appears once the trace has data for it. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_PANELS (tl_panels_get_type ())
G_DECLARE_FINAL_TYPE (TlPanels, tl_panels, TL, PANELS, AdwBin)

GtkWidget *tl_panels_new (TlSelection *selection);

/* Goes to the tab that shows the report called @name. */
void tl_panels_show (TlPanels *self, const char *name);

/* The name of the view that is shown, or NULL for the comparison. */
const char *tl_panels_get_shown (TlPanels *self);

/* Shows @view in a tab of its own. NULL removes that. */
void tl_panels_set_comparison (TlPanels *self, GtkWidget *view);

/* Moves the focus into the view that is shown. */
void tl_panels_focus_view (TlPanels *self);

G_END_DECLS
