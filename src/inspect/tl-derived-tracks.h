/* What a timeline shows that the model does not keep in lanes, or that takes too long to find while drawing.
 * It is immutable, and stays usable with later snapshots. */

#pragma once

#include <gio/gio.h>

#include "inspect/tl-file-graphs.h"
#include "model/tl-frames.h"

#define TL_ACTIVITY_BINS 512

/* A flame chart leaves out deeper frames. */
#define TL_MAX_CHART_DEPTH 256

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
  guint stack_depth; /* of its deepest sample */
} TlDerivedThread;

typedef struct
{
  TlSnapshot *snapshot;
  TlLaneView marks; /* items are rows, here and in the next two */
  TlLaneView logs;
  TlLaneView log_problems;
  GArray *files; /* TlFileLanes, by first use */
  TlCounter *file_graphs[TL_N_FILE_GRAPHS];
  TlCounter *frame_times;   /* the duration of each frame of the main kind, or 0 if it is unfinished */
  TlDerivedThread *threads; /* by thread */
  guint64 activity[TL_ACTIVITY_BINS]; /* how many slices end in each stretch; only without frames */

  TlRange play;             /* the frames of play; empty if there are none */
  guint32 launching_thread; /* the one that launches the most GPU work, or TL_ANY_THREAD */
  TlArena arena;
  GPtrArray *lanes;
} TlDerivedTracks;

/* The result is incomplete once @cancellable is cancelled. */
TlDerivedTracks *tl_derived_tracks_new (TlSnapshot *snapshot, GCancellable *cancellable);
void tl_derived_tracks_free (TlDerivedTracks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDerivedTracks, tl_derived_tracks_free)
