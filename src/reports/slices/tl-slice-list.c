#include "reports/slices/tl-slice-list.h"

#include "base/containers/tl-heap.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-pattern.h"
#include "reports/slices/tl-top-slices.h"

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

/* Moves to the next slice that is wanted, if there is one. */
static gboolean
find_next (const TlRun *run, const guint8 *wanted, TlLaneIter *iter)
{
  for (;; tl_lane_iter_advance (iter))
    {
      const TlSlice *slice = tl_lane_iter_get (iter);

      if (slice->start >= run->when.range.to)
        return FALSE;
      if (wanted[tl_slice_get_item (slice)] && tl_when_overlaps (&run->when, slice->start, slice->end))
        return TRUE;
    }
}

static void
enqueue (const TlRun *run, const guint8 *wanted, GArray *heap, const TlVector *sources, guint32 index)
{
  TlLaneIter *iter = &tl_vector_row (sources, Source, index)->iter;

  if (find_next (run, wanted, iter))
    tl_heap_push (heap, tl_lane_iter_get (iter)->start, index);
}

void
tl_run_list_slices (TlRun *run, gboolean (*takes_name) (const char *name),
                    gboolean (*takes_track) (const TlTrackView *track))
{
  tl_autopages guint8 *wanted = choose_labels (run, takes_name);
  g_auto (TlVector) sources = TL_VECTOR_INIT (Source);
  g_autoptr (GArray) heap = tl_heap_new ();
  g_autoptr (TlTopSlices) top = tl_top_slices_new (run, wanted);

  for (guint i = 0; i < run->snapshot->tracks->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (run->snapshot, i);

      for (guint lane = 0; lane < track->n_lanes && tl_run_takes_track (run, track)
                           && (takes_track == NULL || takes_track (track));
           lane++)
        {
          Source *source;

          if (top != NULL)
            {
              tl_top_slices_add_lane (top, i, lane);
              continue;
            }
          source = tl_vector_append (&sources);

          source->item = (TlListedSlice){ .track = i, .lane = lane };
          tl_lane_iter_init (&source->iter, &track->lanes[lane],
                             tl_lane_view_seek (&track->lanes[lane], run->when.range.from));
        }
    }

  if (top != NULL)
    {
      tl_top_slices_finish (top);
      return;
    }

  for (guint32 i = 0; i < sources.len; i++)
    enqueue (run, wanted, heap, &sources, i);

  while (heap->len > 0 && run->table->items.len < MIN (run->max_rows, G_MAXINT32)
         && !tl_run_should_stop (run, run->table->items.len))
    {
      guint32 index = tl_heap_pop (heap).run;
      Source *source = tl_vector_at (&sources, index);

      source->item.ordinal = source->iter.ordinal;
      *tl_table_add (run->table, TlListedSlice) = source->item;
      tl_lane_iter_advance (&source->iter);
      enqueue (run, wanted, heap, &sources, index);
    }

  run->table->is_cut = heap->len > 0;
}
