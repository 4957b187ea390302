/* Which frames are play. The slow frames with which a trace begins and ends are its start-up and shutdown. */

#pragma once

#include "base/containers/tl-sort.h"
#include "model/tl-frames.h"

G_BEGIN_DECLS

typedef enum
{
  TL_PHASE_START_UP,
  TL_PHASE_PLAY,
  TL_PHASE_SHUTDOWN
} TlFramePhase;

typedef struct
{
  TlSortItem *ranking; /* the finished frames by duration, shortest first */
  guint32 n_ranked;
  gint64 median;
  guint32 first_play;
  guint32 end_play;
} TlPhases;

TlPhases tl_phases_find (const TlSnapshot *snapshot, TlFrameKind kind);
void tl_phases_clear (TlPhases *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPhases, tl_phases_clear)

static inline TlFramePhase
tl_phases_get (const TlPhases *self, guint32 frame)
{
  return frame < self->first_play ? TL_PHASE_START_UP
         : frame < self->end_play ? TL_PHASE_PLAY
                                  : TL_PHASE_SHUTDOWN;
}

G_END_DECLS
