#pragma once

#include "model/tl-frames.h"
#include "ui/timeline/tl-overview.h"

/* Where frames outnumber pixels, a bar stands for the longest of several. */
typedef struct
{
  guint32 frame;
  gint64 value;
} TlOverviewBar;

struct _TlOverview
{
  TlDrawing parent_instance;

  TlSelection *selection;
  TlTimeline *timeline;
  double pointer_x; /* negative when outside */

  /* The frames that are shown. */
  gboolean is_zoomed;
  guint32 first_frame;
  guint32 n_frames;

  GArray *bars;
  gint64 ceiling;
  int room; /* for the bars, left of the scale */
  int plot_width;
};

static inline const TlScene *
tl_overview_get_scene (TlOverview *self)
{
  return tl_timeline_get_scene (self->timeline);
}

static inline TlRows
tl_overview_get_frames (TlOverview *self)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;

  return snapshot->frames[tl_snapshot_get_main_frame_kind (snapshot)];
}

static inline const TlOverviewBar *
tl_overview_get_bar (TlOverview *self, guint index)
{
  return &g_array_index (self->bars, TlOverviewBar, index);
}

static inline int
tl_overview_get_left (TlOverview *self, guint bar)
{
  return (int) ((gint64) bar * self->plot_width / MAX (self->bars->len, 1));
}

/* tl-overview-paint.c */

void tl_overview_paint (TlDrawing *drawing, TlCanvas *canvas);

/* tl-overview.c */
gboolean tl_overview_get_selected_frame (TlOverview *self, guint32 *frame);
