#include "model/tl-frames.h"

#include <glib/gi18n.h>

G_STATIC_ASSERT ((int) TL_TABLE_game_frames == TL_FRAME_GAME
                 && (int) TL_TABLE_rendering_frames == TL_FRAME_RENDERING);

static const TlAnomaly other_frames = { "other-frames", TL_SEVERITY_ADVICE,
                                        N_ ("Its frames are on the timeline, but in no report. Frame reports "
                                            "are about the first recording that has frames") };

static const TlFieldInfo frame_fields[] = {
  TL_FIELD (TlFrame, start, TL_TYPE_TIME),
  TL_FIELD (TlFrame, end, TL_TYPE_LATE_TIME),
  TL_FIELD (TlFrame, thread, TL_TYPE_ROW, &tl_threads_table),
  { NULL },
};

const TlTableInfo tl_game_frames_table = { TL_TABLE (game_frames, TlFrame), frame_fields,
                                           .if_already_filled = &other_frames };
const TlTableInfo tl_rendering_frames_table = { TL_TABLE (rendering_frames, TlFrame), frame_fields,
                                                .if_already_filled = &other_frames };

static char *
dup_frame_name (const TlSnapshot *snapshot, guint32 item)
{
  return g_strdup_printf (_ ("Frame %u"), item);
}

static const TlTrackType drawn_frame_types[TL_N_FRAME_KINDS] = {
  { N_ ("Game Frames"), N_ ("Game frame"), TL_LAYOUT_PACKED, .dup_name = dup_frame_name },
  { N_ ("Rendering Frames"), N_ ("Rendering frame"), TL_LAYOUT_PACKED, .dup_name = dup_frame_name },
};

const TlTrackType tl_frame_track_types[TL_N_FRAME_KINDS] = {
  { N_ ("Game Frames"), N_ ("Game frame"), TL_LAYOUT_PACKED, &tl_game_frames_table,
    .dup_name = dup_frame_name, .without_items = &drawn_frame_types[TL_FRAME_GAME] },
  { N_ ("Rendering Frames"), N_ ("Rendering frame"), TL_LAYOUT_PACKED, &tl_rendering_frames_table,
    .dup_name = dup_frame_name, .without_items = &drawn_frame_types[TL_FRAME_RENDERING] },
};

gboolean
tl_track_type_has_frames (const TlTrackType *type)
{
  return type->dup_name == dup_frame_name;
}

void
tl_frame_writer_begin (TlFrameWriter *self, TlTrace *trace, TlFrameKind kind, TlTime time, guint32 thread)
{
  const TlTrackType *type = &tl_frame_track_types[kind];
  guint32 row = tl_trace_add_row (trace, type->items, &(TlFrame){ time, { TL_TIME_OPEN }, thread });

  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, type, TL_ANY_THREAD);
  tl_track_close (self->open, time, FALSE);
  self->open = tl_track_open (self->track, time, row);
}

gboolean
tl_frame_writer_end (TlFrameWriter *self, TlTime time)
{
  TlVector *frames =
      self->track != NULL ? &self->track->trace->tables[self->track->info->type->items->id] : NULL;
  TlFrame *frame = frames != NULL ? tl_vector_at (frames, frames->len - 1) : NULL;

  if (frame == NULL || frame->end.time != TL_TIME_OPEN)
    return FALSE;

  tl_trace_set_late_time (self->track->trace, &frame->end, MAX (time, frame->start));
  tl_track_close (g_steal_pointer (&self->open), time, TRUE);
  return TRUE;
}

gboolean
tl_snapshot_has_frames (const TlSnapshot *self)
{
  return self->frames[tl_snapshot_get_main_frame_kind (self)].len > 0;
}

guint32
tl_snapshot_count_frames (const TlSnapshot *self, TlRange range, guint32 *first)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (self);
  guint32 end = tl_rows_count_below (self->frames[kind], offsetof (TlFrame, start), range.to);

  *first = tl_rows_count_below (self->frames[kind], offsetof (TlFrame, start), range.from);
  while (end > *first && tl_snapshot_get_frame_span (self, kind, end - 1).to == TL_TIME_OPEN)
    end--;
  return MAX (end, *first) - *first;
}
