/* A track is the lanes of one thread, or of one set of things that overlap.
 *
 * Each lane has a depth. The slices of a lane of depth 0 have no parents, and those of a deeper lane lie
 * inside the slices of the lane before it. So a thread's lanes have the depths 0, 1, 2 and so on, and a track
 * whose slices only overlap has many lanes of depth 0. */

#pragma once

#include "model/tl-process.h"

#define TL_MAX_DEPTH 4096
#define TL_MAX_LANES (1 << 20)

#define TL_NO_TRACK TL_NO_ROW

typedef enum
{
  TL_LAYOUT_NESTED,  /* one stack of slices, with a lane for each depth */
  TL_LAYOUT_PACKED,  /* each slice is in the first free lane, and may have children in lanes below that */
  TL_LAYOUT_MOMENTS, /* slices that have no length */
} TlTrackLayout;

/* What decides how a slice that has no label is drawn. */
typedef struct
{
  const char *shared_name; /* which others of its kind have too, and which picks its colour; or NULL */
  gboolean has_failed;
  gboolean is_wait;
  TlTime queued_until; /* it does no work before this time */
} TlSliceLook;

typedef struct _TlTrackType TlTrackType;

/* What a track's slices are. A new kind of track needs only one of these, and is in no registry. */
struct _TlTrackType
{
  const char *title;       /* of a track without a name or a thread; marked with N_() */
  const char *slice_title; /* what one slice is; likewise */
  TlTrackLayout layout;
  const TlTableInfo *items; /* the table that a slice's item is a row of, or NULL */
  gboolean is_work;         /* its slices have self time, and are in call trees */

  /* Names a slice. If this is NULL, the name is the item's first text. */
  char *(*dup_name) (const TlSnapshot *snapshot, guint32 item);

  /* May be NULL. */
  TlSliceLook (*get_look) (const TlSnapshot *snapshot, guint32 item);

  /* What the track becomes when a merge leaves its items out. */
  const TlTrackType *without_items;
};

extern const TlTrackType tl_scope_track_type;  /* a thread's scopes */
extern const TlTrackType tl_slice_track_type;  /* async work, or those scopes of a thread that do not nest */
extern const TlTrackType tl_region_track_type; /* named stretches of time */
extern const TlTrackType tl_gap_track_type;    /* where records were lost */

/* A reader may change a new track's row until the next snapshot. */
typedef struct
{
  const TlTrackType *type;
  const char *name;  /* or NULL, for that of its thread or its type */
  const char *group; /* or NULL */
  guint32 thread;    /* or TL_ANY_THREAD */
  guint32 process;   /* of a track without a thread, or 0 */
  guint32 source;
  guint64 device; /* these two are a GPU queue's, and may be TL_UNKNOWN_ID */
  guint64 queue;
} TlTrackInfo;

/* A slice as a scan meets it, without its place in a lane. */
typedef struct
{
  TlTime start;
  guint32 item;
  guint32 track;
} TlInstance;

/* Describes a member that is the TlInstance of a slice with a label. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the name of a member cannot stand in parentheses. */
#define TL_INSTANCE_FIELDS(Row, member)                                                                      \
  TL_FIELD (Row, member.start, TL_TYPE_TIME), TL_FIELD (Row, member.item, TL_TYPE_ROW, &tl_labels_table),    \
      TL_FIELD (Row, member.track, TL_TYPE_ROW, &tl_track_infos_table)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline gboolean
tl_instance_equal (TlInstance a, TlInstance b)
{
  return a.start == b.start && a.item == b.item && a.track == b.track;
}

struct _TlTrack
{
  TlTrace *trace;
  guint32 id;
  TlTrackInfo *info;
  GPtrArray *lanes; /* without child lanes, which are reached through `below` */
  TlArena *arena;
  TlDiagnostics *diagnostics;
  guint depth;
  guint next_probe; /* where the search for a free lane goes on, in a track with very many */
};

/* The trace owns the result. */
TlTrack *tl_trace_add_track (TlTrace *trace, const TlTrackType *type, guint32 thread);

/* The same for the next row of `track_infos`, which is already there. */
TlTrack *tl_trace_attach_track (TlTrace *trace, guint32 id);
void tl_track_free (TlTrack *self);

/* Lets a job of tl_parallel_run() add slices and lanes to the track, while the loader goes on with the rest
 * of the trace. The reader must give the track `diagnostics` of its own first. */
void tl_track_lend (TlTrack *self, guint worker);

static inline void
tl_track_report (TlTrack *self, const TlAnomaly *anomaly)
{
  tl_diagnostics_add (self->diagnostics, anomaly, 1);
}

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

/* Holds the stack of a nested track in local variables, for a loop that adds millions of slices. Nothing else
 * may use the track until tl_track_stack_put_back(). */
typedef struct
{
  TlLane *const *lanes;
  guint n_lanes;
  guint depth;
} TlTrackStack;

static inline TlTrackStack
tl_track_stack_take (const TlTrack *track)
{
  return (TlTrackStack){ (TlLane *const *) track->lanes->pdata, track->lanes->len, track->depth };
}

static inline void
tl_track_stack_put_back (const TlTrackStack *self, TlTrack *track)
{
  g_assert (self->n_lanes == track->lanes->len && self->depth <= self->n_lanes);
  track->depth = self->depth;
}

/* `depth` must be below `n_lanes`. */
static inline void
tl_track_stack_push (TlTrackStack *self, TlTime time, guint32 item)
{
  tl_lane_begin (self->lanes[self->depth++], time, item);
}

static inline void
tl_track_stack_pop (TlTrackStack *self, TlTime time)
{
  tl_lane_end (self->lanes[--self->depth], time);
}

/* Begins a slice in the first free lane of a packed track. Returns the lane, or NULL past the limits. */
TlLane *tl_track_open (TlTrack *self, TlTime time, guint32 item);

/* Ends what tl_track_open() began, if anything. Without @finished, @time is only how far it is drawn. */
void tl_track_close (TlLane *lane, TlTime time, gboolean finished);

/* The lane at @index of a packed track whose reader chooses the lanes, or NULL past the limits. */
TlLane *tl_track_provide_lane (TlTrack *self, guint index);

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
  const TlTrackType *type; /* these two repeat `info` */
  guint32 thread;
  const TlTrackInfo *info; /* NULL for a derived track */
  guint n_lanes;
  const TlLaneView *lanes;
  guint64 n_slices;
} TlTrackView;

TlTrackView tl_track_view (const TlTrack *self, TlTime now, TlArena *arena);

/* Whether reports count the track's contents as slices. */
static inline gboolean
tl_track_view_has_labels (const TlTrackView *view)
{
  return view->type->items == &tl_labels_table;
}

/* Whether the slices in @lane have their children in the next lane. */
static inline gboolean
tl_track_view_has_lane_below (const TlTrackView *view, guint lane)
{
  return lane + 1 < view->n_lanes && view->lanes[lane + 1].depth > 0;
}

gboolean tl_track_view_find (const TlTrackView *view, TlInstance instance, guint32 *lane, guint32 *ordinal);

/* Finds the deepest slice of a nested track that is running at @time. */
gboolean tl_track_view_find_innermost (const TlTrackView *view, TlTime time, TlSlice *found);

/* The slice of depth 0 that has the most time within @range. It has no length if there is none. */
TlSlice tl_track_view_find_longest (const TlTrackView *view, TlRange range);
