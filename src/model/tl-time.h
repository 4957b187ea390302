#pragma once

#include <glib.h>

/* Nanoseconds on the source's clock. The trace's origin is subtracted on output. */
typedef gint64 TlTime;

#define TL_TIME_MIN G_MININT64
#define TL_TIME_MAX G_MAXINT64

/* The end of something that has not ended. */
#define TL_TIME_OPEN TL_TIME_MAX

/* Readers keep times within this distance of the origin, about 208 days, so that lanes can pack them. */
#define TL_TIME_REACH ((TlTime) 1 << 54)

/* The half-open range [from, to). */
typedef struct
{
  TlTime from;
  TlTime to;
} TlRange;

#define TL_RANGE_ALL ((TlRange){ TL_TIME_MIN, TL_TIME_MAX })

static inline gboolean
tl_range_is_all (TlRange range)
{
  return range.from == TL_TIME_MIN && range.to == TL_TIME_MAX;
}

static inline gboolean
tl_range_contains (TlRange range, TlTime time)
{
  return time >= range.from && time < range.to;
}

/* Something of zero length overlaps the range that contains its moment. */
static inline gboolean
tl_range_overlaps (TlRange range, TlTime start, TlTime end)
{
  return start < range.to && (end > range.from || start >= range.from);
}

static inline gint64
tl_range_clip (TlRange range, TlTime start, TlTime end)
{
  return MIN (end, range.to) - MAX (start, range.from);
}

/* For sums of durations, which a damaged trace can make as large as it likes. Neither may be negative. */
static inline gint64
tl_time_add_saturating (gint64 sum, gint64 duration)
{
  return sum + MIN (duration, G_MAXINT64 / 2 - sum);
}
