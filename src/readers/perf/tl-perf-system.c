#include "readers/perf/tl-perf-system.h"

#include <glib/gi18n.h>

#define RECORD_KSYMBOL 17
#define RECORD_CALLCHAIN_DEFERRED 22
#define MISC_SYNTHESIZED_FORK (1 << 13)
/* What a sample takes in a recording without times. */
#define NOMINAL_STEP 1000000
/* perf record --off-cpu gives times from here on to the samples that sum up the short waits of the whole run.
 */
#define FIRST_TIMELESS (G_MAXUINT64 << 32)

const TlAnomaly tl_perf_bad_record = { "damaged-record", TL_SEVERITY_DAMAGE,
                                       N_ ("Records were left out because they are malformed") };

static const TlAnomaly too_many_threads = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Samples count for the wrong thread, because there are more than 65535")
};
static const TlAnomaly no_times = {
  "no-times", TL_SEVERITY_ADVICE,
  N_ ("The samples have no times, so the timeline shows only their order. Add -T to perf record")
};
static const TlAnomaly no_unwinding = {
  "unsupported-unwinding", TL_SEVERITY_ADVICE,
  N_ ("Stack copies can be unwound only for x86 and AArch64. Record with --call-graph fp")
};

static const TlAnomaly one_sided_switches = { "one-sided-switches", TL_SEVERITY_ADVICE,
                                              N_ ("The recording says when its threads stop, but not when "
                                                  "they run again. Add --switch-events to perf record") };

typedef struct _Thread Thread;

struct _Thread
{
  guint32 tid;
  guint32 index; /* in the model, or TL_NO_ROW until it has a sample */
  TlText command;
  Thread *leader;

  /* Of a leader. */
  guint32 space;
  guint32 process; /* in the model, or 0 until it has a sample or is seen to start */
  guint n_shown;
};

void
tl_perf_system_init (TlPerfSystem *self, TlTrace *trace, const TlPerfEvents *events)
{
  *self = (TlPerfSystem){ trace, events, .threads = TL_VECTOR_INIT (Thread),
                          .last_counts = TL_VECTOR_INIT (guint64) };
  tl_pool_init (&self->counters);
  tl_scheduler_init (&self->scheduler, trace);
  tl_perf_stacks_init (&self->stacks, trace);
  tl_perf_modules_init (&self->modules, trace);
}

void
tl_perf_system_clear (TlPerfSystem *self)
{
  tl_vector_clear (&self->threads);
  tl_id_map_clear (&self->threads_by_tid);
  tl_perf_modules_clear (&self->modules);
  tl_perf_stacks_clear (&self->stacks);
  tl_pool_clear (&self->counters);
  tl_scheduler_clear (&self->scheduler);
  tl_vector_clear (&self->last_counts);
}

static Thread *get_thread (TlPerfSystem *self, guint32 pid, guint32 tid);

static Thread *
add_thread (TlPerfSystem *self, guint32 pid, guint32 tid)
{
  Thread *thread = tl_vector_append (&self->threads);

  tl_id_map_insert (&self->threads_by_tid, tid, self->threads.len);
  thread->tid = tid;
  thread->index = TL_NO_ROW;
  thread->command = tid == 0 ? tl_trace_add_text (self->trace, "swapper") : 0;
  thread->leader = pid != tid ? get_thread (self, pid, pid)->leader : thread;
  return thread;
}

static Thread *
get_thread (TlPerfSystem *self, guint32 pid, guint32 tid)
{
  guint32 number = tl_id_map_lookup (&self->threads_by_tid, tid);

  return number != 0 ? tl_vector_at (&self->threads, number - 1) : add_thread (self, pid, tid);
}

/* perf itself calls a thread without a name ":" and its id. */
static TlText
get_command (TlPerfSystem *self, const Thread *thread)
{
  g_autofree char *number = thread->command == 0 ? g_strdup_printf (":%d", (gint32) thread->tid) : NULL;

  return number != NULL ? tl_trace_add_text (self->trace, number) : thread->command;
}

/* A thread and a process go by the last names that they had. */
static void
update_names (TlPerfSystem *self, const Thread *thread)
{
  TlTrace *trace = self->trace;
  const Thread *leader = thread->leader;

  if (thread->index != TL_NO_ROW)
    tl_trace_edit_thread (trace, thread->index)->name = tl_trace_get_text (trace, get_command (self, thread));
  if (leader->process != 0)
    tl_trace_name_process (trace, leader->process, leader->tid,
                           tl_trace_get_text (trace, get_command (self, leader)));
}

static TlProcess *
show_process (TlPerfSystem *self, Thread *leader)
{
  if (leader->process == 0)
    {
      leader->process = tl_trace_add_process (self->trace, leader->tid);
      update_names (self, leader);
    }
  return tl_trace_edit_process (self->trace, leader->process);
}

static void
show_thread (TlPerfSystem *self, Thread *thread)
{
  TlThread *shown;

  if (self->trace->threads.len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      thread->index = TL_MAX_THREADS - 1;
      return;
    }

  show_process (self, thread->leader)->is_group = ++thread->leader->n_shown > 1;
  thread->index = tl_trace_add_thread (self->trace, thread->tid);
  update_names (self, thread);
  shown = tl_trace_edit_thread (self->trace, thread->index);
  shown->system_id = thread->tid;
  shown->is_idle = thread->tid == 0;
  shown->process = thread->leader->process;
}

/* The records that perf makes up for processes that were already running have no time. */
static TlTime
read_task_time (TlPerfSystem *self, TlCursor *body)
{
  guint64 time = tl_cursor_u64 (body);

  return time != 0 && time < TL_TIME_MAX / 2 && tl_trace_can_reach (self->trace, (TlTime) time)
             ? (TlTime) time
             : TL_TIME_OPEN;
}

/* The model's row of a thread, which is added if need be. */
static guint32
get_row (TlPerfSystem *self, Thread *thread)
{
  if (thread->index == TL_NO_ROW)
    show_thread (self, thread);
  return thread->index;
}

/* The idle task stands for every processor at once, and a thread that has exited has no id left. */
static gboolean
can_schedule (const TlPerfSystem *self, const TlPerfSample *record, guint32 tid)
{
  return (gint32) tid > 0 && record->time != 0 && record->time < TL_TIME_MAX / 2
         && tl_trace_can_reach (self->trace, (TlTime) record->time);
}

static void
apply_switch (TlPerfSystem *self, guint16 misc, const TlPerfSample *record)
{
  guint32 row;

  if (!can_schedule (self, record, record->tid))
    return;

  row = get_row (self, get_thread (self, record->pid, record->tid));
  if (misc & PERF_RECORD_MISC_SWITCH_OUT)
    tl_scheduler_stop (&self->scheduler, (TlTime) record->time, row,
                       misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? TL_THREAD_RUNNABLE : TL_THREAD_SLEEPING);
  else
    tl_scheduler_run (&self->scheduler, (TlTime) record->time, row, record->cpu);
}

/* A program's first switch is not recorded, since recording starts with its exec. */
static void
schedule_exec (TlPerfSystem *self, guint16 misc, const TlPerfSample *record)
{
  if (self->events->has_switch_records && misc & PERF_RECORD_MISC_COMM_EXEC)
    apply_switch (self, 0, record);
}

static void
schedule_exit (TlPerfSystem *self, const TlPerfSample *record)
{
  const Thread *thread =
      can_schedule (self, record, record->tid) ? get_thread (self, record->pid, record->tid) : NULL;

  if (thread != NULL && thread->index != TL_NO_ROW)
    tl_scheduler_stop (&self->scheduler, (TlTime) record->time, thread->index, TL_THREAD_GONE);
}

static gboolean
apply_exit (TlPerfSystem *self, TlCursor body)
{
  guint32 pid = tl_cursor_u32 (&body), parent_pid = tl_cursor_u32 (&body), tid = tl_cursor_u32 (&body);
  const Thread *leader;
  TlProcess *process;

  tl_cursor_u32 (&body);
  if (body.failed)
    return FALSE;

  leader = get_thread (self, pid, pid)->leader;
  if (leader->process == 0)
    return TRUE;

  /* A process lasts until the last of its threads exits, which need not be its leader. */
  process = tl_trace_edit_process (self->trace, leader->process);
  if (process->end != TL_TIME_OPEN || tid == pid)
    process->end = read_task_time (self, &body);
  if (process->parent_id == TL_UNKNOWN_ID && parent_pid != pid)
    process->parent_id = parent_pid;
  return TRUE;
}

static gboolean
apply_name (TlPerfSystem *self, TlCursor body)
{
  guint32 pid = tl_cursor_u32 (&body), tid = tl_cursor_u32 (&body);
  const char *command = tl_cursor_string (&body);
  Thread *thread;

  if (body.failed)
    return FALSE;
  thread = get_thread (self, pid, tid);
  thread->command = tl_trace_add_text (self->trace, command);
  update_names (self, thread);
  return TRUE;
}

static gboolean
apply_fork (TlPerfSystem *self, guint16 misc, TlCursor body)
{
  guint32 pid = tl_cursor_u32 (&body), parent_pid = tl_cursor_u32 (&body);
  guint32 tid = tl_cursor_u32 (&body), parent_tid = tl_cursor_u32 (&body);
  const Thread *parent;
  Thread *child;

  if (body.failed || tid == parent_tid)
    return !body.failed;
  parent = get_thread (self, parent_pid, parent_tid);
  child = add_thread (self, pid, tid);
  child->command = parent->command;
  if (child->leader == child && !(misc & MISC_SYNTHESIZED_FORK))
    {
      TlProcess *process = show_process (self, child);

      child->space = parent->leader->space;
      process->parent_id = parent_pid;
      process->start = read_task_time (self, &body);
    }
  return TRUE;
}

static gboolean
apply_mapping (TlPerfSystem *self, guint32 type, guint16 misc, TlCursor body)
{
  gboolean is_kernels =
      type == RECORD_KSYMBOL || (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  TlMapping mapping;
  guint32 pid = 0, *space;

  if (type == RECORD_KSYMBOL
          ? !tl_perf_modules_read_kernel_symbol (&self->modules, body, &mapping)
          : !tl_perf_modules_read_mapping (&self->modules, type, misc, body, &pid, &mapping))
    return FALSE;
  space = is_kernels ? &self->kernel_space : &get_thread (self, pid, pid)->leader->space;
  mapping.previous = *space;
  *space = tl_trace_map (self->trace, &mapping);
  return TRUE;
}

gboolean
tl_perf_system_follows (guint32 type)
{
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == RECORD_KSYMBOL
         || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT
         || type == RECORD_CALLCHAIN_DEFERRED || type == PERF_RECORD_SWITCH
         || type == PERF_RECORD_SWITCH_CPU_WIDE;
}

gboolean
tl_perf_system_apply (TlPerfSystem *self, guint32 type, guint16 misc, const TlPerfSample *record)
{
  TlCursor body = record->chain;

  switch (type)
    {
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      apply_switch (self, misc, record);
      return TRUE;
    case PERF_RECORD_COMM:
      schedule_exec (self, misc, record);
      return apply_name (self, body);
    case PERF_RECORD_FORK:
      return apply_fork (self, misc, body);
    case PERF_RECORD_EXIT:
      schedule_exit (self, record);
      return apply_exit (self, body);
    case RECORD_CALLCHAIN_DEFERRED:
      return tl_perf_stacks_complete (&self->stacks, body);
    default:
      return apply_mapping (self, type, misc, body);
    }
}

static TlTime
get_time (TlPerfSystem *self, const TlPerfSample *sample)
{
  TlTrace *trace = self->trace;
  TlTime time = (TlTime) MIN (sample->time, G_MAXINT64 / 2);

  if (!(sample->event->sample_type & PERF_SAMPLE_TIME))
    {
      if (trace->samples.len == 0)
        tl_trace_report (trace, &no_times);
      time = trace->samples.len > 0 ? trace->last + NOMINAL_STEP : 0;
    }
  if (tl_trace_can_reach (trace, time))
    return time;
  if (sample->time >= FIRST_TIMELESS && sample->event->is_bpf_output)
    {
      TlSampleEvent *event = tl_trace_edit_sample_event (trace, sample->event->index);

      event->n_timeless++;
      event->weighs_time = TRUE;
    }
  else
    tl_trace_report (trace, &tl_impossible_time);
  return trace->samples.len > 0 ? trace->last : 0;
}

static void
keep_stack_copy (TlPerfSystem *self, const Thread *thread, guint mode, const TlPerfSample *sample)
{
  TlStackCopy copy = { .sample = self->trace->samples.len - 1,
                       .space = thread->leader->space,
                       .process = thread->leader->tid,
                       .is_sampled = mode == PERF_RECORD_MISC_USER,
                       .stack = sample->stack };

  if (tl_perf_read_registers (self->architecture, sample, &copy))
    tl_trace_add_row (self->trace, &tl_stack_copies_table, &copy);
  else
    tl_trace_report (self->trace, &no_unwinding);
}

/* Adds @sample to the model as one of @event, which is another than its own in a group. */
static void
add_sample (TlPerfSystem *self, guint mode, const TlPerfSample *sample, const TlPerfEvent *event,
            guint64 weight)
{
  Thread *thread = get_thread (self, sample->pid, sample->tid);
  TlPerfPlace place = { .kernel_space = self->kernel_space,
                        .user_space = thread->leader->space,
                        .process = thread->leader->tid,
                        .mode = mode };
  TlSample *added;

  added = tl_trace_add_sample (
      self->trace, &(TlSampleContext){ get_command (self, thread), get_row (self, thread), event->index },
      get_time (self, sample), weight);
  added->pc = sample->pc;
  if (tl_perf_stacks_fill (&self->stacks, &place, sample, self->trace->samples.len - 1)
      == TL_PERF_STACK_IS_COPIED)
    keep_stack_copy (self, thread, mode, sample);
}

/* A tracepoint names a thread only by its id, so one that no record has announced counts as a process. */
static guint32
get_named_row (TlPerfSystem *self, const TlPerfSchedulerEvent *event)
{
  Thread *thread = get_thread (self, event->tid, event->tid);

  if (thread->command == 0)
    thread->command = tl_trace_add_text_span (self->trace, event->name);
  return get_row (self, thread);
}

/* The sample that was added last has the stack in which its thread will wait. */
static void
note_waiting_stack (TlPerfSystem *self, guint32 n_copies_before)
{
  const TlSample *added = tl_vector_at (&self->trace->samples, self->trace->samples.len - 1);

  tl_scheduler_note_stack (&self->scheduler, tl_vector_at (&self->trace->sample_contexts, added->context),
                           added,
                           self->trace->stack_copies.len > n_copies_before ? n_copies_before : TL_NO_ROW);
}

static void
follow_scheduler (TlPerfSystem *self, const TlPerfSample *sample, guint32 n_copies_before)
{
  TlPerfSchedulerEvent event = tl_perf_tracepoints_parse (&self->tracepoints, sample);
  gboolean has_thread = can_schedule (self, sample, sample->tid),
           has_other = can_schedule (self, sample, event.tid);
  guint32 own = has_thread ? get_row (self, get_thread (self, sample->pid, sample->tid)) : TL_ANY_THREAD;
  TlTime time = (TlTime) sample->time;

  self->is_system_wide |= event.kind == TL_TRACEPOINT_SWITCH && sample->tid == 0;
  if (!self->events->has_switch_records && (!self->is_system_wide || sample->event->marks_switches))
    {
      tl_diagnostics_add (&self->trace->diagnostics, &one_sided_switches, event.kind == TL_TRACEPOINT_SWITCH);
      return;
    }

  if (has_thread && (event.kind == TL_TRACEPOINT_SWITCH || sample->event->marks_switches)
      && (tl_cursor_more (&sample->chain) || tl_cursor_more (&sample->stack)))
    note_waiting_stack (self, n_copies_before);

  if (event.kind == TL_TRACEPOINT_SWITCH)
    {
      if (has_thread)
        tl_scheduler_stop (&self->scheduler, time, own, tl_thread_state_from_linux (event.state));
      else
        tl_scheduler_vacate (&self->scheduler, time, sample->cpu);
      if (has_other && !self->events->has_switch_records)
        tl_scheduler_run (&self->scheduler, time, get_named_row (self, &event), sample->cpu);
    }
  else if (event.kind != TL_TRACEPOINT_OTHER && has_other
           && (self->is_system_wide || get_thread (self, event.tid, event.tid)->index != TL_NO_ROW))
    tl_scheduler_wake (&self->scheduler, time, get_named_row (self, &event),
                       event.is_in_interrupt ? TL_ANY_THREAD : own);
}

/* How far a counter has gone since the sample before. */
static guint64
take_difference (TlPerfSystem *self, const TlPerfSample *sample, TlPerfCount count)
{
  guint64 key[] = { count.id, sample->event->is_inherited ? sample->tid : 0 };
  guint32 counter = tl_pool_add (&self->counters, key, sizeof key);
  guint64 *last = counter > self->last_counts.len ? tl_vector_append (&self->last_counts)
                                                  : tl_vector_at (&self->last_counts, counter - 1);
  /* A new thread that reuses an id counts from 0 again. */
  guint64 difference = count.value >= *last ? count.value - *last : count.value;

  *last = count.value;
  return difference;
}

/* With the modifier S, one event's sample has the counts of its whole group. */
void
tl_perf_system_add_sample (TlPerfSystem *self, guint16 misc, const TlPerfSample *sample)
{
  guint mode = sample->is_in_program ? PERF_RECORD_MISC_USER : misc & PERF_RECORD_MISC_CPUMODE_MASK;
  guint64 n_counts = tl_perf_sample_get_n_counts (sample);

  if (n_counts == 0)
    {
      guint32 n_copies = self->trace->stack_copies.len;

      add_sample (self, mode, sample, sample->event, sample->period);
      if (sample->event->tracepoint != 0 || sample->event->marks_switches)
        follow_scheduler (self, sample, n_copies);
    }
  for (guint64 i = 0; i < n_counts; i++)
    {
      TlPerfCount count = tl_perf_events_get_count (self->events, sample, i);
      guint64 weight = take_difference (self, sample, count);

      if (count.event == NULL)
        tl_trace_report (self->trace, &tl_perf_bad_record);
      else if (weight > 0)
        add_sample (self, mode, sample, count.event, weight);
    }
}
