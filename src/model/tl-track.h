/* A track is the lanes of one thread, or of one set of things that overlap.
 *
 * Each lane has a depth. The slices of a lane of depth 0 have no parents, and those of a deeper lane lie
 * inside the slices of the lane before it. So a thread's lanes have the depths 0, 1, 2 and so on, and a track
 * whose slices only overlap has many lanes of depth 0. */

#pragma once

#include "model/tl-trace.h"

#define TL_MAX_DEPTH 4096
#define TL_MAX_LANES (1 << 20)

typedef enum
{
  TL_TRACK_THREAD,  /* nested: a lane is a depth, and items are labels */
  TL_TRACK_REGIONS, /* packed: items are labels */
  TL_TRACK_FRAMES,  /* packed: items are frames */
  TL_TRACK_FILES,   /* packed: items are file operations */
  TL_TRACK_GAPS,    /* packed: where records were lost */
  TL_TRACK_SAMPLES, /* one lane of moments: items are samples */
  TL_TRACK_CUSTOM,  /* packed trees: items are labels */
} TlTrackKind;

/* The owner of gaps that are not known to be one thread's. */
#define TL_ANY_THREAD G_MAXUINT32

#define TL_NO_TRACK G_MAXUINT32
#define TL_UNKNOWN_ID G_MAXUINT64

/* The owner of a TL_TRACK_CUSTOM: a GPU's queue, work that is no one thread's, or what does not nest in a
 * thread. */
typedef struct
{
  const char *name;  /* or NULL, for the thread's */
  const char *group; /* or NULL */
  guint32 thread;    /* or TL_ANY_THREAD */
  gboolean is_queue;
  guint32 source;          /* tells apart processes of different files or hosts that have one id */
  const char *source_name; /* such as "rank 1", where that is needed to tell them apart; or NULL */
  guint64 process;         /* these are a queue's, and may be TL_UNKNOWN_ID */
  guint64 device;
  guint64 queue;
} TlCustomTrack;

/* A slice as a scan meets it, without its place in a lane. */
typedef struct
{
  TlTime start;
  guint32 item;
  guint32 track;
} TlInstance;

static inline gboolean
tl_instance_equal (TlInstance a, TlInstance b)
{
  return a.start == b.start && a.item == b.item && a.track == b.track;
}

struct _TlTrack
{
  TlTrace *trace;
  TlTrackKind kind;
  guint32 owner;    /* the thread; for frames, the TlFrameKind; for a custom track, its row */
  GPtrArray *lanes; /* without those that hang `below` one of these */
  guint depth;
  guint next_probe; /* where the search for a free lane goes on, in a track with very many */
};

/* The trace owns the result. */
TlTrack *tl_trace_add_track (TlTrace *trace, TlTrackKind kind, guint32 owner);
void tl_track_free (TlTrack *self);

/* These return NULL, and count a diagnostic, past the limits. */
TlLane *tl_track_add_lane (TlTrack *self);
/* A lane of depth 0 that is free from @time on. It is the first such, unless there are hundreds. */
TlLane *tl_track_get_free_lane (TlTrack *self, TlTime time);
/* The lane for the children of the slices in @lane. Adding one moves later lanes in the track's views, so it
 * is for tracks that are built whole between two snapshots. */
TlLane *tl_track_get_lane_below (TlTrack *self, TlLane *lane);

static inline TlLane *
tl_track_get_lane (const TlTrack *self, guint index)
{
  return g_ptr_array_index (self->lanes, index);
}

/* Begins a slice inside the innermost open one. Returns its lane, or NULL past the limits. */
static inline TlLane *
tl_track_push (TlTrack *self, TlTime time, guint32 item)
{
  TlLane *lane;

  if (G_UNLIKELY (self->depth == self->lanes->len) && tl_track_add_lane (self) == NULL)
    return NULL;

  lane = tl_track_get_lane (self, self->depth++);
  tl_lane_begin (lane, time, item);
  return lane;
}

static inline void
tl_track_pop (TlTrack *self, TlTime time)
{
  tl_lane_end (tl_track_get_lane (self, --self->depth), time);
}

/* Begins a slice in the first free lane of a packed track. Returns the lane, or NULL past the limits. */
TlLane *tl_track_open (TlTrack *self, TlTime time, guint32 item);

/* Ends what tl_track_open() began, if anything. Without @finished, @time is only how far it is drawn. */
void tl_track_close (TlLane *lane, TlTime time, gboolean finished);

/* Builds a track of the stretches in which records were lost. It starts as all zeros. */
typedef struct
{
  TlTrack *track;
  TlLane *open;
} TlGaps;

/* Each does nothing if a gap is already open, or closed. */
void tl_gaps_open (TlGaps *self, TlTrace *trace, guint32 thread, TlTime time);
void tl_gaps_close (TlGaps *self, TlTime time);

/* A track as it was at one moment. */
typedef struct
{
  TlTrackKind kind;
  guint32 owner;
  guint n_lanes;
  const TlLaneView *lanes;
  guint64 n_slices;
} TlTrackView;

TlTrackView tl_track_view (const TlTrack *self, TlTime now, TlArena *arena);

/* Whether reports count the track's contents as slices. */
static inline gboolean
tl_track_kind_has_labels (TlTrackKind kind)
{
  return kind == TL_TRACK_THREAD || kind == TL_TRACK_REGIONS || kind == TL_TRACK_CUSTOM;
}

static inline gboolean
tl_track_view_has_labels (const TlTrackView *view)
{
  return tl_track_kind_has_labels (view->kind);
}

/* Whether the slices in @lane have their children in the next lane. */
static inline gboolean
tl_track_view_has_lane_below (const TlTrackView *view, guint lane)
{
  return lane + 1 < view->n_lanes && view->lanes[lane + 1].depth > 0;
}

/* A region only names a stretch of time. It has no self time, and is in no call tree. */
static inline gboolean
tl_track_view_is_work (const TlTrackView *view)
{
  return view->kind != TL_TRACK_REGIONS;
}

gboolean tl_track_view_find (const TlTrackView *view, TlInstance instance, guint32 *lane, guint32 *ordinal);

/* Finds the deepest slice of a nested track that is running at @time. */
gboolean tl_track_view_find_innermost (const TlTrackView *view, TlTime time, TlSlice *found);
