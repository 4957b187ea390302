/* Context switches and stack samples from Windows. One thread logs them for all others, by their system ids.
 */

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-scheduling.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

#define USUAL_INTERVAL 1000000

/* The threads of other processes have no stream. */
#define OBSERVED_THREAD ((guint64) 2 << 32)

static const TlAnomaly empty_sample = { "sample-without-stack", TL_SEVERITY_NOTE,
                                        N_ ("Stack samples were left out, because they have no addresses") };

typedef struct
{
  TlUtraceSession *session;
  TlScheduler scheduler;
  guint32 event;     /* its row plus one, or 0 */
  TlIdMap processes; /* the others, by id */
} Platform;

static guint32
get_thread (Platform *self, const TlUtraceEvent *event)
{
  TlUtraceSession *session = self->session;
  guint32 id = tl_utrace_uint (event, KEY_ThreadId),
          number = tl_id_map_lookup (&session->rows_by_system_id, id);
  TlUtraceThread *observed;

  if (number != 0)
    return number - 1;

  observed = tl_utrace_session_find_thread (session, id | OBSERVED_THREAD);
  if (observed->index == 0)
    {
      TlThread *thread;

      observed->index = tl_trace_add_thread (session->trace, id) + 1;
      thread = tl_trace_edit_thread (session->trace, observed->index - 1);
      thread->system_id = id;
      thread->group = tl_trace_intern (session->trace, "Other Threads");
      thread->sort_hint = G_MAXINT32;
    }

  return observed->index - 1;
}

static void
on_settings (gpointer state, const TlUtraceEvent *event)
{
  ((Platform *) state)->session->trace->source->sample_interval =
      (gint64) (guint32) tl_utrace_uint (event, KEY_SamplingInterval) * 1000;
}

/* Each is one finished run. Windows gives no reason for its end. */
static void
on_context_switch (gpointer state, const TlUtraceEvent *event)
{
  Platform *self = state;
  TlTime start = tl_utrace_session_time (self->session, tl_utrace_uint (event, KEY_StartTime));
  TlTime end = tl_utrace_session_time (self->session, tl_utrace_uint (event, KEY_EndTime));
  guint32 thread;

  if (tl_utrace_uint (event, KEY_ThreadId) == 0)
    return;

  thread = get_thread (self, event);
  tl_scheduler_run (&self->scheduler, start, thread, tl_utrace_uint (event, KEY_CoreNumber));
  tl_scheduler_stop (&self->scheduler, end, thread, TL_THREAD_OFF_CPU);
}

static void
on_stack_sample (gpointer state, const TlUtraceEvent *event)
{
  Platform *self = state;
  TlTrace *trace = self->session->trace;
  TlCursor addresses = tl_utrace_bytes (event, KEY_Addresses);
  TlTime time = tl_utrace_session_time (self->session, tl_utrace_uint (event, KEY_Time));
  guint32 stack = tl_utrace_modules_intern_sample (self->session->modules, addresses), thread;
  TlSample *sample;

  if (stack == 0)
    {
      tl_trace_report (trace, &empty_sample);
      return;
    }

  if (self->event == 0)
    self->event = 1
                  + tl_trace_add_row (trace, &tl_sample_events_table,
                                      &(TlSampleEvent){ "cpu-clock", .weighs_time = TRUE });
  if (trace->source->sample_interval == 0)
    trace->source->sample_interval = USUAL_INTERVAL;

  thread = get_thread (self, event);
  sample = tl_trace_add_sample (
      trace,
      &(TlSampleContext){ tl_trace_add_text (trace, tl_trace_edit_thread (trace, thread)->name), thread,
                          self->event - 1 },
      time, trace->source->sample_interval);
  sample->recorded = stack;
  sample->pc = tl_cursor_u64 (&addresses);
}

/* The name is the path of another process's program. */
static void
on_thread_name (gpointer state, const TlUtraceEvent *event)
{
  Platform *self = state;
  TlTrace *trace = self->session->trace;
  guint32 pid = tl_utrace_uint (event, KEY_ProcessId);
  const char *name = tl_text_get_basename (tl_utrace_session_get_text (self->session, event, KEY_Name, 0));
  TlThread *thread;

  if (tl_id_map_lookup (&self->session->rows_by_system_id, (guint32) tl_utrace_uint (event, KEY_ThreadId))
      != 0)
    return;

  if (tl_id_map_lookup (&self->processes, pid) == 0)
    tl_id_map_insert (&self->processes, pid, tl_trace_add_process (trace, pid));
  thread = tl_trace_edit_thread (trace, get_thread (self, event));
  thread->process = tl_id_map_lookup (&self->processes, pid);
  if (*name == '\0')
    return;

  thread->name = tl_trace_intern (trace, name);
  tl_trace_name_process (trace, thread->process, pid, thread->name);
}

static void
platform_flush (gpointer state, gboolean is_final)
{
  if (is_final)
    tl_scheduler_finish (&((Platform *) state)->scheduler);
}

static void
platform_init (gpointer state)
{
  Platform *self = state;

  tl_scheduler_init (&self->scheduler, self->session->trace);
}

static void
platform_clear (gpointer state)
{
  Platform *self = state;

  tl_scheduler_clear (&self->scheduler);
  tl_id_map_clear (&self->processes);
}

static const TlUtraceRoute routes[] = {
  { "PlatformEvent.Settings", on_settings },
  { "PlatformEvent.ContextSwitch", on_context_switch },
  { "PlatformEvent.StackSample", on_stack_sample },
  { "PlatformEvent.ThreadName", on_thread_name },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_platform_analyzer = { sizeof (Platform), routes, .init = platform_init,
                                                       .flush = platform_flush, .clear = platform_clear };
