#include "model/tl-stripes.h"

#include "model/tl-lane-private.h"

/* A run of slices that spans no more pixels than this is not unpacked. */
#define MERGED_PIXELS 4

typedef struct
{
  const TlLane *lane;
  TlRange range;
  double pixels_per_ns;
  gint64 resolution;
  int n_pixels;
  TlStripe *first;
  TlStripe *next;
} Sampler;

G_ALWAYS_INLINE static inline int
to_pixel (const Sampler *self, TlTime time)
{
  time = CLAMP (time, self->range.from, self->range.to);
  return (int) ((double) (time - self->range.from) * self->pixels_per_ns);
}

G_ALWAYS_INLINE static inline void
add_stripe (Sampler *self, TlTime start, TlTime end, guint32 item, gint64 duration, gboolean merged)
{
  int left = MIN (to_pixel (self, start), self->n_pixels - 1);
  int right = MAX (to_pixel (self, end), left + 1);

  /* Widening to one pixel makes neighbours overlap. */
  if (self->next > self->first && self->next[-1].right > left)
    {
      if (duration > self->next[-1].duration && self->next[-1].left >= left)
        {
          self->next--;
          left = self->next->left;
          right = MAX (right, self->next->right);
        }
      else if ((left = self->next[-1].right) >= right)
        return;
    }

  *self->next++ = (TlStripe){ left, right, item, merged, duration };
}

static void
add_slices (Sampler *sampler, const TlSlice *slices, guint n_slices)
{
  /* A copy, which no store of a stripe can alias. */
  Sampler self = *sampler;

  for (guint i = 0; i < n_slices && slices[i].start < self.range.to; i++)
    if (tl_range_overlaps (self.range, slices[i].start, slices[i].end))
      add_stripe (&self, slices[i].start, slices[i].end, slices[i].item, slices[i].end - slices[i].start,
                  FALSE);
  sampler->next = self.next;
}

static void
add_summaries (Sampler *self, guint level, guint32 first, guint n_summaries)
{
  /* Segments are multiples of 16 rows, so siblings are adjacent. */
  const TlLaneSummary *summary = tl_vector_at (self->lane->levels[level], first);

  for (guint i = 0; i < n_summaries; i++, summary++)
    {
      TlTime start = tl_lane_summary_get_start (summary);
      TlSlice slices[TL_LEAF_SIZE];

      if (start >= self->range.to)
        break;
      if (summary->end < self->range.from)
        continue;

      if (summary->end - start <= self->resolution)
        add_stripe (self, start, summary->end, summary->longest_item,
                    tl_rough_duration_get (summary->longest), TRUE);
      else if (level > 0)
        add_summaries (self, level - 1, (first + i) * TL_LEAF_SIZE, TL_LEAF_SIZE);
      else
        {
          tl_lane_summary_unpack (summary, slices);
          add_slices (self, slices, TL_LEAF_SIZE);
        }
    }
}

guint
tl_lane_view_get_stripes (const TlLaneView *view, TlRange range, int n_pixels, TlStripe *stripes)
{
  double pixels_per_ns = n_pixels / (double) (range.to - range.from);
  Sampler self = { view->lane, range,   pixels_per_ns, (gint64) (MERGED_PIXELS / pixels_per_ns),
                   n_pixels,   stripes, stripes };

  /* At each level, the last few summaries have no parent yet. */
  for (int level = TL_LANE_LEVELS - 1; level >= 0; level--)
    {
      guint32 count = view->n_leaves >> (level * TL_LEAF_BITS);

      if (count % TL_LEAF_SIZE > 0)
        add_summaries (&self, level, count - count % TL_LEAF_SIZE, count % TL_LEAF_SIZE);
    }

  add_slices (&self, view->tail, view->n_tail);
  return self.next - stripes;
}
