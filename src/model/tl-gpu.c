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

gboolean
tl_track_view_is_on_gpu (const TlTrackView *track, const TlSnapshot *snapshot)
{
  return track->type == &tl_queue_track_type
         || (track->thread != TL_ANY_THREAD && tl_snapshot_get_thread (snapshot, track->thread)->is_on_gpu);
}

gboolean
tl_kernel_name_is_communication (const char *name)
{
  static const char *const parts[] = { "ncclKernel", "ncclDevKernel",    "ncclSymDevKernel",
                                       "rcclKernel", "rccl_main_kernel", "mscclKernel" };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (strstr (name, parts[i]) != NULL)
      return TRUE;

  return FALSE;
}
