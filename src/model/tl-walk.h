/* Reads a track's slices depth first, each parent before its children. On a packed track every slice is
 * a root. It is inline because statistics call it a hundred million times. */

#pragma once

#include "model/tl-track.h"

typedef struct
{
  TlLaneIter iter;
  TlTime parent_end;
} TlWalkLevel;

typedef struct
{
  TlWalkLevel *levels; /* one per lane, then an empty one */
  guint n_lanes;
  guint lane;
  gboolean nested;
  TlRange range;
} TlWalk;

static inline TlWalk
tl_walk_begin (const TlTrackView *track, TlRange range)
{
  TlWalk walk = { g_new0 (TlWalkLevel, track->n_lanes + 1), track->n_lanes, 0, track->kind == TL_TRACK_THREAD,
                  range };

  for (guint i = 0; i < track->n_lanes; i++)
    {
      tl_lane_iter_init (&walk.levels[i].iter, &track->lanes[i],
                         tl_lane_view_seek (&track->lanes[i], range.from));
      walk.levels[i].parent_end = TL_TIME_MAX;
    }
  walk.levels[track->n_lanes].iter.block[0] = (TlSlice){ TL_TIME_MAX, TL_TIME_MAX, 0 };

  return walk;
}

static inline void
tl_walk_clear (TlWalk *walk)
{
  g_free (walk->levels);
}

/* Also gives the slices that end exactly where the range starts, since their children may lie in it. */
static inline gboolean
tl_walk_next (TlWalk *walk, TlSlice *slice, guint *depth)
{
  for (;;)
    {
      TlWalkLevel *level = &walk->levels[walk->lane];

      *slice = *tl_lane_iter_get (&level->iter);

      if (slice->end <= level->parent_end && slice->start < walk->range.to)
        {
          tl_lane_iter_advance (&level->iter);
          *depth = walk->nested ? walk->lane : 0;
          if (walk->nested && tl_lane_iter_get (&level[1].iter)->end <= slice->end)
            {
              level[1].parent_end = slice->end;
              walk->lane++;
            }
          return TRUE;
        }

      if (walk->lane == (walk->nested ? 0 : walk->n_lanes))
        return FALSE;
      walk->lane += walk->nested ? -1 : 1;
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlWalk, tl_walk_clear)
