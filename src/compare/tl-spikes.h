/* Finds the changes of a comparison that lie in a few frames, as a new hitch does. */

#pragma once

#include "compare/tl-verdicts.h"

G_BEGIN_DECLS

#define TL_MAX_SPIKES 16

/* One trace's frames that stand out most, and what the rows with a verdict measure in each. */
typedef struct
{
  guint32 n_frames; /* in the whole range */
  guint n_spikes;
  guint32 frames[TL_MAX_SPIKES];
  double *values[TL_MAX_SPIKES];
} TlSpikeSide;

typedef struct
{
  const TlVerdicts *verdicts;
  guint32 *slots; /* by pair */
  TlSpikeSide sides[TL_N_SIDES];
} TlSpikes;

TlSpikes tl_spikes_make (const TlVerdicts *verdicts);
void tl_spikes_clear (TlSpikes *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlSpikes, tl_spikes_clear)

/* Returns a sentence that names the frames, or NULL if the change is spread more widely. */
char *tl_spikes_describe (const TlSpikes *self, guint32 pair, guint metric);

G_END_DECLS
