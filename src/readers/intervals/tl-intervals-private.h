#pragma once

#include "base/containers/tl-sort.h"
#include "readers/intervals/tl-intervals.h"

G_BEGIN_DECLS

/* Interned by its bytes, so there must be no padding here. */
typedef struct
{
  guint64 process;
  guint64 id;    /* a thread's, or a device's */
  guint64 queue; /* for an async track, its interned name */
  guint32 scope;
  enum
  {
    TL_STAGE_THREAD,
    TL_STAGE_ASYNC,
    TL_STAGE_QUEUE,
    TL_STAGE_NESTED /* a track that is no thread, and whose slices nest as those of a thread do */
  } kind;
} TlStageKey;

typedef struct
{
  TlTime time;
  guint32 key;
  guint32 label; /* TL_NO_LABEL for an end */
  guint32 arguments;
} TlEdge;

/* Begins and ends without keys, in time order, in a third of the memory. */
typedef struct
{
  TlVector words;
  TlTime time; /* of the latest */
} TlPackedEdges;

typedef struct
{
  const TlVector *words;
  guint32 next;
  TlEdge edge;
} TlPackedEdgeIter;

typedef struct
{
  TlStageKey key;
  const char *name; /* of a queue or an async track */
  guint32 thread;
  TlVector slices; /* TlInterval; in an async track, TlKeyedInterval */
  TlVector edges;
  TlPackedEdges packed; /* in place of `edges`, for as long as they come in order */
  guint64 launcher;     /* of a queue: the process that launched an operation on it, or TL_UNKNOWN_ID */
  guint32 track;
  guint32 overflow; /* the track of a thread's slices that do not nest */
} TlStageState;

typedef struct
{
  TlInterval interval;
  guint32 key; /* that of its begin and its end, or 0 */
} TlKeyedInterval;

typedef struct
{
  guint64 process; /* a guess at whose work it holds, or TL_UNKNOWN_ID */
  const char *title;
  gboolean has_epoch;
  TlTime epoch;
} TlScopeState;

typedef struct
{
  TlMark mark;
  guint32 scope;
} TlStagedMark;

typedef struct
{
  TlStagedOp op;
  guint32 scope;
  guint32 call; /* a row plus one, or 0 */
} TlLinkedOp;

/* The values that one scope has for one counter. */
typedef struct
{
  const char *counter;
  guint32 scope;
  gboolean is_memory;
  TlVector values; /* TlCounterValue, as real numbers */
} TlStagedSeries;

typedef struct
{
  TlTime time;
  guint64 weight;
  guint64 pc;
  TlSampleContext context;
  guint32 stack;
  guint32 scope;
} TlStagedSample;

typedef struct
{
  TlTime start;
  TlStage stage;
  guint32 label;
  guint32 subject;
  guint32 scope;
  guint64 correlation;
} TlStagedCall;

typedef struct
{
  TlTime time;
  guint64 key;
  TlStage stage;
  guint16 slack;
  guint16 phase;
  guint32 scope;
} TlFlowPoint;

struct _TlIntervals
{
  TlTrace *trace;
  gboolean sets_origin; /* the format has none of its own */
  TlPool scopes;
  GArray *scope_states;
  TlRange span;    /* from the earliest staged time to the latest */
  guint64 n_times; /* how often it was widened or confirmed */
  guint32 scope;
  TlPool process_keys; /* a scope and an id. A key's own id is the row of its process */

  TlPool stage_keys;
  GPtrArray *stages;
  TlStage last_stage;

  TlPool label_keys;
  GArray *labels;
  GString *scratch;

  TlVector marks;
  TlVector series;
  TlIdMap series_by_key;
  TlVector samples;
  TlVector switches; /* TlStagedSwitch */
  TlVector calls;
  TlVector ops;
  TlIdMap ops_by_dispatch;
  TlVector flows;
};

static inline TlStageState *
tl_intervals_get_state (const TlIntervals *self, TlStage stage)
{
  return g_ptr_array_index (self->stages, stage);
}

static inline TlScopeState *
tl_intervals_get_scope (const TlIntervals *self, guint32 scope)
{
  return &g_array_index (self->scope_states, TlScopeState, scope);
}

static inline gboolean
tl_stage_nests (const TlStageState *stage)
{
  return stage->key.kind == TL_STAGE_THREAD || stage->key.kind == TL_STAGE_NESTED;
}

/* Finds or adds the stage with this key. */
TlStage tl_intervals_get_stage (TlIntervals *self, TlStageKey key);

/* Widens the span, or counts an impossible time. */
gboolean tl_intervals_reach (TlIntervals *self, TlTime start, TlTime end);

/* The stage's process, or else that of its scope. */
guint64 tl_intervals_get_process (const TlIntervals *self, const TlStageState *stage);

/* Finds or adds the model's row for a process of a scope. */
guint32 tl_intervals_get_process_row (TlIntervals *self, guint32 scope, guint64 process);

/* Returns pages that order rows which begin with a time, keeping the order of ties. */
TlSortItem *tl_intervals_order_by_time (const TlVector *rows);

/* Moves a stage's packed edges to its `edges`. */
void tl_stage_unpack_edges (TlStageState *stage);
gboolean tl_packed_edge_iter_next (TlPackedEdgeIter *iter);

/* The steps of tl_intervals_finish(), in their order. */
void tl_intervals_settle_times (TlIntervals *self);
void tl_intervals_build_counters (TlIntervals *self);
void tl_intervals_build_samples (TlIntervals *self);
void tl_intervals_build_schedule (TlIntervals *self);
void tl_intervals_find_launches (TlIntervals *self);
void tl_intervals_stage_gpu_ops (TlIntervals *self);
void tl_intervals_build_lanes (TlIntervals *self);
void tl_intervals_build_links (TlIntervals *self);

extern const TlAnomaly tl_too_many_tracks;

G_END_DECLS
