/* The values of counters, which are staged apart for each counter and scope. */

#include "config.h"

#include "readers/intervals/tl-intervals-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/system/tl-pages.h"
#include "model/tl-memory.h"

#define MAX_SERIES 65535

static const TlAnomaly bad_value = {
  "bad-counter-value", TL_SEVERITY_NOTE,
  N_ ("Values of counters were left out, because they are not finite numbers")
};

/* No address has its upper bits set. */
static guint64
make_key (const TlIntervals *self, const char *counter)
{
  return (guintptr) counter ^ (guint64) self->scope << 47;
}

static void
add_value (TlIntervals *self, const char *counter, TlCounterValue value, gboolean is_memory)
{
  guint64 key = make_key (self, counter);
  TlStagedSeries *series = tl_vector_find (&self->series, &self->series_by_key, key);

  if (series == NULL && self->series.len == MAX_SERIES)
    {
      tl_trace_report (self->trace, &tl_too_many_tracks);
      return;
    }
  if (!tl_intervals_reach (self, value.time, value.time))
    return;

  if (series == NULL)
    {
      series = tl_vector_find_or_add (&self->series, &self->series_by_key, key, NULL);
      *series = (TlStagedSeries){ counter, self->scope, is_memory, TL_VECTOR_INIT (TlCounterValue) };
    }
  *tl_vector_add (&series->values, TlCounterValue) = value;
}

void
tl_intervals_add_memory_value (TlIntervals *self, const char *counter, TlTime time, guint64 bytes)
{
  add_value (self, counter, (TlCounterValue){ time, .real = (double) MIN (bytes, TL_MAX_BLOCK_SIZE) }, TRUE);
}

void
tl_intervals_add_value (TlIntervals *self, const char *counter, TlTime time, double value)
{
  if (isfinite (value))
    add_value (self, counter, (TlCounterValue){ time, .real = value }, FALSE);
  else
    tl_trace_report (self->trace, &bad_value);
}

void
tl_intervals_name_counter (TlIntervals *self, const char *placeholder, const char *name)
{
  guint32 number = tl_id_map_remove (&self->series_by_key, make_key (self, placeholder));

  if (number != 0)
    tl_vector_row (&self->series, TlStagedSeries, number - 1)->counter = name;
}

static gboolean
has_fractions (const TlVector *values)
{
  for (guint32 i = 0; i < values->len; i++)
    {
      double value = tl_vector_row (values, TlCounterValue, i)->real;

      if (fabs (value) > 0x1p53 || value != (double) (gint64) value)
        return TRUE;
    }

  return FALSE;
}

static void
build_counter (TlTrace *trace, TlStagedSeries *series)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&series->values);
  TlCounter *counter = tl_trace_add_counter (trace, tl_trace_add_name (trace, series->counter),
                                             has_fractions (&series->values));

  counter->kind = series->is_memory ? TL_COUNTER_TOTAL : TL_COUNTER_PLAIN;
  counter->group = series->is_memory ? N_ ("Memory") : NULL;
  for (guint32 i = 0; i < series->values.len; i++)
    {
      TlCounterValue value = *tl_vector_row (&series->values, TlCounterValue, order[i].row);

      if (!counter->is_real)
        value.integer = (gint64) value.real;
      tl_counter_append (counter, value);
    }

  tl_vector_clear (&series->values);
}

/* The first series of each name takes the values of the later ones. */
static void
join_namesakes (TlIntervals *self)
{
  g_autoptr (GHashTable) firsts = g_hash_table_new (NULL, NULL);

  for (guint32 i = 0; i < self->series.len; i++)
    {
      TlStagedSeries *series = tl_vector_at (&self->series, i);
      TlStagedSeries *first = g_hash_table_lookup (firsts, series->counter);

      if (first == NULL)
        {
          g_hash_table_insert (firsts, (gpointer) series->counter, series);
          continue;
        }

      for (guint32 row = 0; row < series->values.len; row++)
        *tl_vector_add (&first->values, TlCounterValue) =
            *tl_vector_row (&series->values, TlCounterValue, row);
      tl_vector_clear (&series->values);
    }
}

/* Counters are listed in the order in which they get their first values. */
void
tl_intervals_build_counters (TlIntervals *self)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->series.len);

  join_namesakes (self);
  for (guint32 i = 0; i < self->series.len; i++)
    {
      const TlVector *values = &tl_vector_row (&self->series, TlStagedSeries, i)->values;
      TlTime first = TL_TIME_MAX;

      for (guint32 row = 0; row < values->len; row++)
        first = MIN (first, tl_vector_row (values, TlCounterValue, row)->time);
      order[i] = (TlSortItem){ tl_sort_key_from_int (first), i };
    }
  tl_sort (order, self->series.len);

  for (guint32 i = 0; i < self->series.len; i++)
    if (tl_vector_row (&self->series, TlStagedSeries, order[i].row)->values.len > 0)
      build_counter (self->trace, tl_vector_at (&self->series, order[i].row));
}
