/* Turns what a sample says of its callers into a callstack: the kernel's call chain, the processor's own call
 * stack (LBR), or user frames that the kernel sends in a later record. */

#pragma once

#include "readers/perf/tl-perf-events.h"

G_BEGIN_DECLS

typedef struct _TlPerfCall TlPerfCall;

typedef struct
{
  TlTrace *trace;
  GArray *frames;    /* of the stack at hand, innermost first */
  TlPerfCall *calls; /* a cache of stack nodes */
  TlVector waiting;  /* samples whose user frames are still to come */
  TlIdMap waiting_by_cookie;
} TlPerfStacks;

/* Where a sample was taken. */
typedef struct
{
  guint32 kernel_space;
  guint32 user_space;
  guint32 process;
  guint mode; /* PERF_RECORD_MISC_KERNEL, PERF_RECORD_MISC_USER or another */
} TlPerfPlace;

typedef enum
{
  TL_PERF_STACK_IS_RECORDED,
  TL_PERF_STACK_IS_COPIED, /* its user frames must be unwound from the sample's copy of the stack */
} TlPerfStackKind;

void tl_perf_stacks_init (TlPerfStacks *self, TlTrace *trace);
void tl_perf_stacks_clear (TlPerfStacks *self);

/* Gives the model's sample @row the stack of @sample. */
TlPerfStackKind tl_perf_stacks_fill (TlPerfStacks *self, const TlPerfPlace *place, const TlPerfSample *sample,
                                     guint32 row);

/* Applies a CALLCHAIN_DEFERRED record to the samples that wait for it. Returns FALSE if it is malformed. */
gboolean tl_perf_stacks_complete (TlPerfStacks *self, TlCursor body);

G_END_DECLS
