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

typedef struct
{
  const char *track;
  TlCell track_id;
  guint depth;
  TlLabel label;
  TlTime start;
  gint64 duration;
  const TlLaneView *lane;
  guint32 ordinal;
} Record;

static void
load (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlTrackView *track = tl_snapshot_get_track (snapshot, item->track);
  TlSlice slice = tl_lane_view_get (&track->lanes[item->lane], item->ordinal);

  *(Record *) record = (Record){
    .track = tl_snapshot_get_track_name (snapshot, track),
    .track_id = track->thread != TL_ANY_THREAD
                    ? tl_cell_uint (tl_snapshot_get_thread (snapshot, track->thread)->id)
                    : TL_NULL_CELL,
    .depth = item->lane,
    .label = *tl_snapshot_get_label (snapshot, &slice),
    .start = slice.start,
    .duration = tl_slice_is_finished (&slice) ? slice.end - slice.start : TL_NO_VALUE,
    .lane = &track->lanes[item->lane],
    .ordinal = item->ordinal,
  };
}

static TlCell
get_arguments (gconstpointer data, TlRow *row)
{
  const Record *record = data;

  return tl_row_take_text (
      row, tl_trace_describe_arguments (row->snapshot->trace,
                                        tl_lane_view_get_arguments (record->lane, record->ordinal)));
}

static const TlColumnSpec columns[] = {
  { "track", N_ ("Track"), TL_UNIT_TEXT, TL_MEMBER (Record, track) },
  { "track_id", N_ ("Track ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Record, track_id) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_MEMBER (Record, depth) },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, label.name) },
  { "category", N_ ("Category"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, label.category) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Record, duration) },
  { "arguments", N_ ("Arguments"), TL_UNIT_TEXT, .get = get_arguments },
  { NULL },
};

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
  guint8 *wanted = tl_pages_new (guint8, run->snapshot->labels.len);

  for (guint32 i = 0; i < run->snapshot->labels.len; i++)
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
  .schema = { columns, sizeof (Item), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY),
  .data = &tl_labels_table,
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
