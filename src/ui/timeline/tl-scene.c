#include "ui/timeline/tl-scene.h"

#include <glib/gi18n.h>

#include "base/tl-sort.h"

#define FOLDED_LANES 8
#define NARROWEST_VIEW 20
#define PICK_SLACK 3

/* Looking for the longest child stops here, so that a key press stays instant. */
#define MAX_CHILDREN 100000

void
tl_scene_init (TlScene *self)
{
  *self = (TlScene){ .rows = g_array_new (FALSE, FALSE, sizeof (TlSceneRow)),
                     .unfolded = g_hash_table_new (NULL, NULL),
                     .lane_height = 20,
                     .view = { 0, 1 } };
}

void
tl_scene_clear (TlScene *self)
{
  g_clear_pointer (&self->snapshot, tl_snapshot_unref);
  g_clear_pointer (&self->rows, g_array_unref);
  g_clear_pointer (&self->unfolded, g_hash_table_unref);
}

/* Frames, regions and file activity come first, then threads in the order that the trace suggests. */
static int
compare_rows (gconstpointer first, gconstpointer second, gpointer snapshot)
{
  static const int ranks[] = {
    [TL_TRACK_FRAMES] = 0, [TL_TRACK_REGIONS] = 1, [TL_TRACK_FILES] = 2, [TL_TRACK_THREAD] = 3
  };
  const TlTrackView *a = tl_snapshot_get_track (snapshot, ((const TlSceneRow *) first)->track);
  const TlTrackView *b = tl_snapshot_get_track (snapshot, ((const TlSceneRow *) second)->track);
  const TlThread *left, *right;

  if (a->kind != b->kind)
    return ranks[a->kind] - ranks[b->kind];
  if (a->kind != TL_TRACK_THREAD)
    return TL_COMPARE (a->owner, b->owner);

  left = tl_snapshot_get_thread (snapshot, a->owner);
  right = tl_snapshot_get_thread (snapshot, b->owner);
  return left->sort_hint != right->sort_hint ? TL_COMPARE (left->sort_hint, right->sort_hint)
                                             : TL_COMPARE (left->id, right->id);
}

void
tl_scene_set_snapshot (TlScene *self, TlSnapshot *snapshot)
{
  g_autoptr (TlSnapshot) previous = g_steal_pointer (&self->snapshot);

  self->snapshot = tl_snapshot_ref (snapshot);
  g_array_set_size (self->rows, 0);
  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      guint n_lanes = tl_snapshot_get_track (snapshot, i)->n_lanes;
      gboolean is_folded =
          n_lanes > FOLDED_LANES && !g_hash_table_contains (self->unfolded, GUINT_TO_POINTER (i));
      TlSceneRow row = { i, is_folded ? FOLDED_LANES : n_lanes, is_folded };

      if (tl_snapshot_get_track (snapshot, i)->n_slices > 0)
        g_array_append_val (self->rows, row);
    }
  g_array_sort_with_data (self->rows, compare_rows, snapshot);

  self->content_height = 0;
  for (guint i = 0; i < self->rows->len; i++)
    {
      TlSceneRow *row = &g_array_index (self->rows, TlSceneRow, i);

      row->y = self->content_height;
      row->height = (int) row->n_lanes * self->lane_height + 6;
      self->content_height += row->height;
    }
}

void
tl_scene_set_view (TlScene *self, TlRange view)
{
  gint64 duration = MAX (self->snapshot->last - self->snapshot->first, NARROWEST_VIEW);
  gint64 span = CLAMP (view.to - view.from, NARROWEST_VIEW, duration * 2);

  self->view.from = CLAMP (view.from, self->snapshot->first - span / 2, self->snapshot->last - span / 2);
  self->view.to = self->view.from + span;
}

void
tl_scene_fit (TlScene *self, TlRange range)
{
  gint64 margin = (range.to - range.from) / 50;

  tl_scene_set_view (self, (TlRange){ range.from - margin, range.to + margin });
}

const TlSceneRow *
tl_scene_find_row (const TlScene *self, guint track)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (g_array_index (self->rows, TlSceneRow, i).track == track)
      return &g_array_index (self->rows, TlSceneRow, i);
  return NULL;
}

const TlSceneRow *
tl_scene_pick_row (const TlScene *self, double y)
{
  for (guint i = 0; y >= tl_scene_get_top (self) && i < self->rows->len; i++)
    {
      const TlSceneRow *row = &g_array_index (self->rows, TlSceneRow, i);

      if (y - tl_scene_get_top (self) + self->scroll < row->y + row->height)
        return row;
    }
  return NULL;
}

/* The slice of a lane that is nearest to @time, if it is within @slack. */
static TlSubject
find_nearest (const TlScene *self, guint track, guint lane, TlTime time, gint64 slack)
{
  const TlLaneView *view = &tl_snapshot_get_track (self->snapshot, track)->lanes[lane];
  guint32 next = tl_lane_view_seek (view, time);
  gint64 to_next =
      next < tl_lane_view_get_size (view) ? tl_lane_view_get (view, next).start - time : G_MAXINT64;
  gint64 to_previous = next > 0 ? time - tl_lane_view_get (view, next - 1).end : G_MAXINT64;

  return MIN (to_next, to_previous) <= slack
             ? (TlSubject){ TL_SUBJECT_SLICE, next - (to_previous < to_next), track, lane }
             : TL_NO_SUBJECT;
}

static TlSubject
pick_mark (const TlScene *self, double x)
{
  TlSubject found = TL_NO_SUBJECT;
  double nearest = self->lane_height * 4;

  for (guint32 i = 0; i < self->snapshot->marks.len; i++)
    {
      double distance =
          x + PICK_SLACK - tl_scene_time_to_x (self, tl_rows_get (self->snapshot->marks, TlMark, i)->time);

      if (distance >= 0 && distance < nearest)
        {
          nearest = distance;
          found = (TlSubject){ TL_SUBJECT_MARK, i };
        }
    }
  return found;
}

TlSubject
tl_scene_pick (const TlScene *self, double x, double y)
{
  const TlSceneRow *row = tl_scene_pick_row (self, y);
  int lane = row != NULL ? ((int) y - tl_scene_get_lane_y (self, row, 0)) / self->lane_height : 0;

  if (x < tl_scene_get_left (self))
    return TL_NO_SUBJECT;
  if (y < tl_scene_get_top (self))
    return y > self->lane_height + 4 ? pick_mark (self, x) : TL_NO_SUBJECT;
  if (row == NULL)
    return TL_NO_SUBJECT;
  return find_nearest (self, row->track, MIN ((guint) lane, row->n_lanes - 1), tl_scene_x_to_time (self, x),
                       (gint64) (PICK_SLACK * tl_scene_get_ns_per_pixel (self)));
}

static TlSubject
find_longest_child (const TlScene *self, TlSubject parent, TlSlice outer)
{
  const TlLaneView *lane = &tl_snapshot_get_track (self->snapshot, parent.track)->lanes[parent.lane + 1];
  TlSubject found = TL_NO_SUBJECT;
  gint64 longest = -1;
  TlLaneIter iter;

  tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, outer.start));
  for (guint i = 0; i < MAX_CHILDREN && tl_lane_iter_get (&iter)->end <= outer.end;
       i++, tl_lane_iter_advance (&iter))
    {
      const TlSlice *child = tl_lane_iter_get (&iter);

      if (child->start >= outer.start && child->end - child->start > longest)
        {
          longest = child->end - child->start;
          found = (TlSubject){ TL_SUBJECT_SLICE, iter.ordinal, parent.track, parent.lane + 1 };
        }
    }
  return found;
}

TlSubject
tl_scene_step (const TlScene *self, TlSubject from, int across, int down)
{
  const TlSceneRow *row = from.kind == TL_SUBJECT_SLICE ? tl_scene_find_row (self, from.track) : NULL;
  const TlTrackView *track;
  TlSubject next = TL_NO_SUBJECT;
  TlTime middle;
  TlSlice slice;
  guint index;

  if (row == NULL)
    return self->rows->len > 0 ? find_nearest (self, g_array_index (self->rows, TlSceneRow, 0).track, 0,
                                               self->view.from, TL_TIME_REACH)
                               : from;

  track = tl_snapshot_get_track (self->snapshot, from.track);
  if (across != 0)
    return from.id + across < tl_lane_view_get_size (&track->lanes[from.lane])
               ? (TlSubject){ TL_SUBJECT_SLICE, from.id + across, from.track, from.lane }
               : from;

  slice = tl_subject_get_slice (from, self->snapshot);
  middle = slice.start + (slice.end - slice.start) / 2;
  if (from.lane + down < track->n_lanes)
    next = down > 0 && track->kind == TL_TRACK_THREAD
               ? find_longest_child (self, from, slice)
               : find_nearest (self, from.track, from.lane + down, middle, TL_TIME_REACH);

  /* Past the top or the bottom of a track lies its neighbour. */
  index = row - &g_array_index (self->rows, TlSceneRow, 0) + down;
  if (next.kind == TL_SUBJECT_NONE && index < self->rows->len)
    next = find_nearest (self, g_array_index (self->rows, TlSceneRow, index).track, 0, middle, TL_TIME_REACH);
  return next.kind != TL_SUBJECT_NONE ? next : from;
}

char *
tl_scene_dup_track_name (const TlScene *self, guint track)
{
  const TlTrackView *view = tl_snapshot_get_track (self->snapshot, track);

  switch (view->kind)
    {
    case TL_TRACK_FRAMES:
      return g_strdup (view->owner == TL_FRAME_GAME ? _ ("Game Frames") : _ ("Rendering Frames"));
    case TL_TRACK_REGIONS:
      return g_strdup (_ ("Regions"));
    /* Translators: the file activity of a thread, by the thread's name. */
    case TL_TRACK_FILES:
      return g_strdup_printf (_ ("Files: %s"), tl_snapshot_get_thread (self->snapshot, view->owner)->name);
    default:
      return g_strdup (tl_snapshot_get_thread (self->snapshot, view->owner)->name);
    }
}
