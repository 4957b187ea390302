/* A trace as it was at one moment: row counts, lane tails and copies of the small tables. It is immutable,
 * so any thread can read it for as long as it likes while the loader goes on. */

#pragma once

#include "model/tl-track.h"
#include "model/tl-when.h"

/* Each is a track plus one. */
typedef struct
{
  guint32 scopes;
  guint32 files;
  guint32 gaps;
  guint32 samples;
  guint32 overlapping; /* the custom track of scopes that do not nest */
} TlThreadTracks;

typedef struct
{
  TlTrace *trace;
  TlArena arena;
  TlTraits traits;
  TlTime origin;
  TlTime first;
  TlTime last;
  gboolean is_complete; /* no later snapshot holds more */
  guint serial;         /* a later snapshot has a higher one */

  GArray *diagnostics;   /* TlDiagnostic */
  GArray *properties;    /* TlField */
  GArray *event_counts;  /* TlEventCount */
  GArray *sample_events; /* TlSampleEvent */
  GArray *threads;       /* TlThread */
  GArray *tracks;        /* TlTrackView; a track keeps its index in later snapshots */
  GArray *counters;      /* TlCounterView; only those with values */

  guint n_memory_graphs; /* of the counters */
  TlThreadTracks *thread_tracks;

  TlRows frames[TL_N_FRAME_KINDS];
  TlRows marks;
  TlRows logs;
  TlRows metadata_types;
  TlRows file_ops;
  TlRows gpu_ops;
  TlRows links;
  TlRows blocks;
  TlRows memory_clock;
  TlRows swaps;
  TlRows samples;
  TlRows stack_copies;
  TlRows modules;
  TlRows addresses;
  TlRows stack_nodes;
  TlRows callstacks;

  guint64 n_events;
  guint64 n_slices;
  guint32 n_labels;
  guint32 n_metadata_values;
  guint32 n_metadata_stacks;
  guint32 n_block_contexts;
  guint32 n_sample_contexts;
  guint32 n_memory_events;
} TlSnapshot;

/* Only the thread that writes @trace may call this. */
TlSnapshot *tl_snapshot_new (TlTrace *trace);
TlSnapshot *tl_snapshot_ref (TlSnapshot *self);
void tl_snapshot_unref (TlSnapshot *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSnapshot, tl_snapshot_unref)

static inline const TlThread *
tl_snapshot_get_thread (const TlSnapshot *self, guint32 thread)
{
  return &g_array_index (self->threads, TlThread, thread);
}

static inline const TlTrackView *
tl_snapshot_get_track (const TlSnapshot *self, guint track)
{
  return &g_array_index (self->tracks, TlTrackView, track);
}

/* For a TL_TRACK_CUSTOM. */
static inline const TlCustomTrack *
tl_snapshot_get_custom_track (const TlSnapshot *self, const TlTrackView *track)
{
  return tl_vector_at (&self->trace->custom_tracks, track->owner);
}

/* The thread whose slices a track with labels has, or TL_ANY_THREAD. */
static inline guint32
tl_snapshot_get_track_thread (const TlSnapshot *self, const TlTrackView *track)
{
  return track->kind == TL_TRACK_THREAD   ? track->owner
         : track->kind == TL_TRACK_CUSTOM ? tl_snapshot_get_custom_track (self, track)->thread
                                          : TL_ANY_THREAD;
}

/* The track of a thread's scopes, or NULL. */
static inline const TlTrackView *
tl_snapshot_get_thread_track (const TlSnapshot *self, guint32 thread)
{
  guint32 track = self->thread_tracks[thread].scopes;

  return track != 0 ? tl_snapshot_get_track (self, track - 1) : NULL;
}

static inline const TlLabel *
tl_snapshot_get_label (const TlSnapshot *self, const TlSlice *slice)
{
  return tl_trace_get_label (self->trace, tl_slice_get_item (slice));
}

/* Reads an end that is filled late. One that is newer than the snapshot is TL_TIME_OPEN. */
static inline TlTime
tl_snapshot_get_end (const TlSnapshot *self, const _Atomic TlTime *cell)
{
  TlTime end = *cell;

  return end <= self->last ? end : TL_TIME_OPEN;
}

/* An unfinished frame ends at TL_TIME_OPEN. */
static inline TlRange
tl_snapshot_get_frame_span (const TlSnapshot *self, TlFrameKind kind, guint32 index)
{
  const TlFrame *frame = tl_rows_get (self->frames[kind], TlFrame, index);

  return (TlRange){ frame->start, tl_snapshot_get_end (self, &frame->end) };
}

/* The kind that "frame" alone means. */
static inline TlFrameKind
tl_snapshot_get_main_frame_kind (const TlSnapshot *self)
{
  return self->frames[TL_FRAME_GAME].len > 0 ? TL_FRAME_GAME : TL_FRAME_RENDERING;
}

/* The finished frames of the main kind that start in @range, as the first one's index and their number. */
guint32 tl_snapshot_count_frames (const TlSnapshot *self, TlRange range, guint32 *first);

/* @range, cut to the trace. */
TlRange tl_snapshot_bound (const TlSnapshot *self, TlRange range);

gboolean tl_snapshot_has_frames (const TlSnapshot *self);
gboolean tl_snapshot_has_slices (const TlSnapshot *self);

/* What reports call a track that has labels. */
const char *tl_snapshot_get_track_name (const TlSnapshot *self, const TlTrackView *track);

/* Returns the index of a track, or -1. */
int tl_snapshot_find_track (const TlSnapshot *self, TlTrackKind kind, guint32 owner);

/* The first diagnostic of @severity, or NULL. */
const TlDiagnostic *tl_snapshot_find_diagnostic (const TlSnapshot *self, TlSeverity severity);
