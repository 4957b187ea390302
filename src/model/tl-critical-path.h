/* The heaviest chain of dependent tasks through one task, by run time. */

#pragma once

#include <gio/gio.h>

#include "model/tl-tasks.h"

G_BEGIN_DECLS

/* How many dependencies can be followed while the pointer moves. */
#define TL_CRITICAL_PATH_QUICKLY 20000

typedef struct
{
  GArray *tasks;  /* of guint32, the earliest first */
  guint position; /* of the task that it leads through */
  gint64 run_time;
  gboolean is_cut; /* the search stopped early, so a heavier chain may exist */
  gboolean has_cycle;
} TlCriticalPath;

/* It follows at most @max_steps dependencies in each direction. */
TlCriticalPath tl_critical_path_find (const TlSnapshot *snapshot, guint32 task, guint64 max_steps,
                                      GCancellable *cancellable);
void tl_critical_path_clear (TlCriticalPath *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlCriticalPath, tl_critical_path_clear)

G_END_DECLS
