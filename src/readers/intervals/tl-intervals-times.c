/* Puts the times of all scopes on one clock, and leaves out strays that lie months from the rest. Neither can
 * be done while reading: an epoch may follow the events, and a stray may come first. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "readers/intervals/tl-intervals-private.h"

/* The median of about this many times says where the trace is. */
#define N_PROBES 65536

#define NO_FIELD (-1)

static const TlAnomaly distant_epochs = {
  "distant-epochs", TL_SEVERITY_ADVICE,
  N_ ("The files were recorded months apart, so their times are not aligned")
};

/* A column of staged rows, each of which begins with a time. */
typedef struct
{
  TlVector *rows;
  gssize end_offset;   /* of a second time, or NO_FIELD */
  gssize scope_offset; /* or NO_FIELD, if all rows are of `scope` */
  guint32 scope;
  gboolean is_secondary; /* its times are those of slices, which are counted themselves */
} TimedRows;

gboolean
tl_intervals_reach (TlIntervals *self, TlTime start, TlTime end)
{
  TlTrace *trace = self->trace;

  /* A trace with an origin of its own is already anchored, and one without has no times yet. */
  end = end != TL_TIME_OPEN ? end : start;
  if (end < start || !tl_trace_can_reach (trace, start) || !tl_trace_can_reach (trace, end)
      || end - start > TL_TIME_REACH)
    {
      tl_trace_report (trace, &tl_impossible_time);
      return FALSE;
    }
  self->span = (TlRange){ MIN (self->span.from, start), MAX (self->span.to, end) };
  self->n_times++;
  if (!self->sets_origin)
    {
      tl_trace_reach (trace, start);
      tl_trace_reach (trace, end);
    }
  return TRUE;
}

static GArray *
list_timed_rows (TlIntervals *self)
{
  const TimedRows shared[] = {
    { &self->marks, NO_FIELD, offsetof (TlStagedMark, scope) },
    { &self->samples, NO_FIELD, offsetof (TlStagedSample, scope) },
    { &self->switches, NO_FIELD, offsetof (TlStagedSwitch, scope) },
    { &self->ops, offsetof (TlInterval, end), offsetof (TlLinkedOp, scope) },
    { &self->calls, NO_FIELD, offsetof (TlStagedCall, scope), .is_secondary = TRUE },
    { &self->flows, NO_FIELD, offsetof (TlFlowPoint, scope), .is_secondary = TRUE },
  };
  GArray *list =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (TimedRows)), shared, G_N_ELEMENTS (shared));

  for (TlStage i = 1; i < self->stages->len; i++)
    {
      TlStageState *stage = tl_intervals_get_state (self, i);
      const TimedRows own[] = { { &stage->slices, offsetof (TlInterval, end), NO_FIELD, stage->key.scope },
                                { &stage->edges, NO_FIELD, NO_FIELD, stage->key.scope } };

      tl_stage_unpack_edges (stage);
      g_array_append_vals (list, own, G_N_ELEMENTS (own));
    }

  for (guint32 i = 0; i < self->series.len; i++)
    {
      TlStagedSeries *series = tl_vector_at (&self->series, i);

      g_array_append_val (list, ((TimedRows){ &series->values, NO_FIELD, NO_FIELD, series->scope }));
    }

  return list;
}

static TlTime *
get_end (const TimedRows *timed, TlTime *row)
{
  return timed->end_offset != NO_FIELD ? G_STRUCT_MEMBER_P (row, timed->end_offset) : NULL;
}

/* Finds the earliest epoch, if the scopes with stages all have one. Returns whether they differ. */
static gboolean
find_common_epoch (const TlIntervals *self, TlTime *earliest)
{
  TlTime latest = TL_TIME_MIN;

  *earliest = TL_TIME_MAX;
  for (TlStage i = 1; i < self->stages->len; i++)
    {
      const TlScopeState *scope = tl_intervals_get_scope (self, tl_intervals_get_state (self, i)->key.scope);

      if (!scope->has_epoch)
        return FALSE;
      *earliest = MIN (*earliest, scope->epoch);
      latest = MAX (latest, scope->epoch);
    }
  if (*earliest < latest && (guint64) latest - (guint64) *earliest > TL_TIME_REACH / 2)
    {
      tl_trace_report (self->trace, &distant_epochs);
      return FALSE;
    }
  if (*earliest <= latest)
    tl_source_link_clock (self->trace->source, TL_CLOCK_REALTIME, *earliest);
  return *earliest < latest;
}

static void
shift (const TlIntervals *self, const TimedRows *timed, TlTime common_epoch)
{
  for (guint32 i = 0; i < timed->rows->len; i++)
    {
      TlTime *row = tl_vector_at (timed->rows, i), *end = get_end (timed, row);
      const TlScopeState *scope = tl_intervals_get_scope (
          self, timed->scope_offset != NO_FIELD ? G_STRUCT_MEMBER (guint32, row, timed->scope_offset)
                                                : timed->scope);
      gint64 offset = scope->has_epoch ? CLAMP (scope->epoch - common_epoch, 0, TL_TIME_MAX / 4) : 0;

      if (*row != TL_TIME_OPEN)
        *row += offset;
      if (end != NULL && *end != TL_TIME_OPEN)
        *end += offset;
    }
}

static TlTime
find_median (const TlIntervals *self, const GArray *list)
{
  guint64 stride = self->n_times / N_PROBES + 1, position = 0;
  g_autoptr (GArray) probes = g_array_new (FALSE, FALSE, sizeof (TlSortItem));

  for (const TimedRows *timed = (TimedRows *) list->data; timed < (TimedRows *) list->data + list->len;
       timed++)
    for (guint32 i = 0; !timed->is_secondary && i < timed->rows->len; i++)
      if (*tl_vector_row (timed->rows, TlTime, i) != TL_TIME_OPEN && position++ % stride == 0)
        g_array_append_val (probes,
                            ((TlSortItem){ tl_sort_key_from_int (*tl_vector_row (timed->rows, TlTime, i)) }));
  g_assert (probes->len > 0);
  tl_sort ((TlSortItem *) probes->data, probes->len);
  return (TlTime) tl_sort_key_from_int ((gint64) g_array_index (probes, TlSortItem, probes->len / 2).key);
}

/* Removes the rows that reach out of @window, and widens the span to the others. */
static void
keep_inside (TlIntervals *self, const TimedRows *timed, TlRange window)
{
  g_auto (TlVector) all = *timed->rows;

  *timed->rows = (TlVector){ .row_size = all.row_size };
  for (guint32 i = 0; i < all.len; i++)
    {
      TlTime *row = tl_vector_at (&all, i), *end = get_end (timed, row);
      TlTime last = end != NULL && *end != TL_TIME_OPEN ? *end : *row;

      /* That is an edge which was paired at once. */
      if (*row == TL_TIME_OPEN)
        continue;
      if (*row < window.from || last > window.to)
        {
          tl_diagnostics_add (&self->trace->diagnostics, &tl_impossible_time, !timed->is_secondary);
          continue;
        }
      memcpy (tl_vector_append (timed->rows), row, all.row_size);
      if (!timed->is_secondary)
        self->span = (TlRange){ MIN (self->span.from, *row), MAX (self->span.to, last) };
    }
}

void
tl_intervals_settle_times (TlIntervals *self)
{
  g_autoptr (GArray) list = NULL;
  gboolean needs_shifting;
  TlTime epoch, median;

  if (!self->sets_origin || !tl_intervals_has_events (self))
    return;

  needs_shifting = find_common_epoch (self, &epoch);
  if (needs_shifting || self->span.to - self->span.from > TL_TIME_REACH)
    {
      list = list_timed_rows (self);
      for (guint i = 0; needs_shifting && i < list->len; i++)
        shift (self, &g_array_index (list, TimedRows, i), epoch);
      median = find_median (self, list);
      self->span = (TlRange){ median, median };
      for (guint i = 0; i < list->len; i++)
        keep_inside (self, &g_array_index (list, TimedRows, i),
                     (TlRange){ median - TL_TIME_REACH / 2, median + TL_TIME_REACH / 2 });
    }
  tl_trace_reach (self->trace, self->span.from);
  tl_trace_reach (self->trace, self->span.to);
  self->trace->origin = self->trace->first;
}
