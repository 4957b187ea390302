/* What a timeline shows that the model does not keep in lanes, or that takes too long to find while drawing.
 * It is immutable, and stays usable with later snapshots. */

#pragma once

#include <gio/gio.h>

#include "inspect/tl-file-graphs.h"

#define TL_ACTIVITY_BINS 512

/* Later files share one entry. */
#define TL_MAX_FILE_LANES 20000

typedef struct
{
  const char *path; /* NULL for the files that are unknown, or too many */
  TlTrackView ops;
  TlLaneView failures;
} TlFileLanes;

typedef struct
{
  TlLaneView failures; /* of file operations */
  gboolean is_idle;
} TlThreadLandmarks;

typedef struct
{
  TlSnapshot *snapshot;
  TlLaneView marks; /* items are rows, here and in the next two */
  TlLaneView logs;
  TlLaneView log_problems;
  GArray *files; /* TlFileLanes, by first use */
  TlCounter *file_graphs[TL_N_FILE_GRAPHS];
  TlThreadLandmarks *threads;         /* by thread */
  guint64 activity[TL_ACTIVITY_BINS]; /* how many slices end in each stretch; only without frames */

  TlArena arena;
  GPtrArray *lanes;
} TlLandmarks;

/* The result is incomplete once @cancellable is cancelled. */
TlLandmarks *tl_landmarks_new (TlSnapshot *snapshot, GCancellable *cancellable);
void tl_landmarks_free (TlLandmarks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlLandmarks, tl_landmarks_free)
