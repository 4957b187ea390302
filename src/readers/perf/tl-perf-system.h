/* Follows the recorded processes, in time order, and puts their samples into the model. */

#pragma once

#include "model/tl-scheduling.h"
#include "readers/perf/tl-perf-modules.h"
#include "readers/perf/tl-perf-registers.h"
#include "readers/perf/tl-perf-stacks.h"
#include "readers/perf/tl-perf-tracepoints.h"

G_BEGIN_DECLS

typedef struct
{
  TlTrace *trace;
  const TlPerfEvents *events;
  TlPerfModules modules;
  const TlPerfArchitecture *architecture;

  guint32 kernel_space;
  TlVector threads;
  TlIdMap threads_by_tid; /* to a row plus one */
  TlPerfStacks stacks;
  TlPool counters;      /* of an id and, where threads count apart, a thread */
  TlVector last_counts; /* guint64, by counter less one */
  TlPerfTracepoints tracepoints;
  TlScheduler scheduler;
  gboolean is_system_wide;
} TlPerfSystem;

void tl_perf_system_init (TlPerfSystem *self, TlTrace *trace, const TlPerfEvents *events);
void tl_perf_system_clear (TlPerfSystem *self);

/* Whether records of @type matter here. */
gboolean tl_perf_system_follows (guint32 type);
/* @record has the trailer, and the body as its `chain`. Returns FALSE for a malformed record. */
gboolean tl_perf_system_apply (TlPerfSystem *self, guint32 type, guint16 misc, const TlPerfSample *record);
/* The sample's stack must live as long as the trace. */
void tl_perf_system_add_sample (TlPerfSystem *self, guint16 misc, const TlPerfSample *sample);

extern const TlAnomaly tl_perf_bad_record;

G_END_DECLS
