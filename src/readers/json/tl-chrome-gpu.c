#include "readers/json/tl-chrome-gpu.h"

static gboolean
read_pytorch (const TlChromeEvent *event, TlChromeGpuOp *op)
{
  static const char *const categories[][2] = { { "kernel", "Kernel" },
                                               { "gpu_memcpy", "Memcpy" },
                                               { "gpu_memset", "Memset" } };

  for (TlGpuOpKind kind = TL_GPU_KERNEL; kind <= TL_GPU_FILL; kind++)
    if (tl_cursor_is (event->category, categories[kind][0])
        || tl_cursor_is (event->category, categories[kind][1]))
      {
        *op = (TlChromeGpuOp){ kind, tl_chrome_event_get_number (event, "device", TL_UNKNOWN_ID),
                               tl_chrome_event_get_number (event, "stream", TL_UNKNOWN_ID),
                               tl_chrome_event_get_number (event, "bytes", TL_UNKNOWN_ID),
                               tl_chrome_event_get_number (event, "correlation", 0) };
        return op->device != TL_UNKNOWN_ID;
      }

  return FALSE;
}

/* ONNX Runtime names no device, and calls copies kernels too. */
static gboolean
read_onnx (const TlChromeEvent *event, TlChromeGpuOp *op)
{
  if (!tl_cursor_is (event->category, "Kernel")
      || tl_chrome_event_get_number (event, "stream", TL_UNKNOWN_ID) == TL_UNKNOWN_ID)
    return FALSE;

  *op = (TlChromeGpuOp){ .kind = tl_cursor_starts_with (event->name, "Memcpy") ? TL_GPU_COPY : TL_GPU_KERNEL,
                         .queue = tl_chrome_event_get_number (event, "stream", 0),
                         .bytes = TL_UNKNOWN_ID,
                         .follows_launch = TRUE };
  return TRUE;
}

/* JAX has a text of details for each kind, such as "kind_src:device size:8 dest:0". Its GPUs are the
 * processes from 1 on, and their streams are the threads. */
static gboolean
read_jax (const TlChromeEvent *event, TlChromeGpuOp *op)
{
  static const struct
  {
    const char *argument;
    TlGpuOpKind kind;
  } kinds[] = { { "kernel_details", TL_GPU_KERNEL },
                { "memcpy_details", TL_GPU_COPY },
                { "Memset_details", TL_GPU_FILL },
                { "memset_details", TL_GPU_FILL } };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds) && !tl_cursor_more (&event->category); i++)
    {
      TlCursor details = tl_chrome_event_get_argument (event, kinds[i].argument);

      if (!tl_cursor_more (&details))
        continue;

      *op = (TlChromeGpuOp){ kinds[i].kind, tl_cursor_to_number (event->process, 0) - 1, TL_UNKNOWN_ID,
                             TL_UNKNOWN_ID, tl_chrome_event_get_number (event, "correlation_id", 0) };
      if (op->kind != TL_GPU_KERNEL
          && (tl_cursor_skip_through (&details, "size:") || tl_cursor_skip_through (&details, "num_bytes:")))
        op->bytes = tl_cursor_to_number (tl_cursor_split_word (&details), TL_UNKNOWN_ID);
      return TRUE;
    }

  return FALSE;
}

gboolean
tl_chrome_read_gpu_op (const TlChromeEvent *event, TlSource *source, TlChromeGpuOp *op)
{
  if (read_pytorch (event, op))
    return TRUE;

  if (read_onnx (event, op))
    source->operator_argument = "op_name";
  else if (read_jax (event, op))
    {
      source->operator_argument = "hlo_op";
      source->module_argument = "hlo_module";
    }
  else
    return FALSE;

  return TRUE;
}
