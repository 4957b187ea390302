/* Says what a frame did that the frames around it do not. */

#pragma once

#include "query/tl-phases.h"
#include "query/tl-report.h"
#include "query/tl-timer-set.h"

typedef enum
{
  TL_CAUSE_WORK,
  TL_CAUSE_WAIT,
  TL_CAUSE_WAITER /* the scope that waited. Its self time includes its waits */
} TlCauseRole;

/* One timer in one frame: on the frame's own thread, or on all the others together. */
typedef struct
{
  const char *name;
  const char *parent; /* the nearest scope around the longest instance that is no wait, or NULL */
  gboolean is_own;
  TlCauseRole role;
  guint64 count;
  gint64 self;
  gint64 usual; /* the median of its self time in the peers */
  TlInstance longest;
} TlExcess;

typedef struct
{
  gint64 duration;
  gint64 neighbours;           /* their median duration, or 0 if there are none */
  gboolean is_in_slow_stretch; /* so its peers are the trace's typical frames, and not its neighbours */
  GArray *causes;              /* of TlExcess, the costliest first */
  guint n_trivial;             /* the timers that are left out */
  gint64 trivial_excess;
} TlExplanation;

void tl_explanation_clear (TlExplanation *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlExplanation, tl_explanation_clear)

typedef struct
{
  const TlRun *run;
  TlFrameKind kind;
  TlPhases phases;

  TlTimerSet timers;
  guint8 *is_wait;          /* by timer */
  GHashTable *measurements; /* by frame */
} TlFrameStudy;

TlFrameStudy tl_frame_study_make (const TlRun *run, TlFrameKind kind);
void tl_frame_study_clear (TlFrameStudy *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFrameStudy, tl_frame_study_clear)

/* @frame must be finished. Its neighbours are taken from the run's range, if that has enough frames. */
TlExplanation tl_frame_study_explain (TlFrameStudy *self, guint32 frame);
