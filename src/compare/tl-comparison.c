#include "compare/tl-comparison.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "compare/tl-spikes.h"
#include "query/tl-query-time.h"

/* A change that most rows share gets a remark if the machine may be its cause. These are logarithms. */
#define LEAST_COMMON 0.1
#define MOST_COMMON 0.6

/* Runs whose lengths differ by more get a remark. */
#define LIKE_LENGTHS 1.1

static const char *const verdict_names[] = { NULL,    "noise", "cannot tell", "higher",
                                             "lower", "new",   "vanished" };

static const TlColumnSpec change_columns[] = {
  { "metric", N_ ("Metric"), TL_UNIT_TEXT, TL_MEMBER (TlChange, metric) },
  { "base", N_ ("Base"), TL_UNIT_PLAIN, TL_MEMBER (TlChange, values[TL_BASE]) },
  { "new", N_ ("New"), TL_UNIT_PLAIN, TL_MEMBER (TlChange, values[TL_NEW]) },
  { "change", N_ ("Change"), TL_UNIT_PLAIN, .get = tl_change_get_difference },
  { "change_percent", N_ ("Relative Change"), TL_UNIT_PERCENT, .get = tl_change_get_percent },
  { "verdict", N_ ("Verdict"), TL_UNIT_TEXT, TL_MEMBER (TlChange, verdict), .names = verdict_names },
  { "note", N_ ("Note"), TL_UNIT_TEXT, TL_MEMBER (TlChange, note) },
  { NULL },
};

static gboolean
can_compare (const TlReport *report)
{
  return tl_schema_find_flag (&report->schema, TL_COLUMN_KEY) >= 0
         && tl_schema_find_flag (&report->schema, TL_COLUMN_METRIC) >= 0;
}

gboolean
tl_comparison_check (const TlReport *report, const TlQuery *query, GError **error)
{
  const char *metrics[TL_MAX_COLUMNS + 1] = { NULL };
  guint n_metrics = 0, choice;

  if (!can_compare (report))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
                   _ ("The rows of “%s” cannot be matched between traces. Use a grouped report, such as "
                      "timers or files."),
                   report->name);
      return FALSE;
    }
  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL; column++)
    if (column->flags & TL_COLUMN_METRIC)
      metrics[n_metrics++] = column->name;
  return tl_query_get_choice (query, TL_OPTION_METRIC, metrics, &choice, error)
         && tl_query_resolve_range (query, NULL, &(TlRange){ 0 }, error)
         && (report->check == NULL || report->check (query, error));
}

/* Where there is noise, a row of a sample or two comes and goes with it. */
static gboolean
is_negligible (const TlVerdicts *verdicts, guint32 pair, guint metric)
{
  return tl_verdicts_get (verdicts, pair, metric) == TL_VERDICT_NOISE
         || tl_verdicts_get_impact (verdicts, pair, metric) < verdicts->slight_share * verdicts->total;
}

static void
add_changes (TlTable *table, const TlSpikes *spikes, guint metric, guint32 max_rows)
{
  const TlVerdicts *verdicts = spikes->verdicts;
  const TlPairs *pairs = verdicts->pairs;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, pairs->pairs.len);
  guint32 count = 0;

  for (guint32 i = 0; i < pairs->pairs.len; i++)
    if (tl_pairs_get (pairs, i)->is_matched)
      order[count++] = (TlSortItem){
        tl_sort_key_from_double (-fabs (tl_pairs_get_change (pairs, tl_pairs_get (pairs, i), metric))), i
      };
  tl_sort (order, count);
  for (guint32 i = 0; i < count; i++)
    order[i].key = pairs->report->is_noisy && is_negligible (verdicts, order[i].row, metric);
  tl_sort (order, count);

  for (guint32 i = 0; i < MIN (count, max_rows); i++)
    {
      const TlPair *pair = tl_pairs_get (pairs, order[i].row);
      g_autofree char *note = tl_spikes_describe (spikes, order[i].row, metric);
      TlChange *change = tl_table_add (table, TlChange);

      *change = (TlChange){ .n_keys = pairs->n_keys,
                            tl_pairs_get_column (pairs, metric)->name,
                            pairs->units[metric],
                            { tl_pairs_get_value (pairs, pair, metric, TL_BASE),
                              tl_pairs_get_value (pairs, pair, metric, TL_NEW) },
                            tl_verdicts_get (verdicts, order[i].row, metric),
                            { pair->rows[TL_BASE], pair->rows[TL_NEW] },
                            note != NULL ? tl_pool_intern (&table->strings, note) : NULL,
                            pairs->report->is_noisy
                                && tl_verdicts_get_impact (verdicts, order[i].row, metric)
                                       < verdicts->slight_share * verdicts->matched_total };
      memcpy (change->keys, pair->keys, sizeof pair->keys);
    }
}

static double
measure_length (const TlPairs *pairs, guint side)
{
  TlRange range = tl_pairs_get_range (pairs, side);

  return (double) MAX (range.to - range.from, 1);
}

static double
count_frames (const TlPairs *pairs, guint side)
{
  return tl_snapshot_count_frames (pairs->sides[side], tl_pairs_get_range (pairs, side), &(guint32){ 0 });
}

static gboolean
are_unlike (double base, double new)
{
  return MAX (base, new) > LIKE_LENGTHS * MIN (base, new);
}

/* A run of the same work is longer because it is slower, and dividing by its length would hide that. */
static void
remark_on_lengths (TlTable *table, const TlPairs *pairs)
{
  double frames[] = { count_frames (pairs, TL_BASE), count_frames (pairs, TL_NEW) };
  double lengths[] = { measure_length (pairs, TL_BASE), measure_length (pairs, TL_NEW) };

  if (frames[0] > 0 && frames[1] > 0)
    {
      if (are_unlike (frames[0], frames[1]))
        tl_table_add_remark (table,
                             _ ("The new run has %.3g times as many frames as the base. To allow for that, "
                                "compare per frame."),
                             frames[1] / frames[0]);
    }
  else if (are_unlike (lengths[0], lengths[1]))
    tl_table_add_remark (table,
                         _ ("The new run lasts %.3g times as long as the base. If the two did different "
                            "amounts of work, compare per second."),
                         lengths[1] / lengths[0]);
}

gboolean
tl_comparison_collect (TlTable *table, const TlReport *report, TlSnapshot *const *sides, const TlQuery *query,
                       guint32 max_rows, GCancellable *cancellable, GError **error)
{
  g_auto (TlPairs) pairs = { report, sides, query, cancellable, &table->strings };
  g_auto (TlVerdicts) verdicts = { 0 };
  g_auto (TlSpikes) spikes = { 0 };
  const char *wanted = tl_query_get (query, TL_OPTION_METRIC);
  double common;

  if (!tl_pairs_collect (&pairs, error))
    return FALSE;
  verdicts = tl_verdicts_make (&pairs);
  spikes = tl_spikes_make (&verdicts);
  for (guint m = 0; m < pairs.n_metrics; m++)
    if (wanted == NULL || g_str_equal (wanted, tl_pairs_get_column (&pairs, m)->name))
      add_changes (table, &spikes, m, max_rows);
  for (guint side = 0; side < TL_N_SIDES; side++)
    table->compared[side] = tl_table_ref (pairs.tables[side]);

  common = tl_verdicts_get_common_change (&verdicts);
  if (fabs (common) >= LEAST_COMMON && fabs (common) <= MOST_COMMON)
    tl_table_add_remark (
        table, "%s",
        common > 0 ? _ ("Most rows grew together, which a slower or busier machine can also cause.")
                   : _ ("Most rows shrank together, which a faster or quieter machine can also cause."));
  if (!tl_query_has (query, TL_OPTION_PER))
    remark_on_lengths (table, &pairs);
  return tl_pages_check (error) && !g_cancellable_set_error_if_cancelled (cancellable, error);
}

TlCell
tl_change_get_difference (gconstpointer change, TlRow *row)
{
  TlCell base = ((const TlChange *) change)->values[TL_BASE],
         new = ((const TlChange *) change)->values[TL_NEW];

  return tl_cell_if (base.kind != TL_CELL_NULL && new.kind != TL_CELL_NULL, tl_cell_add (new, base, -1));
}

TlCell
tl_change_get_percent (gconstpointer change, TlRow *row)
{
  TlCell difference = tl_change_get_difference (change, row);
  double base = tl_cell_to_double (((const TlChange *) change)->values[TL_BASE]);

  if (difference.kind == TL_CELL_NULL)
    return TL_NULL_CELL;
  if (tl_cell_to_double (difference) == 0)
    return tl_cell_real (0);
  return base != 0 ? tl_cell_real (100 * tl_cell_to_double (difference) / fabs (base)) : TL_NULL_CELL;
}

TlTable *
tl_comparison_table_new (const TlReport *report, TlSnapshot *snapshot)
{
  TlColumnSpec columns[TL_MAX_KEYS + G_N_ELEMENTS (change_columns)];
  TlSchema schema = { columns, sizeof (TlChange) };
  guint n_keys = 0;
  TlTable *table;

  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL && n_keys < TL_MAX_KEYS;
       column++)
    if (column->flags & TL_COLUMN_KEY)
      {
        columns[n_keys] =
            (TlColumnSpec){ column->name,   column->title,
                            column->unit,   column->flags,
                            TL_MEMBER_CELL, offsetof (TlChange, keys) + n_keys * sizeof (TlCell) };
        n_keys++;
      }
  memcpy (columns + n_keys, change_columns, sizeof change_columns);

  /* Replacing a unit gives the table its own copy of the schema. */
  table = tl_table_new (&schema, snapshot);
  tl_table_replace_unit (table, TL_UNIT_PLAIN, TL_UNIT_PLAIN);
  return table;
}
