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
} TlTimerStat;

typedef struct
{
  const TlTimerSet *timers;
  gboolean is_exact;
  TlTimerStat *by_timer;
  TlArena buckets;
} TlTimerStats;

TlTimerStats tl_timer_stats_make (const TlTimerSet *timers, gboolean is_exact);
void tl_timer_stats_clear (TlTimerStats *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlTimerStats, tl_timer_stats_clear)

/* Some tracks, over a stretch of time. A slice is counted by the part that it starts in. */
typedef struct
{
  TlWhen when;       /* its spans are borrowed, and may reach out of its range */
  gboolean is_first; /* it also counts the slices that started before it */
  GArray *tracks;    /* guint */
  GArray *pieces;    /* the result: a TlCursor over pages for each */
} TlTimerStatsPart;

TlTimerStatsPart *tl_timer_stats_part_new (TlWhen when, gboolean is_first);
void tl_timer_stats_part_free (TlTimerStatsPart *self);

/* The result is wrong once @cancellable is cancelled. */
void tl_timer_stats_part_scan (TlTimerStatsPart *self, const TlSnapshot *snapshot, const TlTimerSet *timers,
                               gboolean is_exact, GCancellable *cancellable);

/* @when is that of all the parts together. */
void tl_timer_stats_add_part (TlTimerStats *self, const TlTimerStatsPart *part, const TlWhen *when);
