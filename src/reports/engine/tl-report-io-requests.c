/* IoStore requests one by one, and in groups. */

#include <glib/gi18n.h>

#include "model/tl-metadata.h"
#include "reports/engine/tl-io-scan.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

static const TlGroupKey *const keys[] = { &tl_by_requester, &tl_by_chunk_type, &tl_by_backend,
                                          &tl_by_thread,    &tl_by_metadata,   NULL };

typedef struct
{
  guint64 reread_bytes;
  guint32 row;
} Item;

typedef struct
{
  const TlIoRequest *request;
  const char *name, *backend, *result, *thread;
  TlTime start, created;
  gint64 queued, duration;
  guint64 size, offset, requested, reread_bytes, chunk;
  TlCell failed;
} Record;

typedef struct
{
  TlGroup group;
  guint64 requests, bytes, reread_bytes, failures;
  gint64 queued, reading, max_queued, longest_time;
  guint32 longest;
} Group;

static void
load (const TlTable *table, gconstpointer data, gpointer record)
{
  const Item *item = data;
  const TlSnapshot *snapshot = table->snapshot;
  const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, item->row);
  TlIoOutcome outcome = tl_io_request_get_outcome (request, snapshot);

  *(Record *) record = (Record){
    .request = request,
    .name = tl_io_find_name (snapshot->trace, request->metadata),
    .backend = tl_trace_get_name (snapshot->trace, outcome.backend),
    .result = outcome.has_ended ? tl_io_result_names[request->result] : NULL,
    .thread = tl_snapshot_get_thread (snapshot, request->thread)->name,
    .start = outcome.has_started ? request->created + outcome.queue_time : TL_TIME_OPEN,
    .created = request->created,
    .queued = outcome.has_started || outcome.has_ended ? outcome.queue_time : TL_NO_VALUE,
    .duration = outcome.has_started && outcome.has_ended ? outcome.read_time : TL_NO_VALUE,
    .size = outcome.has_ended ? outcome.transferred : TL_UNKNOWN_ID,
    .offset = request->offset,
    .requested = request->size,
    .reread_bytes = item->reread_bytes,
    .chunk = request->chunk,
    .failed = tl_cell_if (outcome.has_ended, tl_cell_uint (outcome.has_failed)),
  };
}

static TlCell
get_chunk_type (gconstpointer record, TlRow *row)
{
  return tl_row_take_text (row, tl_io_chunk_type_dup_name (((const Record *) record)->request->chunk_type));
}

static TlCell
get_metadata (gconstpointer record, TlRow *row)
{
  return tl_row_take_text (
      row, tl_trace_describe_metadata (row->snapshot->trace, ((const Record *) record)->request->metadata));
}

static const TlColumnSpec request_columns[] = {
  { "name", N_ ("Package"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, name) },
  { "chunk_type", N_ ("Chunk Type"), TL_UNIT_TEXT, .get = get_chunk_type },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "queued_ns", N_ ("Queued"), TL_UNIT_DURATION, TL_MEMBER (Record, queued) },
  { "duration_ns", N_ ("Read Time"), TL_UNIT_DURATION, TL_MEMBER (Record, duration) },
  { "size", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_SUMMED, TL_MEMBER (Record, size) },
  { "failed", N_ ("Failed"), TL_UNIT_BOOLEAN, TL_MEMBER (Record, failed), .get_tone = tl_tone_for_failure },
  { "backend", N_ ("Backend"), TL_UNIT_TEXT, TL_MEMBER (Record, backend) },
  { "result", N_ ("Result"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, result) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, thread) },
  { "created_ns", N_ ("Created"), TL_UNIT_TIME, TL_COLUMN_MINOR, TL_MEMBER (Record, created) },
  { "chunk", N_ ("Chunk"), TL_UNIT_ADDRESS, TL_COLUMN_MINOR, TL_MEMBER (Record, chunk) },
  { "offset", N_ ("Offset"), TL_UNIT_BYTES, TL_COLUMN_MINOR, TL_MEMBER (Record, offset) },
  { "requested", N_ ("Requested"), TL_UNIT_BYTES, TL_COLUMN_MINOR, TL_MEMBER (Record, requested) },
  { "reread_bytes", N_ ("Read Again"), TL_UNIT_BYTES, TL_COLUMN_MINOR | TL_COLUMN_SUMMED,
    TL_MEMBER (Record, reread_bytes) },
  { "metadata", N_ ("Metadata"), TL_UNIT_TEXT, TL_COLUMN_MINOR, .get = get_metadata },
  { NULL },
};

#define TOTAL (TL_COLUMN_METRIC | TL_COLUMN_SUMMED)

static const TlColumnSpec group_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Group, group.name) },
  { "requests", N_ ("Requests"), TL_UNIT_COUNT, TOTAL, TL_MEMBER (Group, requests) },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TOTAL, TL_MEMBER (Group, bytes) },
  { "read_ns", N_ ("Read Time"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Group, reading) },
  { "queued_ns", N_ ("Queued"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Group, queued) },
  { "max_queued_ns", N_ ("Longest Queued"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM, TL_MEMBER (Group, max_queued) },
  { "reread_bytes", N_ ("Read Again"), TL_UNIT_BYTES, TOTAL, TL_MEMBER (Group, reread_bytes) },
  { "failures", N_ ("Failed"), TL_UNIT_COUNT, TOTAL, TL_MEMBER (Group, failures),
    .get_tone = tl_tone_for_failure },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Group, group.depth) },
  { NULL },
};

static TlSubject
get_request_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot,
                                  tl_instance_for_io_request (table->snapshot, ((const Item *) item)->row));
}

static TlSubject
get_group_subject (const TlTable *table, gconstpointer item)
{
  return get_request_subject (table, &(Item){ .row = ((const Group *) item)->longest });
}

static gint64
get_creation (const TlTable *table, gconstpointer item)
{
  return tl_snapshot_get_io_request (table->snapshot, ((const Item *) item)->row)->created;
}

static gboolean
collect_requests (TlRun *run, GError **error)
{
  g_auto (TlIoScan) scan = tl_io_scan_begin (run);

  while (tl_io_scan_next (&scan))
    *tl_table_add (run->table, Item) = (Item){ scan.reread_bytes, scan.row };

  tl_run_sort_items (run, get_creation);
  return TRUE;
}

static gboolean
check_groups (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

static void
count_request (Group *group, const TlIoScan *scan)
{
  const TlIoOutcome *outcome = &scan->outcome;

  group->requests++;
  group->bytes += outcome->transferred;
  group->reread_bytes += scan->reread_bytes;
  group->failures += outcome->has_failed;
  group->queued = tl_time_add_saturating (group->queued, outcome->queue_time);
  group->reading = tl_time_add_saturating (group->reading, outcome->read_time);
  group->max_queued = MAX (group->max_queued, outcome->queue_time);
  if (outcome->queue_time + outcome->read_time >= group->longest_time)
    {
      group->longest_time = outcome->queue_time + outcome->read_time;
      group->longest = scan->row;
    }
}

static gboolean
collect_groups (TlRun *run, GError **error)
{
  g_auto (TlIoScan) scan = tl_io_scan_begin (run);
  g_auto (TlGroupBy) groups = { 0 };

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;

  tl_group_by_start (&groups, run, sizeof (Group), NULL);
  while (tl_io_scan_next (&scan))
    {
      guint32 facets[TL_N_FACETS] = { [TL_FACET_METADATA] = scan.request->metadata,
                                      [TL_FACET_CHUNK_TYPE] = scan.request->chunk_type,
                                      [TL_FACET_BACKEND] = scan.outcome.backend,
                                      [TL_FACET_THREAD] = scan.request->thread };

      for (Group *group = tl_group_by_enter (&groups, facets); group != NULL;
           group = (Group *) group->group.parent)
        count_request (group, &scan);
    }

  tl_group_by_finish (&groups, NULL);
  if (run->snapshot->file_ops.len > 0)
    tl_table_add_remark (run->table, "%s",
                         _ ("These bytes are uncompressed. The reads of the container files are counted "
                            "apart, as file operations."));
  return TRUE;
}

const TlReport tl_io_requests_report = {
  .name = "io-requests",
  .title = N_ ("IoStore Requests"),
  .summary = N_ ("Each IoStore request"),
  .schema = { request_columns, sizeof (Item), get_request_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_IO_REQUESTS,
  .is_listing = TRUE,
  .data = &tl_io_requests_table,
  .run = collect_requests,
};

const TlReport tl_io_groups_report = {
  .name = "io-groups",
  .title = N_ ("IoStore"),
  .summary = N_ ("The IoStore requests of each package, chunk type or backend"),
  .schema = { group_columns, sizeof (Group), get_group_subject },
  .options = TL_TAKES_IO_REQUESTS | TL_TAKES (BY),
  .default_sort = "read_ns",
  .lead_metric = "bytes",
  .data = &tl_io_requests_table,
  .check = check_groups,
  .run = collect_groups,
};
