#include "model/tl-track.h"

#include <glib/gi18n.h>

/* The search for a free lane tries this many from the first, and then this many more from where it last
 * ended. */
#define FIRST_LANES 256
#define LATER_LANES 16

static const TlAnomaly too_many_lanes = {
  "too-many-lanes", TL_SEVERITY_DAMAGE,
  N_ ("Slices were left out, because they nest more than 4096 deep, or "
      "need more than a million lanes over all tracks")
};

static const TlFieldInfo track_fields[] = {
  TL_FIELD (TlTrackInfo, name, TL_TYPE_STRING),
  TL_FIELD (TlTrackInfo, group, TL_TYPE_STRING),
  TL_FIELD (TlTrackInfo, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlTrackInfo, process, TL_TYPE_ROW, &tl_processes_table),
  TL_FIELD (TlTrackInfo, source, TL_TYPE_ROW, &tl_sources_table),
  TL_FIELD (TlTrackInfo, device, TL_TYPE_NUMBER),
  TL_FIELD (TlTrackInfo, queue, TL_TYPE_NUMBER),
  { NULL },
};

const TlTableInfo tl_track_infos_table = { TL_TABLE (track_infos, TlTrackInfo), track_fields };

const TlTrackType tl_scope_track_type = { N_ ("Scopes"), N_ ("Scope"), TL_LAYOUT_NESTED, &tl_labels_table,
                                          .is_work = TRUE };
const TlTrackType tl_slice_track_type = { N_ ("Overlapping"), N_ ("Slice"), TL_LAYOUT_PACKED,
                                          &tl_labels_table, .is_work = TRUE };
const TlTrackType tl_region_track_type = { N_ ("Regions"), N_ ("Region"), TL_LAYOUT_PACKED,
                                           &tl_labels_table };
const TlTrackType tl_gap_track_type = { N_ ("Lost Data"), N_ ("Records are missing here"), TL_LAYOUT_PACKED };

static void
clear_lanes (gpointer first)
{
  for (TlLane *lane = first; lane != NULL; lane = lane->below)
    tl_lane_clear (lane);
}

TlTrack *
tl_trace_attach_track (TlTrace *trace, guint32 id)
{
  TlTrack *self = g_new (TlTrack, 1);

  g_assert (id == trace->tracks->len && id < trace->track_infos.len);

  *self = (TlTrack){ trace,
                     id,
                     tl_vector_at (&trace->track_infos, id),
                     g_ptr_array_new_with_free_func (clear_lanes),
                     &trace->arena,
                     &trace->diagnostics };
  g_ptr_array_add (trace->tracks, self);
  return self;
}

TlTrack *
tl_trace_add_track (TlTrace *trace, const TlTrackType *type, guint32 thread)
{
  TlTrackInfo info = { .type = type,
                       .thread = thread,
                       .process = trace->only_process,
                       .device = TL_UNKNOWN_ID,
                       .queue = TL_UNKNOWN_ID };

  g_assert (thread == TL_ANY_THREAD || thread < trace->threads.len);
  return tl_trace_attach_track (trace, tl_trace_add_row (trace, &tl_track_infos_table, &info));
}

void
tl_track_free (TlTrack *self)
{
  g_ptr_array_unref (self->lanes);
  g_free (self);
}

void
tl_track_lend (TlTrack *self, guint worker)
{
  g_assert (self->info->type->layout == TL_LAYOUT_NESTED && self->diagnostics != &self->trace->diagnostics);

  self->arena = &self->trace->worker_arenas[worker];

  for (guint i = 0; i < self->lanes->len; i++)
    tl_track_get_lane (self, i)->arena = self->arena;
}

static TlLane *
new_lane (TlTrack *self, guint depth)
{
  TlLane *lane;

  if (depth == TL_MAX_DEPTH || self->trace->n_lanes >= TL_MAX_LANES)
    {
      tl_track_report (self, &too_many_lanes);
      return NULL;
    }
  self->trace->n_lanes++;
  lane = tl_lane_new (self->arena);
  lane->depth = depth;
  return lane;
}

TlLane *
tl_track_add_lane (TlTrack *self)
{
  TlLane *lane = new_lane (self, self->info->type->layout == TL_LAYOUT_NESTED ? self->lanes->len : 0);

  if (lane != NULL)
    g_ptr_array_add (self->lanes, lane);
  return lane;
}

TlLane *
tl_track_provide_lane (TlTrack *self, guint index)
{
  while (self->lanes->len <= index)
    if (tl_track_add_lane (self) == NULL)
      return NULL;

  return tl_track_get_lane (self, index);
}

TlLane *
tl_track_get_lane_below (TlTrack *self, TlLane *lane)
{
  if (lane->below == NULL)
    lane->below = new_lane (self, lane->depth + 1);
  return lane->below;
}

static gboolean
is_free (const TlLane *lane, TlTime time)
{
  return !lane->is_open && tl_lane_get_end (lane) <= time;
}

TlLane *
tl_track_get_free_lane (TlTrack *self, TlTime time)
{
  guint n_first = MIN (self->lanes->len, FIRST_LANES), n_later = self->lanes->len - n_first;

  g_assert (self->info->type->layout != TL_LAYOUT_NESTED);

  for (guint i = 0; i < n_first; i++)
    if (is_free (tl_track_get_lane (self, i), time))
      return tl_track_get_lane (self, i);
  for (guint i = 0; i < MIN (n_later, LATER_LANES); i++)
    {
      TlLane *lane = tl_track_get_lane (self, n_first + self->next_probe++ % n_later);

      if (is_free (lane, time))
        return lane;
    }
  return tl_track_add_lane (self);
}

TlLane *
tl_track_open (TlTrack *self, TlTime time, guint32 item)
{
  TlLane *lane = tl_track_get_free_lane (self, time);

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
    self->track = tl_trace_add_track (trace, &tl_gap_track_type, thread);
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
  TlTrackView view = { .type = self->info->type, .thread = self->info->thread, .info = self->info };
  TlLaneView *next;

  for (guint i = 0; i < self->lanes->len; i++)
    for (const TlLane *lane = tl_track_get_lane (self, i); lane != NULL; lane = lane->below)
      view.n_lanes++;
  view.lanes = next = tl_arena_new (arena, TlLaneView, view.n_lanes);
  for (guint i = 0; i < self->lanes->len; i++)
    for (const TlLane *lane = tl_track_get_lane (self, i); lane != NULL; lane = lane->below)
      {
        *next = tl_lane_view (lane, now, arena);
        view.n_slices += tl_lane_view_get_size (next++);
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

TlSlice
tl_track_view_find_longest (const TlTrackView *view, TlRange range)
{
  TlSlice found = { 0 };
  gint64 longest = 0;

  for (const TlLaneView *lane = view->lanes; lane < view->lanes + view->n_lanes; lane++)
    {
      TlLaneIter iter;

      tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, range.from));
      for (const TlSlice *slice; lane->depth == 0 && (slice = tl_lane_iter_get (&iter))->start < range.to;
           tl_lane_iter_advance (&iter))
        if (tl_range_clip (range, slice->start, slice->end) > longest)
          {
            longest = tl_range_clip (range, slice->start, slice->end);
            found = *slice;
          }
    }

  return found;
}
