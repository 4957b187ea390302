#include "model/tl-gpu.h"

#include <glib/gi18n.h>

static const TlFieldInfo gpu_op_fields[] = {
  TL_INSTANCE_FIELDS (TlGpuOp, slice),      TL_FIELD (TlGpuOp, end, TL_TYPE_TIME),
  TL_INSTANCE_FIELDS (TlGpuOp, launch),     TL_FIELD (TlGpuOp, bytes, TL_TYPE_BYTES),
  TL_FIELD (TlGpuOp, kind, TL_TYPE_NUMBER), { NULL },
};

const TlTableInfo tl_gpu_ops_table = { TL_TABLE (gpu_ops, TlGpuOp), gpu_op_fields };

const TlTrackType tl_queue_track_type = { N_ ("GPU Queue"), N_ ("GPU operation"), TL_LAYOUT_PACKED,
                                          &tl_labels_table, .is_work = TRUE };
