/* A time-ordered run of slices that do not overlap.
 *
 * Slices are sealed in bit-packed leaves of 16. Each leaf has a summary, and every 16 summaries have one
 * above them, so finding a moment is logarithmic and drawing costs pixels instead of slices. */

#pragma once

#include "base/containers/tl-arena.h"
#include "base/containers/tl-vector.h"
#include "model/tl-time.h"

#define TL_LEAF_BITS 4
#define TL_LEAF_SIZE (1 << TL_LEAF_BITS)
#define TL_LANE_LEVELS 7

/* Set in a slice's `item` when its real end is unknown. Its `end` is then how far it is drawn. */
#define TL_SLICE_UNFINISHED 0x80000000u

typedef struct
{
  TlTime start;
  TlTime end;
  guint32 item; /* a label, frame or file operation, by the kind of track */
} TlSlice;

static inline guint32
tl_slice_get_item (const TlSlice *slice)
{
  return slice->item & ~TL_SLICE_UNFINISHED;
}

static inline gboolean
tl_slice_is_finished (const TlSlice *slice)
{
  return (slice->item & TL_SLICE_UNFINISHED) == 0;
}

typedef struct _TlLane TlLane;

struct _TlLane
{
  guint32 n_staged;
  gboolean is_open; /* staged[n_staged] has begun */
  guint32 open_arguments;
  guint32 open_tag; /* the reader's own note on the open slice */
  TlSlice staged[TL_LEAF_SIZE];

  TlTime sealed_end;
  guint32 n_leaves;
  TlVector *levels[TL_LANE_LEVELS];
  TlVector *arguments; /* sparse */
  TlArena *arena;
  guint8 *room;
  guint32 room_left;
  guint32 room_size;

  guint32 depth; /* above 0, each slice lies inside one of the lane above */
  TlLane *below; /* from tl_track_get_lane_below() */
};

TlLane *tl_lane_new (TlArena *arena);
void tl_lane_clear (TlLane *self);
void tl_lane_seal (TlLane *self);
void tl_lane_store_arguments (TlLane *self);

static inline TlTime
tl_lane_get_end (const TlLane *self)
{
  return self->n_staged > 0 ? self->staged[self->n_staged - 1].end : self->sealed_end;
}

static inline TlSlice *
tl_lane_get_open (TlLane *self)
{
  return &self->staged[self->n_staged];
}

/* Times must not go backwards within a lane. */
static inline void
tl_lane_begin (TlLane *self, TlTime time, guint32 item)
{
  tl_lane_get_open (self)->start = time;
  tl_lane_get_open (self)->item = item;
  self->is_open = TRUE;
}

static inline void
tl_lane_end (TlLane *self, TlTime time)
{
  tl_lane_get_open (self)->end = time;
  self->is_open = FALSE;

  if (G_UNLIKELY (self->open_arguments != 0))
    tl_lane_store_arguments (self);
  if (G_UNLIKELY (++self->n_staged == TL_LEAF_SIZE))
    tl_lane_seal (self);
}

/* Adds a whole slice. The part of it that lies before the lane's end is left out. */
static inline void
tl_lane_append (TlLane *self, TlTime start, TlTime end, guint32 item)
{
  start = MAX (start, tl_lane_get_end (self));
  tl_lane_begin (self, start, item);
  tl_lane_end (self, MAX (start, end));
}

/* A lane as it was at one moment, for any thread. */
typedef struct
{
  const TlLane *lane;
  guint32 n_leaves;
  guint32 n_tail;
  const TlSlice *tail; /* what was not sealed yet */
  TlRows arguments;
  guint32 open_arguments;
  guint32 depth;
} TlLaneView;

/* A slice that is still open is given as unfinished, ending at @now. */
TlLaneView tl_lane_view (const TlLane *self, TlTime now, TlArena *arena);

static inline guint32
tl_lane_view_get_size (const TlLaneView *view)
{
  return view->n_leaves * TL_LEAF_SIZE + view->n_tail;
}

TlSlice tl_lane_view_get (const TlLaneView *view, guint32 ordinal);

/* The id of a slice's record of arguments, or 0. */
guint32 tl_lane_view_get_arguments (const TlLaneView *view, guint32 ordinal);

/* The same for the @index-th of the finished slices that have any, which number `arguments.len`. */
guint32 tl_lane_view_get_nth_arguments (const TlLaneView *view, guint32 index, guint32 *ordinal);

/* The ordinal of the first slice that ends at or after @time, or the lane's size. */
guint32 tl_lane_view_seek (const TlLaneView *view, TlTime time);

/* An ordinal from which on no slice starts before @time. */
static inline guint32
tl_lane_view_seek_end (const TlLaneView *view, TlTime time)
{
  guint32 last = tl_lane_view_seek (view, time);

  return MIN (last + 1, tl_lane_view_get_size (view));
}

/* Reads a lane in order. Past the last slice, it gives one that starts and ends at TL_TIME_MAX. */
typedef struct
{
  const TlLaneView *view;
  guint32 ordinal;
  TlSlice leaf[TL_LEAF_SIZE];
} TlLaneIter;

void tl_lane_iter_init (TlLaneIter *iter, const TlLaneView *view, guint32 ordinal);

/* Moves on to the next slice that lasts at least @duration, or past the last. It unpacks few of the others.
 */
void tl_lane_iter_skip_shorter (TlLaneIter *iter, gint64 duration);

static inline const TlSlice *
tl_lane_iter_get (const TlLaneIter *iter)
{
  return &iter->leaf[iter->ordinal % TL_LEAF_SIZE];
}

static inline void
tl_lane_iter_advance (TlLaneIter *iter)
{
  if (G_UNLIKELY (++iter->ordinal % TL_LEAF_SIZE == 0))
    tl_lane_iter_init (iter, iter->view, iter->ordinal);
}
