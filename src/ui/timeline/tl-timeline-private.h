#pragma once

#include "document/tl-job-slot.h"
#include "ui/timeline/tl-history.h"
#include "ui/timeline/tl-timeline.h"

#define TL_ZOOM_STEP 1.3
#define TL_PAN_STEP 80

struct _TlTimeline
{
  TlDrawing parent_instance;

  TlSelection *selection;
  GtkAdjustment *scroll;
  GSimpleActionGroup *actions;
  GtkWidget *menu;
  TlScene scene;
  TlHistory history;
  TlMatches *matches;
  TlJobSlot deriving_tracks;
  gboolean follows_trace; /* the view widens as the trace loads, until the user moves it */
  TlRowKey current_row;   /* what the actions on tracks apply to */
  double pointer_x;       /* negative when outside */

  /* During a drag or a pinch. */
  TlViewpoint grabbed;
  TlRowKey grabbed_row;
  int grabbed_marker; /* or -1 */
  TlTime grabbed_time;
  TlRowKey drop_target;
  gboolean has_dragged;
};

void tl_timeline_lay_out (TlTimeline *self);
void tl_timeline_refresh (TlTimeline *self);

/* Moves the view, and notes that in the history. */
void tl_timeline_show (TlTimeline *self, TlRange view, gboolean is_glide);
void tl_timeline_travel (TlTimeline *self, gboolean forward);
void tl_timeline_pan (TlTimeline *self, TlRange from, double pixels);
void tl_timeline_zoom (TlTimeline *self, TlRange from, double factor);
void tl_timeline_scroll_by (TlTimeline *self, double pixels);
void tl_timeline_reveal (TlTimeline *self, TlReveal how);
void tl_timeline_focus_row (TlTimeline *self, TlRowKey key, guint lane);

void tl_timeline_init_input (TlTimeline *self);
void tl_timeline_init_actions (TlTimeline *self);
void tl_timeline_update_actions (TlTimeline *self);
void tl_timeline_show_menu (TlTimeline *self, double x, double y);
