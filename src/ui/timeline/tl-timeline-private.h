#pragma once

#include "document/tl-job-slot.h"
#include "ui/timeline/tl-history.h"
#include "ui/timeline/tl-timeline.h"

#define TL_ZOOM_STEP 1.3
#define TL_PAN_STEP 80
#define TL_TALLEST_GRAPH 40 /* in lanes */

struct _TlTimeline
{
  TlDrawing parent_instance;

  TlSelection *selection;
  GtkAdjustment *scroll;
  GSimpleActionGroup *actions;

  TlScene scene;
  TlHistory history;
  TlMatches *matches;
  gboolean marks_only_samples;
  guint refit_source;
  TlJobSlot deriving_tracks;
  gboolean follows_trace; /* the view widens as the trace loads, until the user moves it */
  gboolean shows_play;    /* it then leaves out a long start-up */
  gboolean is_revealing;
  TlRowKey current_row; /* what the actions on tracks apply to */
  double pointer_x;     /* negative when outside */
  double pointer_y;
  TlRange current_mark; /* what the actions on the user's marks apply to, or TL_RANGE_ALL */

  /* During a drag or a pinch. */
  TlViewpoint grabbed;
  TlRowKey grabbed_row;
  int grabbed_marker; /* or -1 */
  TlRowKey resized_row;
  guint grabbed_lanes;
  TlTime grabbed_time;
  TlRowKey drop_target;
  gboolean is_dragging;
  gboolean has_dragged;
};

void tl_timeline_refresh (TlTimeline *self);

/* Moves the view, and notes that in the history. */
void tl_timeline_show (TlTimeline *self, TlRange view, gboolean is_glide);
void tl_timeline_travel (TlTimeline *self, gboolean forward);
void tl_timeline_pan (TlTimeline *self, TlRange from, double pixels);
void tl_timeline_zoom (TlTimeline *self, TlRange from, double factor);
void tl_timeline_scroll_by (TlTimeline *self, double pixels);
void tl_timeline_reveal (TlTimeline *self, TlReveal how);

/* tl-timeline-layout.c */
void tl_timeline_init_layout (TlTimeline *self);
void tl_timeline_lay_out (TlTimeline *self);

/* Fits the rows to the view. With @is_steady, nothing moves under the pointer. */
void tl_timeline_refit (TlTimeline *self, gboolean is_steady);
void tl_timeline_refit_soon (TlTimeline *self);

/* Makes room for the selected subject and for the ends of its arrows. */
void tl_timeline_invite_guests (TlTimeline *self);

/* Scrolls as far as it takes to see a lane. */
void tl_timeline_focus_row (TlTimeline *self, TlRowKey key, guint lane);
void tl_timeline_resize_graph (TlTimeline *self, TlRowKey key, int n_lanes);

/* tl-timeline-marks.c */
void tl_timeline_add_mark (TlTimeline *self, int unused);
void tl_timeline_edit_mark (TlTimeline *self, int unused);
void tl_timeline_remove_mark (TlTimeline *self, int unused);

void tl_timeline_init_input (TlTimeline *self);
void tl_timeline_init_actions (TlTimeline *self);
void tl_timeline_update_actions (TlTimeline *self);
void tl_timeline_show_menu (TlTimeline *self, double x, double y);
