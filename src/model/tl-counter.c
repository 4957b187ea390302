#include "model/tl-counter.h"

#include <math.h>

#define FAN_BITS 4
#define FAN (1 << FAN_BITS)

const TlTableInfo tl_counter_values_info = { .name = "counter_values",
                                             .id = TL_N_TABLES,
                                             .row_size = sizeof (TlCounterValue) };

TlCounter *
tl_counter_new (guint32 name, gboolean is_real)
{
  TlCounter *self = g_new (TlCounter, 1);

  *self = (TlCounter){ name, is_real, TL_VECTOR_INIT (TlCounterValue) };
  return self;
}

void
tl_counter_free (TlCounter *self)
{
  for (guint i = 0; i < TL_COUNTER_LEVELS && self->levels[i] != NULL; i++)
    {
      tl_vector_clear (self->levels[i]);
      g_free (self->levels[i]);
    }
  tl_vector_clear (&self->values);
  g_free (self);
}

TlCounterView
tl_counter_view (const TlCounter *self)
{
  return (TlCounterView){ self->name,   self->is_real, tl_vector_get_rows (&self->values),
                          self->levels, self->kind,    self->group };
}

/* Height 0 is the values themselves. */
static void
include (TlExtremes *extremes, const TlCounterView *view, guint height, guint32 row)
{
  TlExtremes other;

  if (height > 0)
    other = *tl_vector_row (view->levels[height - 1], TlExtremes, row);
  else
    other.low = other.high = tl_counter_view_get (view, row);
  if (!isfinite (other.low))
    return;

  extremes->low = MIN (extremes->low, other.low);
  extremes->high = MAX (extremes->high, other.high);
}

void
tl_counter_append (TlCounter *self, TlCounterValue value)
{
  *tl_vector_add (&self->values, TlCounterValue) = value;

  for (guint32 height = 0, count = self->values.len; count % FAN == 0; height++, count /= FAN)
    {
      TlCounterView view = tl_counter_view (self);
      TlExtremes extremes = { INFINITY, -INFINITY };

      for (guint32 row = count - FAN; row < count; row++)
        include (&extremes, &view, height, row);
      if (self->levels[height] == NULL)
        self->levels[height] = g_memdup2 (&TL_VECTOR_INIT (TlExtremes), sizeof (TlVector));
      *tl_vector_add (self->levels[height], TlExtremes) = extremes;
    }
}

void
tl_counter_set (TlCounter *self, TlCounterValue value)
{
  const TlCounterValue *last =
      self->values.len > 0 ? tl_vector_at (&self->values, self->values.len - 1) : NULL;

  value.time = last != NULL ? MAX (value.time, last->time) : value.time;
  if (last == NULL || last->integer != value.integer)
    tl_counter_append (self, value);
}

TlExtremes
tl_counter_view_get_extremes (const TlCounterView *view, guint32 first, guint32 end)
{
  TlExtremes extremes = { INFINITY, -INFINITY };

  for (guint height = 0; first < end; height++, first /= FAN, end /= FAN)
    {
      while (first < end && first % FAN != 0)
        include (&extremes, view, height, first++);
      while (first < end && end % FAN != 0)
        include (&extremes, view, height, --end);
    }

  return extremes;
}

guint32
tl_counter_view_find_highest (const TlCounterView *view, guint32 first, guint32 end)
{
  double highest = tl_counter_view_get_extremes (view, first, end).high;

  g_assert (isfinite (highest));

  while (end - first > 1)
    {
      guint32 middle = first + (end - first) / 2;

      if (tl_counter_view_get_extremes (view, middle, end).high == highest)
        first = middle;
      else
        end = middle;
    }
  return first;
}
