#include "model/tl-scheduling.h"

#include <glib/gi18n.h>

/* Bits of Linux's prev_state. */
#define LINUX_UNINTERRUPTIBLE 0x02
#define LINUX_EXITING 0x30
#define LINUX_ANY_SLEEP 0xff

static const TlAnomaly out_of_order = {
  "switches-out-of-order", TL_SEVERITY_NOTE,
  N_ ("Context switches are earlier than the ones before them, and were moved later")
};
static const TlAnomaly missed = {
  "missing-switches", TL_SEVERITY_NOTE,
  N_ ("Context switches are missing, so some threads seem to run for longer than they did")
};

static const TlFieldInfo state_fields[] = {
  TL_FIELD (TlThreadState, kind, TL_TYPE_NUMBER),
  TL_FIELD (TlThreadState, cpu, TL_TYPE_NUMBER),
  TL_FIELD (TlThreadState, waker, TL_TYPE_ROW, &tl_threads_table),
  { NULL },
};

const TlTableInfo tl_thread_states_table = { TL_TABLE (thread_states, TlThreadState), state_fields,
                                             .has_none_row = TRUE };

static const char *const titles[] = { N_ ("Running"), N_ ("Runnable"), N_ ("Sleeping"), N_ ("Blocked"),
                                      N_ ("Off CPU") };

static char *
dup_state_name (const TlSnapshot *snapshot, guint32 row)
{
  return g_strdup (_ (titles[tl_rows_get (snapshot->thread_states, TlThreadState, row)->kind]));
}

static TlSliceLook
get_thread_look (const TlSnapshot *snapshot, guint32 thread)
{
  return (TlSliceLook){ tl_snapshot_get_thread (snapshot, thread)->name };
}

static char *
dup_thread_name (const TlSnapshot *snapshot, guint32 thread)
{
  return g_strdup (tl_snapshot_get_thread (snapshot, thread)->name);
}

const TlTrackType tl_thread_state_track_type = { N_ ("State"), N_ ("Thread state"), TL_LAYOUT_PACKED,
                                                 &tl_thread_states_table, .dup_name = dup_state_name };
const TlTrackType tl_absence_track_type = { N_ ("Off CPU"), N_ ("Time off the CPU"), TL_LAYOUT_PACKED,
                                            &tl_samples_table };
const TlTrackType tl_cpu_track_type = {
  N_ ("CPUs"),       N_ ("Time on a CPU"),        TL_LAYOUT_PACKED,
  &tl_threads_table, .dup_name = dup_thread_name, .get_look = get_thread_look
};

typedef struct
{
  TlLane *lane;     /* NULL at first, and past the limit on lanes */
  TlLane *absences; /* likewise */
  gboolean is_known;
  TlThreadState state;
  TlTime since;   /* of the state */
  TlTime left_at; /* when it last left a processor */
  gboolean has_left;

  gboolean has_stack;
  TlSampleContext context;
  guint64 pc;
  guint32 stack;
  gboolean is_cut;
  guint32 copy;
} Thread;

typedef struct
{
  TlLane *lane;
  guint32 occupant; /* a thread plus one, or 0 */
} Cpu;

guint32
tl_snapshot_find_absence (const TlSnapshot *snapshot, guint32 thread, TlTime time)
{
  guint32 track = snapshot->thread_tracks[thread].absences;
  TlSlice slice = { TL_TIME_MAX };

  if (track != TL_NO_TRACK && tl_snapshot_get_track (snapshot, track)->n_lanes > 0)
    {
      const TlLaneView *lane = tl_snapshot_get_track (snapshot, track)->lanes;

      slice = tl_lane_view_get (lane, tl_lane_view_seek (lane, time + 1));
    }

  return slice.start <= time ? tl_slice_get_item (&slice) : TL_NO_ROW;
}

TlThreadStateKind
tl_thread_state_from_linux (guint64 state)
{
  if ((state & LINUX_ANY_SLEEP) == 0)
    return TL_THREAD_RUNNABLE;
  if (state & LINUX_EXITING)
    return TL_THREAD_GONE;

  return (state & LINUX_ANY_SLEEP) == LINUX_UNINTERRUPTIBLE ? TL_THREAD_BLOCKED : TL_THREAD_SLEEPING;
}

void
tl_scheduler_init (TlScheduler *self, TlTrace *trace)
{
  *self = (TlScheduler){ trace, TL_VECTOR_INIT (Thread), TL_VECTOR_INIT (Cpu) };
}

void
tl_scheduler_clear (TlScheduler *self)
{
  tl_vector_clear (&self->threads);
  tl_vector_clear (&self->cpus);
}

static gpointer
provide (TlVector *rows, guint32 index)
{
  while (G_UNLIKELY (rows->len <= index))
    tl_vector_append (rows);
  return tl_vector_at (rows, index);
}

static guint32
intern_state (TlScheduler *self, TlThreadState state)
{
  guint slot = (state.kind + 5 * state.cpu + 41 * state.waker) % G_N_ELEMENTS (self->recent);

  if (self->recent[slot].row == 0 || memcmp (&self->recent[slot].state, &state, sizeof state) != 0)
    {
      self->recent[slot].state = state;
      self->recent[slot].row = tl_trace_intern_row (self->trace, &tl_thread_states_table, &state);
    }

  return self->recent[slot].row;
}

static gboolean
is_in (const Thread *thread, TlThreadStateKind kind)
{
  return thread->is_known && thread->state.kind == kind;
}

/* Returns the time, which is held back from going backwards. */
static TlTime
change_state (TlScheduler *self, guint32 index, TlTime time, TlThreadState state)
{
  Thread *thread = provide (&self->threads, index);

  if (G_UNLIKELY (!thread->is_known))
    thread->lane = tl_track_add_lane (tl_trace_add_track (self->trace, &tl_thread_state_track_type, index));
  else if (G_UNLIKELY (time < thread->since))
    {
      tl_trace_report (self->trace, &out_of_order);
      time = thread->since;
    }

  if (is_in (thread, TL_THREAD_RUNNING) && thread->state.cpu != TL_NO_CPU)
    {
      Cpu *cpu = tl_vector_at (&self->cpus, thread->state.cpu);

      tl_track_close (cpu->lane, time, TRUE);
      cpu->occupant = 0;
    }
  if (thread->lane != NULL && thread->lane->is_open)
    tl_lane_end (thread->lane, time);
  if (thread->lane != NULL && state.kind != TL_THREAD_GONE)
    tl_lane_begin (thread->lane, time, intern_state (self, state));
  if (!thread->is_known || thread->state.kind == TL_THREAD_RUNNING)
    thread->left_at = time;
  thread->has_left |= thread->is_known || state.kind != TL_THREAD_RUNNABLE;

  thread->is_known = TRUE;
  thread->state = state;
  thread->since = time;
  tl_trace_reach (self->trace, time);
  if (!self->trace->has_own_origin)
    self->trace->origin = self->trace->first;
  return time;
}

static void
add_off_cpu_sample (TlScheduler *self, Thread *thread, TlTime end)
{
  TlTrace *trace = self->trace;
  TlSample *sample;

  if (self->off_cpu_event == 0)
    self->off_cpu_event = 1
                          + tl_trace_add_row (trace, &tl_sample_events_table,
                                              &(TlSampleEvent){ tl_trace_intern (trace, TL_OFF_CPU_EVENT),
                                                                .weighs_time = TRUE, .is_derived = TRUE });

  thread->context.event = self->off_cpu_event - 1;
  sample = tl_trace_add_sample (trace, &thread->context, thread->left_at, MAX (end - thread->left_at, 0));
  sample->pc = thread->pc;
  sample->recorded = thread->stack;
  sample->is_cut = thread->is_cut;
  if (thread->absences == NULL && trace->n_lanes < TL_MAX_LANES)
    thread->absences =
        tl_track_add_lane (tl_trace_add_track (trace, &tl_absence_track_type, thread->context.thread));
  if (thread->absences != NULL)
    tl_lane_append (thread->absences, thread->left_at, end, trace->samples.len - 1);

  if (thread->copy != TL_NO_ROW)
    {
      TlStackCopy copy = *tl_vector_row (&trace->stack_copies, TlStackCopy, thread->copy);

      copy.sample = trace->samples.len - 1;
      tl_trace_add_row (trace, &tl_stack_copies_table, &copy);
    }
}

static void
end_absence (TlScheduler *self, Thread *thread, TlTime time)
{
  if (thread->has_left && !is_in (thread, TL_THREAD_RUNNING) && !is_in (thread, TL_THREAD_GONE))
    {
      if (thread->has_stack)
        add_off_cpu_sample (self, thread, time);
      else
        self->n_without_stack++;
    }
  thread->has_stack = FALSE;
}

gboolean
tl_scheduler_knows (const TlScheduler *self, guint32 thread)
{
  return thread < self->threads.len && tl_vector_row (&self->threads, Thread, thread)->is_known;
}

static Cpu *
get_cpu (TlScheduler *self, guint32 number)
{
  Cpu *cpu = provide (&self->cpus, number);

  if (G_UNLIKELY (cpu->lane == NULL) && self->trace->n_lanes < TL_MAX_LANES)
    {
      TlTrack *track = tl_trace_add_track (self->trace, &tl_cpu_track_type, TL_ANY_THREAD);

      track->info->name = tl_trace_take_text (self->trace, g_strdup_printf ("CPU %u", number));
      track->info->device = number;

      cpu->lane = tl_track_add_lane (track);
    }

  return cpu;
}

void
tl_scheduler_run (TlScheduler *self, TlTime time, guint32 index, guint32 number)
{
  Thread *thread = provide (&self->threads, index);
  Cpu *cpu = number < TL_MAX_CPUS ? get_cpu (self, number) : NULL;

  if (is_in (thread, TL_THREAD_RUNNING) && (cpu == NULL || cpu->occupant == index + 1))
    return;

  if (G_UNLIKELY (cpu != NULL && cpu->occupant != 0))
    {
      tl_trace_report (self->trace, &missed);
      tl_scheduler_stop (self, time, cpu->occupant - 1, TL_THREAD_OFF_CPU);
    }

  end_absence (self, thread, time);
  time = change_state (self, index, time,
                       (TlThreadState){ TL_THREAD_RUNNING, cpu != NULL ? number : TL_NO_CPU, TL_ANY_THREAD });
  if (cpu == NULL)
    return;

  cpu->occupant = index + 1;
  if (cpu->lane != NULL)
    tl_lane_begin (cpu->lane, MAX (time, tl_lane_get_end (cpu->lane)), index);
}

void
tl_scheduler_stop (TlScheduler *self, TlTime time, guint32 index, TlThreadStateKind state)
{
  Thread *thread = provide (&self->threads, index);

  g_assert (state != TL_THREAD_RUNNING);

  if (thread->is_known ? is_in (thread, TL_THREAD_RUNNING) || state == TL_THREAD_GONE
                       : state != TL_THREAD_GONE)
    change_state (self, index, time, (TlThreadState){ state, TL_NO_CPU, TL_ANY_THREAD });
}

void
tl_scheduler_vacate (TlScheduler *self, TlTime time, guint32 number)
{
  guint32 occupant = number < self->cpus.len ? tl_vector_row (&self->cpus, Cpu, number)->occupant : 0;

  if (occupant != 0)
    tl_scheduler_stop (self, time, occupant - 1, TL_THREAD_GONE);
}

void
tl_scheduler_wake (TlScheduler *self, TlTime time, guint32 index, guint32 waker)
{
  Thread *thread = provide (&self->threads, index);

  if (is_in (thread, TL_THREAD_RUNNING) || is_in (thread, TL_THREAD_RUNNABLE))
    return;

  if (thread->lane != NULL && thread->lane->is_open)
    tl_lane_get_open (thread->lane)->item =
        intern_state (self, (TlThreadState){ thread->state.kind, TL_NO_CPU, waker });
  change_state (self, index, time, (TlThreadState){ TL_THREAD_RUNNABLE, TL_NO_CPU, TL_ANY_THREAD });
}

void
tl_scheduler_note_stack (TlScheduler *self, const TlSampleContext *context, const TlSample *sample,
                         guint32 copy)
{
  Thread *thread = provide (&self->threads, context->thread);

  thread->has_stack = TRUE;
  thread->context = *context;
  thread->pc = sample->pc;
  thread->stack = sample->recorded;
  thread->is_cut = sample->is_cut;
  thread->copy = copy;
}

void
tl_scheduler_finish (TlScheduler *self)
{
  for (guint32 i = 0; i < self->threads.len; i++)
    {
      end_absence (self, tl_vector_at (&self->threads, i), self->trace->last);
      tl_scheduler_stop (self, self->trace->last, i, TL_THREAD_GONE);
    }

  if (self->off_cpu_event != 0)
    tl_trace_edit_sample_event (self->trace, self->off_cpu_event - 1)->n_without_stack =
        self->n_without_stack;
}
