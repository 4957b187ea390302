/* Percentiles of durations. They are exact for a few values or on request, and within 2% otherwise. */

#pragma once

#include "base/tl-arena.h"
#include "base/tl-column.h"

#define TL_DISTRIBUTION_BITS 5
#define TL_DISTRIBUTION_KEPT 496

typedef struct
{
  guint64 count;
  gint64 sum;
  gint64 min;
  gint64 max;
  guint32 *buckets; /* 32 for each power of two */
  TlColumn values;  /* until there are buckets */
} TlDistribution;

#define TL_DISTRIBUTION_INIT ((TlDistribution){ .min = G_MAXINT64, .values = TL_COLUMN_INIT (gint64) })

void tl_distribution_clear (TlDistribution *self);
void tl_distribution_keep (TlDistribution *self, gint64 value, TlArena *arena);

static inline guint
tl_distribution_get_bucket (guint64 value)
{
  int shift = 63 - TL_DISTRIBUTION_BITS - __builtin_clzll (value | 1 << TL_DISTRIBUTION_BITS);

  return ((guint) shift << TL_DISTRIBUTION_BITS) + (guint) (value >> shift);
}

/* Buckets come from @arena. Without one, every value is kept. */
static inline void
tl_distribution_add (TlDistribution *self, gint64 value, TlArena *arena)
{
  self->count++;
  self->sum = (gint64) ((guint64) self->sum + value);
  self->min = MIN (self->min, value);
  self->max = MAX (self->max, value);

  if (G_LIKELY (self->buckets != NULL))
    self->buckets[tl_distribution_get_bucket (value)]++;
  else
    tl_distribution_keep (self, value, arena);
}

/* By nearest rank. There must be a value. */
void tl_distribution_get_percentiles (const TlDistribution *self, const guint *percents, gint64 *results,
                                      guint n_percents);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlDistribution, tl_distribution_clear)
