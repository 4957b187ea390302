/* Puts records in time order. perf copies one processor's buffer after another, in rounds. */

#pragma once

#include "readers/perf/tl-perf-system.h"

G_BEGIN_DECLS

typedef struct
{
  TlPerfSystem *system;
  TlVector records[2]; /* of this round and the one before */
  TlArena bodies[2];
  guint current;
  guint64 latest; /* time, so far */
  guint64 due;    /* the latest at the end of the round before */
} TlPerfQueue;

void tl_perf_queue_init (TlPerfQueue *self, TlPerfSystem *system);
void tl_perf_queue_clear (TlPerfQueue *self);

void tl_perf_queue_add (TlPerfQueue *self, guint32 type, guint16 misc, TlCursor body);
void tl_perf_queue_add_sample (TlPerfQueue *self, guint16 misc, const TlPerfSample *sample);

/* Applies the records that no later one can come before. Two rounds in a row leave none. */
void tl_perf_queue_end_round (TlPerfQueue *self);

G_END_DECLS
