#include "reports/tl-distribution.h"

#include "base/tl-pages.h"
#include "base/tl-sort.h"

#define N_BUCKETS ((64 - TL_DISTRIBUTION_BITS) << TL_DISTRIBUTION_BITS)

void
tl_distribution_clear (TlDistribution *self)
{
  tl_column_clear (&self->values);
}

void
tl_distribution_keep (TlDistribution *self, gint64 value, TlArena *arena)
{
  if (arena == NULL || self->values.len < TL_DISTRIBUTION_KEPT)
    {
      *tl_column_add (&self->values, gint64) = value;
      return;
    }

  self->buckets = tl_arena_new (arena, guint32, N_BUCKETS);
  self->buckets[tl_distribution_get_bucket (value)]++;
  for (guint32 i = 0; i < self->values.len; i++)
    self->buckets[tl_distribution_get_bucket (*tl_column_row (&self->values, gint64, i))]++;
  tl_column_clear (&self->values);
}

static gint64
estimate (const TlDistribution *self, guint64 rank)
{
  guint bucket = 0, shift;
  gint64 middle;

  for (; rank >= self->buckets[bucket]; bucket++)
    rank -= self->buckets[bucket];

  shift = MAX (bucket >> TL_DISTRIBUTION_BITS, 1) - 1;
  middle = ((gint64) (bucket - (shift << TL_DISTRIBUTION_BITS)) << shift) + ((gint64) 1 << shift) / 2;
  return CLAMP (middle, self->min, self->max);
}

void
tl_distribution_get_percentiles (const TlDistribution *self, const guint *percents, gint64 *results,
                                 guint n_percents)
{
  guint32 n_values = self->buckets == NULL ? self->values.len : 0;
  tl_autopages TlSortItem *sorted = tl_pages_new (TlSortItem, n_values);

  for (guint32 i = 0; i < n_values; i++)
    sorted[i].key = *tl_column_row (&self->values, gint64, i);
  tl_sort (sorted, n_values);

  for (guint i = 0; i < n_percents; i++)
    {
      guint64 rank = tl_nearest_rank (self->count, percents[i]);

      results[i] = self->buckets != NULL ? estimate (self, rank) : (gint64) sorted[rank].key;
    }
}
