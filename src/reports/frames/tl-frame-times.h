/* What timers take in each frame, over all of a run's threads. A slice counts in every frame that it
 * overlaps, with the part that lies inside, just as `timers --frame N` counts it. */

#pragma once

#include "query/tl-report.h"
#include "query/tl-timer-set.h"

typedef struct
{
  guint64 count;
  gint64 inclusive;
  gint64 self;
  gint64 longest_duration;
  TlInstance longest;
} TlFrameTime;

typedef struct
{
  guint32 index;
  TlRange span;
} TlChosenFrame;

/* Returns a TlChosenFrame for each finished frame of the main kind that starts in the run's range, and that
 * has some of the run's time. */
GArray *tl_run_list_frames (const TlRun *run);

/* @frame is a position among the frames that were asked for. The calls come one at a time, from any thread
 * and in any order. */
typedef void (*TlFrameTimeFunc) (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer user_data);

/* Calls @func once for each frame in which a timer runs. @wanted says for each timer whether to measure it,
 * and is NULL for all. */
void tl_run_measure_frames (const TlRun *run, const GArray *frames, const TlTimerSet *timers,
                            const guint8 *wanted, TlFrameTimeFunc func, gpointer user_data);
