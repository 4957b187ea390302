/* Where a timer, an asset, a file, a function, a thread, a module, a source line or a counter leads. */

#pragma once

#include "ui/app/tl-timeline-area.h"

G_BEGIN_DECLS

/* Gives @widget the actions "reference.*", for the trace of @area. Without @has_panels, the actions that need
 * the panels are disabled. */
void tl_reference_actions_add (GtkWidget *widget, TlTimelineArea *area, gboolean has_panels);

G_END_DECLS
