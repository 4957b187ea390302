/* When each thread had a processor, and what it did in between. */

#pragma once

#include "model/tl-samples.h"

G_BEGIN_DECLS

#define TL_NO_CPU G_MAXUINT32
#define TL_MAX_CPUS 8192

/* The name of the event whose samples are weighted by how long their thread was off the CPU. */
#define TL_OFF_CPU_EVENT "off-cpu"

typedef enum
{
  TL_THREAD_RUNNING,
  TL_THREAD_RUNNABLE, /* it was preempted or woken, and waits for a processor */
  TL_THREAD_SLEEPING,
  TL_THREAD_BLOCKED, /* in uninterruptible sleep, usually for a disk */
  TL_THREAD_OFF_CPU, /* the recording does not say why */
  TL_N_THREAD_STATES,
  TL_THREAD_GONE = TL_N_THREAD_STATES
} TlThreadStateKind;

/* What the slices of a thread's states refer to, interned. There must be no padding here. */
typedef struct
{
  guint32 kind;  /* a TlThreadStateKind */
  guint32 cpu;   /* of a running thread, or TL_NO_CPU */
  guint32 waker; /* the thread that ended a sleep, or TL_ANY_THREAD */
} TlThreadState;

extern const TlTrackType tl_thread_state_track_type;

/* A slice is one stay off the CPU, and its item is the sample that says where the thread was. */
extern const TlTrackType tl_absence_track_type;
extern const TlTrackType tl_cpu_track_type; /* its items are threads */

static inline const TlThreadState *
tl_snapshot_get_thread_state (const TlSnapshot *snapshot, const TlSlice *slice)
{
  return tl_rows_get (snapshot->thread_states, TlThreadState, tl_slice_get_item (slice));
}

static inline gboolean
tl_snapshot_has_thread_states (const TlSnapshot *snapshot)
{
  return snapshot->thread_states.len > 1;
}

/* The row of the sample of TL_OFF_CPU_EVENT that lasts through @time, or TL_NO_ROW. */
guint32 tl_snapshot_find_absence (const TlSnapshot *snapshot, guint32 thread, TlTime time);

/* The state that Linux's sched_switch reports as prev_state. */
TlThreadStateKind tl_thread_state_from_linux (guint64 state);

/* Turns context switches into tracks. They must come in time order for each thread and each processor. An
 * event that repeats what is known is ignored, so a recording may have a switch in several forms. */
typedef struct
{
  TlTrace *trace;
  TlVector threads; /* by row */
  TlVector cpus;
  guint32 off_cpu_event; /* its row plus one, or 0 */
  guint64 n_without_stack;
  struct
  {
    TlThreadState state;
    guint32 row;
  } recent[256];
} TlScheduler;

void tl_scheduler_init (TlScheduler *self, TlTrace *trace);
void tl_scheduler_clear (TlScheduler *self);

/* Whether anything has been said of the thread. */
gboolean tl_scheduler_knows (const TlScheduler *self, guint32 thread);

/* @cpu may be TL_NO_CPU. */
void tl_scheduler_run (TlScheduler *self, TlTime time, guint32 thread, guint32 cpu);
void tl_scheduler_stop (TlScheduler *self, TlTime time, guint32 thread, TlThreadStateKind state);

/* Ends whatever runs on @cpu, for a switch that does not say which thread stops. That one has exited. */
void tl_scheduler_vacate (TlScheduler *self, TlTime time, guint32 cpu);

/* @waker may be TL_ANY_THREAD. */
void tl_scheduler_wake (TlScheduler *self, TlTime time, guint32 thread, guint32 waker);

/* Says where a thread is as it leaves its processor, either just before or just after tl_scheduler_stop().
 * When the thread runs again, a sample of TL_OFF_CPU_EVENT is added with that stack. @copy is a row of the
 * stack copies, or TL_NO_ROW. */
void tl_scheduler_note_stack (TlScheduler *self, const TlSampleContext *context, const TlSample *sample,
                              guint32 copy);

/* Ends every state at the end of the trace. */
void tl_scheduler_finish (TlScheduler *self);

G_END_DECLS
