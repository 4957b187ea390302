#include "model/tl-enclosed.h"

#include "base/system/tl-pages.h"

/* Many overlapping slices can enclose the same many others, so the sums are worked out once. */
typedef struct TlLaneSums
{
  guint32 first; /* the ordinal of the first slice in the range */
  guint32 count;
  gint64 *before; /* the time in the slices before each, and after the last */
} LaneSums;

TlEnclosed
tl_enclosed_make (const TlSnapshot *snapshot, const TlTrackView *track, const TlWhen *when)
{
  guint32 thread = track->type == &tl_slice_track_type ? track->thread : TL_ANY_THREAD;
  const TlTrackView *own = thread != TL_ANY_THREAD ? tl_snapshot_get_thread_track (snapshot, thread) : NULL;

  return own != NULL && own->n_lanes > 0 ? (TlEnclosed){ own, when, g_new0 (LaneSums, own->n_lanes) }
                                         : (TlEnclosed){ 0 };
}

void
tl_enclosed_clear (TlEnclosed *self)
{
  for (guint i = 0; self->own != NULL && i < self->own->n_lanes; i++)
    tl_pages_free (self->sums[i].before);
  g_free (self->sums);
}

static gint64
get_time_before (TlEnclosed *self, guint lane, guint32 ordinal)
{
  const TlLaneView *view = &self->own->lanes[lane];
  LaneSums *sums = &self->sums[lane];
  TlLaneIter iter;

  if (sums->before == NULL)
    {
      sums->first = tl_lane_view_seek (view, self->when->range.from);
      sums->count = tl_lane_view_seek_end (view, self->when->range.to) - sums->first;
      sums->before = tl_pages_new (gint64, sums->count + 1);
      tl_lane_iter_init (&iter, view, sums->first);
      for (guint32 i = 0; i < sums->count; i++, tl_lane_iter_advance (&iter))
        sums->before[i + 1] =
            sums->before[i]
            + MAX (tl_when_clip (self->when, MAX (tl_lane_iter_get (&iter)->start, self->when->range.from),
                                 MIN (tl_lane_iter_get (&iter)->end, self->when->range.to)),
                   0);
    }
  return sums->before[CLAMP (ordinal, sums->first, sums->first + sums->count) - sums->first];
}

/* Adds up the slices of @lane that are inside @part, and looks below the two that may reach out of it. */
static gint64
add_up (TlEnclosed *self, guint lane, TlRange part)
{
  const TlLaneView *view = &self->own->lanes[lane];
  guint32 first = tl_lane_view_seek (view, part.from + 1), end = tl_lane_view_seek (view, part.to + 1);
  TlSlice left = tl_lane_view_get (view, first), right = tl_lane_view_get (view, end);
  gboolean is_left_cut = first < end && left.start < part.from;
  gint64 sum = get_time_before (self, lane, end) - get_time_before (self, lane, first + is_left_cut);

  if (!tl_track_view_has_lane_below (self->own, lane))
    return sum;
  if (is_left_cut)
    sum += add_up (self, lane + 1, (TlRange){ part.from, left.end });
  if (right.start < part.to)
    sum += add_up (self, lane + 1, (TlRange){ MAX (right.start, part.from), part.to });
  return sum;
}

gint64
tl_enclosed_get_time (TlEnclosed *self, TlSlice slice)
{
  g_assert (self->own != NULL);
  return add_up (self, 0, (TlRange){ slice.start, slice.end });
}
