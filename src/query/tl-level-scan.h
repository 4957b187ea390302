/* Adds up slices by call path, one depth at a time, on all cores. Between two depths, the caller gives each
 * path its node, and decides whether the children of that node are told apart. */

#pragma once

#include "query/tl-report.h"
#include "query/tl-timer-set.h"

/* The timer of the children that are not told apart. */
#define TL_ANY_TIMER G_MAXUINT32

/* The slices of one timer, inside the slices of one node. */
typedef struct
{
  guint32 parent;
  guint32 timer;
  guint32 node; /* for the caller to set, before tl_level_scan_descend() */
  gboolean has_unfinished;
  guint64 count; /* these three are of the finished ones */
  guint64 total;
  guint64 own_time;        /* as a TlSliceScan gives it on a track of work */
  guint64 in_parent;       /* what they take from the parent's self time */
  guint64 first;           /* a number that grows by track, lane and time */
  guint64 longest_place;   /* likewise */
  gint64 longest_duration; /* negative if none is finished */
  TlInstance longest;
} TlPathTally;

/* Lists tallies in the order of their first slices, in pages that the caller frees. */
TlSortItem *tl_path_tallies_sort (const TlVector *tallies);

typedef struct _TlLevelScan TlLevelScan;

TlLevelScan *tl_level_scan_new (const TlRun *run, const TlTimerSet *timers);
void tl_level_scan_free (TlLevelScan *self);

/* The slices of depth 0 on @track get the parent @node. */
void tl_level_scan_add_track (TlLevelScan *self, guint track, guint32 node);

/* Returns the tallies of the current depth in no order, or NULL if more than @most have a timer. @is_open
 * says for each node whether its children are told apart, and is NULL if they all are. */
TlVector *tl_level_scan_count (TlLevelScan *self, const guint8 *is_open, guint32 most);

/* Goes on to the next depth. Returns FALSE if there is none. */
gboolean tl_level_scan_descend (TlLevelScan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlLevelScan, tl_level_scan_free)
