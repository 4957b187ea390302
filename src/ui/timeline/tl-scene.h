/* The timeline's geometry: which rows lie where, and which times are in view. It has no widget in it. */

#pragma once

#include "model/tl-subject.h"
#include "ui/state/tl-user-marks.h"
#include "ui/timeline/tl-scene-row.h"

G_BEGIN_DECLS

#define TL_ROW_PADDING 3

typedef enum
{
  TL_CHOICE_DEFAULT,
  TL_CHOICE_YES,
  TL_CHOICE_NO
} TlChoice;

/* What the user has done to a row. */
typedef struct
{
  TlChoice collapsed;
  TlChoice pinned;
  gboolean is_hidden;
  gboolean shows_all_lanes;
  guint order;        /* among its siblings, or 0 */
  guint graph_height; /* in lanes, or 0 */
} TlRowChoices;

/* A lane that must be shown, whatever else would hide it. */
typedef struct
{
  TlRowKey row;
  guint lane;
} TlGuest;

typedef struct
{
  TlSnapshot *snapshot;
  TlDerivedTracks *derived_tracks; /* NULL at first, and perhaps of an older snapshot */
  GHashTable *choices;
  GPatternSpec *filter;
  gboolean files_by_path;
  gboolean is_compact;
  gint64 frame_budget;
  const GArray *graphs;     /* TlGraph; this and the next may be NULL */
  const GArray *user_marks; /* TlUserMark */

  GArray *guests; /* TlGuest */
  TlRowKey host;  /* the row that `companion` is drawn right below, so that both are in view; or 0 */
  TlRowKey companion;
  TlIdMap fits; /* tl-scene-fit.c */

  GArray *all_rows; /* in order, even those not shown */
  GPtrArray *rows;  /* those shown, the pinned first */
  guint n_hidden;
  int pinned_height; /* the part that does not scroll */
  int content_height;

  int width;
  int height;
  int lane_height;
  int scroll;
  TlRange view;
} TlScene;

void tl_scene_init (TlScene *self);
void tl_scene_clear (TlScene *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlScene, tl_scene_clear)

/* Call it after any change but one of the view or the scrolling. It ends the life of every TlSceneRow. */
void tl_scene_lay_out (TlScene *self, TlSnapshot *snapshot);

/* Lets the next layout fit the rows to what is in view. Unless @steady is 0, the rows down to that one keep
 * their heights, so that nothing moves under the pointer. */
void tl_scene_forget_fits (TlScene *self, TlRowKey steady);

/* Cuts the lanes of @row down to those that have something to see. */
void tl_scene_fit_row (TlScene *self, TlSceneRow *row);

TlRowChoices tl_scene_get_choices (const TlScene *self, TlRowKey key);
TlRowChoices *tl_scene_edit_choices (TlScene *self, TlRowKey key);
void tl_scene_show_hidden (TlScene *self);

/* Puts @row where its sibling @target is. */
void tl_scene_move_row (TlScene *self, const TlSceneRow *row, const TlSceneRow *target);

/* Names are left of the lanes, and the ruler and the marks above them. */
static inline int
tl_scene_get_left (const TlScene *self)
{
  return self->lane_height * 11;
}

static inline int
tl_scene_get_ruler_height (const TlScene *self)
{
  return self->lane_height + 6;
}

/* Where the bookmarks end, and the user's marks begin. */
static inline int
tl_scene_get_marks_y (const TlScene *self)
{
  return tl_scene_get_ruler_height (self) + (self->snapshot->marks.len > 0 ? self->lane_height : 0);
}

static inline int
tl_scene_get_top (const TlScene *self)
{
  return tl_scene_get_marks_y (self)
         + (self->user_marks != NULL && self->user_marks->len > 0 ? self->lane_height + 2 : 0);
}

static inline int
tl_scene_get_lane_width (const TlScene *self)
{
  return MAX (self->width - tl_scene_get_left (self), 1);
}

static inline double
tl_scene_get_ns_per_pixel (const TlScene *self)
{
  return (double) (self->view.to - self->view.from) / tl_scene_get_lane_width (self);
}

static inline double
tl_scene_time_to_x (const TlScene *self, TlTime time)
{
  return tl_scene_get_left (self) + (double) (time - self->view.from) / tl_scene_get_ns_per_pixel (self);
}

/* The same, kept just outside the lanes. */
static inline int
tl_scene_time_to_pixel (const TlScene *self, TlTime time)
{
  double x = tl_scene_time_to_x (self, time);

  return (int) CLAMP (x, tl_scene_get_left (self) - 4, self->width + 4);
}

static inline TlTime
tl_scene_x_to_time (const TlScene *self, double x)
{
  return self->view.from + (gint64) ((x - tl_scene_get_left (self)) * tl_scene_get_ns_per_pixel (self));
}

static inline gboolean
tl_scene_row_scrolls (const TlScene *self, const TlSceneRow *row)
{
  return row->y >= self->pinned_height;
}

static inline int
tl_scene_get_row_y (const TlScene *self, const TlSceneRow *row)
{
  return tl_scene_get_top (self) + row->y - (tl_scene_row_scrolls (self, row) ? self->scroll : 0);
}

static inline int
tl_scene_get_lane_y (const TlScene *self, const TlSceneRow *row, guint lane)
{
  return tl_scene_get_row_y (self, row) + TL_ROW_PADDING + (int) lane * row->lane_height;
}

/* Where a marker's flag lies on the ruler. Flags of one moment stand side by side. */
static inline int
tl_scene_get_flag_x (const TlScene *self, const TlTime *markers, guint marker)
{
  int x = G_MININT / 2;

  for (guint i = 0; i <= marker; i++)
    x = MAX (MIN (tl_scene_time_to_pixel (self, markers[i]), self->width - self->lane_height),
             x + self->lane_height);
  return x;
}

/* The time between the samples of a row, or perf's default if the recording does not say. */
static inline gint64
tl_scene_get_sample_interval (const TlScene *self, const TlSceneRow *row)
{
  gint64 interval = tl_snapshot_get_source (self->snapshot, row->contents.info->source)->sample_interval;

  return interval > 0 ? interval : 250000;
}

/* The lanes that an expanded row still holds back. */
static inline guint
tl_scene_row_count_more_lanes (const TlSceneRow *row)
{
  return row->is_collapsed ? 0 : row->n_lanes_in_view - MIN (row->n_lanes, row->n_lanes_in_view);
}

/* Keeps the view near the trace, and no narrower than a few nanoseconds. */
void tl_scene_set_view (TlScene *self, TlRange view);
gint64 tl_scene_limit_span (const TlScene *self, gint64 span);

/* The view that fits the trace. */
TlRange tl_scene_get_whole (const TlScene *self);

/* The position of a row among those shown, or -1. */
int tl_scene_find_position (const TlScene *self, TlRowKey key);

/* Each returns NULL if there is none. A row that is not shown has a height of 0. */
const TlSceneRow *tl_scene_find_row (const TlScene *self, TlRowKey key);
const TlSceneRow *tl_scene_find_graph_row (const TlScene *self, guint slot);
const TlSceneRow *tl_scene_find_thread_row (const TlScene *self, guint32 thread);
const TlSceneRow *tl_scene_find_subject (const TlScene *self, TlSubject subject, guint *lane);
const TlSceneRow *tl_scene_pick_row (const TlScene *self, double y);

G_END_DECLS
