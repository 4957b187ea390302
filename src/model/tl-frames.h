/* A game's or a renderer's frames. Each kind has a table in time order, and a track. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

typedef struct
{
  TlTime start;
  TlLateTime end;
  guint32 thread;
} TlFrame;

/* By TlFrameKind. */
extern const TlTrackType tl_frame_track_types[TL_N_FRAME_KINDS];

/* Writes the frames of one kind. It starts as all zeros. */
typedef struct
{
  TlTrack *track;
  TlLane *open;
} TlFrameWriter;

/* A frame that is still open stays unfinished. */
void tl_frame_writer_begin (TlFrameWriter *self, TlTrace *trace, TlFrameKind kind, TlTime time,
                            guint32 thread);

/* Returns FALSE if no frame is open. */
gboolean tl_frame_writer_end (TlFrameWriter *self, TlTime time);

/* An unfinished frame ends at TL_TIME_OPEN. */
static inline TlRange
tl_snapshot_get_frame_span (const TlSnapshot *self, TlFrameKind kind, guint32 index)
{
  const TlFrame *frame = tl_rows_get (self->frames[kind], TlFrame, index);

  return (TlRange){ frame->start, tl_snapshot_get_late_time (self, &frame->end) };
}

/* The kind that "frame" alone means. */
static inline TlFrameKind
tl_snapshot_get_main_frame_kind (const TlSnapshot *self)
{
  return self->game_frames.len > 0 ? TL_FRAME_GAME : TL_FRAME_RENDERING;
}

gboolean tl_snapshot_has_frames (const TlSnapshot *self);

/* The finished frames of the main kind that start in @range, as the first one's index and their number. */
guint32 tl_snapshot_count_frames (const TlSnapshot *self, TlRange range, guint32 *first);

/* This includes the frames of later sources, which are only drawn. */
gboolean tl_track_type_has_frames (const TlTrackType *type);

/* Whether @track shows the frames of a table, and if so of which @kind. */
static inline gboolean
tl_track_view_has_frames (const TlTrackView *track, TlFrameKind *kind)
{
  *kind = track->type == &tl_frame_track_types[TL_FRAME_GAME] ? TL_FRAME_GAME : TL_FRAME_RENDERING;
  return track->type == &tl_frame_track_types[*kind];
}

/* Frames that wait for the display hover around their budget, so a few percent more is no miss. */
static inline gboolean
tl_frame_misses (gint64 duration, gint64 budget)
{
  return duration - duration / 20 > budget;
}

G_END_DECLS
