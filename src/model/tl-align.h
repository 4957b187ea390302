/* Works out where each added recording lies on the main recording's clock. */

#pragma once

#include "model/tl-merge.h"

G_BEGIN_DECLS

typedef struct
{
  gint64 shift; /* what to add to each of the recording's times */
  TlAlignment alignment;
  TlClock shared_clock;
  const TlAnomaly *warning; /* or NULL */
} TlPlacement;

/* Returns a placement for each addition. */
TlPlacement *tl_align (const TlSource *main, const TlAddition *additions, guint n_additions);

G_END_DECLS
