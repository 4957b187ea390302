#include "query/tl-distribution.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-output.h"

#define MAX_KEPT 496
#define FIRST_ROOM 2

/* Short lists are what a million names have, and only an arena keeps small things within the memory budget.
 */
#define MOST_IN_ARENA 32

void
tl_distribution_clear (TlDistribution *self)
{
  if (self->owns_values)
    tl_pages_free (self->values);
  self->values = NULL;
}

static void
switch_to_buckets (TlDistribution *self, TlArena *arena)
{
  self->buckets = tl_arena_new (arena, guint32, TL_DISTRIBUTION_BUCKETS);
  for (guint64 i = 0; i < self->count; i++)
    self->buckets[tl_distribution_get_bucket (self->values[i])]++;
  tl_distribution_clear (self);
}

void
tl_distribution_keep (TlDistribution *self, gint64 value, TlArena *arena)
{
  if (arena != NULL && self->count == MAX_KEPT)
    {
      switch_to_buckets (self, arena);
      return;
    }

  if (self->count == 0)
    self->min = value;
  if (self->count == 0 || (self->count >= FIRST_ROOM && (self->count & (self->count - 1)) == 0))
    {
      guint64 room = MAX (2 * self->count, FIRST_ROOM);
      gboolean owns_values = arena == NULL || room > MOST_IN_ARENA;
      gint64 *values = owns_values ? tl_pages_new (gint64, room) : tl_arena_new (arena, gint64, room);

      if (self->count > 0)
        memcpy (values, self->values, self->count * sizeof *values);
      tl_distribution_clear (self);
      self->values = values;
      self->owns_values = owns_values;
    }

  self->values[self->count] = value;
}

gint64
tl_distribution_get_bucket_start (guint bucket)
{
  guint shift = MAX (bucket >> TL_DISTRIBUTION_BITS, 1) - 1;

  return (gint64) (bucket - (shift << TL_DISTRIBUTION_BITS)) << shift;
}

void
tl_distribution_pack (const TlDistribution *self, GString *out)
{
  tl_output_append_leb (out, self->count << 1 | (self->buckets != NULL));
  if (self->buckets == NULL)
    {
      for (guint64 i = 0; i < self->count; i++)
        tl_output_append_leb (out, self->values[i]);
      return;
    }

  tl_output_append_leb (out, self->sum);
  tl_output_append_leb (out, self->min);
  tl_output_append_leb (out, self->max);
  for (guint i = tl_distribution_get_bucket (self->min); i <= tl_distribution_get_bucket (self->max); i++)
    tl_output_append_leb (out, self->buckets[i]);
}

void
tl_distribution_add_packed (TlDistribution *self, TlCursor *packed, TlArena *arena)
{
  guint64 head = tl_cursor_leb (packed);
  gint64 min, max;

  if (!(head & 1))
    {
      for (guint64 i = 0; i < head >> 1; i++)
        tl_distribution_add (self, (gint64) tl_cursor_leb (packed), arena);
      return;
    }

  if (self->buckets == NULL)
    switch_to_buckets (self, arena);

  self->sum = (gint64) (self->sum + tl_cursor_leb (packed));
  min = (gint64) tl_cursor_leb (packed);
  max = (gint64) tl_cursor_leb (packed);
  for (guint i = tl_distribution_get_bucket (min), last = tl_distribution_get_bucket (max); i <= last; i++)
    self->buckets[i] += tl_cursor_leb (packed);

  self->min = self->count > 0 ? MIN (self->min, min) : min;
  self->max = MAX (self->max, max);
  self->count += head >> 1;
}

static gint64
estimate (const TlDistribution *self, guint64 rank)
{
  guint bucket = tl_distribution_get_bucket (self->min);
  gint64 middle;

  for (; rank >= self->buckets[bucket]; bucket++)
    rank -= self->buckets[bucket];

  middle = (tl_distribution_get_bucket_start (bucket) + tl_distribution_get_bucket_start (bucket + 1)) / 2;
  return CLAMP (middle, self->min, self->max);
}

void
tl_distribution_get_percentiles (const TlDistribution *self, const guint *percents, gint64 *results,
                                 guint n_percents)
{
  guint64 n_values = self->buckets == NULL ? self->count : 0;
  tl_autopages TlSortItem *sorted = tl_pages_new (TlSortItem, n_values);

  for (guint64 i = 0; i < n_values; i++)
    sorted[i].key = self->values[i];
  tl_sort (sorted, n_values);

  for (guint i = 0; i < n_percents; i++)
    {
      guint64 rank = tl_nearest_rank (self->count, percents[i]);

      results[i] = self->buckets != NULL ? estimate (self, rank) : (gint64) sorted[rank].key;
    }
}
