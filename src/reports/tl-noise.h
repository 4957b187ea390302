/* Whether a change stands out from the noise, by the method of batch means.
 *
 * Neighbouring frames are alike, so they are no independent measurements. A run is cut into a few long
 * batches instead, each of which gives one value. A paired t-test then compares batches at the same place in
 * two runs, so that what both go through, such as a loading phase, is no noise. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

#define TL_N_BATCHES 10
#define TL_FEWEST_BATCHES 4

/* All zeros has no values. */
typedef struct
{
  float values[TL_N_BATCHES];
  guint16 known; /* a bit for each */
} TlBatches;

/* Sets @sign to 1 if @new is higher beyond doubt, to -1 if it is lower, and otherwise to 0. Returns FALSE if
 * too few batches are known in both. */
gboolean tl_batches_compare (const TlBatches *base, const TlBatches *new, int *sign);

/* The frames that start in @range, as the first one's index and their number. */
guint32 tl_snapshot_count_frames (const TlSnapshot *snapshot, TlRange range, guint32 *first);

/* @range, cut to the trace. */
TlRange tl_snapshot_bound (const TlSnapshot *snapshot, TlRange range);

/* Batches have equal numbers of frames, or without enough frames equal lengths. Returns the share of the
 * whole that this one stands for. */
double tl_snapshot_get_batch (const TlSnapshot *snapshot, TlRange range, guint batch, TlRange *span);

G_END_DECLS
