#include "reports/slices/tl-slice-list.h"

#include "base/containers/tl-heap.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-pattern.h"

typedef struct
{
  TlLaneIter iter;
  TlListedSlice item;
} Source;

TlSubject
tl_listed_slice_get_subject (const TlTable *table, gconstpointer data)
{
  const TlListedSlice *item = data;

  return (TlSubject){ TL_SUBJECT_SLICE, item->ordinal, item->track, item->lane };
}

static guint8 *
choose_labels (const TlRun *run, gboolean (*takes_name) (const char *name))
{
  g_autoptr (GPatternSpec) match = tl_pattern_new (tl_query_get (run->query, TL_OPTION_MATCH));
  guint8 *wanted = tl_pages_new (guint8, run->snapshot->labels.len);

  for (guint32 i = 0; i < run->snapshot->labels.len; i++)
    {
      const TlLabel *label = tl_trace_get_label (run->snapshot->trace, i);

      wanted[i] = tl_pattern_match (match, label->name) && tl_pattern_match (run->category, label->category)
                  && (takes_name == NULL || takes_name (label->name));
    }

  return wanted;
}

/* Moves to the next slice that is wanted and long enough, if there is one. */
static gboolean
find_next (const TlRun *run, const guint8 *wanted, gint64 shortest, TlLaneIter *iter)
{
  for (;; tl_lane_iter_advance (iter))
    {
      const TlSlice *slice;

      if (shortest > 0)
        tl_lane_iter_skip_shorter (iter, shortest);
      slice = tl_lane_iter_get (iter);
      if (slice->start >= run->when.range.to)
        return FALSE;
      if (wanted[tl_slice_get_item (slice)] && tl_when_overlaps (&run->when, slice->start, slice->end))
        return TRUE;
    }
}

static void
enqueue (const TlRun *run, const guint8 *wanted, gint64 shortest, GArray *heap, const TlVector *sources,
         guint32 index)
{
  TlLaneIter *iter = &tl_vector_row (sources, Source, index)->iter;

  if (find_next (run, wanted, shortest, iter))
    tl_heap_push (heap, tl_lane_iter_get (iter)->start, index);
}

/* If only the longest slices are asked for, how long the last of them is; otherwise 0. */
static gint64
find_shortest (const TlRun *run, const guint8 *wanted, const TlVector *sources)
{
  const TlArrangement *order = run->arrangement;
  g_autoptr (GArray) longest = tl_heap_new ();
  gint64 shortest = 0;

  if (order == NULL || order->sort_column < 0
      || order->sort_column != tl_schema_find_column (run->table->schema, "duration_ns") || !order->descending
      || order->limit == TL_NO_LIMIT)
    return 0;

  for (guint32 i = 0; i < sources->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    for (TlLaneIter iter = tl_vector_row (sources, Source, i)->iter;
         find_next (run, wanted, shortest + 1, &iter); tl_lane_iter_advance (&iter))
      {
        const TlSlice *slice = tl_lane_iter_get (&iter);

        if (tl_slice_is_finished (slice))
          tl_heap_push (longest, slice->end - slice->start, 0);
        if (longest->len > MAX (order->limit, 1))
          {
            tl_heap_pop (longest);
            shortest = tl_heap_peek (longest)->key;
          }
      }
  return shortest;
}

void
tl_run_list_slices (TlRun *run, gboolean (*takes_name) (const char *name),
                    gboolean (*takes_track) (const TlTrackView *track))
{
  tl_autopages guint8 *wanted = choose_labels (run, takes_name);
  g_auto (TlVector) sources = TL_VECTOR_INIT (Source);
  g_autoptr (GArray) heap = tl_heap_new ();
  gint64 shortest;

  for (guint i = 0; i < run->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (run->snapshot, i);

      for (guint lane = 0; lane < track->n_lanes && tl_run_takes_track (run, track)
                           && (takes_track == NULL || takes_track (track));
           lane++)
        {
          Source *source = tl_vector_append (&sources);

          source->item = (TlListedSlice){ .track = i, .lane = lane };
          tl_lane_iter_init (&source->iter, &track->lanes[lane],
                             tl_lane_view_seek (&track->lanes[lane], run->when.range.from));
        }
    }

  shortest = find_shortest (run, wanted, &sources);
  for (guint32 i = 0; i < sources.len; i++)
    enqueue (run, wanted, shortest, heap, &sources, i);

  while (heap->len > 0 && run->table->items.len < MIN (run->max_rows, G_MAXINT32)
         && !tl_run_should_stop (run, run->table->items.len))
    {
      guint32 index = tl_heap_pop (heap).run;
      Source *source = tl_vector_at (&sources, index);

      source->item.ordinal = source->iter.ordinal;
      *tl_table_add (run->table, TlListedSlice) = source->item;
      tl_lane_iter_advance (&source->iter);
      enqueue (run, wanted, shortest, heap, &sources, index);
    }

  run->table->is_cut = heap->len > 0 || shortest > 0;
}
