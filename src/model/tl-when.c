#include "model/tl-when.h"

TlWhen
tl_when_make_empty (void)
{
  return (TlWhen){ .spans = g_array_new (FALSE, FALSE, sizeof (TlWhenSpan)) };
}

/* How much of the spans is before @time. */
static gint64
measure_before (const TlWhen *self, TlTime time)
{
  const TlWhenSpan *spans = (const TlWhenSpan *) (gconstpointer) self->spans->data;
  guint low = 0, high = self->spans->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (spans[middle].range.from < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? spans[low - 1].before + (MIN (time, spans[low - 1].range.to) - spans[low - 1].range.from)
                 : 0;
}

void
tl_when_add (TlWhen *self, TlRange span)
{
  gboolean is_first = self->spans->len == 0;

  span.from = is_first ? span.from : MAX (span.from, self->range.to);
  if (span.from >= span.to)
    return;
  g_array_append_vals (self->spans, &(TlWhenSpan){ span, measure_before (self, TL_TIME_MAX) }, 1);
  self->range = (TlRange){ is_first ? span.from : self->range.from, span.to };
}

void
tl_when_intersect (TlWhen *self, const TlWhen *other)
{
  g_auto (TlWhen) own = *self;

  *self = tl_when_make_empty ();
  for (guint i = 0, k = 0; i < (own.spans != NULL ? own.spans->len : 1) && k < other->spans->len;)
    {
      TlRange a = own.spans != NULL ? g_array_index (own.spans, TlWhenSpan, i).range : own.range;
      TlRange b = g_array_index (other->spans, TlWhenSpan, k).range;

      tl_when_add (self, (TlRange){ MAX (a.from, b.from), MIN (a.to, b.to) });
      i += a.to <= b.to;
      k += b.to <= a.to;
    }
}

void
tl_when_clear (TlWhen *self)
{
  g_clear_pointer (&self->spans, g_array_unref);
}

gint64
tl_when_clip_to_spans (const TlWhen *self, TlTime start, TlTime end)
{
  return measure_before (self, end) - measure_before (self, start);
}
