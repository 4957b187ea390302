/* A slice that overlaps its thread's own track has no children. What stands in for them is the time of the
 * thread's slices that lie wholly inside it. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef struct
{
  const TlTrackView *own; /* NULL if the track is not one of overlapping slices */
  const TlWhen *when;
  struct TlLaneSums *sums; /* by lane, each filled when it is first needed */
} TlEnclosed;

/* For the slices of @track. Only the time within @when counts. */
TlEnclosed tl_enclosed_make (const TlSnapshot *snapshot, const TlTrackView *track, const TlWhen *when);
void tl_enclosed_clear (TlEnclosed *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlEnclosed, tl_enclosed_clear)

/* `own` must be set. */
gint64 tl_enclosed_get_time (TlEnclosed *self, TlSlice slice);

G_END_DECLS
