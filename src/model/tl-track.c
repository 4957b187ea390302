#include "model/tl-track.h"

#include <glib/gi18n.h>

static const TlAnomaly too_many_lanes = { "too-many-lanes", TL_SEVERITY_DAMAGE,
                                          N_ ("Slices were left out, because they nest or overlap more than "
                                              "4096 deep, or 262144 deep over all tracks") };

TlTrack *
tl_trace_add_track (TlTrace *trace, TlTrackKind kind, guint32 owner)
{
  TlTrack *self = g_new (TlTrack, 1);

  *self = (TlTrack){ trace, kind, owner, g_ptr_array_new_with_free_func ((GDestroyNotify) tl_lane_clear), 0 };
  g_ptr_array_add (trace->tracks, self);
  return self;
}

void
tl_track_free (TlTrack *self)
{
  g_ptr_array_unref (self->lanes);
  g_free (self);
}

TlLane *
tl_track_add_lane (TlTrack *self)
{
  if (self->lanes->len == TL_MAX_LANES_PER_TRACK || self->trace->n_lanes == TL_MAX_LANES)
    {
      tl_trace_report (self->trace, &too_many_lanes);
      return NULL;
    }

  self->trace->n_lanes++;
  g_ptr_array_add (self->lanes, tl_lane_new (&self->trace->arena));
  return tl_track_get_lane (self, self->lanes->len - 1);
}

TlLane *
tl_track_open (TlTrack *self, TlTime time, guint32 item)
{
  TlLane *lane = NULL;

  for (guint i = 0; i < self->lanes->len && lane == NULL; i++)
    if (!tl_track_get_lane (self, i)->is_open && tl_lane_get_end (tl_track_get_lane (self, i)) <= time)
      lane = tl_track_get_lane (self, i);

  if (lane == NULL)
    lane = tl_track_add_lane (self);
  if (lane != NULL)
    tl_lane_begin (lane, time, item);

  return lane;
}

void
tl_track_close (TlLane *lane, TlTime time, gboolean finished)
{
  if (lane == NULL)
    return;

  if (!finished)
    tl_lane_get_open (lane)->item |= TL_SLICE_UNFINISHED;
  tl_lane_end (lane, MAX (time, tl_lane_get_open (lane)->start));
}

void
tl_gaps_open (TlGaps *self, TlTrace *trace, guint32 thread, TlTime time)
{
  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, TL_TRACK_GAPS, thread);
  if (self->open != NULL || (self->track->lanes->len == 0 && tl_track_add_lane (self->track) == NULL))
    return;

  self->open = tl_track_get_lane (self->track, 0);
  tl_lane_begin (self->open, MAX (time, tl_lane_get_end (self->open)), 0);
}

void
tl_gaps_close (TlGaps *self, TlTime time)
{
  tl_track_close (g_steal_pointer (&self->open), time, TRUE);
}

TlTrackView
tl_track_view (const TlTrack *self, TlTime now, TlArena *arena)
{
  TlLaneView *lanes = tl_arena_new (arena, TlLaneView, self->lanes->len);
  TlTrackView view = { self->kind, self->owner, self->lanes->len, lanes, 0 };

  for (guint i = 0; i < view.n_lanes; i++)
    {
      lanes[i] = tl_lane_view (tl_track_get_lane (self, i), now, arena);
      view.n_slices += tl_lane_view_get_size (&lanes[i]);
    }

  return view;
}

gboolean
tl_track_view_find (const TlTrackView *view, TlInstance instance, guint32 *lane, guint32 *ordinal)
{
  for (*lane = 0; *lane < view->n_lanes; (*lane)++)
    {
      TlLaneIter iter;

      tl_lane_iter_init (&iter, &view->lanes[*lane], tl_lane_view_seek (&view->lanes[*lane], instance.start));
      for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->start <= instance.start;
           tl_lane_iter_advance (&iter))
        if (slice->start == instance.start && tl_slice_get_item (slice) == instance.item)
          {
            *ordinal = iter.ordinal;
            return TRUE;
          }
    }
  return FALSE;
}

gboolean
tl_track_view_find_innermost (const TlTrackView *view, TlTime time, TlSlice *found)
{
  guint depth = 0;

  for (; depth < view->n_lanes; depth++)
    {
      const TlLaneView *lane = &view->lanes[depth];
      TlSlice slice = tl_lane_view_get (lane, tl_lane_view_seek (lane, time + 1));

      if (slice.start > time)
        break;
      *found = slice;
    }

  return depth > 0;
}
