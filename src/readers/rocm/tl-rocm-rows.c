#include "readers/rocm/tl-rocm-rows.h"

#include <glib/gi18n.h>

static const TlAnomaly bad_row = {
  "bad-row", TL_SEVERITY_DAMAGE,
  N_ ("Rows were left out, because their times are missing or no whole numbers")
};

static const struct
{
  TlRocmRole role;
  gboolean is_argument_too;
  const char *names; /* in lower case, each between spaces */
} roles[] = {
  { TL_ROCM_START, FALSE, " start start_timestamp beginns timestamp " },
  { TL_ROCM_END, FALSE, " end end_timestamp endns " },
  { TL_ROCM_NAME, FALSE, " name kernel_name kernelname function direction operation " },
  { TL_ROCM_CATEGORY, FALSE, " category domain kind " },
  { TL_ROCM_PROCESS, FALSE, " pid process_id " },
  { TL_ROCM_THREAD, FALSE, " tid thread_id " },
  { TL_ROCM_DEVICE, FALSE, " agent_type_index dst_agent_type_index dev-id gpu-id gpuid " },
  { TL_ROCM_DEVICE, TRUE, " agent_id destination_agent_id " },
  { TL_ROCM_SOURCE_DEVICE, FALSE, " src_agent_type_index " },
  { TL_ROCM_SOURCE_DEVICE, TRUE, " source_agent_id " },
  { TL_ROCM_QUEUE, FALSE, " queue_id queue-id queueid " },
  { TL_ROCM_CORRELATION, FALSE, " stack_id correlation_id correlation_id.internal index " },
  { TL_ROCM_BYTES, TRUE, " size bytes allocation_size " },
  { TL_ROCM_DISPATCH, TRUE, " dispatch_id " },
  { TL_ROCM_COUNTER, FALSE, " counter_name " },
  { TL_ROCM_VALUE, FALSE, " counter_value " },
  { TL_ROCM_GUID, FALSE, " guid " },
  { TL_ROCM_IGNORED, FALSE,
    " id nid duration durationns event_id parent_stack_id corr_id extdata call_stack line_info "
    "code_object_id kernel_id "
    "agent_abs_index agent_absolute_index agent_log_index agent_type queue stream queue_name stream_name "
    "environment "
    "src_agent_abs_index src_agent_log_index dst_agent_abs_index dst_agent_log_index "
    "correlation_id.external " },
};

void
tl_rocm_rows_init (TlRocmRows *self, TlTrace *trace, TlIntervals *intervals)
{
  *self = (TlRocmRows){ intervals, { trace } };
  tl_source_link_clock (trace->source, TL_CLOCK_BOOTTIME, 0);
  for (guint i = 0; i < TL_ROCM_N_ROLES; i++)
    self->values[i] = g_string_new (NULL);
}

void
tl_rocm_rows_clear (TlRocmRows *self)
{
  for (guint i = 0; i < TL_ROCM_N_ROLES; i++)
    g_string_free (self->values[i], TRUE);
}

TlRocmColumn
tl_rocm_rows_find_column (TlRocmRows *self, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  g_autofree char *word = g_strconcat (" ", lower, " ", NULL);
  guint32 argument = tl_trace_add_text_span (self->packer.trace, tl_cursor_for_text (name));

  for (gsize i = 0; i < G_N_ELEMENTS (roles); i++)
    if (strstr (roles[i].names, word) != NULL)
      return (TlRocmColumn){ roles[i].role, roles[i].is_argument_too ? argument : 0 };
  return (TlRocmColumn){ TL_ROCM_ARGUMENT, argument };
}

void
tl_rocm_rows_set (TlRocmRows *self, TlRocmColumn column, TlCursor value)
{
  if (column.role < TL_ROCM_N_ROLES && tl_cursor_more (&value))
    g_string_append_len (g_string_truncate (self->values[column.role], 0), (const char *) value.at,
                         (gssize) tl_cursor_left (&value));
  if (column.name != 0)
    tl_packer_add_text (&self->packer, column.name, value);
}

void
tl_rocm_rows_drop (TlRocmRows *self)
{
  tl_packer_init (&self->packer, self->packer.trace);
  for (guint i = 0; i < TL_ROCM_N_ROLES; i++)
    g_string_truncate (self->values[i], 0);
}

static guint64
get_number (const TlRocmRows *self, TlRocmRole role, guint64 fallback)
{
  TlCursor text = tl_rocm_rows_get (self, role);

  /* With --agent-index type-relative, the agents are "GPU 0" and "CPU 0". A CPU is no device. */
  if (!tl_cursor_skip (&text, "Agent "))
    tl_cursor_skip (&text, "GPU ");
  return tl_cursor_to_number (text, fallback);
}

static guint32
get_label (TlRocmRows *self, TlCursor category)
{
  return tl_intervals_get_label (self->intervals, tl_rocm_rows_get (self, TL_ROCM_NAME), category);
}

static void
add_call (TlRocmRows *self, TlInterval interval)
{
  TlCursor category = tl_rocm_rows_get (self, TL_ROCM_CATEGORY);
  TlStage thread =
      tl_intervals_get_thread (self->intervals, get_number (self, TL_ROCM_PROCESS, TL_UNKNOWN_ID),
                               get_number (self, TL_ROCM_THREAD, 0));

  interval.arguments = tl_packer_finish (&self->packer);
  if (interval.start == interval.end && tl_cursor_starts_with (category, "MARKER"))
    tl_intervals_add_mark (self->intervals, thread, interval.start,
                           tl_trace_intern_span (self->packer.trace, tl_rocm_rows_get (self, TL_ROCM_NAME)),
                           interval.arguments);
  else
    {
      interval.label = get_label (self, category);
      tl_intervals_add_call (self->intervals, thread, interval, get_number (self, TL_ROCM_CORRELATION, 0),
                             TL_NO_LABEL);
    }
}

/* A kernel comes again in a row for each of its counters. */
static void
add_operation (TlRocmRows *self, TlInterval interval, TlGpuOpKind kind)
{
  guint64 dispatch = get_number (self, TL_ROCM_DISPATCH, 0);
  TlStagedOp *known = tl_intervals_find_dispatch (self->intervals, dispatch, interval.start);
  gboolean is_from_device =
      strstr (self->values[TL_ROCM_NAME]->str, "DEVICE_TO_") != NULL && kind == TL_GPU_COPY;
  guint64 queue = get_number (self, TL_ROCM_QUEUE, TL_UNKNOWN_ID);
  TlStagedOp op = { interval, .kind = kind, get_number (self, TL_ROCM_CORRELATION, 0),
                    get_number (self, TL_ROCM_BYTES, TL_UNKNOWN_ID), .dispatch = dispatch };

  if (known != NULL)
    {
      tl_packer_init (&self->packer, self->packer.trace);
      tl_packer_extend (&self->packer, known->interval.arguments);
    }
  if (self->values[TL_ROCM_COUNTER]->len > 0)
    tl_packer_add_text (&self->packer,
                        tl_trace_add_text_span (self->packer.trace, tl_rocm_rows_get (self, TL_ROCM_COUNTER)),
                        tl_rocm_rows_get (self, TL_ROCM_VALUE));
  (known != NULL ? known : &op)->interval.arguments = tl_packer_finish (&self->packer);
  if (known != NULL)
    return;

  op.interval.label = self->values[TL_ROCM_NAME]->len > 0
                          ? get_label (self, tl_cursor_for_text (tl_gpu_op_kind_get_name (kind)))
                          : TL_NO_LABEL;
  op.queue = tl_intervals_get_queue (
      self->intervals, get_number (self, TL_ROCM_PROCESS, TL_UNKNOWN_ID),
      get_number (self, is_from_device ? TL_ROCM_SOURCE_DEVICE : TL_ROCM_DEVICE, TL_UNKNOWN_ID), queue);
  tl_intervals_add_gpu_op (self->intervals, &op);
}

static void
add_interval (TlRocmRows *self, TlRocmKind kind, TlInterval interval)
{
  switch (kind)
    {
    case TL_ROCM_CALL:
      add_call (self, interval);
      break;
    case TL_ROCM_KERNEL:
    case TL_ROCM_COPY:
      add_operation (self, interval, kind == TL_ROCM_COPY ? TL_GPU_COPY : TL_GPU_KERNEL);
      break;
    case TL_ROCM_OPERATION:
      add_operation (self, interval,
                     tl_gpu_op_kind_from_name (tl_rocm_rows_get (
                         self, self->values[TL_ROCM_CATEGORY]->len > 0 ? TL_ROCM_CATEGORY : TL_ROCM_NAME)));
      break;
    case TL_ROCM_ALLOCATION:
      interval.label = get_label (self, tl_rocm_rows_get (self, TL_ROCM_CATEGORY));
      interval.arguments = tl_packer_finish (&self->packer);
      tl_intervals_add (self->intervals,
                        tl_intervals_get_async_track (
                            self->intervals, get_number (self, TL_ROCM_PROCESS, TL_UNKNOWN_ID), "GPU Memory"),
                        interval);
      break;
    case TL_ROCM_GAUGE:
      tl_intervals_add_value (
          self->intervals, tl_trace_intern_span (self->packer.trace, tl_rocm_rows_get (self, TL_ROCM_NAME)),
          interval.start, g_ascii_strtod (self->values[TL_ROCM_VALUE]->str, NULL));
      break;
    }
}

void
tl_rocm_rows_add (TlRocmRows *self, TlRocmKind kind)
{
  static const char *const kinds[] = { "call", "kernel", "copy", "operation", "allocation", "monitor" };
  guint64 start = get_number (self, TL_ROCM_START, G_MAXINT64),
          end = get_number (self, TL_ROCM_END, G_MAXINT64);

  tl_intervals_count (self->intervals, kinds[kind], 1);
  if (start < G_MAXINT64 && end < G_MAXINT64)
    add_interval (self, kind, (TlInterval){ (TlTime) start, (TlTime) end });
  else
    tl_trace_report (self->packer.trace, &bad_row);
  tl_rocm_rows_drop (self);
}
