/* The events that were counted, and how each lays out its records. */

#pragma once

#include <linux/perf_event.h>

#include "model/tl-samples.h"

G_BEGIN_DECLS

#define TL_PERF_MAX_EVENTS 1024

typedef struct
{
  guint32 index;      /* in the model */
  guint32 position;   /* among the recording's events */
  guint64 tracepoint; /* its id plus one, or 0 */
  guint64 period;
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_type;
  guint64 user_registers;
  guint16 max_stack;
  gboolean has_trailers;
  gboolean is_inherited; /* by child threads, each of which then counts from 0 */
  gboolean is_bpf_output;
  gboolean marks_switches; /* it has a sample at each context switch */
  gboolean is_off_cpu;     /* perf record --off-cpu writes its samples */
} TlPerfEvent;

typedef struct
{
  TlTrace *trace;
  TlVector events;
  TlIdMap by_id; /* to a row plus one */
  gboolean has_switch_records;
} TlPerfEvents;

/* What a sample record holds. The cursors point into it. */
typedef struct
{
  const TlPerfEvent *event;
  guint64 time;
  guint64 pc;
  guint64 period;
  guint32 pid;
  guint32 tid;
  guint32 cpu;     /* or TL_NO_CPU */
  guint64 abi;     /* of the registers, or 0 without them */
  TlCursor counts; /* as the event's read_format lays them out */
  TlCursor chain;
  TlCursor raw; /* the fields of a tracepoint */
  TlCursor
      calls; /* the processor's own call stack (LBR): from, to and flags for each call, innermost first */
  TlCursor registers;
  TlCursor stack;
  gboolean is_in_program; /* whatever the record's header says */
} TlPerfSample;

/* One counter's value in a sample. */
typedef struct
{
  const TlPerfEvent *event; /* or NULL, if the id is unknown */
  guint64 id;
  guint64 value;
} TlPerfCount;

void tl_perf_events_clear (TlPerfEvents *self);

/* Adds the event of a perf_event_attr, which has @ids. */
void tl_perf_events_add (TlPerfEvents *self, TlCursor attributes, TlCursor ids);
void tl_perf_events_name (TlPerfEvents *self, guint32 position, const char *name);
const TlPerfEvent *tl_perf_events_find (const TlPerfEvents *self, guint64 id);

/* Each takes a record without its header. */
gboolean tl_perf_events_parse_sample (const TlPerfEvents *self, TlCursor body, TlPerfSample *sample);
/* The number of counters that were read with @sample. */
guint64 tl_perf_sample_get_n_counts (const TlPerfSample *sample);
TlPerfCount tl_perf_events_get_count (const TlPerfEvents *self, const TlPerfSample *sample, guint64 index);
/* Whether an event's samples have fields that no report shows. */
gboolean tl_perf_event_has_unused_fields (const TlPerfEvent *event);
/* Reads the time, the ids and the CPU that end any other record of the kernel's. A missing time is 0. */
TlPerfSample tl_perf_events_read_trailer (const TlPerfEvents *self, TlCursor body);

G_END_DECLS
