/* The scheduler's tracepoints. Their layout depends on the kernel, so it is read from the recording. */

#pragma once

#include "readers/perf/tl-perf-events.h"

G_BEGIN_DECLS

typedef enum
{
  TL_TRACEPOINT_SWITCH,
  TL_TRACEPOINT_WAKING,
  TL_TRACEPOINT_WAKEUP,
  TL_TRACEPOINT_WAKEUP_NEW,
  TL_N_TRACEPOINTS,
  TL_TRACEPOINT_OTHER = TL_N_TRACEPOINTS
} TlPerfTracepoint;

typedef struct
{
  guint64 offset;
  guint64 size;
  gboolean is_dynamic; /* the field holds the offset and the length of its text */
} TlPerfField;

/* All zeros knows none. */
typedef struct
{
  struct
  {
    guint64 id; /* plus one, or 0 */
    TlPerfField thread, name, state, flags;
  } formats[TL_N_TRACEPOINTS];
} TlPerfTracepoints;

typedef struct
{
  TlPerfTracepoint kind;
  guint32 tid; /* these two are of the thread that runs next, or that is woken */
  TlCursor name;
  guint64 state; /* of the thread that stops */
  gboolean is_in_interrupt;
} TlPerfSchedulerEvent;

void tl_perf_tracepoints_read_formats (TlPerfTracepoints *self, TlCursor tracing_data);
gboolean tl_perf_tracepoints_know (const TlPerfTracepoints *self, const TlPerfEvent *event);
TlPerfSchedulerEvent tl_perf_tracepoints_parse (const TlPerfTracepoints *self, const TlPerfSample *sample);

G_END_DECLS
