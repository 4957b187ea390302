/* The timeline's geometry: which tracks lie where, and which times are in view. It has no widget in it. */

#pragma once

#include "reports/tl-subject.h"

G_BEGIN_DECLS

typedef struct
{
  guint track;
  guint n_lanes;      /* those shown */
  gboolean is_folded; /* it has more */
  int y;
  int height;
} TlSceneRow;

typedef struct
{
  TlSnapshot *snapshot;
  GArray *rows;
  GHashTable *unfolded; /* tracks that show every lane */
  int content_height;

  int width;
  int height;
  int lane_height;
  int scroll;
  TlRange view;
} TlScene;

void tl_scene_init (TlScene *self);
void tl_scene_clear (TlScene *self);

/* Lays the rows out again. */
void tl_scene_set_snapshot (TlScene *self, TlSnapshot *snapshot);

/* Track names are left of the lanes, and the ruler and the marks above them. */
static inline int
tl_scene_get_left (const TlScene *self)
{
  return self->lane_height * 10;
}

static inline int
tl_scene_get_top (const TlScene *self)
{
  return self->lane_height * (self->snapshot->marks.len > 0 ? 2 : 1) + 6;
}

static inline double
tl_scene_get_ns_per_pixel (const TlScene *self)
{
  return (double) (self->view.to - self->view.from) / MAX (self->width - tl_scene_get_left (self), 1);
}

static inline double
tl_scene_time_to_x (const TlScene *self, TlTime time)
{
  return tl_scene_get_left (self) + (double) (time - self->view.from) / tl_scene_get_ns_per_pixel (self);
}

static inline TlTime
tl_scene_x_to_time (const TlScene *self, double x)
{
  return self->view.from + (gint64) ((x - tl_scene_get_left (self)) * tl_scene_get_ns_per_pixel (self));
}

static inline int
tl_scene_get_lane_y (const TlScene *self, const TlSceneRow *row, guint lane)
{
  return tl_scene_get_top (self) - self->scroll + row->y + 3 + (int) lane * self->lane_height;
}

/* Keeps the view near the trace, and no narrower than a few nanoseconds. */
void tl_scene_set_view (TlScene *self, TlRange view);

/* Shows @range with a margin. */
void tl_scene_fit (TlScene *self, TlRange range);

const TlSceneRow *tl_scene_find_row (const TlScene *self, guint track);
const TlSceneRow *tl_scene_pick_row (const TlScene *self, double y);
TlSubject tl_scene_pick (const TlScene *self, double x, double y);

/* The slice that an arrow key leads to, or @from. */
TlSubject tl_scene_step (const TlScene *self, TlSubject from, int across, int down);

char *tl_scene_dup_track_name (const TlScene *self, guint track);

G_END_DECLS
