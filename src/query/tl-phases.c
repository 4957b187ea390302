#include "query/tl-phases.h"

#include "base/system/tl-pages.h"

/* Start-up and shutdown are at most this many frames, each over twice the median. */
#define LONGEST_PHASE 10

static gboolean
is_slow (const TlPhases *self, TlRange frame)
{
  return frame.to == TL_TIME_OPEN || frame.to - frame.from > 2 * self->median;
}

TlPhases
tl_phases_find (const TlSnapshot *snapshot, TlFrameKind kind)
{
  guint32 n_frames = snapshot->frames[kind].len;
  TlPhases self = { tl_pages_new (TlSortItem, n_frames), .end_play = n_frames };

  for (guint32 i = 0; i < n_frames; i++)
    {
      TlRange span = tl_snapshot_get_frame_span (snapshot, kind, i);

      if (span.to != TL_TIME_OPEN)
        self.ranking[self.n_ranked++] = (TlSortItem){ MAX (span.to - span.from, 0), i };
    }
  if (self.n_ranked == 0)
    return self;

  tl_sort (self.ranking, self.n_ranked);
  self.median = (gint64) self.ranking[tl_nearest_rank (self.n_ranked, 50)].key;
  while (self.first_play < LONGEST_PHASE
         && is_slow (&self, tl_snapshot_get_frame_span (snapshot, kind, self.first_play)))
    self.first_play++;
  while (n_frames - self.end_play < LONGEST_PHASE
         && is_slow (&self, tl_snapshot_get_frame_span (snapshot, kind, self.end_play - 1)))
    self.end_play--;
  return self;
}

void
tl_phases_clear (TlPhases *self)
{
  tl_pages_free (self->ranking);
}
