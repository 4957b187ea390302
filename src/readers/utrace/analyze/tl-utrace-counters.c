/* Counters, which report their values, and stats, which report changes to theirs. */

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

static const TlAnomaly bad_batch = { "damaged-stats", TL_SEVERITY_DAMAGE,
                                     N_ ("A batch of stats is malformed, so the rest of it is lost") };

typedef enum
{
  OP_INCREMENT,
  OP_DECREMENT,
  OP_ADD_INTEGER,
  OP_SET_INTEGER,
  OP_ADD_REAL,
  OP_SET_REAL
} Operation;

typedef struct
{
  TlCounter *counter;
  gboolean is_declared;
  gboolean clears_every_frame;
  TlCounterValue current;
  TlTime next_clear;
} Series;

typedef struct
{
  Series *series;
  TlCounterValue operand;
  gboolean is_real;
  gboolean adds;
} Change;

typedef struct
{
  TlUtraceSession *session;
  GHashTable *series; /* by TlName */
  TlVector changes;
} Counters;

static Series *
get_series (Counters *self, TlUtraceNames names, guint64 id, gboolean is_real)
{
  TlTrace *trace = self->session->trace;
  TlName name = tl_utrace_session_get_name (self->session, names, id);
  Series *series = g_hash_table_lookup (self->series, GUINT_TO_POINTER (name));

  if (series == NULL)
    {
      series = g_new0 (Series, 1);
      series->counter = tl_trace_add_counter (trace, name, is_real);
      series->next_clear = TL_TIME_MAX;
      tl_trace_set_name (trace, name,
                         tl_trace_take_text (trace, g_strdup_printf ("<unknown %" G_GUINT64_FORMAT ">", id)));
      g_hash_table_insert (self->series, GUINT_TO_POINTER (name), series);
    }

  return series;
}

/* The first spec for an id wins. */
static void
declare (Counters *self, const TlUtraceEvent *event, TlUtraceNames names, gboolean is_real, gsize name_unit)
{
  Series *series = get_series (self, names, tl_utrace_uint (event, KEY_Id), is_real);

  if (series->is_declared)
    return;

  series->is_declared = TRUE;
  series->clears_every_frame = tl_utrace_uint (event, KEY_ShouldClearEveryFrame) != 0;
  if (series->counter->values.len == 0)
    series->counter->is_real = is_real;
  tl_trace_set_name (self->session->trace, series->counter->name,
                     tl_utrace_session_get_text (self->session, event, KEY_Name, name_unit));
}

static void
apply (const Change *change)
{
  Series *series = change->series;
  TlCounterValue operand = change->operand;

  if (series->counter->is_real)
    series->current.real = (change->adds ? series->current.real : 0)
                           + (change->is_real ? operand.real : (double) operand.integer);
  else
    {
      guint64 amount = !change->is_real              ? operand.integer
                       : ABS (operand.real) < 0x1p63 ? (gint64) operand.real
                                                     : 0;

      series->current.integer = (gint64) ((change->adds ? series->current.integer : 0) + amount);
    }

  series->current.time = operand.time;
  tl_counter_append (series->counter, series->current);
}

static void
on_counter_spec (gpointer state, const TlUtraceEvent *event)
{
  declare (state, event, TL_UTRACE_NAMES_COUNTER, tl_utrace_uint (event, KEY_Type) == 1, 2);
}

static void
on_stat_spec (gpointer state, const TlUtraceEvent *event)
{
  declare (state, event, TL_UTRACE_NAMES_STAT, tl_utrace_uint (event, KEY_IsFloatingPoint) != 0, 1);
}

static void
on_counter_value (gpointer state, const TlUtraceEvent *event)
{
  Counters *self = state;
  Change change = { .is_real = g_str_has_suffix (event->type->name, "Float"),
                    .operand.time = tl_utrace_session_event_time (self->session, event) };

  change.series =
      get_series (self, TL_UTRACE_NAMES_COUNTER, tl_utrace_uint (event, KEY_CounterId), change.is_real);
  if (change.is_real)
    change.operand.real = tl_utrace_real (event, KEY_Value);
  else
    change.operand.integer = tl_utrace_int (event, KEY_Value);
  apply (&change);
}

static void
on_stat_batch (gpointer state, const TlUtraceEvent *event)
{
  Counters *self = state;
  TlUtraceThread *thread = tl_utrace_session_get_thread (self->session, event);
  TlCursor data = tl_utrace_bytes (event, KEY_Data);
  gboolean may_restart = g_str_has_suffix (event->type->name, "2");

  for (; tl_cursor_more (&data); may_restart = FALSE)
    {
      guint64 head = tl_cursor_leb (&data);
      guint64 cycles = tl_cursor_leb (&data);
      Operation operation = head & 7;
      Change change = { .is_real = operation >= OP_ADD_REAL,
                        .adds = operation != OP_SET_INTEGER && operation != OP_SET_REAL };

      if (change.is_real)
        change.operand.real = tl_float_from_bits (tl_cursor_u64 (&data), 8);
      else
        change.operand.integer = operation == OP_INCREMENT   ? 1
                                 : operation == OP_DECREMENT ? -1
                                                             : tl_unzigzag (tl_cursor_leb (&data));

      if (data.failed || operation > OP_SET_REAL)
        {
          tl_trace_report (self->session->trace, &bad_batch);
          return;
        }

      thread->stats_cycle =
          may_restart && cycles >= self->session->wire->start_cycle ? cycles : thread->stats_cycle + cycles;
      change.operand.time = tl_utrace_session_time (self->session, thread->stats_cycle);
      change.series = get_series (self, TL_UTRACE_NAMES_STAT, head >> 3, change.is_real);
      *tl_vector_add (&self->changes, Change) = change;
    }
}

static void
clear_if_due (gpointer key, gpointer data, gpointer now)
{
  Series *series = data;

  if (series->next_clear <= *(TlTime *) now)
    apply (&(Change){ .series = series, .operand.time = series->next_clear });
  series->next_clear = TL_TIME_MAX;
}

/* Threads' batches overlap in time, so changes add up correctly only once all are in. */
static void
counters_flush (gpointer state, gboolean is_final)
{
  Counters *self = state;
  TlTrace *trace = self->session->trace;
  TlRows frames = tl_vector_get_rows (&trace->frames[TL_FRAME_GAME]);
  tl_autopages TlSortItem *order = NULL;

  if (!is_final)
    return;

  order = tl_pages_new (TlSortItem, self->changes.len);
  for (guint32 i = 0; i < self->changes.len; i++)
    order[i] =
        (TlSortItem){ tl_sort_key_from_int (tl_vector_row (&self->changes, Change, i)->operand.time), i };
  tl_sort (order, self->changes.len);

  for (guint32 i = 0; i < self->changes.len; i++)
    {
      Change *change = tl_vector_at (&self->changes, order[i].row);
      guint32 next_frame =
          change->series->clears_every_frame
              ? tl_rows_count_below (frames, offsetof (TlFrame, start), change->operand.time + 1)
              : frames.len;

      clear_if_due (NULL, change->series, &change->operand.time);
      apply (change);
      if (next_frame < frames.len)
        change->series->next_clear = tl_rows_get (frames, TlFrame, next_frame)->start;
    }

  g_hash_table_foreach (self->series, clear_if_due, &trace->last);
}

static void
counters_init (gpointer state)
{
  Counters *self = state;

  self->series = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->changes = TL_VECTOR_INIT (Change);
}

static void
counters_clear (gpointer state)
{
  Counters *self = state;

  g_hash_table_unref (self->series);
  tl_vector_clear (&self->changes);
}

static const TlUtraceRoute routes[] = {
  { "Counters.Spec", on_counter_spec },
  { "Counters.SetValueInt", on_counter_value },
  { "Counters.SetValueFloat", on_counter_value },
  { "Stats.Spec", on_stat_spec },
  { "Stats.EventBatch", on_stat_batch },
  { "Stats.EventBatch2", on_stat_batch },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_counters_analyzer = { sizeof (Counters), routes, .init = counters_init,
                                                       .flush = counters_flush, .clear = counters_clear };
