/* CPU scopes: batches of begins and ends in three encodings, and the scoped events of the Cpu logger. */

#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-scopes.h"

static const TlAnomaly bad_batch = { "damaged-cpu-batch", TL_SEVERITY_DAMAGE,
                                     N_ ("A batch of CPU scopes ends in the middle of a record") };
static const TlAnomaly untimed = {
  "untimed-scope", TL_SEVERITY_NOTE,
  N_ ("Scopes of the Cpu logger were left out because their place in time is unknown")
};

typedef struct
{
  TlUtraceSession *session;
  GPtrArray *all_scopes;
  TlUtraceTimers timers;
} Cpu;

static TlUtraceScopes *
get_scopes (Cpu *self, TlUtraceThread *thread)
{
  if (thread->scopes == NULL)
    {
      thread->scopes = tl_utrace_scopes_new (tl_trace_add_track (
          self->session->trace, &tl_scope_track_type, tl_utrace_session_show_thread (self->session, thread)));
      g_ptr_array_add (self->all_scopes, thread->scopes);
    }

  return thread->scopes;
}

/* A resume reopens the scopes that were open when the coroutine was suspended, but does not name them. */
static void
switch_coroutine (Cpu *self, TlUtraceScopes *scopes, TlTime time, gboolean is_resume, guint64 id,
                  guint64 depth)
{
  TlTrace *trace = self->session->trace;

  depth = MIN (depth, TL_MAX_DEPTH);

  if (is_resume)
    {
      TlUtraceTimer timer = { tl_utrace_timers_get_by_name (&self->timers, "Coroutine"),
                              tl_trace_add_arguments (
                                  trace, &(TlField){ "Id", TL_VALUE_UNSIGNED, .natural = id }, 1) };

      tl_utrace_scopes_merge_begin (scopes, time, timer);
      while (depth-- > 0)
        tl_utrace_scopes_begin (scopes, time, tl_utrace_timers_get_by_name (&self->timers, "<unknown>"));
    }
  else
    for (guint64 i = 0; i <= depth; i++)
      tl_utrace_scopes_end (scopes, time);
}

/* Writers give a whole cycle count at the start of a batch and differences after it, but not all restart
 * each batch, so the size of the value decides. */
static inline guint64
advance_cycle (TlUtraceSession *session, guint64 last, guint64 value)
{
  guint64 cycle = value < last ? value + last : value;

  if (G_LIKELY (cycle - session->start_cycle <= session->max_cycles))
    return cycle;
  if (cycle < session->start_cycle && cycle <= session->max_cycles)
    return cycle + session->start_cycle;

  tl_utrace_session_report_bad_time (session);
  return MAX (last, session->start_cycle);
}

static void
prepare_batch (TlUtraceSession *session, TlUtraceScopes *scopes, guint64 first_value)
{
  tl_utrace_session_start_clock (session, first_value);

  /* A whole count that is slightly behind is a clock that stepped back, not an enormous difference. */
  if (first_value >= session->start_cycle && first_value < scopes->cycle
      && scopes->cycle - first_value < first_value / 1024)
    scopes->cycle = first_value;
}

/* Takes records for as long as each is a plain begin or end, which nearly all are. This is where a load
 * spends its time, so all of its state is in locals that no store to a lane can alias. */
G_ALWAYS_INLINE static inline void
read_plain_records (Cpu *self, TlUtraceScopes *scopes, TlCursor *data, guint version, guint64 *last_cycle,
                    TlTime *last_time)
{
  const TlUtraceSession *session = self->session;
  const guint n_flags = version == 1 ? 1 : 2;
  const guint64 ns_per_cycle = session->ns_per_cycle;
  const TlTime limit =
      MIN (scopes->next_marker_time, session->trace->origin + (gint64) (session->max_cycles * ns_per_cycle));
  TlTrackStack stack = tl_track_stack_take (scopes->track);
  guint64 n_cycles = 0;
  TlCursor rest = *data;
  TlTime time = *last_time;

  if (ns_per_cycle == 0 || scopes->hidden->len > 0 || *last_cycle <= G_MAXUINT32
      || time != tl_utrace_session_convert (session, *last_cycle))
    return;

  for (TlCursor next = rest;; rest = next)
    {
      guint64 head = tl_cursor_leb (&next);
      guint64 step = head >> n_flags;
      TlTime now = time + (gint64) ((guint32) step * ns_per_cycle);

      if (G_UNLIKELY (next.failed || step > G_MAXUINT32 || now >= limit || (version > 1 && (head & 2))))
        break;

      if (head & 1)
        {
          guint64 id = tl_cursor_leb (&next);

          if (G_UNLIKELY (next.failed || stack.depth == stack.n_lanes || (version == 3 && (id & 1))))
            break;
          tl_track_stack_push (&stack, now,
                               tl_utrace_timers_get_by_spec (&self->timers, version == 3 ? id >> 1 : id));
        }
      else
        {
          if (G_UNLIKELY (stack.depth == 0 || stack.lanes[stack.depth - 1]->open_tag != TL_UTRACE_FROM_BATCH))
            break;
          tl_track_stack_pop (&stack, now);
        }
      n_cycles += step;
      time = now;
    }

  tl_track_stack_put_back (&stack, scopes->track);
  *last_cycle += n_cycles;
  *last_time = time;
  *data = rest;
}

/* Always inlined, so that each version gets a loop of its own. */
G_ALWAYS_INLINE static inline void
read_batch (Cpu *self, const TlUtraceEvent *event, guint version)
{
  TlUtraceSession *session = self->session;
  TlUtraceScopes *scopes = get_scopes (self, tl_utrace_session_get_thread (session, event));
  TlCursor data = tl_utrace_bytes (event, KEY_Data);
  TlCursor first = data;
  guint n_flags = version == 1 ? 1 : 2;
  TlTime time = scopes->time;
  guint64 cycle;

  if (scopes->has_ended || !tl_cursor_more (&data))
    return;

  prepare_batch (session, scopes, tl_cursor_leb (&first) >> n_flags);
  cycle = scopes->cycle;

  while (tl_cursor_more (&data))
    {
      guint64 head = tl_cursor_leb (&data);
      gboolean is_coroutine = version > 1 && (head & 2);
      guint64 id = head & 1 ? tl_cursor_leb (&data) : 0;
      guint64 depth = is_coroutine ? tl_cursor_leb (&data) : 0;
      TlTime converted;

      if (G_UNLIKELY (data.failed))
        {
          tl_trace_report (session->trace, &bad_batch);
          break;
        }

      cycle = advance_cycle (session, cycle, head >> n_flags);
      converted = tl_utrace_session_convert (session, cycle);
      if (G_UNLIKELY (time == TL_TIME_MIN))
        tl_trace_reach (session->trace, converted);
      time = MAX (time, converted);
      if (G_UNLIKELY (scopes->gaps.open != NULL))
        tl_gaps_close (&scopes->gaps, time);

      if (G_UNLIKELY (is_coroutine))
        switch_coroutine (self, scopes, time, head & 1, id, depth);
      else if (!(head & 1))
        tl_utrace_scopes_end (scopes, time);
      else if (G_UNLIKELY (version == 3 && (id & 1)))
        tl_utrace_scopes_merge_begin (scopes, time,
                                      tl_utrace_timers_get_by_metadata (&self->timers, id >> 1));
      else
        tl_utrace_scopes_begin (scopes, time,
                                tl_utrace_timers_get_by_spec (&self->timers, version == 3 ? id >> 1 : id));

      read_plain_records (self, scopes, &data, version, &cycle, &time);
    }

  scopes->cycle = cycle;
  scopes->time = time;
  if (time != TL_TIME_MIN)
    tl_trace_reach (session->trace, time);
}

static void
on_batch_1 (gpointer state, const TlUtraceEvent *event)
{
  read_batch (state, event, 1);
}

static void
on_batch_2 (gpointer state, const TlUtraceEvent *event)
{
  read_batch (state, event, 2);
}

static void
on_batch_3 (gpointer state, const TlUtraceEvent *event)
{
  read_batch (state, event, 3);
}

static void
on_end_capture (gpointer state, const TlUtraceEvent *event)
{
  Cpu *self = state;
  TlUtraceScopes *scopes = get_scopes (self, tl_utrace_session_get_thread (self->session, event));

  on_batch_1 (self, event);
  tl_utrace_scopes_close_all (scopes, scopes->time, TRUE);
}

static void
on_end_thread (gpointer state, const TlUtraceEvent *event)
{
  Cpu *self = state;
  TlUtraceScopes *scopes = tl_utrace_session_get_thread (self->session, event)->scopes;

  if (scopes == NULL)
    return;

  tl_utrace_scopes_close_all (scopes,
                              tl_utrace_uint (event, KEY_Cycle) != 0
                                  ? tl_utrace_session_event_time (self->session, event)
                                  : scopes->time,
                              TRUE);
  scopes->has_ended = TRUE;
}

static void
on_marker_enter (gpointer state, const TlUtraceEvent *event)
{
  Cpu *self = state;
  TlUtraceSession *session = self->session;
  TlUtraceTimer timer = { 0 };
  TlField fields[TL_MAX_FIELDS];

  if (!event->has_scope_cycle)
    {
      if (event->is_scope)
        tl_trace_report (session->trace, &untimed);
      return;
    }

  timer.label = tl_utrace_timers_get_by_name (&self->timers, event->type->event_name);
  timer.arguments =
      tl_trace_add_arguments (session->trace, fields, tl_utrace_session_read_fields (session, event, fields));

  tl_utrace_scopes_enter_marker (get_scopes (self, tl_utrace_session_find_thread (session, event->stream)),
                                 tl_utrace_session_time (session, event->scope_cycle), timer);
}

static void
on_marker_leave (gpointer state, const TlUtraceLeave *leave)
{
  Cpu *self = state;

  if (leave->was_timed)
    tl_utrace_scopes_leave_marker (
        get_scopes (self, tl_utrace_session_find_thread (self->session, leave->thread)),
        leave->has_cycle ? tl_utrace_session_time (self->session, leave->cycle) : TL_TIME_OPEN);
}

static void
on_spec (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_spec (&((Cpu *) state)->timers, event);
}

static void
on_metadata_spec (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_formatted_spec (&((Cpu *) state)->timers, event, KEY_Id, KEY_Name);
}

static void
on_metadata (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_metadata (&((Cpu *) state)->timers, event);
}

/* The ends of the scopes that are open may be among what was lost. */
static void
cpu_loss (gpointer state, TlUtraceThread *thread)
{
  TlUtraceScopes *scopes = thread->scopes;

  if (scopes == NULL)
    return;

  tl_utrace_scopes_close_all (scopes, TL_TIME_MIN, FALSE);
  if (scopes->time != TL_TIME_MIN && !scopes->has_ended)
    tl_gaps_open (&scopes->gaps, scopes->track->trace, scopes->track->info->thread, scopes->time);
}

static void
cpu_flush (gpointer state, gboolean is_final)
{
  Cpu *self = state;

  if (!is_final)
    return;

  for (guint i = 0; i < self->all_scopes->len; i++)
    tl_utrace_scopes_drain (g_ptr_array_index (self->all_scopes, i));
  tl_utrace_timers_finish (&self->timers);
}

static void
cpu_init (gpointer state)
{
  Cpu *self = state;

  self->all_scopes = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_utrace_scopes_free);
  tl_utrace_timers_init (&self->timers, self->session, "cpu");
}

static void
cpu_clear (gpointer state)
{
  Cpu *self = state;

  g_ptr_array_unref (self->all_scopes);
  tl_utrace_timers_clear (&self->timers);
}

static const TlUtraceRoute routes[] = {
  { "CpuProfiler.EventSpec", on_spec },          { "CpuProfiler.MetadataSpec", on_metadata_spec },
  { "CpuProfiler.Metadata", on_metadata },       { "CpuProfiler.EventBatch", on_batch_1 },
  { "CpuProfiler.EventBatchV2", on_batch_2 },    { "CpuProfiler.EventBatchV3", on_batch_3 },
  { "CpuProfiler.EndCapture", on_end_capture },  { "CpuProfiler.EndThread", on_end_thread },
  { "Cpu.*", on_marker_enter, on_marker_leave }, { NULL },
};

const TlUtraceAnalyzer tl_utrace_cpu_analyzer = { sizeof (Cpu), routes,    cpu_init,
                                                  cpu_loss,     cpu_flush, cpu_clear };
