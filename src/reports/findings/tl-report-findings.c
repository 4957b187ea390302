#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "model/tl-gpu.h"
#include "reports/files/tl-file-scan.h"
#include "reports/findings/tl-findings.h"
#include "reports/tl-reports.h"

const char *const tl_finding_kinds[] = { "reread",         "tiny-reads",   "scattered-reads",
                                         "repeated-opens", "never-closed", "blocked-frame",
                                         "failed-opens",   "gpu-idle",     NULL };

static const TlColumnSpec columns[] = {
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR },
  { "subject", N_ ("Subject"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "cost_ns", N_ ("Cost"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "detail", N_ ("Finding"), TL_UNIT_TEXT, TL_COLUMN_PROSE },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_MINOR },
  { "bytes", N_ ("Size"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_MINOR },
  { "function", N_ ("Function"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "location", N_ ("Source"), TL_UNIT_TEXT },
  { "origin", N_ ("Origin"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_COLUMN_MINOR },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlFinding *finding = item;

  tl_row_set (row, tl_cell_text (finding->kind), tl_cell_text (finding->subject),
              tl_cell_if (finding->cost >= 0, tl_cell_int (finding->cost)), tl_cell_text (finding->detail),
              tl_cell_uint (finding->count), tl_cell_uint (finding->bytes), tl_cell_text (finding->function),
              tl_cell_text (finding->location), tl_cell_text (finding->is_loaders ? "loader" : "program"),
              tl_table_time (table, finding->span.to > finding->span.from ? finding->span.from
                                                                          : finding->evidence.start));
}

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
get_rank (const TlSnapshot *snapshot, gconstpointer item)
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
  if (tl_query_get (run->query, TL_OPTION_KIND) != NULL)
    keep_kind (&run->table->items, tl_query_get (run->query, TL_OPTION_KIND));
  tl_run_sort_by_time (run, get_rank);
  tl_file_ops_omit_callers (run);
  return TRUE;
}

const TlReport tl_findings_report = {
  .name = "findings",
  .title = N_ ("Findings"),
  .summary = N_ ("Each thing worth fixing, the costliest first"),
  .schema = { columns, sizeof (TlFinding), fill, get_subject, .get_span = get_span },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (SKIP_FRAMES) | TL_TAKES (KIND),
  .needs_symbols = tl_file_ops_need_symbols,
  .hint = "files",
  .has_data = has_data,
  .check = check,
  .run = collect,
};
