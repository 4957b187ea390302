/* Goes through the slices of one track that lie in a question's time, each parent before its children. It
 * decides in one place how a slice is clipped and what its self time is. It is inline because reports call it
 * a hundred million times. */

#pragma once

#include <gio/gio.h>

#include "model/tl-enclosed.h"
#include "model/tl-walk.h"

G_BEGIN_DECLS

typedef struct
{
  /* These describe the current slice. Its self time is `own_time` less the `duration` of each child. */
  TlSlice slice;
  guint depth;
  gint64 duration; /* within the question's time */
  gint64 own_time;
  gboolean is_finished; /* an unfinished slice stays out of statistics, though its children count */

  guint track;
  const TlWhen *when;
  GCancellable *cancellable;
  gboolean is_work;
  TlEnclosed enclosed;
  TlWalk walk;
  guint n_steps;
} TlSliceScan;

static inline TlSliceScan
tl_slice_scan_begin (const TlSnapshot *snapshot, guint track, const TlWhen *when, GCancellable *cancellable)
{
  const TlTrackView *view = tl_snapshot_get_track (snapshot, track);

  g_assert (tl_track_view_has_labels (view));
  return (TlSliceScan){ .track = track,
                        .when = when,
                        .cancellable = cancellable,
                        .is_work = view->type->is_work,
                        .enclosed = tl_enclosed_make (snapshot, view, when),
                        .walk = tl_walk_begin (view, when->range) };
}

static inline void
tl_slice_scan_clear (TlSliceScan *self)
{
  tl_enclosed_clear (&self->enclosed);
  tl_walk_clear (&self->walk);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlSliceScan, tl_slice_scan_clear)

/* Every `depth` is below this, so it is the size for a stack of parents. */
static inline guint
tl_slice_scan_get_depth_limit (const TlSliceScan *self)
{
  return MIN (self->walk.track->n_lanes, TL_MAX_DEPTH);
}

/* Returns FALSE at the end, or once the scan is cancelled. A slice is only given after its parent. So a slice
 * of no length at the very start of the time is left out if its parent ends there. */
static inline gboolean
tl_slice_scan_next (TlSliceScan *self)
{
  guint skipped_depth = G_MAXUINT;

  while (tl_walk_next (&self->walk, &self->slice, &self->depth)
         && (++self->n_steps % 65536 != 0 || !g_cancellable_is_cancelled (self->cancellable)))
    {
      if (self->depth > skipped_depth)
        continue;
      if (G_UNLIKELY (!tl_when_overlaps (self->when, self->slice.start, self->slice.end)))
        {
          skipped_depth = self->depth;
          continue;
        }
      self->is_finished = tl_slice_is_finished (&self->slice);
      self->duration = tl_when_clip (self->when, self->slice.start, self->slice.end);
      self->own_time = self->is_work ? self->duration : 0;
      if (G_UNLIKELY (self->enclosed.own != NULL))
        self->own_time -= tl_enclosed_get_time (&self->enclosed, self->slice);
      return TRUE;
    }
  return FALSE;
}

static inline TlInstance
tl_slice_scan_get_instance (const TlSliceScan *self)
{
  return (TlInstance){ self->slice.start, tl_slice_get_item (&self->slice), self->track };
}

/* The id of the current slice's arguments, or 0. */
static inline guint32
tl_slice_scan_get_arguments (const TlSliceScan *self)
{
  const TlLaneIter *iter = &self->walk.levels[self->depth].iter;

  return tl_lane_view_get_arguments (iter->view, iter->ordinal - 1);
}

G_END_DECLS
