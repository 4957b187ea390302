/* Recognises the GPU operations that frameworks write as Chrome events. */

#pragma once

#include "model/tl-gpu.h"
#include "readers/json/tl-chrome-event.h"

G_BEGIN_DECLS

typedef struct
{
  TlGpuOpKind kind;
  guint64 device; /* these three may be TL_UNKNOWN_ID */
  guint64 queue;
  guint64 bytes;
  guint64 correlation;     /* or 0 */
  gboolean follows_launch; /* it has no correlation, and is written after the call that launched it */
} TlChromeGpuOp;

/* Whether @event is a GPU operation of PyTorch, JAX or ONNX Runtime. It notes in @source which arguments name
 * the operators. */
gboolean tl_chrome_read_gpu_op (const TlChromeEvent *event, TlSource *source, TlChromeGpuOp *op);

G_END_DECLS
