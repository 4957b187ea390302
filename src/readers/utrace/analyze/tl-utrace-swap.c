#include "readers/utrace/analyze/tl-utrace-swap.h"

#include <glib/gi18n.h>

#define SMALLEST_PAGE 4096
#define LARGEST_PAGE ((guint64) 1 << 30)
#define PAGE_OUT 0

static const TlAnomaly unknown_page = { "page-in-without-page-out", TL_SEVERITY_NOTE,
                                        N_ ("Pages leave swap that did not enter it in the trace") };

TlUtraceSwap
tl_utrace_swap_make (TlTrace *trace, TlGauges *changed, TlName heap)
{
  return (TlUtraceSwap){ trace,
                         changed,
                         heap,
                         SMALLEST_PAGE,
                         .total = { tl_trace_add_name (trace, "Swap"), TL_COUNTER_SWAP },
                         .compressed = { tl_trace_add_name (trace, "Swap, compressed"), TL_COUNTER_SWAP } };
}

void
tl_utrace_swap_clear (TlUtraceSwap *self)
{
  tl_id_map_clear (&self->pages);
}

void
tl_utrace_swap_configure (TlUtraceSwap *self, const TlUtraceEvent *event)
{
  guint64 size = tl_utrace_uint (event, KEY_PageSize);

  self->page_size = CLAMP (size, SMALLEST_PAGE, LARGEST_PAGE);
}

void
tl_utrace_swap_apply (TlUtraceSwap *self, const TlUtraceEvent *event)
{
  guint64 address = tl_utrace_uint (event, KEY_Address) / self->page_size * self->page_size;
  gboolean goes_out = tl_utrace_uint (event, KEY_SwapOp) == PAGE_OUT;
  guint32 number = tl_id_map_remove (&self->pages, address);
  TlSwap *swap;

  if (number != 0)
    {
      swap = tl_vector_at (&self->trace->swaps, number - 1);
      tl_trace_set_late_time (self->trace, &swap->in, tl_trace_get_memory_time (self->trace));
      tl_gauge_release (&self->compressed, self->changed, swap->compressed_size);
    }
  else if (!goes_out)
    tl_trace_report (self->trace, &unknown_page);
  if (number != 0 || !goes_out)
    tl_gauge_release (&self->total, self->changed, MIN (self->page_size, self->total.bytes));
  if (!goes_out)
    return;

  swap = tl_vector_append (&self->trace->swaps);
  *swap = (TlSwap){ address,          self->page_size, tl_trace_get_memory_time (self->trace),
                    { TL_TIME_OPEN }, self->heap,      tl_utrace_uint (event, KEY_CompressedSize) };
  tl_id_map_insert (&self->pages, address, self->trace->swaps.len);
  tl_gauge_add (&self->total, self->changed, (gint64) self->page_size);
  tl_gauge_add (&self->compressed, self->changed, swap->compressed_size);
}
