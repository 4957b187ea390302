/* The contents of the panels that are more than one table. Each puts its controls in @controls. */

#pragma once

#include <adwaita.h>

#include "ui/tl-selection.h"

G_BEGIN_DECLS

typedef GtkWidget *TlViewFunc (TlSelection *selection, const char *report, GtkBox *controls);

TlViewFunc tl_blocks_view_new;
TlViewFunc tl_call_tree_view_new;
TlViewFunc tl_flame_view_new;
TlViewFunc tl_frames_view_new;
TlViewFunc tl_log_view_new;
TlViewFunc tl_metadata_view_new;
TlViewFunc tl_summary_view_new;
TlViewFunc tl_timers_view_new;

G_END_DECLS
