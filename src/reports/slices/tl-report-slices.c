/* Each slice, with its arguments. */

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "reports/slices/tl-slice-list.h"
#include "reports/tl-reports.h"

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
  const TlListedSlice *item = data;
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

static gboolean
collect (TlRun *run, GError **error)
{
  tl_run_list_slices (run, NULL, NULL);
  return TRUE;
}

const TlReport tl_slices_report = {
  .name = "slices",
  .title = N_ ("Slices"),
  .summary = N_ ("Each scope and region"),
  .schema = { columns, sizeof (TlListedSlice), tl_listed_slice_get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (ON) | TL_TAKES (CATEGORY),
  .data = &tl_labels_table,
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
