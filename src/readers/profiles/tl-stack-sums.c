#include "config.h"

#include "readers/profiles/tl-stack-sums.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"

/* No real weight is larger. The limit keeps the sums of reports from overflowing. */
#define MAX_WEIGHT ((guint64) 1 << 56)

static const TlAnomaly bad_weight = {
  "impossible-weight", TL_SEVERITY_DAMAGE,
  N_ ("Samples were left out, because their values are negative or too large")
};

void
tl_stack_sums_begin (TlTrace *trace)
{
  trace->source->lacks_times = TRUE;
  tl_trace_edit_thread (trace, tl_trace_add_thread (trace, 0))->name = tl_trace_intern (trace, "All threads");
}

void
tl_stack_sums_add (TlTrace *trace, guint32 event, guint32 stack, guint64 weight)
{
  TlSample *sample;

  tl_diagnostics_add (&trace->diagnostics, &bad_weight, weight > MAX_WEIGHT);
  if (weight == 0 || weight > MAX_WEIGHT)
    return;

  if (stack == 0)
    stack = tl_trace_add_stack_node (trace, 0, tl_trace_add_address (trace, TL_NO_MODULE, 0, FALSE));

  sample = tl_trace_add_sample (
      trace, &(TlSampleContext){ tl_trace_add_text (trace, tl_trace_edit_thread (trace, 0)->name), 0, event },
      0, weight);
  sample->recorded = stack;
  sample->pc = tl_vector_row (&trace->addresses, TlAddress,
                              tl_vector_row (&trace->stack_nodes, TlStackNode, stack)->address)
                   ->offset;
}

gboolean
tl_stack_sums_finish (TlFeed *feed, GError **error)
{
  if (!tl_feed_finish (feed, error) || !tl_pages_check (error))
    return FALSE;

  return feed->reading->trace->samples.len > 0
         || tl_reading_refuse_empty (feed->reading, _ ("it is a profile without samples"), error);
}
