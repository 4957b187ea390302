/* Reads a track's slices depth first, each parent before its children. It is inline because statistics
 * call it a hundred million times. */

#pragma once

#include "model/tl-track.h"

typedef struct
{
  TlLaneIter iter;
  TlTime parent_end;
} TlWalkLevel;

/* It goes through one lane of depth 0 and the lanes below that, and then through the next. */
typedef struct
{
  const TlTrackView *track;
  TlRange range;
  TlWalkLevel *levels; /* one for each depth, then an empty one */
  guint depth;
  guint next_lane; /* the first that has no level yet */
} TlWalk;

static inline void
tl_walk_enter_next_lanes (TlWalk *walk)
{
  TlWalkLevel *level = walk->levels;

  for (gboolean has_lane = walk->next_lane < walk->track->n_lanes; has_lane; level++)
    {
      const TlLaneView *lane = &walk->track->lanes[walk->next_lane];

      tl_lane_iter_init (&level->iter, lane, tl_lane_view_seek (lane, walk->range.from));
      level->parent_end = TL_TIME_MAX;
      has_lane = tl_track_view_has_lane_below (walk->track, walk->next_lane++);
    }
  level->iter.ordinal = 0;
  level->iter.leaf[0] = (TlSlice){ TL_TIME_MAX, TL_TIME_MAX, 0 };
}

static inline TlWalk
tl_walk_begin (const TlTrackView *track, TlRange range)
{
  TlWalk walk = { track, range, g_new0 (TlWalkLevel, MIN (track->n_lanes, TL_MAX_DEPTH) + 1) };

  tl_walk_enter_next_lanes (&walk);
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
      TlWalkLevel *level = &walk->levels[walk->depth];

      *slice = *tl_lane_iter_get (&level->iter);

      if (slice->end <= level->parent_end && slice->start < walk->range.to)
        {
          tl_lane_iter_advance (&level->iter);
          *depth = walk->depth;
          if (tl_lane_iter_get (&level[1].iter)->end <= slice->end)
            {
              level[1].parent_end = slice->end;
              walk->depth++;
            }
          return TRUE;
        }

      if (walk->depth > 0)
        walk->depth--;
      else if (walk->next_lane < walk->track->n_lanes)
        tl_walk_enter_next_lanes (walk);
      else
        return FALSE;
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlWalk, tl_walk_clear)
