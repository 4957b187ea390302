/* Pages of system memory that go out to swap, and come back. */

#pragma once

#include "model/tl-gauges.h"
#include "readers/utrace/wire/tl-utrace-event.h"

G_BEGIN_DECLS

typedef struct
{
  TlTrace *trace;
  TlGauges *changed;
  TlName heap;
  guint64 page_size;
  TlIdMap pages; /* those that are out, to a row plus one */
  TlGauge total;
  TlGauge compressed;
} TlUtraceSwap;

TlUtraceSwap tl_utrace_swap_make (TlTrace *trace, TlGauges *changed, TlName heap);
void tl_utrace_swap_clear (TlUtraceSwap *self);

/* Take Memory.Init and Memory.MemorySwapOp. */
void tl_utrace_swap_configure (TlUtraceSwap *self, const TlUtraceEvent *event);
void tl_utrace_swap_apply (TlUtraceSwap *self, const TlUtraceEvent *event);

G_END_DECLS
