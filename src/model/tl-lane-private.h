#pragma once

#include "model/tl-lane.h"

/* The upper half of a float: within 2% of a duration, and never less. */
typedef guint16 TlRoughDuration;

/* At level 0 this stands for a leaf of slices, and above that for 16 of the level below. */
typedef struct
{
  TlTime end;
  const guint8 *packed; /* only at level 0 */
  guint32 longest_item;
  TlRoughDuration longest;
  TlRoughDuration span;
} TlLaneSummary;

static inline TlRoughDuration
tl_rough_duration_from (gint64 duration)
{
  float value = (float) duration;
  guint32 bits;

  memcpy (&bits, &value, sizeof bits);
  return (bits + 0x18000) >> 16;
}

static inline gint64
tl_rough_duration_get (TlRoughDuration rough)
{
  guint32 bits = (guint32) rough << 16;
  float value;

  memcpy (&value, &bits, sizeof value);
  return (gint64) value;
}

/* No later than the start of the first slice. */
static inline TlTime
tl_lane_summary_get_start (const TlLaneSummary *summary)
{
  return summary->end - tl_rough_duration_get (summary->span);
}

TlLaneSummary tl_lane_pack_staged (TlLane *self);
void tl_lane_summary_unpack (const TlLaneSummary *summary, TlSlice *slices);
