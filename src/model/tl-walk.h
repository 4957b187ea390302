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
  TlWalkLevel *level;
  guint depth;
  guint next_lane; /* the first that has no level yet */
} TlWalk;

/* Returns the lane after them. It takes no pointer to the walk, which can therefore stay in registers. */
static inline guint
tl_walk_enter_lanes (const TlTrackView *track, guint index, TlTime from, TlWalkLevel *level)
{
  for (gboolean has_lane = index < track->n_lanes; has_lane; level++)
    {
      const TlLaneView *lane = &track->lanes[index];

      tl_lane_iter_init (&level->iter, lane, tl_lane_view_seek (lane, from));
      level->parent_end = TL_TIME_MAX;
      has_lane = tl_track_view_has_lane_below (track, index++);
    }
  level->iter.ordinal = 0;
  level->iter.leaf[0] = (TlSlice){ TL_TIME_MAX, TL_TIME_MAX, 0 };
  return index;
}

static inline TlWalk
tl_walk_begin (const TlTrackView *track, TlRange range)
{
  TlWalk walk = { track, range, g_new0 (TlWalkLevel, MIN (track->n_lanes, TL_MAX_DEPTH) + 1) };

  walk.level = walk.levels;
  walk.next_lane = tl_walk_enter_lanes (track, 0, range.from, walk.levels);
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
      TlWalkLevel *level = walk->level;
      const TlSlice *next = tl_lane_iter_get (&level->iter);

      if (next->end <= level->parent_end && next->start < walk->range.to)
        {
          /* Copied whole, it would be read back before the store is done, which stalls. */
          *slice = (TlSlice){ next->start, next->end, next->item };
          tl_lane_iter_advance (&level->iter);
          *depth = walk->depth;
          if (tl_lane_iter_get (&level[1].iter)->end <= slice->end)
            {
              level[1].parent_end = slice->end;
              walk->depth++;
              walk->level++;
            }
          return TRUE;
        }

      if (walk->depth > 0)
        {
          walk->depth--;
          walk->level--;
        }
      else if (walk->next_lane < walk->track->n_lanes)
        walk->next_lane = tl_walk_enter_lanes (walk->track, walk->next_lane, walk->range.from, walk->levels);
      else
        return FALSE;
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlWalk, tl_walk_clear)
