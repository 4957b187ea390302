#include "reports/slices/tl-top-slices.h"

#include "base/system/tl-pages.h"
#include "reports/slices/tl-slice-list.h"

#define LARGEST_LIMIT 1000000
#define STRETCH 4096

typedef enum
{
  BY_TRACK,
  BY_THREAD,
  BY_TRACK_ID,
  BY_DEPTH,
  BY_NAME,
  BY_CATEGORY,
  BY_START,
  BY_DURATION,
  N_KEYS
} Key;

static const char *const key_columns[N_KEYS] = { "track", "thread",   "track_id", "depth",
                                                 "name",  "category", "start_ns", "duration_ns" };

/* The members are in the order in which tl_table_arrange() and the listing compare rows. */
typedef struct
{
  gint64 number; /* negated for a descending order; an empty cell has the highest */
  const char *text;
  const char *name;
  TlTime start;
  TlListedSlice slice;
} Candidate;

struct _TlTopSlices
{
  TlRun *run;
  Key key;
  int direction;
  guint limit;
  const TlLabel **labels; /* NULL for those that are not wanted */
  GArray *candidates;
  gboolean has_dropped; /* then the candidate at `limit - 1` is one that later ones must beat */
};

TlTopSlices *
tl_top_slices_new (TlRun *run, const guint8 *wanted)
{
  const TlArrangement *order = run->arrangement;
  TlTopSlices *self;
  Key key = 0;

  if (order == NULL || order->sort_column < 0 || order->limit > LARGEST_LIMIT)
    return NULL;
  while (!g_str_equal (key_columns[key], run->table->schema->columns[order->sort_column].name))
    if (++key == N_KEYS)
      return NULL;

  self = g_new (TlTopSlices, 1);
  *self = (TlTopSlices){ run,
                         key,
                         order->descending ? -1 : 1,
                         MAX (order->limit, 1),
                         tl_pages_new (const TlLabel *, run->snapshot->labels.len),
                         g_array_new (FALSE, FALSE, sizeof (Candidate)) };
  for (guint32 i = 0; i < run->snapshot->labels.len; i++)
    self->labels[i] = wanted[i] ? tl_trace_get_label (run->snapshot->trace, i) : NULL;
  return self;
}

void
tl_top_slices_free (TlTopSlices *self)
{
  tl_pages_free (self->labels);
  g_array_unref (self->candidates);
  g_free (self);
}

static inline int
compare (gconstpointer first, gconstpointer second, gpointer data)
{
  const Candidate *a = first, *b = second;
  int order = TL_COMPARE (a->number, b->number);

  if (order == 0 && a->text != b->text)
    order = TL_COMPARE (g_strcmp0 (a->text, b->text), 0) * ((TlTopSlices *) data)->direction;
  if (order == 0 && a->name != b->name)
    order = strcmp (a->name, b->name);
  order = order != 0 ? order : TL_COMPARE (a->start, b->start);
  order = order != 0 ? order : TL_COMPARE (a->slice.track, b->slice.track);
  order = order != 0 ? order : TL_COMPARE (a->slice.lane, b->slice.lane);
  return order != 0 ? order : TL_COMPARE (a->slice.ordinal, b->slice.ordinal);
}

static void
drop_losers (TlTopSlices *self)
{
  g_array_sort_with_data (self->candidates, compare, self);
  self->has_dropped |= self->candidates->len > self->limit;
  g_array_set_size (self->candidates, MIN (self->candidates->len, self->limit));
}

static inline const Candidate *
get_rival (const TlTopSlices *self)
{
  return self->has_dropped ? &g_array_index (self->candidates, Candidate, self->limit - 1) : NULL;
}

/* @candidate has what all slices of the lane share. */
static void
add_stretch (TlTopSlices *self, const TlLaneView *lane, Candidate candidate, guint32 first, guint32 end)
{
  gboolean wants_longest = self->key == BY_DURATION && self->direction < 0;
  TlLaneIter iter;

  for (tl_lane_iter_init (&iter, lane, first); iter.ordinal < end; tl_lane_iter_advance (&iter))
    {
      const Candidate *rival = get_rival (self);
      const TlSlice *slice;
      const TlLabel *label;

      if (wants_longest && rival != NULL && rival->number < 0)
        tl_lane_iter_skip_shorter (&iter, -rival->number);
      slice = tl_lane_iter_get (&iter);
      if (iter.ordinal >= end)
        return;
      if ((label = self->labels[tl_slice_get_item (slice)]) == NULL
          || !tl_when_overlaps (&self->run->when, slice->start, slice->end))
        continue;

      if (self->key == BY_START)
        candidate.number = slice->start * self->direction;
      else if (self->key == BY_DURATION)
        candidate.number =
            tl_slice_is_finished (slice) ? (slice->end - slice->start) * self->direction : G_MAXINT64;
      else if (self->key == BY_NAME || self->key == BY_CATEGORY)
        candidate.text = self->key == BY_NAME ? label->name : label->category;
      candidate.name = label->name;
      candidate.start = slice->start;
      candidate.slice.ordinal = iter.ordinal;

      if ((rival == NULL || compare (&candidate, rival, self) < 0)
          && g_array_append_val (self->candidates, candidate)->len >= 2 * self->limit + 16)
        drop_losers (self);
    }
}

void
tl_top_slices_add_lane (TlTopSlices *self, guint track, guint lane)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlTrackView *view = tl_snapshot_get_track (snapshot, track);
  guint32 first = tl_lane_view_seek (&view->lanes[lane], self->run->when.range.from);
  guint32 end = tl_lane_view_seek_end (&view->lanes[lane], self->run->when.range.to);
  Candidate shared = { .slice = { .track = track, .lane = lane } };

  if (self->key == BY_TRACK || self->key == BY_THREAD)
    shared.text = tl_snapshot_get_track_name (snapshot, view);
  else if (self->key == BY_DEPTH)
    shared.number = (gint64) lane * self->direction;
  else if (self->key == BY_TRACK_ID)
    shared.number = view->thread != TL_ANY_THREAD
                        ? (gint64) MIN (tl_snapshot_get_thread (snapshot, view->thread)->id, G_MAXINT64 - 1)
                              * self->direction
                        : G_MAXINT64;

  /* Taken from the start, every slice would be the latest so far. */
  for (; self->key == BY_START && self->direction < 0 && end > first + STRETCH; end -= STRETCH)
    add_stretch (self, &view->lanes[lane], shared, end - STRETCH, end);
  add_stretch (self, &view->lanes[lane], shared, first, end);
}

void
tl_top_slices_finish (TlTopSlices *self)
{
  drop_losers (self);
  for (guint i = 0; i < self->candidates->len; i++)
    *tl_table_add (self->run->table, TlListedSlice) = g_array_index (self->candidates, Candidate, i).slice;
  self->run->table->is_cut = self->has_dropped;
}
