/* Merges all lanes into time order, so that the first rows cost no more than they print. */

#include <glib/gi18n.h>

#include "base/containers/tl-heap.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-pattern.h"
#include "model/tl-arguments.h"
#include "reports/tl-reports.h"

typedef struct
{
  guint32 ordinal;
  guint32 track;
  guint32 lane;
} Item;

typedef struct
{
  TlLaneIter iter;
  Item item;
} Source;

static const TlColumnSpec columns[] = {
  { "track", N_ ("Track"), TL_UNIT_TEXT },
  { "track_id", N_ ("Track ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "category", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION },
  { "arguments", N_ ("Arguments"), TL_UNIT_TEXT },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlTrackView *track = tl_snapshot_get_track (table->snapshot, item->track);
  const TlLaneView *lane = &track->lanes[item->lane];
  guint32 owner = tl_snapshot_get_track_thread (table->snapshot, track);
  const TlThread *thread = owner != TL_ANY_THREAD ? tl_snapshot_get_thread (table->snapshot, owner) : NULL;
  TlSlice slice = tl_lane_view_get (lane, item->ordinal);
  const TlLabel *label = tl_snapshot_get_label (table->snapshot, &slice);

  tl_row_set (
      row, tl_cell_text (tl_snapshot_get_track_name (table->snapshot, track)),
      thread != NULL ? tl_cell_uint (thread->id) : TL_NULL_CELL, tl_cell_uint (item->lane),
      tl_cell_text (label->name), tl_cell_text (label->category), tl_table_time (table, slice.start),
      tl_cell_if (tl_slice_is_finished (&slice), tl_cell_int (slice.end - slice.start)),
      tl_row_take_text (row, tl_trace_describe_arguments (table->snapshot->trace,
                                                          tl_lane_view_get_arguments (lane, item->ordinal))));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer data)
{
  const Item *item = data;

  return (TlSubject){ TL_SUBJECT_SLICE, item->ordinal, item->track, item->lane };
}

static guint8 *
choose_labels (const TlRun *run)
{
  g_autoptr (GPatternSpec) match = tl_pattern_new (tl_query_get (run->query, TL_OPTION_MATCH));
  guint8 *wanted = tl_pages_new (guint8, run->snapshot->n_labels);

  for (guint32 i = 0; i < run->snapshot->n_labels; i++)
    {
      const TlLabel *label = tl_trace_get_label (run->snapshot->trace, i);

      wanted[i] = tl_pattern_match (match, label->name) && tl_pattern_match (run->category, label->category);
    }

  return wanted;
}

/* Moves a source to its next wanted slice, and queues it if there is one. */
static void
enqueue (const TlRun *run, const guint8 *wanted, GArray *heap, const TlVector *sources, guint32 index)
{
  TlLaneIter *iter = &tl_vector_row (sources, Source, index)->iter;

  for (; tl_lane_iter_get (iter)->start < run->when.range.to; tl_lane_iter_advance (iter))
    {
      const TlSlice *slice = tl_lane_iter_get (iter);

      if (wanted[tl_slice_get_item (slice)] && tl_when_overlaps (&run->when, slice->start, slice->end))
        {
          tl_heap_push (heap, slice->start, index);
          return;
        }
    }
}

static gboolean
collect (TlRun *run, GError **error)
{
  tl_autopages guint8 *wanted = choose_labels (run);
  g_auto (TlVector) sources = TL_VECTOR_INIT (Source);
  g_autoptr (GArray) heap = tl_heap_new ();

  for (guint i = 0; i < run->snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (run->snapshot, i);

      for (guint lane = 0; lane < track->n_lanes && tl_run_takes_track (run, track); lane++)
        {
          Source *source = tl_vector_append (&sources);

          source->item = (Item){ .track = i, .lane = lane };
          tl_lane_iter_init (&source->iter, &track->lanes[lane],
                             tl_lane_view_seek (&track->lanes[lane], run->when.range.from));
          enqueue (run, wanted, heap, &sources, sources.len - 1);
        }
    }

  while (heap->len > 0 && run->table->items.len < MIN (run->max_rows, G_MAXINT32)
         && !tl_run_should_stop (run, run->table->items.len))
    {
      guint32 index = tl_heap_pop (heap).run;
      Source *source = tl_vector_at (&sources, index);

      source->item.ordinal = source->iter.ordinal;
      *tl_table_add (run->table, Item) = source->item;
      tl_lane_iter_advance (&source->iter);
      enqueue (run, wanted, heap, &sources, index);
    }

  run->table->is_cut = heap->len > 0;
  return TRUE;
}

const TlReport tl_slices_report = {
  .name = "slices",
  .title = N_ ("Slices"),
  .summary = N_ ("Each scope and region"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY),
  .hint = "timers",
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
