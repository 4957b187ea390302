/* All that a window shows of one trace: the timeline's area, and the panels below it. */

#pragma once

#include "ui/state/tl-selection.h"

#include <adwaita.h>

G_BEGIN_DECLS

#define TL_TYPE_TRACE_VIEW (tl_trace_view_get_type ())
G_DECLARE_FINAL_TYPE (TlTraceView, tl_trace_view, TL, TRACE_VIEW, AdwBin)

/* @window gets the timeline's actions. */
GtkWidget *tl_trace_view_new (TlSelection *selection, GtkWindow *window);

/* Each of these four also brings back its part of the view, if the other had the whole window. */
void tl_trace_view_show_timeline (TlTraceView *self);
void tl_trace_view_focus_timeline (TlTraceView *self);
void tl_trace_view_find (TlTraceView *self);
void tl_trace_view_show_report (TlTraceView *self, const char *name);

void tl_trace_view_toggle_details (TlTraceView *self);
void tl_trace_view_toggle_only_timeline (TlTraceView *self);
void tl_trace_view_toggle_only_panels (TlTraceView *self);

/* Each replaces the comparison before it. The second takes the selected range as the base. */
void tl_trace_view_compare (TlTraceView *self, GFile *base);
void tl_trace_view_compare_range (TlTraceView *self);

/* The file of the trace that is being compared with, or NULL. */
GFile *tl_trace_view_get_base_file (TlTraceView *self);

/* Shows the Query tab, with the focus in its editor. */
void tl_trace_view_start_query (TlTraceView *self);

G_END_DECLS
