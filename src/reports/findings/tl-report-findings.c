#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "model/tl-gpu.h"
#include "reports/files/tl-file-scan.h"
#include "reports/findings/tl-findings.h"
#include "reports/tl-reports.h"

const char *const tl_finding_kinds[] = { "reread",         "tiny-reads",   "scattered-reads",
                                         "repeated-opens", "never-closed", "blocked-frame",
                                         "failed-opens",   "gpu-idle",     NULL };

static const char *const origins[] = { [FALSE] = "program", [TRUE] = "loader" };

static TlCell
get_time (gconstpointer item, TlRow *row)
{
  const TlFinding *finding = item;

  return tl_cell_int ((finding->span.to > finding->span.from ? finding->span.from : finding->evidence.start)
                      - row->snapshot->origin);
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
  return tl_snapshot_has_file_ops (snapshot) || tl_snapshot_has_gpu_ops (snapshot);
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
collect (TlRun *run, GError **error)
{
  tl_find_file_waste (run);
  tl_find_gpu_gaps (run);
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
