/* The statistics of every timer. A range is scanned in parts, each of which is packed small, and the parts
 * add up to exactly what one scan would give. */

#pragma once

#include <gio/gio.h>

#include "model/tl-subject.h"
#include "query/tl-distribution.h"
#include "query/tl-timer-set.h"

typedef struct
{
  TlDistribution durations; /* of the finished instances */
  guint64 in_children;
  guint64 recursive; /* time spent inside another instance */
  guint32 n_running; /* during a scan, the finished instances around its position */
  guint32 n_unfinished;
  TlInstance longest;
} TlTally;

typedef struct
{
  const TlTimerSet *timers;
  gboolean is_exact;
  TlTally *by_timer;
  TlArena buckets;
} TlTallies;

TlTallies tl_tallies_make (const TlTimerSet *timers, gboolean is_exact);
void tl_tallies_clear (TlTallies *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlTallies, tl_tallies_clear)

/* Some tracks, over a stretch of time. A slice is counted by the part that it starts in. */
typedef struct
{
  TlWhen when;       /* its spans are borrowed, and may reach out of its range */
  gboolean is_first; /* it also counts the slices that started before it */
  GArray *tracks;    /* guint */
  guint8 *packed;    /* the result */
  gsize size;
} TlTallyPart;

TlTallyPart *tl_tally_part_new (TlWhen when, gboolean is_first);
void tl_tally_part_free (TlTallyPart *self);

/* The result is wrong once @cancellable is cancelled. */
void tl_tally_part_scan (TlTallyPart *self, const TlSnapshot *snapshot, const TlTimerSet *timers,
                         gboolean is_exact, GCancellable *cancellable);

/* @when is that of all the parts together. */
void tl_tallies_add_part (TlTallies *self, const TlTallyPart *part, const TlWhen *when);
