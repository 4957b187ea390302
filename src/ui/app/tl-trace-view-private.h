#pragma once

#include "document/tl-session.h"
#include "ui/app/tl-timeline-area.h"
#include "ui/app/tl-trace-view.h"
#include "ui/panels/tl-panels.h"

struct _TlTraceView
{
  AdwBin parent_instance;

  TlSelection *selection; /* the area's */
  GtkWindow *window;
  GtkPaned *rows;
  GtkStack *areas;
  TlTimelineArea *area;
  TlPanels *panels;
  int first_panels_height; /* as restored, or 0 before that */
  const char *first_panel;

  /* tl-trace-view-comparison.c */
  TlDocument *base;
  TlTimelineArea *base_area; /* NULL until something of the base is to be shown */

  /* tl-trace-view-session.c */
  GCancellable *reading_session;
  TlSession *session;
  char
      *saved; /* what the session's file says, or would say of an untouched view; NULL until it is restored */
  guint save_source;
};

/* Shows the trace's own area, or the base's. */
void tl_trace_view_show_area (TlTraceView *self, TlTimelineArea *area);
void tl_trace_view_drop_base (TlTraceView *self);

void tl_trace_view_start_session (TlTraceView *self);
void tl_trace_view_end_session (TlTraceView *self);
