/* CPU scopes: batches of begins and ends in three encodings, and the scoped events of the Cpu logger. */

#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-backlog.h"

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

static void
read_batch (Cpu *self, const TlUtraceEvent *event, guint version)
{
  TlUtraceSession *session = self->session;
  TlUtraceThread *thread = tl_utrace_session_get_thread (session, event);
  TlUtraceScopes *scopes = get_scopes (self, thread);
  TlUtraceBatch batch = { tl_utrace_bytes (event, KEY_Data), version };
  guint64 cycle = tl_utrace_batch_peek_cycle (batch);

  if (thread->has_ended || !tl_cursor_more (&batch.unread))
    return;

  tl_utrace_session_start_clock (session, cycle);
  if (cycle - session->start_cycle <= session->max_cycles)
    session->present = MAX (session->present, tl_utrace_session_convert (session, cycle));
  tl_utrace_backlog_add_batch (self->session->backlog, scopes, batch);
}

/* The backlog must be finished. */
static void
close_scopes (Cpu *self, TlUtraceScopes *scopes, TlTime time, gboolean finished)
{
  scopes->diagnostics.position = self->session->trace->diagnostics.position;
  tl_utrace_scopes_close_all (scopes, time, finished);
  tl_utrace_scopes_update_trace (scopes);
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
  tl_utrace_backlog_finish (self->session->backlog);
  close_scopes (self, scopes, scopes->time, TRUE);
}

static void
on_end_thread (gpointer state, const TlUtraceEvent *event)
{
  Cpu *self = state;
  TlUtraceThread *thread = tl_utrace_session_get_thread (self->session, event);

  if (thread->scopes == NULL)
    return;

  tl_utrace_backlog_finish (self->session->backlog);
  close_scopes (self, thread->scopes,
                tl_utrace_uint (event, KEY_Cycle) != 0 ? tl_utrace_session_event_time (self->session, event)
                                                       : thread->scopes->time,
                TRUE);
  thread->has_ended = TRUE;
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

  tl_utrace_backlog_enter_marker (self->session->backlog,
                                  get_scopes (self, tl_utrace_session_find_thread (session, event->stream)),
                                  tl_utrace_session_time (session, event->scope_cycle), timer);
}

static void
on_marker_leave (gpointer state, const TlUtraceLeave *leave)
{
  Cpu *self = state;

  if (leave->was_timed)
    tl_utrace_backlog_leave_marker (
        self->session->backlog,
        get_scopes (self, tl_utrace_session_find_thread (self->session, leave->thread)),
        leave->has_cycle ? tl_utrace_session_time (self->session, leave->cycle) : TL_TIME_OPEN);
}

/* An id can be declared again, and the batches before that keep its old meaning. */
static TlUtraceTimers *
edit_timers (Cpu *self, gboolean is_new_id)
{
  if (is_new_id)
    tl_utrace_backlog_finish_round (self->session->backlog);
  else
    tl_utrace_backlog_finish (self->session->backlog);
  return &self->timers;
}

/* Even a new spec waits for the batches before it, so that labels are numbered in the order of the file. */
static void
on_spec (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_spec (edit_timers (state, FALSE), event);
}

static void
on_metadata_spec (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_formatted_spec (edit_timers (state, FALSE), event, KEY_Id, KEY_Name);
}

static void
on_metadata (gpointer state, const TlUtraceEvent *event)
{
  Cpu *self = state;
  TlUtraceTimer known = tl_utrace_timers_find_metadata (&self->timers, tl_utrace_uint (event, KEY_Id));

  tl_utrace_timers_add_metadata (edit_timers (self, known.label == TL_UTRACE_NO_LABEL), event);
}

/* The ends of the scopes that are open may be among what was lost. */
static void
cpu_loss (gpointer state, TlUtraceThread *thread)
{
  Cpu *self = state;
  TlUtraceScopes *scopes = thread->scopes;

  if (scopes == NULL)
    return;

  tl_utrace_backlog_finish (self->session->backlog);
  close_scopes (self, scopes, TL_TIME_MIN, FALSE);
  if (scopes->time != TL_TIME_MIN && !thread->has_ended)
    tl_gaps_open (&scopes->gaps, scopes->track->trace, scopes->track->info->thread, scopes->time);
}

static void
cpu_flush (gpointer state, gboolean is_final)
{
  Cpu *self = state;

  tl_utrace_backlog_finish (self->session->backlog);
  if (!is_final)
    return;

  for (guint i = 0; i < self->all_scopes->len; i++)
    {
      tl_utrace_scopes_drain (g_ptr_array_index (self->all_scopes, i));
      tl_utrace_scopes_update_trace (g_ptr_array_index (self->all_scopes, i));
    }
  tl_utrace_timers_finish (&self->timers);
}

static void
cpu_init (gpointer state)
{
  Cpu *self = state;

  self->all_scopes = g_ptr_array_new_with_free_func ((GDestroyNotify) tl_utrace_scopes_free);
  tl_utrace_timers_init (&self->timers, self->session, "cpu");
  self->session->backlog = tl_utrace_backlog_new (&self->timers);
}

static void
cpu_clear (gpointer state)
{
  Cpu *self = state;

  tl_utrace_backlog_free (self->session->backlog);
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
