/* rocprofv3's calls and GPU operations, which are slices with its own categories and annotations. */

#include "base/text/tl-scan.h"
#include "readers/perfetto/tl-perfetto-private.h"

#define CORRELATION "corr_id"

/* An agent is written as a number, or as "Agent-2". */
static guint64
get_number (TlPerfetto *self, TlArguments arguments, const char *name)
{
  TlCursor text, digits;
  TlField field;

  if (!tl_trace_find_argument (self->trace, arguments, name, TL_ROLE_NONE, &field))
    return TL_UNKNOWN_ID;
  if (field.kind == TL_VALUE_SIGNED || field.kind == TL_VALUE_UNSIGNED)
    return field.natural;

  text = tl_cursor_for_text (field.kind == TL_VALUE_TEXT ? field.text : NULL);
  return tl_cursor_split_last (&text, '-', &digits) ? tl_cursor_to_number (digits, TL_UNKNOWN_ID)
                                                    : TL_UNKNOWN_ID;
}

static guint64
get_correlation (TlPerfetto *self, TlArguments arguments)
{
  guint64 correlation = get_number (self, arguments, CORRELATION);

  return correlation != TL_UNKNOWN_ID ? correlation : 0;
}

gboolean
tl_perfetto_is_rocm_slice (TlPerfetto *self, TlArguments arguments)
{
  return tl_trace_find_argument (self->trace, arguments, CORRELATION, TL_ROLE_NONE, &(TlField){ 0 });
}

static gboolean
is_copy (TlPerfetto *self, guint32 label)
{
  return g_str_equal (tl_trace_get_label (self->trace, label)->category, "memory_copy");
}

gboolean
tl_perfetto_is_gpu_op (TlPerfetto *self, guint32 label)
{
  return is_copy (self, label)
         || g_str_equal (tl_trace_get_label (self->trace, label)->category, "kernel_dispatch");
}

/* A copy belongs to the GPU that it goes to, or else to the one that it comes from. */
void
tl_perfetto_add_gpu_op (TlPerfetto *self, guint64 process, const char *track_name, TlInterval interval)
{
  TlStagedOp op = {
    .interval = interval,
    .kind = is_copy (self, interval.label) ? TL_GPU_COPY : TL_GPU_KERNEL,
    .correlation = get_correlation (self, interval.arguments),
    .bytes = get_number (self, interval.arguments, "copy_bytes"),
  };
  const char *agent = "agent";

  if (op.kind == TL_GPU_COPY)
    agent = (track_name != NULL && strstr (track_name, "(CPU)") != NULL)
                    || strstr (tl_trace_get_label (self->trace, interval.label)->name, "TO_HOST") != NULL
                ? "src_agent"
                : "dst_agent";

  op.queue = tl_intervals_get_queue (self->intervals, process, get_number (self, interval.arguments, agent),
                                     get_number (self, interval.arguments, "queue"));
  tl_intervals_add_gpu_op (self->intervals, &op);
}

void
tl_perfetto_add_rocm_call (TlPerfetto *self, TlStage stage, TlInterval interval)
{
  tl_intervals_add_call (self->intervals, stage, interval, get_correlation (self, interval.arguments),
                         TL_NO_LABEL);
}
