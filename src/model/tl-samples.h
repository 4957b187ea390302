/* Samples: where a thread was, each time that an event had counted far enough. */

#pragma once

#include "model/tl-code.h"

G_BEGIN_DECLS

/* Enough for the general registers of x86-64 and AArch64, by their DWARF numbers. */
#define TL_N_REGISTERS 32

typedef struct
{
  const char *name;
  /* The name without its PMU, such as "cycles:P" for "cpu_atom/cycles/P"; or NULL if it has no PMU. A hybrid
   * processor counts one event on a PMU for each kind of core. */
  const char *family;
  gboolean weighs_time; /* its weights are nanoseconds */
  gboolean is_derived;  /* its samples are worked out from other records, and are on no track */
  gboolean weighs_bytes;
  guint64 weight_per_sample; /* if a row adds up several samples, what each of them weighs; otherwise 0 */
  guint64 n_samples;
  guint64 n_without_stack; /* of the times off the CPU, which therefore have no sample */
  guint64 n_timeless;      /* samples that sum up the whole run, and are placed at its end */
  guint32 source;
} TlSampleEvent;

/* What many samples have in common, interned. There must be no padding here. */
typedef struct
{
  TlText command; /* the thread's name at the time */
  guint32 thread;
  guint32 event;
} TlSampleContext;

typedef struct
{
  TlTime time;
  guint64 weight;
  guint64 pc;
  guint32 context;
  guint32 recorded;        /* the innermost stack node, which is that of `pc` */
  _Atomic guint32 unwound; /* the same once its callers are known, or 0 */
  _Atomic guint8 is_cut;   /* the outer frames are missing */
} TlSample;

typedef struct
{
  guint8 word_size;
  guint8 stack_pointer; /* these two are registers */
  guint8 frame_pointer;
  guint64 code_mask; /* the bits of a return address that are not a signature */
} TlMachine;

/* The registers and the top of the stack from which a sample's callers can be worked out. */
typedef struct
{
  const TlMachine *machine;
  guint32 sample;
  guint32 space;
  guint32 process;
  gboolean is_sampled; /* the sample is in this code, not in a kernel that it called */
  guint64 pc;
  guint64 registers[TL_N_REGISTERS];
  guint32 known; /* a bit for each register */
  TlCursor stack;
} TlStackCopy;

extern const TlTrackType tl_sample_track_type;

static inline TlSampleEvent *
tl_trace_edit_sample_event (TlTrace *trace, guint32 event)
{
  g_assert (event < trace->sample_events.len);
  return tl_vector_at (&trace->sample_events, event);
}

/* Gives an event the name that perf has for it, and the family that follows from that. */
void tl_trace_name_sample_event (TlTrace *trace, guint32 event, const char *name);

/* An event that is counted for each kind of core, or in several recordings, goes by one name. */
static inline const char *
tl_sample_event_get_title (const TlSampleEvent *self)
{
  return self->family != NULL ? self->family : self->name;
}

/* How many samples a row of this @weight stands for. */
static inline guint64
tl_sample_event_count (const TlSampleEvent *self, guint64 weight)
{
  return self->weight_per_sample != 0 ? MAX (weight / self->weight_per_sample, 1) : 1;
}

/* Adds a sample, and puts it on its thread's track. */
TlSample *tl_trace_add_sample (TlTrace *trace, const TlSampleContext *context, TlTime time, guint64 weight);

void tl_trace_set_lost_samples (TlTrace *trace, guint64 count);

/* Adds the frames that end in the node @inner below the node @callers, and returns the innermost new node. */
guint32 tl_trace_join_stacks (TlTrace *trace, guint32 callers, guint32 inner);

static inline const TlSampleEvent *
tl_snapshot_get_sample_event (const TlSnapshot *snapshot, guint32 event)
{
  return tl_rows_get (snapshot->sample_events, TlSampleEvent, event);
}

/* Whether two events count the same thing on different PMUs. */
static inline gboolean
tl_sample_events_are_siblings (const TlSampleEvent *a, const TlSampleEvent *b)
{
  return a->family != NULL && a->family == b->family && a->name != b->name;
}

/* Those that the recording has itself. */
guint64 tl_snapshot_count_samples (const TlSnapshot *snapshot);

static inline gboolean
tl_snapshot_has_samples (const TlSnapshot *snapshot)
{
  return snapshot->samples.len > 0;
}

static inline const TlSample *
tl_snapshot_get_sample (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->samples, TlSample, row);
}

static inline const TlSampleContext *
tl_snapshot_get_sample_context (const TlSnapshot *snapshot, guint32 context)
{
  return tl_rows_get (snapshot->sample_contexts, TlSampleContext, context);
}

/* The innermost node of the longest stack that the snapshot knows. */
static inline guint32
tl_sample_get_stack (const TlSample *sample, const TlSnapshot *snapshot)
{
  guint32 unwound = sample->unwound;

  return unwound != 0 && unwound < snapshot->stack_nodes.len ? unwound : sample->recorded;
}

static inline guint32
tl_sample_get_address (const TlSample *sample, const TlSnapshot *snapshot)
{
  return tl_snapshot_get_stack_node (snapshot, sample->recorded)->address;
}

G_END_DECLS
