/* GpuProfiler: whole frames of nested events up to UE 5.5, and from 5.6 the events of each queue.
 *
 * What nests goes on a track like a thread's. Work and waits go in the queue's custom track. */

#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"
#include "readers/intervals/tl-intervals.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-timers.h"

#define CATEGORY "gpu"

/* Keeps the ids of these tracks apart from those of threads. */
#define FIRST_TRACK_ID ((guint64) 1 << 31)

#define MAX_JUMP ((gint64) 3600 * 1000000000)

static const TlAnomaly bad_frame = { "damaged-gpu-frame", TL_SEVERITY_DAMAGE,
                                     N_ ("A GPU frame is malformed, so the rest of it is lost") };

typedef struct
{
  guint32 id;
  const char *type;
  TlStage nested;
  guint depth;
  TlTime nested_time; /* these two never go backwards */
  TlTime work_time;
  TlStagedOp work; /* open if it has a queue */
  guint32 frame;
  guint64 n_draws, n_primitives;
} Queue;

typedef struct
{
  TlUtraceSession *session;
  TlIntervals *intervals;
  TlUtraceTimers timers;
  GHashTable *queues;
  TlPacker packer;
} Gpu;

static Queue *
get_queue (Gpu *self, guint32 id)
{
  Queue *queue = g_hash_table_lookup (self->queues, GUINT_TO_POINTER (id));

  if (queue == NULL)
    {
      g_hash_table_insert (self->queues, GUINT_TO_POINTER (id), queue = g_new (Queue, 1));
      *queue = (Queue){ id, .nested_time = TL_TIME_MIN, .work_time = TL_TIME_MIN };
    }
  return queue;
}

static Queue *
get_event_queue (Gpu *self, const TlUtraceEvent *event)
{
  return get_queue (self, tl_utrace_uint (event, KEY_QueueId));
}

static guint
get_device (const Queue *queue)
{
  return queue->id >> 8 & 0xff;
}

static char *
dup_name (const Queue *queue, const char *separator, const char *before_index)
{
  return g_strdup_printf ("GPU%u%s%s%s%u", get_device (queue), separator,
                          queue->type != NULL ? queue->type : "Queue", before_index, queue->id >> 16 & 0xff);
}

static void
begin_nested (Gpu *self, Queue *queue, TlTime time, TlUtraceTimer timer)
{
  if (queue->nested == 0)
    queue->nested = tl_intervals_get_thread (self->intervals, TL_UNKNOWN_ID, FIRST_TRACK_ID | queue->id);
  queue->depth++;
  queue->nested_time = MAX (time, queue->nested_time);
  tl_intervals_begin (self->intervals, queue->nested, 0, queue->nested_time, timer.label, timer.arguments);
}

static void
end_nested (Gpu *self, Queue *queue, TlTime time)
{
  if (queue->depth == 0)
    return;
  queue->depth--;
  queue->nested_time = MAX (time, queue->nested_time);
  tl_intervals_end (self->intervals, queue->nested, 0, queue->nested_time, 0);
}

static void
on_event_spec (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;

  tl_utrace_timers_name (
      &self->timers, tl_utrace_uint (event, KEY_EventType),
      tl_trace_take_text (self->session->trace, tl_text_decode (tl_utrace_bytes (event, KEY_Name), 2)));
}

/* Its times are microseconds on the clock that cycles count, once the bias is added. */
static void
on_frame (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;
  TlUtraceSession *session = self->session;
  Queue *queue = get_queue (self, g_str_has_suffix (event->type->name, "2") << 8);
  guint64 microseconds =
      tl_utrace_uint (event, KEY_TimestampBase) + tl_utrace_uint (event, KEY_CalibrationBias);
  TlCursor data = tl_utrace_bytes (event, KEY_Data);

  tl_utrace_session_start_clock (session, 0);
  queue->type = "Graphics";
  while (tl_cursor_more (&data))
    {
      guint64 head = tl_cursor_leb (&data);
      guint32 type = head & 1 ? tl_cursor_u32 (&data) : 0;
      __int128 elapsed = (__int128) (microseconds += head >> 1) * 1000
                         - (__int128) session->start_cycle * 1000000000 / session->frequency;
      TlTime time = session->trace->origin + (gint64) CLAMP (elapsed, 0, TL_TIME_REACH);

      if (data.failed)
        tl_trace_report (session->trace, &bad_frame);
      if (data.failed || elapsed < 0)
        continue;
      if (queue->nested_time != TL_TIME_MIN && time - queue->nested_time > MAX_JUMP)
        time = queue->nested_time;
      if (head & 1)
        begin_nested (self, queue, time,
                      (TlUtraceTimer){ tl_utrace_timers_get_by_spec (&self->timers, type) });
      else
        end_nested (self, queue, time);
    }
  while (queue->depth > 0)
    end_nested (self, queue, queue->nested_time);
}

static void
on_queue_spec (gpointer state, const TlUtraceEvent *event)
{
  get_event_queue (state, event)->type =
      tl_utrace_session_get_text (((Gpu *) state)->session, event, KEY_TypeString, 0);
}

static void
on_breadcrumb_spec (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_timers_add_formatted_spec (&((Gpu *) state)->timers, event, KEY_SpecId, KEY_StaticName);
}

static TlTime
get_time (Gpu *self, const TlUtraceEvent *event, TlUtraceKey key)
{
  return tl_utrace_session_time (self->session, tl_utrace_uint (event, key));
}

static void
on_begin_breadcrumb (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;

  if (tl_utrace_uint (event, KEY_GPUTimestampTOP) != 0)
    begin_nested (self, get_event_queue (self, event), get_time (self, event, KEY_GPUTimestampTOP),
                  tl_utrace_timers_get_by_values (&self->timers, event));
}

static void
on_end_breadcrumb (gpointer state, const TlUtraceEvent *event)
{
  if (tl_utrace_uint (event, KEY_GPUTimestampBOP) != 0)
    end_nested (state, get_event_queue (state, event), get_time (state, event, KEY_GPUTimestampBOP));
}

static TlStage
get_queue_stage (Gpu *self, const Queue *queue)
{
  g_autofree char *name = dup_name (queue, "-", "");
  TlStage stage = tl_intervals_get_queue (self->intervals, TL_UNKNOWN_ID, get_device (queue), queue->id);

  tl_intervals_name_track (self->intervals, stage,
                           tl_trace_take_text (self->session->trace, g_strconcat (name, " Work", NULL)));
  return stage;
}

static TlInterval
begin_work (Gpu *self, Queue *queue, const char *name, TlTime time)
{
  tl_packer_add_int (&self->packer, tl_trace_add_text_span (self->packer.trace, tl_cursor_for_text ("Frame")),
                     queue->frame);
  return (TlInterval){ queue->work_time = MAX (time, queue->work_time), TL_TIME_OPEN,
                       tl_intervals_get_label (self->intervals, tl_cursor_for_text (name),
                                               tl_cursor_for_text (CATEGORY)),
                       tl_packer_finish (&self->packer) };
}

static void
on_begin_work (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;
  Queue *queue = get_event_queue (self, event);

  if (queue->work.queue != 0)
    tl_intervals_add_gpu_op (self->intervals, &queue->work);
  queue->work = (TlStagedOp){
    begin_work (self, queue, "GpuWork", get_time (self, event, KEY_GPUTimestampTOP)),
    get_queue_stage (self, queue), .bytes = TL_UNKNOWN_ID,
    .submitted = tl_utrace_uint (event, KEY_CPUTimestamp) != 0 ? get_time (self, event, KEY_CPUTimestamp) : 0
  };
}

static void
on_end_work (gpointer state, const TlUtraceEvent *event)
{
  Queue *queue = get_event_queue (state, event);
  TlTime time = get_time (state, event, KEY_GPUTimestampBOP);

  if (queue->work.queue == 0)
    return;
  queue->work.interval.end = queue->work_time = MAX (time, queue->work_time);
  tl_intervals_add_gpu_op (((Gpu *) state)->intervals, &queue->work);
  queue->work.queue = 0;
}

static void
on_wait (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;
  Queue *queue = get_event_queue (self, event);
  TlInterval wait = begin_work (self, queue, "GpuWait", get_time (self, event, KEY_StartTime));
  TlTime end = get_time (self, event, KEY_EndTime);

  wait.end = queue->work_time = MAX (end, queue->work_time);
  tl_intervals_add (self->intervals, get_queue_stage (self, queue), wait);
}

static void
on_stats (gpointer state, const TlUtraceEvent *event)
{
  Queue *queue = get_event_queue (state, event);

  queue->n_draws += tl_utrace_uint (event, KEY_NumDraws);
  queue->n_primitives += tl_utrace_uint (event, KEY_NumPrimitives);
}

static void
on_frame_boundary (gpointer state, const TlUtraceEvent *event)
{
  Gpu *self = state;
  TlTrace *trace = self->session->trace;
  Queue *queue = get_event_queue (self, event);
  g_autofree char *name = dup_name (queue, "_", "_");
  TlTime time = MAX (queue->work_time, queue->nested_time);

  if (time != TL_TIME_MIN)
    {
      tl_intervals_add_value (self->intervals,
                              tl_trace_take_text (trace, g_strconcat ("NumDraws_", name, NULL)), time,
                              (double) queue->n_draws);
      tl_intervals_add_value (self->intervals,
                              tl_trace_take_text (trace, g_strconcat ("NumPrimitives_", name, NULL)), time,
                              (double) queue->n_primitives);
    }
  queue->n_draws = queue->n_primitives = 0;
  queue->frame = tl_utrace_uint (event, KEY_FrameNumber);
}

static void
finish_queue (gpointer id, gpointer data, gpointer state)
{
  Gpu *self = state;
  const Queue *queue = data;
  TlThread *track = tl_intervals_edit_thread (self->intervals, queue->nested);

  if (queue->work.queue != 0)
    tl_intervals_add_gpu_op (self->intervals, &queue->work);
  if (track == NULL)
    return;
  track->name = tl_trace_take_text (self->session->trace, dup_name (queue, "-", ""));
  track->group = tl_trace_take_text (self->session->trace, g_strdup_printf ("GPU %u", get_device (queue)));
}

static void
gpu_flush (gpointer state, gboolean is_final)
{
  Gpu *self = state;

  if (!is_final || g_hash_table_size (self->queues) == 0)
    return;
  tl_utrace_timers_finish (&self->timers);
  g_hash_table_foreach (self->queues, finish_queue, self);
  tl_intervals_finish (self->intervals);
}

static void
gpu_init (gpointer state)
{
  Gpu *self = state;

  self->intervals = tl_intervals_new (self->session->trace, FALSE);
  self->queues = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->packer.trace = self->session->trace;
  tl_utrace_timers_init (&self->timers, self->session, CATEGORY);
}

static void
gpu_clear (gpointer state)
{
  Gpu *self = state;

  tl_intervals_free (self->intervals);
  g_hash_table_unref (self->queues);
  tl_utrace_timers_clear (&self->timers);
}

static const TlUtraceRoute routes[] = {
  { "GpuProfiler.EventSpec", on_event_spec },
  { "GpuProfiler.Frame", on_frame },
  { "GpuProfiler.Frame2", on_frame },
  { "GpuProfiler.QueueSpec", on_queue_spec },
  { "GpuProfiler.EventBreadcrumbSpec", on_breadcrumb_spec },
  { "GpuProfiler.EventBeginBreadcrumb", on_begin_breadcrumb },
  { "GpuProfiler.EventEndBreadcrumb", on_end_breadcrumb },
  { "GpuProfiler.EventBeginWork", on_begin_work },
  { "GpuProfiler.EventEndWork", on_end_work },
  { "GpuProfiler.EventWait", on_wait },
  { "GpuProfiler.EventStats", on_stats },
  { "GpuProfiler.EventFrameBoundary", on_frame_boundary },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_gpu_analyzer = { sizeof (Gpu), routes, .init = gpu_init, .flush = gpu_flush,
                                                  .clear = gpu_clear };
