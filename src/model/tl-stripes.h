/* Reduces a lane to what fits a row of pixels. Where slices compete for a pixel the longest wins, so a spike
 * survives any zoom. */

#pragma once

#include "model/tl-lane.h"

typedef struct
{
  int left;
  int right;
  guint32 item;    /* with TL_SLICE_UNFINISHED */
  gboolean merged; /* it stands for several slices, and has the item and the duration of the longest */
  gint64 duration;
} TlStripe;

/* Spreads @range over @n_pixels. Writes at most that many stripes, in order and none overlapping, and returns
 * their number. */
guint tl_lane_view_get_stripes (const TlLaneView *view, TlRange range, int n_pixels, TlStripe *stripes);
