/* Ranks the frames of one kind, and says what a frame did that a typical one does not. */

#pragma once

#include "base/tl-sort.h"
#include "reports/tl-report.h"
#include "reports/tl-timer-set.h"

typedef enum
{
  TL_PHASE_START_UP,
  TL_PHASE_PLAY,
  TL_PHASE_SHUTDOWN
} TlFramePhase;

/* One timer in one frame: on the frame's own thread, or on all the others together. */
typedef struct
{
  const char *name;
  gboolean is_own;
  guint64 count;
  gint64 self;
  gint64 usual; /* its self time in the median frame */
  gint64 longest_duration;
  TlInstance longest;
  guint32 timer;
} TlExcess;

typedef struct
{
  const TlRun *run;
  TlFrameKind kind;
  TlSortItem *ranking; /* the finished frames by duration, shortest first */
  guint32 n_ranked;
  gint64 median;
  guint32 first_play;
  guint32 end_play;

  TlTimerSet timers;
  TlIdMap typical_rows;
  GArray *typical;
} TlFrameStudy;

TlFrameStudy tl_frame_study_make (const TlRun *run, TlFrameKind kind);
void tl_frame_study_clear (TlFrameStudy *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFrameStudy, tl_frame_study_clear)

/* The slow frames with which a trace begins and ends are its start-up and shutdown. */
TlFramePhase tl_frame_study_get_phase (const TlFrameStudy *self, guint32 frame);

/* Returns the TlExcesses of the timers that took longer than usual: the frame's own thread first, then the
 * largest first. */
GArray *tl_frame_study_explain (const TlFrameStudy *self, guint32 frame);
