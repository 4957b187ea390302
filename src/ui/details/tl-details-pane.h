/* The details of the selected subject. */

#pragma once

#include <adwaita.h>

#include "inspect/tl-details.h"
#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_DETAILS_PANE (tl_details_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlDetailsPane, tl_details_pane, TL, DETAILS_PANE, AdwBin)

GtkWidget *tl_details_pane_new (TlSelection *selection);

/* Lays out any details, without scrolling. */
GtkWidget *tl_details_grid_new (const TlDetails *details, TlSnapshot *snapshot);

G_END_DECLS
