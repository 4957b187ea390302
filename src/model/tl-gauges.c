#include "model/tl-gauges.h"

void
tl_gauges_end_tick (TlGauges *changed, TlTrace *trace)
{
  TlTime time = tl_trace_get_memory_time (trace);

  for (guint i = 0; i < changed->len; i++)
    {
      TlGauge *gauge = g_ptr_array_index (changed, i);

      if (gauge->counter == NULL)
        gauge->counter = tl_trace_add_memory_graph (trace, gauge->name, gauge->kind);
      /* All events of a tick have its time, so a peak between two markers is a value of no length. */
      if (gauge->peak > MAX (gauge->bytes, gauge->before))
        tl_counter_append (gauge->counter, (TlCounterValue){ time, { (gint64) gauge->peak } });
      tl_counter_append (gauge->counter, (TlCounterValue){ time, { (gint64) gauge->bytes } });
      gauge->before = gauge->bytes;
      gauge->peak = 0;
      gauge->has_changed = FALSE;
    }
  g_ptr_array_set_size (changed, 0);
}
