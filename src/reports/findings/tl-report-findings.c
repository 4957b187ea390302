#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/text/tl-units.h"
#include "model/tl-gpu.h"
#include "reports/files/tl-file-scan.h"
#include "reports/findings/tl-file-time.h"
#include "reports/findings/tl-findings.h"
#include "reports/tl-reports.h"

/* Below these shares of the range, in percent, files as a whole and one finding are not worth a user's time.
 */
#define LEAST_FILE_SHARE 10
#define LEAST_FINDING_SHARE 1

/* So many files that stay open are a leak, whatever their cost. */
#define FEWEST_LEAKED_FILES 32

const char *const tl_finding_kinds[] = { "reread",
                                         "tiny-reads",
                                         "tiny-writes",
                                         "scattered-reads",
                                         "repeated-opens",
                                         "never-closed",
                                         "blocked-frame",
                                         "failed-opens",
                                         "frequent-syncs",
                                         "many-stats",
                                         "gpu-idle",
                                         "steady-growth",
                                         "periodic-spikes",
                                         "synchronous-load",
                                         "io-reread",
                                         "io-queue",
                                         "io-failures",
                                         "gpu-communication",
                                         NULL };

static const char *const origins[] = { [FALSE] = "program", [TRUE] = "loader" };

static TlCell
get_time (gconstpointer item, TlRow *row)
{
  const TlFinding *finding = item;

  return tl_cell_int ((finding->span.to > finding->span.from ? finding->span.from : finding->evidence.start)
                      - row->snapshot->origin);
}

static TlCell
get_share (gconstpointer item, TlRow *row)
{
  return tl_cell_if (((const TlFinding *) item)->cost != TL_NO_VALUE,
                     tl_cell_real (((const TlFinding *) item)->share));
}

static const TlColumnSpec columns[] = {
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR, TL_MEMBER (TlFinding, kind) },
  { "subject", N_ ("Subject"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (TlFinding, subject) },
  { "cost_ns", N_ ("Cost"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (TlFinding, cost) },
  { "detail", N_ ("Finding"), TL_UNIT_TEXT, TL_COLUMN_PROSE, TL_MEMBER (TlFinding, detail) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_MINOR, TL_MEMBER (TlFinding, count) },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_MINOR, TL_MEMBER (TlFinding, bytes) },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (TlFinding, function) },
  { "location", N_ ("Source"), TL_UNIT_TEXT, TL_MEMBER (TlFinding, location) },
  { "origin", N_ ("Origin"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (TlFinding, is_loaders),
    .names = origins },
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_COLUMN_MINOR, .get = get_time },
  { "share_percent", N_ ("Share"), TL_UNIT_PERCENT, .get = get_share },
  { "minor", N_ ("Minor"), TL_UNIT_BOOLEAN, TL_COLUMN_MINOR, TL_MEMBER (TlFinding, is_minor) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot, ((const TlFinding *) item)->evidence);
}

static TlRange
get_span (gconstpointer item)
{
  return ((const TlFinding *) item)->span;
}

/* Without durations, the number of operations is the best guess at the cost. */
static gint64
get_rank (const TlTable *table, gconstpointer item)
{
  const TlFinding *finding = item;

  return (finding->is_loaders ? G_MAXINT64 : 0)
         - (finding->cost >= 0 ? finding->cost : (gint64) finding->count);
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return tl_snapshot_has_file_ops (snapshot) || tl_snapshot_has_gpu_ops (snapshot)
         || snapshot->io_requests.len > 0 || snapshot->load_requests.len > 1
         || (tl_snapshot_has_frames (snapshot) && tl_snapshot_has_slices (snapshot));
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return tl_query_get_choice (query, TL_OPTION_KIND, tl_finding_kinds, &(guint){ 0 }, error);
}

static void
keep_kind (TlVector *items, const char *kind)
{
  g_auto (TlVector) all = *items;

  *items = TL_VECTOR_INIT (TlFinding);
  for (guint32 i = 0; i < all.len; i++)
    if (g_ascii_strcasecmp (tl_vector_row (&all, TlFinding, i)->kind, kind) == 0)
      *tl_vector_add (items, TlFinding) = *tl_vector_row (&all, TlFinding, i);
}

static gboolean
is_about_files (const TlFinding *finding)
{
  for (guint kind = TL_FINDING_GPU_IDLE; tl_finding_kinds[kind] != NULL; kind++)
    if (finding->kind == tl_finding_kinds[kind])
      return FALSE;

  return TRUE;
}

/* A hitch or a leak matters however little of the whole time it takes. */
static gboolean
matters_at_any_cost (const TlFinding *finding)
{
  return finding->kind == tl_finding_kinds[TL_FINDING_BLOCKED_FRAME] || !is_about_files (finding)
         || (finding->kind == tl_finding_kinds[TL_FINDING_NEVER_CLOSED]
             && finding->count >= FEWEST_LEAKED_FILES);
}

/* For when no finding says where the time went. */
static void
remark_on_cause (TlRun *run)
{
  TlFileTimeCause cause = tl_file_time_find_cause (run);

  if (cause.path != NULL)
    tl_table_add_remark (run->table, _ ("Most of that went to “%s” calls, above all on %s."), cause.call,
                         cause.path);
  else if (cause.call != NULL)
    tl_table_add_remark (run->table, _ ("Most of that went to “%s” calls."), cause.call);
}

static void
weigh (TlRun *run)
{
  gint64 file_time = tl_file_time_measure (run);
  TlRange bounds = tl_snapshot_bound (run->snapshot, run->when.range);
  gint64 length = MAX (tl_when_clip (&run->when, bounds.from, bounds.to), 1);
  double file_share = 100.0 * (double) file_time / (double) length;
  g_autofree char *part = tl_format_duration (file_time);
  g_autofree char *whole = tl_format_duration (length);
  gboolean is_urgent = FALSE;

  for (guint32 i = 0; i < run->table->items.len; i++)
    {
      TlFinding *finding = tl_vector_at (&run->table->items, i);

      finding->share = 100.0 * (double) finding->cost / (double) length;
      finding->is_minor = finding->cost != TL_NO_VALUE && !matters_at_any_cost (finding)
                          && (file_share < LEAST_FILE_SHARE || finding->share < LEAST_FINDING_SHARE);
      is_urgent |= !finding->is_minor && is_about_files (finding);
    }

  if (!tl_snapshot_has_file_durations (run->snapshot))
    return;
  if (file_share < LEAST_FILE_SHARE && !is_urgent)
    tl_table_add_remark (run->table,
                         _ ("File operations took only %s of %s (%.1f%%), so files are not the problem."),
                         part, whole, file_share);
  else
    tl_table_add_remark (run->table, _ ("File operations took %s of %s (%.1f%%)."), part, whole, file_share);

  if (file_share >= LEAST_FILE_SHARE && !is_urgent)
    remark_on_cause (run);
}

static gboolean
collect (TlRun *run, GError **error)
{
  tl_find_file_waste (run);
  tl_find_gpu_gaps (run);
  tl_find_gpu_communication (run);
  tl_find_timer_trends (run);
  tl_find_loading_faults (run);
  weigh (run);
  if (tl_query_has (run->query, TL_OPTION_KIND))
    keep_kind (&run->table->items, tl_query_get (run->query, TL_OPTION_KIND));
  tl_run_sort_items (run, get_rank);
  tl_file_ops_omit_callers (run);
  return TRUE;
}

const TlReport tl_findings_report = {
  .name = "findings",
  .title = N_ ("Findings"),
  .summary = N_ ("Each thing worth fixing, the costliest first"),
  .schema = { columns, sizeof (TlFinding), get_subject, .get_span = get_span },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (SKIP_FRAMES) | TL_TAKES (KIND),
  .needs_symbols = tl_file_ops_need_symbols,
  .data = &tl_file_ops_table,
  .has_data = has_data,
  .check = check,
  .run = collect,
};
