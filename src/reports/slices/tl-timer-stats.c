#include "reports/slices/tl-timer-stats.h"

#include "base/system/tl-pages.h"
#include "base/text/tl-output.h"
#include "model/tl-enclosed.h"
#include "model/tl-walk.h"

/* A slice that reaches out of its part. How much of it counts depends on the whole range. */
typedef struct
{
  TlSlice slice;
  guint track;
} BoundarySlice;

#define PIECE_SIZE (1 << 20)

/* A bucket is nearly always a cache miss, so it is fetched first and incremented a few slices later. */
#define BACKLOG 16

typedef struct
{
  guint32 *buckets[BACKLOG];
  guint next;
} Backlog;

static inline void
increment_later (Backlog *self, guint32 *bucket)
{
  guint32 **slot = &self->buckets[self->next++ % BACKLOG];

  __builtin_prefetch (bucket, 1);
  if (*slot != NULL)
    (**slot)++;
  *slot = bucket;
}

static void
backlog_clear (Backlog *self)
{
  for (guint i = 0; i < BACKLOG; i++)
    increment_later (self, NULL);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Backlog, backlog_clear)

TlTimerStats
tl_timer_stats_make (const TlTimerSet *timers, gboolean is_exact)
{
  return (TlTimerStats){ timers, is_exact, tl_pages_new (TlTimerStat, timers->n_timers) };
}

void
tl_timer_stats_clear (TlTimerStats *self)
{
  for (guint32 i = 0; i < self->timers->n_timers; i++)
    tl_distribution_clear (&self->by_timer[i].durations);
  tl_pages_free (self->by_timer);
  tl_arena_clear (&self->buckets);
}

static inline TlArena *
get_buckets (TlTimerStats *self)
{
  return self->is_exact ? NULL : &self->buckets;
}

static inline void
count_instance (TlTimerStat *stat, const TlSlice *slice, guint track, gint64 duration, TlArena *buckets,
                Backlog *backlog)
{
  gboolean is_finished = tl_slice_is_finished (slice);

  if (G_UNLIKELY (stat->durations.count == 0 || (duration > stat->durations.max && is_finished)))
    stat->longest = tl_instance_of (slice, track);

  if (G_LIKELY (is_finished))
    increment_later (backlog, tl_distribution_begin_add (&stat->durations, duration, buckets));
  else
    stat->n_unfinished++;
}

static void
scan_track (TlTimerStats *self, const TlTimerStatsPart *part, const TlSnapshot *snapshot, guint track,
            GArray *boundary_slices, GCancellable *cancellable)
{
  const TlTrackView *view = tl_snapshot_get_track (snapshot, track);
  gboolean has_self_time = view->type->is_work;
  const TlWhen *when = &part->when;
  const TlRange range = when->range;
  const gboolean has_gaps = when->spans != NULL;
  const guint32 *by_label = self->timers->by_label;
  TlTimerStat *by_timer = self->by_timer;
  TlArena *buckets = get_buckets (self);
  g_auto (TlEnclosed) enclosed = tl_enclosed_make (snapshot, view, when);
  g_auto (TlWalk) walk = tl_walk_begin (view, range);
  g_autofree TlTimerStat **stack = g_new (TlTimerStat *, view->n_lanes + 1);
  g_auto (Backlog) backlog = { 0 };
  TlTimerStat ignored = { 0 };
  guint height = 0, depth, step = 0;
  TlSlice slice;

  stack[0] = &ignored;
  while (tl_walk_next (&walk, &slice, &depth)
         && (++step % 65536 != 0 || !g_cancellable_is_cancelled (cancellable)))
    {
      TlTimerStat *stat = &by_timer[by_label[tl_slice_get_item (&slice)]];
      gint64 duration = slice.end - slice.start;

      while (height > depth)
        stack[height--]->n_running--;

      if (G_UNLIKELY (slice.start < range.from || slice.end > range.to))
        {
          if (tl_range_clip (range, slice.start, slice.end) > 0
              && (slice.start >= range.from || part->is_first))
            g_array_append_vals (boundary_slices, &(BoundarySlice){ slice, track }, 1);
          duration = tl_when_clip (when, MAX (slice.start, range.from), MIN (slice.end, range.to));
        }
      else if (G_LIKELY (!has_gaps) || (duration = tl_when_clip (when, slice.start, slice.end)) > 0
               || tl_when_contains (when, slice.start))
        count_instance (stat, &slice, track, duration, buckets, &backlog);

      if (G_UNLIKELY (!tl_slice_is_finished (&slice)))
        stat = &ignored;
      stack[height]->in_children += duration;
      if (G_UNLIKELY (!has_self_time))
        stat->in_children += duration;
      else if (G_UNLIKELY (enclosed.own != NULL))
        stat->in_children += tl_enclosed_get_time (&enclosed, slice);
      stat->recursive += stat->n_running++ > 0 ? duration : 0;
      stack[++height] = stat;
    }

  while (height > 0)
    stack[height--]->n_running--;
}

static void
pack_instance (TlInstance instance, GString *out)
{
  tl_output_append_leb (out, instance.start);
  tl_output_append_leb (out, instance.item);
  tl_output_append_leb (out, instance.track);
}

static TlInstance
unpack_instance (TlCursor *packed)
{
  TlInstance instance = { (TlTime) tl_cursor_leb (packed) };

  instance.item = tl_cursor_leb (packed);
  instance.track = tl_cursor_leb (packed);
  return instance;
}

static void
keep_piece (GArray *pieces, GString *packed)
{
  TlCursor piece = tl_cursor (memcpy (tl_pages_alloc (packed->len), packed->str, packed->len), packed->len);

  g_array_append_val (pieces, piece);
  g_string_truncate (packed, 0);
}

/* The first piece has the boundary slices, and the others have each timer that has anything to add. */
static void
pack (const TlTimerStats *self, const GArray *boundary_slices, GArray *pieces)
{
  g_autoptr (GString) out = g_string_new (NULL);

  for (guint i = 0; i < boundary_slices->len; i++)
    {
      const BoundarySlice *boundary_slice = &g_array_index (boundary_slices, BoundarySlice, i);

      pack_instance (
          (TlInstance){ boundary_slice->slice.start, boundary_slice->slice.item, boundary_slice->track },
          out);
      tl_output_append_leb (out, boundary_slice->slice.end - boundary_slice->slice.start);
    }

  keep_piece (pieces, out);

  for (guint32 i = 0; i < self->timers->n_timers; i++)
    {
      const TlTimerStat *stat = &self->by_timer[i];

      if ((stat->durations.count | stat->n_unfinished | stat->in_children | stat->recursive) == 0)
        continue;
      tl_output_append_leb (out, i);
      tl_output_append_leb (out, stat->in_children);
      tl_output_append_leb (out, stat->recursive);
      tl_output_append_leb (out, stat->n_unfinished);
      pack_instance (stat->longest, out);
      tl_distribution_pack (&stat->durations, out);
      if (out->len >= PIECE_SIZE)
        keep_piece (pieces, out);
    }
  keep_piece (pieces, out);
}

TlTimerStatsPart *
tl_timer_stats_part_new (TlWhen when, gboolean is_first)
{
  TlTimerStatsPart *self = g_new (TlTimerStatsPart, 1);

  *self = (TlTimerStatsPart){ when, is_first, g_array_new (FALSE, FALSE, sizeof (guint)),
                              g_array_new (FALSE, FALSE, sizeof (TlCursor)) };
  return self;
}

void
tl_timer_stats_part_free (TlTimerStatsPart *self)
{
  g_array_unref (self->tracks);
  for (guint i = 0; i < self->pieces->len; i++)
    tl_pages_free ((gpointer) g_array_index (self->pieces, TlCursor, i).at);
  g_array_unref (self->pieces);
  g_free (self);
}

void
tl_timer_stats_part_scan (TlTimerStatsPart *self, const TlSnapshot *snapshot, const TlTimerSet *timers,
                          gboolean is_exact, GCancellable *cancellable)
{
  g_auto (TlTimerStats) stats = tl_timer_stats_make (timers, is_exact);
  g_autoptr (GArray) boundary_slices = g_array_new (FALSE, FALSE, sizeof (BoundarySlice));

  for (guint i = 0; i < self->tracks->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      guint track = g_array_index (self->tracks, guint, i);

      scan_track (&stats, self, snapshot, track, boundary_slices, cancellable);
    }

  pack (&stats, boundary_slices, self->pieces);
}

static void
add_boundary_slices (TlTimerStats *self, TlCursor packed, const TlWhen *when)
{
  g_auto (Backlog) backlog = { 0 };

  while (tl_cursor_more (&packed))
    {
      TlInstance place = unpack_instance (&packed);
      TlSlice slice = { place.start, place.start + (gint64) tl_cursor_leb (&packed), place.item };

      if (tl_when_overlaps (when, slice.start, slice.end))
        count_instance (&self->by_timer[tl_timer_set_find_slice (self->timers, &slice)], &slice, place.track,
                        tl_when_clip (when, slice.start, slice.end), get_buckets (self), &backlog);
    }
}

static void
add_timers (TlTimerStats *self, TlCursor packed)
{
  while (tl_cursor_more (&packed))
    {
      TlTimerStat *stat = &self->by_timer[tl_cursor_leb (&packed)];
      TlTimerStat before = *stat;
      TlInstance longest;

      stat->in_children += tl_cursor_leb (&packed);
      stat->recursive += tl_cursor_leb (&packed);
      stat->n_unfinished += tl_cursor_leb (&packed);
      longest = unpack_instance (&packed);
      tl_distribution_add_packed (&stat->durations, &packed, get_buckets (self));

      if (before.durations.count > 0 ? stat->durations.max > before.durations.max
                                     : stat->durations.count > 0 || stat->n_unfinished > before.n_unfinished)
        stat->longest = longest;
    }
}

void
tl_timer_stats_add_part (TlTimerStats *self, const TlTimerStatsPart *part, const TlWhen *when)
{
  add_boundary_slices (self, g_array_index (part->pieces, TlCursor, 0), when);
  for (guint i = 1; i < part->pieces->len; i++)
    add_timers (self, g_array_index (part->pieces, TlCursor, i));
}
