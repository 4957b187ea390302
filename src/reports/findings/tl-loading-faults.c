/* Loads that stop the game, and IoStore requests that are repeated, wait long or fail. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "model/tl-loading.h"
#include "query/tl-phases.h"
#include "reports/engine/tl-io-scan.h"
#include "reports/findings/tl-findings.h"

/* A request that waits longer than this for a backend has missed a frame at 60 fps. */
#define LONG_QUEUE 16000000

/* Less than this is what a cache would cost. */
#define FEWEST_REREAD_BYTES (64 << 10)

/* The cases of one kind for one package. */
typedef struct
{
  TlFinding finding;
  gint64 highest_cost;
  guint32 costliest; /* a request */
} Tally;

typedef struct
{
  TlVector tallies;
  TlIdMap by_name;
} Tallies;

static void
tallies_clear (Tallies *self)
{
  tl_vector_clear (&self->tallies);
  tl_id_map_clear (&self->by_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tallies, tallies_clear)

static void
tally (Tallies *self, const char *name, guint32 request, gint64 cost, guint64 bytes)
{
  Tally *tally = tl_vector_find_or_add (&self->tallies, &self->by_name, (guintptr) name, NULL);

  tally->finding.subject = name != NULL ? name : "[unknown]";
  tally->finding.count++;
  tally->finding.bytes += bytes;
  tally->finding.cost = tl_time_add_saturating (tally->finding.cost, cost);
  if (cost >= tally->highest_cost)
    {
      tally->highest_cost = cost;
      tally->costliest = request;
    }
}

static void
report (TlRun *run, const Tally *tally, TlFindingKind kind, TlInstance evidence, char *sentence)
{
  g_autofree char *detail = sentence;
  TlFinding *finding = tl_table_add (run->table, TlFinding);

  *finding = tally->finding;
  finding->kind = tl_finding_kinds[kind];
  finding->detail = tl_pool_intern (&run->table->strings, detail);
  finding->evidence = evidence;
}

/* The frame of play whose own thread made the request, or TL_NO_ROW. */
static guint32
find_blocked_frame (const TlSnapshot *snapshot, const TlPhases *phases, const TlLoadRequest *request)
{
  guint32 count = tl_rows_count_below (snapshot->game_frames, offsetof (TlFrame, start), request->start + 1);

  return count > 0 && tl_phases_get (phases, count - 1) == TL_PHASE_PLAY
                 && tl_rows_get (snapshot->game_frames, TlFrame, count - 1)->thread == request->thread
                 && tl_range_contains (tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, count - 1),
                                       request->start)
             ? count - 1
             : TL_NO_ROW;
}

static void
find_synchronous_loads (TlRun *run)
{
  const TlSnapshot *snapshot = run->snapshot;
  g_auto (TlPhases) phases = tl_phases_find (snapshot, TL_FRAME_GAME);
  g_auto (Tallies) loads = { TL_VECTOR_INIT (Tally) };

  for (guint32 i = 1; i < snapshot->load_requests.len; i++)
    {
      const TlLoadRequest *request = tl_snapshot_get_load_request (snapshot, i);

      if (request->id == 0 && !request->is_nested && request->end != TL_TIME_OPEN
          && run->threads[request->thread] && tl_when_contains (&run->when, request->start)
          && find_blocked_frame (snapshot, &phases, request) != TL_NO_ROW)
        tally (&loads, tl_snapshot_get_package (snapshot, request->package)->name, i,
               request->end - request->start, 0);
    }

  for (guint32 i = 0; i < loads.tallies.len; i++)
    {
      const Tally *load = tl_vector_at (&loads.tallies, i);
      guint32 frame =
          find_blocked_frame (snapshot, &phases, tl_snapshot_get_load_request (snapshot, load->costliest));
      g_autofree char *time = tl_format_duration (load->highest_cost);

      report (run, load, TL_FINDING_SYNCHRONOUS_LOAD,
              tl_instance_for_load_request (snapshot, load->costliest),
              load->finding.count == 1
                  ? g_strdup_printf (_ ("Loaded synchronously during play, which stops frame %u for %s. Load "
                                        "it ahead, or asynchronously."),
                                     frame, time)
                  : g_strdup_printf (_ ("Loaded synchronously %u times during play, which stops frame %u the "
                                        "longest, for %s. Load it ahead, and keep a reference to it."),
                                     (guint) load->finding.count, frame, time));
    }
}

static char *
describe_rereads (const Tally *tally, const TlSnapshot *snapshot)
{
  g_autofree char *size = tl_format_bytes (tally->finding.bytes);

  return g_strdup_printf (ngettext ("%u request reads %s that was read before. If the package is unloaded in "
                                    "between, keep a reference to it.",
                                    "%u requests read %s that was read before. If the package is unloaded in "
                                    "between, keep a reference to it.",
                                    tally->finding.count),
                          (guint) tally->finding.count, size);
}

static char *
describe_failures (const Tally *tally, const TlSnapshot *snapshot)
{
  const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, tally->costliest);
  g_autofree char *type = tl_io_chunk_type_dup_name (request->chunk_type);
  guint count = tally->finding.count;

  if (request->result == TL_IO_UNRESOLVED)
    return g_strdup_printf (
        ngettext ("%u request fails. No container has its %s chunk, so check that it is cooked and mounted.",
                  "%u requests fail. No container has its %s chunk, so check that it is cooked and mounted.",
                  count),
        count, type);
  return g_strdup_printf (ngettext ("%u request fails or is cancelled, for a %s chunk.",
                                    "%u requests fail or are cancelled, such as one for a %s chunk.", count),
                          count, type);
}

static char *
describe_queue (const Tally *tally, const TlSnapshot *snapshot)
{
  const char *name =
      tl_io_find_name (snapshot->trace, tl_snapshot_get_io_request (snapshot, tally->costliest)->metadata);
  g_autofree char *longest = tl_format_duration (tally->highest_cost);

  return g_strdup_printf (
      ngettext ("%u request waits for longer than a frame before it is read: %s for %s.",
                "%u requests wait for longer than a frame before they are read, the longest %s for %s.",
                tally->finding.count),
      (guint) tally->finding.count, longest, name != NULL ? name : "[unknown]");
}

static void
report_requests (TlRun *run, const Tallies *tallies, TlFindingKind kind, guint64 fewest_bytes,
                 char *(*describe) (const Tally *, const TlSnapshot *) )
{
  for (guint32 i = 0; i < tallies->tallies.len; i++)
    {
      const Tally *tally = tl_vector_at (&tallies->tallies, i);

      if (tally->finding.bytes >= fewest_bytes)
        report (run, tally, kind, tl_instance_for_io_request (run->snapshot, tally->costliest),
                describe (tally, run->snapshot));
    }
}

/* A queue is the backend's, so it is one finding. Its cost is the time in which any request had waited too
 * long. */
static void
find_request_faults (TlRun *run)
{
  const TlTrace *trace = run->snapshot->trace;
  g_auto (Tallies) rereads = { TL_VECTOR_INIT (Tally) }, failures = { TL_VECTOR_INIT (Tally) },
                   queues = { TL_VECTOR_INIT (Tally) };
  g_auto (TlIoScan) scan = tl_io_scan_begin (run);
  g_auto (TlIntervalSet) queued = { 0 };

  while (tl_io_scan_next (&scan))
    {
      const char *name = tl_io_find_name (trace, scan.request->metadata),
                 *backend = tl_trace_get_name (trace, scan.outcome.backend);
      guint64 created = tl_sort_key_from_int (scan.request->created);

      if (scan.reread_bytes > 0)
        tally (&rereads, name, scan.row,
               (gint64) ((double) scan.outcome.read_time * (double) scan.reread_bytes
                         / (double) scan.outcome.transferred),
               scan.reread_bytes);
      if (scan.outcome.has_failed)
        tally (&failures, name, scan.row, scan.outcome.read_time, 0);
      if (scan.outcome.has_started && scan.outcome.queue_time > LONG_QUEUE)
        {
          tally (&queues, backend, scan.row, scan.outcome.queue_time, 0);
          ((Tally *) tl_vector_find (&queues.tallies, &queues.by_name, (guintptr) backend))->finding.cost -=
              (gint64) tl_interval_set_add (&queued, created, created + scan.outcome.queue_time);
        }
    }

  report_requests (run, &rereads, TL_FINDING_IO_REREAD, FEWEST_REREAD_BYTES, describe_rereads);
  report_requests (run, &failures, TL_FINDING_IO_FAILURES, 0, describe_failures);
  report_requests (run, &queues, TL_FINDING_IO_QUEUE, 0, describe_queue);
}

void
tl_find_loading_faults (TlRun *run)
{
  if (run->snapshot->load_requests.len > 1 && run->snapshot->game_frames.len > 0)
    find_synchronous_loads (run);
  find_request_faults (run);
}
