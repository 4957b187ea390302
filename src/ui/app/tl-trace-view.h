/* All that a window shows of one trace: the overview, the timeline, the details and the panels. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_TRACE_VIEW (tl_trace_view_get_type ())
G_DECLARE_FINAL_TYPE (TlTraceView, tl_trace_view, TL, TRACE_VIEW, AdwBin)

/* @window gets the timeline's actions. */
GtkWidget *tl_trace_view_new (TlSelection *selection, GtkWindow *window);

void tl_trace_view_focus_timeline (TlTraceView *self);
void tl_trace_view_find (TlTraceView *self);
void tl_trace_view_show_report (TlTraceView *self, const char *name);
void tl_trace_view_toggle_details (TlTraceView *self);

G_END_DECLS
