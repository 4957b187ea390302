/* What GPUs did. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef enum
{
  TL_GPU_KERNEL,
  TL_GPU_COPY,
  TL_GPU_FILL
} TlGpuOpKind;

/* The operations of one source ascend by their starts. Each is also a slice in the track of its queue. */
typedef struct
{
  TlInstance slice;
  TlTime end;
  TlInstance launch; /* the host's call. Its start is TL_TIME_OPEN, or its track TL_NO_TRACK, if unknown. */
  guint64 bytes;     /* or TL_UNKNOWN_ID */
  TlGpuOpKind kind;
} TlGpuOp;

extern const TlTrackType tl_queue_track_type;

static inline const char *
tl_gpu_op_kind_get_name (TlGpuOpKind kind)
{
  return kind == TL_GPU_KERNEL ? "kernel" : kind == TL_GPU_COPY ? "copy" : "fill";
}

static inline gboolean
tl_snapshot_has_gpu_ops (const TlSnapshot *snapshot)
{
  return snapshot->gpu_ops.len > 0;
}

static inline const TlGpuOp *
tl_snapshot_get_gpu_op (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->gpu_ops, TlGpuOp, row);
}

static inline const TlTrackInfo *
tl_gpu_op_get_queue (const TlGpuOp *op, const TlSnapshot *snapshot)
{
  return tl_snapshot_get_track (snapshot, op->slice.track)->info;
}

gboolean tl_track_view_is_on_gpu (const TlTrackView *track, const TlSnapshot *snapshot);

/* Whether a kernel of this name moves data between GPUs, as those of NCCL and RCCL do. */
gboolean tl_kernel_name_is_communication (const char *name);

G_END_DECLS
