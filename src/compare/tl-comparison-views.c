/* The window's views of a comparison. They are reports of the new trace, whose query names the base. */

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "compare/tl-comparison.h"
#include "query/tl-query-time.h"
#include "reports/calls/tl-call-tree.h"
#include "reports/tl-reports.h"

#define VIEW_OPTIONS (TL_TAKES_COMPARISON | TL_TAKES (FROM) | TL_TAKES (TO))

#define N_BINS 40

/* The bins span these percentiles, and the outer ones take what lies beyond. */
#define LOWEST 1
#define HIGHEST 99

typedef struct
{
  TlRange span;
  guint64 counts[TL_N_SIDES];
  guint32 frame; /* of the new trace, plus one */
} Bin;

static TlCell
get_verdict (gconstpointer item, TlRow *row)
{
  static const char *const verdicts[] = { NULL,           N_ ("Within noise"), N_ ("Cannot tell"),
                                          N_ ("Higher"),  N_ ("Lower"),        N_ ("New"),
                                          N_ ("Vanished") };
  TlVerdict verdict = ((const TlChange *) item)->verdict;

  return tl_cell_text (verdict != TL_VERDICT_NONE ? _ (verdicts[verdict]) : NULL);
}

/* Nearly every metric is a cost. */
static TlTone
get_verdict_tone (TlCell cell)
{
  return g_strcmp0 (cell.text, _ ("Higher")) == 0  ? TL_TONE_BAD
         : g_strcmp0 (cell.text, _ ("Lower")) == 0 ? TL_TONE_GOOD
                                                   : TL_TONE_PLAIN;
}

static const TlColumnSpec change_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (TlChange, keys[0]) },
  { "base", N_ ("Base"), TL_UNIT_DURATION, TL_MEMBER (TlChange, values[TL_BASE]) },
  { "new", N_ ("New"), TL_UNIT_DURATION, TL_MEMBER (TlChange, values[TL_NEW]) },
  { "change", N_ ("Change"), TL_UNIT_DURATION, .get = tl_change_get_difference },
  { "change_percent", N_ ("Relative Change"), TL_UNIT_PERCENT, .get = tl_change_get_percent },
  { "verdict", N_ ("Verdict"), TL_UNIT_TEXT, .get = get_verdict, .get_tone = get_verdict_tone },
  { "note", N_ ("Note"), TL_UNIT_TEXT, TL_COLUMN_PROSE, TL_MEMBER (TlChange, note) },
  { "group", N_ ("Group"), TL_UNIT_TEXT, TL_MEMBER (TlChange, keys[1]) },
  { NULL },
};

static const TlColumnSpec bin_columns[] = {
  { "from_ns", N_ ("From"), TL_UNIT_DURATION, TL_MEMBER (Bin, span.from) },
  { "to_ns", N_ ("To"), TL_UNIT_DURATION, TL_MEMBER (Bin, span.to) },
  { "count", N_ ("New"), TL_UNIT_COUNT, TL_MEMBER (Bin, counts[TL_NEW]) },
  { "base_count", N_ ("Base"), TL_UNIT_COUNT, TL_MEMBER (Bin, counts[TL_BASE]) },
  { NULL },
};

static TlSubject
get_change_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_CHANGE, ((const TlChange *) item)->index };
}

static gboolean
collect_changes (TlRun *run, GError **error)
{
  const TlReport *report = tl_report_find (tl_query_get (run->query, TL_OPTION_SOURCE), error);
  TlSnapshot *sides[] = { run->query->base, run->table->snapshot };
  gboolean has_notes = FALSE;
  const TlChange *first;

  if (report == NULL || !tl_comparison_check (report, run->query, error)
      || !tl_comparison_collect (run->table, report, sides, run->query, TL_NO_LIMIT, run->cancellable, error))
    return FALSE;
  for (guint32 i = 0; i < run->table->items.len; i++)
    {
      tl_vector_row (&run->table->items, TlChange, i)->index = i;
      has_notes |= tl_vector_row (&run->table->items, TlChange, i)->note != NULL;
    }
  if (!has_notes)
    tl_table_omit_column (run->table, "note");
  first = run->table->items.len > 0 ? tl_vector_at (&run->table->items, 0) : NULL;
  if (first != NULL)
    tl_table_replace_unit (run->table, TL_UNIT_DURATION, first->unit);
  if (first == NULL || first->n_keys < 2)
    tl_table_omit_column (run->table, "group");
  return TRUE;
}

static TlSubject
get_bin_subject (const TlTable *table, gconstpointer item)
{
  guint32 frame = ((const Bin *) item)->frame;

  return frame != 0 ? tl_subject_for_frame (table->snapshot,
                                            tl_snapshot_get_main_frame_kind (table->snapshot), frame - 1)
                    : TL_NO_SUBJECT;
}

static TlSortItem *
sort_frames (const TlSnapshot *snapshot, const TlQuery *query, guint32 *count)
{
  TlRange range = TL_RANGE_ALL;
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  TlSortItem *frames = tl_pages_new (TlSortItem, snapshot->frames[kind].len);

  tl_query_resolve_range (query, snapshot, &range, NULL);
  *count = 0;
  for (guint32 i = 0; i < snapshot->frames[kind].len; i++)
    {
      TlRange span = tl_snapshot_get_frame_span (snapshot, kind, i);

      if (span.to != TL_TIME_OPEN && tl_range_contains (range, span.from))
        frames[(*count)++] = (TlSortItem){ MAX (span.to - span.from, 0), i };
    }
  tl_sort (frames, *count);
  return frames;
}

static gboolean
collect_bins (TlRun *run, GError **error)
{
  g_autoptr (TlQuery) of_base = tl_query_copy_for_base (run->query);
  guint32 counts[TL_N_SIDES];
  tl_autopages TlSortItem *base = sort_frames (run->query->base, of_base, &counts[TL_BASE]);
  tl_autopages TlSortItem *new = sort_frames (run->snapshot, run->query, &counts[TL_NEW]);
  const TlSortItem *frames[] = { base, new };
  gint64 low, width;

  if (counts[TL_BASE] == 0 || counts[TL_NEW] == 0)
    return TRUE;
  low = (gint64) MIN (base[tl_nearest_rank (counts[TL_BASE], LOWEST)].key,
                      new[tl_nearest_rank (counts[TL_NEW], LOWEST)].key);
  width = ((gint64) MAX (base[tl_nearest_rank (counts[TL_BASE] - (counts[TL_BASE] > 1), HIGHEST)].key,
                         new[tl_nearest_rank (counts[TL_NEW] - (counts[TL_NEW] > 1), HIGHEST)].key)
           - low)
              / N_BINS
          + 1;
  for (gint64 i = 0; i < N_BINS; i++)
    tl_table_add (run->table, Bin)->span = (TlRange){ low + i * width, low + (i + 1) * width };

  for (guint side = 0; side < TL_N_SIDES; side++)
    for (guint32 i = 0; i < counts[side]; i++)
      {
        gint64 duration = (gint64) frames[side][i].key;
        Bin *bin = tl_vector_at (&run->table->items, CLAMP ((duration - low) / width, 0, N_BINS - 1));

        bin->span = (TlRange){ MIN (bin->span.from, duration), MAX (bin->span.to, duration) };
        bin->counts[side]++;
        bin->frame = side == TL_NEW ? frames[side][i].row + 1 : 0;
      }
  return TRUE;
}

static guint64
get_path_key (TlPool *names, const TlCallNode *parent, const char *name)
{
  return (guint64) parent->index << 32 | tl_pool_add (names, name, strlen (name));
}

/* Paths match by their names. */
static void
weigh_by_base (TlTable *table, const TlTable *base, double scale)
{
  tl_autopages guint32 *counterparts = tl_pages_new (guint32, base->storage.len);
  g_auto (TlIdMap) nodes = { 0 };
  g_auto (TlPool) names;

  tl_pool_init (&names);
  for (guint32 i = 0; i < table->storage.len; i++)
    {
      TlCallNode *node = tl_vector_at (&table->storage, i);

      node->is_compared = TRUE;
      if (node->parent != NULL)
        tl_id_map_insert (&nodes, get_path_key (&names, node->parent, node->name), i + 1);
    }

  /* A node comes after its parent. */
  for (guint32 i = 0; i < base->storage.len; i++)
    {
      const TlCallNode *node = tl_vector_at (&base->storage, i);

      if (node->parent == NULL)
        counterparts[i] = 1;
      else if (counterparts[node->parent->index] != 0)
        counterparts[i] = tl_id_map_lookup (
            &nodes,
            get_path_key (&names, tl_vector_at (&table->storage, counterparts[node->parent->index] - 1),
                          node->name));
      if (counterparts[i] != 0)
        tl_vector_row (&table->storage, TlCallNode, counterparts[i] - 1)->base_total +=
            (double) node->total * scale;
    }
}

static gboolean
collect_tree (TlRun *run, GError **error)
{
  g_autoptr (TlQuery) of_base = tl_query_copy_for_base (run->query);
  g_autoptr (TlTable) base = tl_report_collect (&tl_call_tree_report, run->query->base, of_base, TL_NO_LIMIT,
                                                run->cancellable, error);
  double divisors[TL_N_SIDES];

  run->table->schema = &tl_call_tree_report.schema;
  run->table->items.row_size = run->table->schema->item_size;
  if (base == NULL || !tl_call_tree_report.run (run, error)
      || !tl_query_get_divisor (of_base, run->query->base, &divisors[TL_BASE], error)
      || !tl_query_get_divisor (run->query, run->snapshot, &divisors[TL_NEW], error))
    return FALSE;
  weigh_by_base (run->table, base, divisors[TL_NEW] / divisors[TL_BASE]);
  return TRUE;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return TRUE;
}

static const TlReport reports[] = {
  { "changes",
    N_ ("Table"),
    N_ ("Each row of both traces"),
    { change_columns, sizeof (TlChange), get_change_subject },
    VIEW_OPTIONS | TL_TAKES (SKIP_FRAMES),
    .has_data = has_data,
    .needs_symbols = tl_report_always,
    .run = collect_changes },
  { "frame-changes",
    N_ ("Frame Times"),
    N_ ("The frames of both traces, by their durations"),
    { bin_columns, sizeof (Bin), get_bin_subject },
    VIEW_OPTIONS,
    .has_data = has_data,
    .run = collect_bins },
  { "path-changes",
    N_ ("Flame Graph"),
    N_ ("Each call path, and its change"),
    { tl_call_tree_columns, sizeof (gpointer) },
    VIEW_OPTIONS,
    .has_data = has_data,
    .needs_symbols = tl_report_always,
    .run = collect_tree },
};

const TlReport *
tl_comparison_find_view (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (reports); i++)
    if (g_str_equal (reports[i].name, name))
      return &reports[i];
  return NULL;
}
