/* Percentiles of durations. They are exact for a few values or on request, and within 2% otherwise. */

#pragma once

#include "base/containers/tl-arena.h"
#include "base/text/tl-cursor.h"

#define TL_DISTRIBUTION_BITS 5
#define TL_DISTRIBUTION_BUCKETS ((64 - TL_DISTRIBUTION_BITS) << TL_DISTRIBUTION_BITS)

/* All zeros is an empty one. */
typedef struct
{
  guint64 count;
  gint64 sum;
  gint64 min;
  gint64 max;
  guint32 *buckets;     /* 32 for each power of two */
  gint64 *values;       /* until there are buckets */
  gboolean owns_values; /* they are not in an arena */
} TlDistribution;

void tl_distribution_clear (TlDistribution *self);
void tl_distribution_keep (TlDistribution *self, gint64 value, TlArena *arena);

static inline guint
tl_distribution_get_bucket (guint64 value)
{
  int shift = 63 - TL_DISTRIBUTION_BITS - __builtin_clzll (value | 1 << TL_DISTRIBUTION_BITS);

  return ((guint) shift << TL_DISTRIBUTION_BITS) + (guint) (value >> shift);
}

/* The least value that falls in @bucket. */
gint64 tl_distribution_get_bucket_start (guint bucket);

/* Like tl_distribution_add(), but leaves it to the caller to increment the bucket that it returns, if any. */
static inline guint32 *
tl_distribution_begin_add (TlDistribution *self, gint64 value, TlArena *arena)
{
  if (G_UNLIKELY (self->buckets == NULL))
    tl_distribution_keep (self, value, arena);

  self->count++;
  self->sum = (gint64) ((guint64) self->sum + value);
  self->min = MIN (self->min, value);
  self->max = MAX (self->max, value);
  return self->buckets != NULL ? &self->buckets[tl_distribution_get_bucket (value)] : NULL;
}

/* Buckets come from @arena. Without one, every value is kept. */
static inline void
tl_distribution_add (TlDistribution *self, gint64 value, TlArena *arena)
{
  guint32 *bucket = tl_distribution_begin_add (self, value, arena);

  if (bucket != NULL)
    (*bucket)++;
}

/* Adding packed distributions gives the same result as adding their values, however those were shared out. */
void tl_distribution_pack (const TlDistribution *self, GString *out);
void tl_distribution_add_packed (TlDistribution *self, TlCursor *packed, TlArena *arena);

/* By nearest rank. There must be a value. */
void tl_distribution_get_percentiles (const TlDistribution *self, const guint *percents, gint64 *results,
                                      guint n_percents);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlDistribution, tl_distribution_clear)
