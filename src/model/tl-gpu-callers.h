/* On whose behalf a GPU operation ran: the framework's operators, modules and annotations around its launch.
 */

#pragma once

#include "model/tl-gpu.h"

G_BEGIN_DECLS

typedef struct
{
  const char *name; /* interned in the trace */
  TlLabelRole role;
  TlInstance instance; /* its slice, or the operation's own if only an argument names it */
} TlGpuCaller;

/* Replaces the contents of @callers with TlGpuCallers, the outermost first. */
void tl_gpu_op_list_callers (const TlGpuOp *op, const TlSnapshot *snapshot, GArray *callers);

/* The innermost of @callers with @role, or NULL. */
const TlGpuCaller *tl_gpu_callers_find (const GArray *callers, TlLabelRole role);

/* Whether any GPU operation can have callers. */
gboolean tl_snapshot_has_gpu_callers (const TlSnapshot *snapshot);

/* The operation that a slice stands for, or NULL. */
const TlGpuOp *tl_snapshot_find_gpu_op (const TlSnapshot *snapshot, TlInstance slice);

G_END_DECLS
