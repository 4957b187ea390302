/* The processes, and the recordings that a trace was put together from. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "query/tl-row-cursor.h"
#include "reports/tl-reports.h"

/* A shell adds this to the number of the signal that ended a command. */
#define SIGNAL_STATUS 128

typedef struct
{
  guint32 row;
  TlTime start; /* as recorded, or else that of its first slice */
  gint64 duration;
} Item;

typedef struct
{
  Item item;
  TlProcess process;
  const char *source;
  gint64 exit_status;
  gint64 signal;
} Record;

static const TlColumnSpec process_columns[] = {
  { "id", N_ ("ID"), TL_UNIT_PLAIN, TL_MEMBER (Record, process.id) },
  { "parent", N_ ("Parent"), TL_UNIT_PLAIN, TL_MEMBER (Record, process.parent_id) },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, process.name) },
  { "command", N_ ("Command"), TL_UNIT_TEXT, TL_MEMBER (Record, process.command) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, item.start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Record, item.duration) },
  { "exit_status", N_ ("Exit Status"), TL_UNIT_PLAIN, TL_MEMBER (Record, exit_status) },
  { "signal", N_ ("Signal"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Record, signal) },
  { "source", N_ ("Recording"), TL_UNIT_TEXT, TL_MEMBER (Record, source) },
  { NULL },
};

static void
load_process (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlProcess *process = tl_snapshot_get_process (table->snapshot, item->row);
  gint64 signal = process->exit_kind == TL_EXIT_BY_SIGNAL ? process->exit_code : TL_NO_VALUE;
  gint64 status = process->exit_kind == TL_EXIT_WITH_STATUS ? process->exit_code : TL_NO_VALUE;

  *(Record *) record = (Record){
    .item = *item,
    .process = *process,
    .source = process->part != NULL ? process->part
                                    : tl_snapshot_get_source (table->snapshot, process->source)->name,
    .exit_status = signal != TL_NO_VALUE ? SIGNAL_STATUS + signal : status,
    .signal = signal,
  };
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_PROCESS, ((const Item *) item)->row };
}

static TlTime
get_start (const TlTable *table, gconstpointer item)
{
  return ((const Item *) item)->start;
}

/* A row with neither an id nor a name only holds tracks together. */
static gboolean
is_listed (const TlProcess *process)
{
  return process->id != TL_UNKNOWN_ID || process->name != NULL;
}

static gboolean
has_processes (const TlSnapshot *snapshot)
{
  for (guint32 i = 1; i < snapshot->processes.len; i++)
    if (is_listed (tl_snapshot_get_process (snapshot, i)))
      return TRUE;
  return FALSE;
}

static TlTime *
find_first_slices (const TlSnapshot *snapshot)
{
  TlTime *firsts = tl_pages_new (TlTime, snapshot->processes.len);

  for (guint32 i = 0; i < snapshot->processes.len; i++)
    firsts[i] = TL_TIME_OPEN;
  for (guint32 i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);
      TlTime *first = &firsts[tl_snapshot_get_track_process (snapshot, track)];

      if (track->n_lanes > 0)
        *first = MIN (*first, tl_lane_view_get (track->lanes, 0).start);
    }
  return firsts;
}

static gboolean
collect_processes (TlRun *run, GError **error)
{
  tl_autopages TlTime *firsts = find_first_slices (run->snapshot);
  gboolean has_parts = run->snapshot->sources.len > 1;

  for (guint32 i = 1; i < run->snapshot->processes.len; i++)
    {
      const TlProcess *process = tl_snapshot_get_process (run->snapshot, i);
      TlTime start = process->start != TL_TIME_OPEN ? process->start : firsts[i];

      if (!is_listed (process)
          || !tl_when_overlaps (&run->when, MIN (start, run->snapshot->last), process->end))
        continue;
      *tl_table_add (run->table, Item) =
          (Item){ .row = i,
                  .start = start,
                  .duration = start <= process->end && process->end != TL_TIME_OPEN ? process->end - start
                                                                                    : TL_NO_VALUE };
      has_parts |= process->part != NULL;
    }

  tl_run_sort_items (run, get_start);
  tl_table_omit_empty_columns (run->table);
  if (!has_parts)
    tl_table_omit_column (run->table, "source");
  return TRUE;
}

static TlCell
get_offset (gconstpointer source, TlRow *row)
{
  return tl_cell_int (((const TlSource *) source)->origin
                      - tl_snapshot_get_source (row->snapshot, 0)->origin);
}

static TlCell
get_duration (gconstpointer source, TlRow *row)
{
  return tl_cell_int (((const TlSource *) source)->last - ((const TlSource *) source)->first);
}

static TlCell
get_clock (gconstpointer record, TlRow *row)
{
  const TlSource *source = record;

  return tl_cell_text (source->alignment == TL_ALIGNED_BY_CLOCK ? tl_clock_get_name (source->shared_clock)
                                                                : NULL);
}

static const char *const alignments[] = { [TL_ALIGNED_AS_MAIN] = "main",
                                          [TL_ALIGNED_BY_CLOCK] = "clock",
                                          [TL_ALIGNED_BY_USER] = "offset",
                                          [TL_NOT_ALIGNED] = "none" };

static const TlColumnSpec source_columns[] = {
  { "name", N_ ("Recording"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (TlSource, name) },
  { "format", N_ ("Format"), TL_UNIT_TEXT, TL_MEMBER (TlSource, format) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (TlSource, first) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, .get = get_duration },
  { "alignment", N_ ("Alignment"), TL_UNIT_TEXT, TL_MEMBER (TlSource, alignment), .names = alignments },
  { "clock", N_ ("Clock"), TL_UNIT_TEXT, .get = get_clock },
  { "offset_ns", N_ ("Offset"), TL_UNIT_DURATION, .get = get_offset },
  { NULL },
};

static gboolean
has_sources (const TlSnapshot *snapshot)
{
  return snapshot->sources.len > 1;
}

static gboolean
collect_sources (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->sources.len; i++)
    *tl_table_add (run->table, guint32) = i;
  return TRUE;
}

const TlReport tl_processes_report = {
  .name = "processes",
  .title = N_ ("Processes"),
  .summary = N_ ("Each process, with its command line"),
  .schema = { process_columns, sizeof (Item), get_subject, TL_LOAD (load_process, Record) },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .has_data = has_processes,
  .run = collect_processes,
};

const TlReport tl_recordings_report = {
  .name = "recordings",
  .title = N_ ("Recordings"),
  .summary = N_ ("Each recording that --with put on the timeline, and how it is aligned"),
  .schema = { source_columns, sizeof (guint32), .table = &tl_sources_table },
  .has_data = has_sources,
  .run = collect_sources,
};
