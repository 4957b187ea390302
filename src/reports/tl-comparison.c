#include "reports/tl-comparison.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/tl-error.h"
#include "base/tl-pages.h"
#include "base/tl-pattern.h"
#include "base/tl-sort.h"
#include "reports/tl-moment.h"
#include "reports/tl-noise.h"

/* Whole runs differ in ways that no batch shows, such as the machine's load. So a change must also be this
 * share of its base, in a row whose lead metric changes by this share of that of all rows. */
#define LEAST_CHANGE 0.1
#define LEAST_WEIGHT 0.01

/* Runs whose lengths differ by more get a remark. */
#define LIKE_LENGTHS 1.1

typedef enum
{
  PER_RUN,
  PER_FRAME,
  PER_SECOND
} Per;

typedef struct
{
  TlCell value;
  TlBatches batches;
} Measure;

/* One key's row in both traces. The measures are by metric, and then by side. */
typedef struct
{
  TlCell keys[TL_MAX_KEYS];
  gboolean is_in[TL_N_SIDES];
  TlSubject subjects[TL_N_SIDES];
  Measure measures[];
} Pair;

typedef struct
{
  TlTable *table;
  const TlReport *report;
  GCancellable *cancellable;
  GPatternSpec *match;
  guint keys[TL_MAX_KEYS], n_keys;
  guint metrics[TL_MAX_COLUMNS], n_metrics; /* the lead metric first */
  TlUnit units[TL_MAX_COLUMNS];
  TlPool key_texts;
  TlColumn pairs;
  double divisors[TL_N_SIDES];
  double lead_total;
} Comparer;

const char *const tl_per_choices[] = { "run", "frame", "second", NULL };

static const TlColumnSpec change_columns[] = {
  { "metric", N_ ("Metric"), TL_UNIT_TEXT },
  { "base", N_ ("Base"), TL_UNIT_PLAIN },
  { "new", N_ ("New"), TL_UNIT_PLAIN },
  { "change", N_ ("Change"), TL_UNIT_PLAIN },
  { "change_percent", N_ ("Relative Change"), TL_UNIT_PERCENT },
  { "verdict", N_ ("Verdict"), TL_UNIT_TEXT },
  { NULL },
};

static gboolean
can_compare (const TlReport *report)
{
  return tl_schema_find_flag (&report->schema, TL_COLUMN_KEY) >= 0
         && tl_schema_find_flag (&report->schema, TL_COLUMN_METRIC) >= 0;
}

const char *
tl_report_get_lead_metric (const TlReport *report)
{
  const char *name = report->lead_metric != NULL ? report->lead_metric : report->default_sort;
  int column = name != NULL ? tl_schema_find_column (&report->schema, name) : -1;

  return column >= 0 && report->schema.columns[column].flags & TL_COLUMN_METRIC
             ? name
             : report->schema.columns[tl_schema_find_flag (&report->schema, TL_COLUMN_METRIC)].name;
}

static gboolean
read_per (const TlQuery *query, guint *per, GError **error)
{
  return tl_query_get_choice (query, TL_OPTION_PER, tl_per_choices, per, error);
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
         && read_per (query, &choice, error) && tl_query_resolve_range (query, NULL, &(TlRange){ 0 }, error)
         && (report->check == NULL || report->check (query, error));
}

gboolean
tl_query_get_divisor (const TlQuery *query, const TlSnapshot *snapshot, double *divisor, GError **error)
{
  TlRange range;
  guint per;

  if (!read_per (query, &per, error) || !tl_query_resolve_range (query, snapshot, &range, error))
    return FALSE;
  range = tl_snapshot_bound (snapshot, range);
  *divisor = per == PER_RUN     ? 1
             : per == PER_FRAME ? tl_snapshot_count_frames (snapshot, range, &(guint32){ 0 })
                                : (double) (range.to - range.from - 1) / 1e9;
  if (*divisor <= 0)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                         per == PER_FRAME ? _ ("there are no frames to divide by")
                                          : _ ("there is no time to divide by"));
  return *divisor > 0;
}

static gboolean
adds_up (const Comparer *self, guint metric)
{
  return !(self->report->schema.columns[self->metrics[metric]].flags & TL_COLUMN_STATISTIC);
}

/* In groups within groups, the names of the outer ones are part of a key. @path has their lengths, by depth.
 */
static Pair *
find_pair (Comparer *self, const TlTable *rows, const TlRow *row, GString *name, GArray *path, gboolean adds)
{
  int depth_column = tl_schema_find_flag (rows->schema, TL_COLUMN_DEPTH),
      name_column = tl_schema_find_flag (rows->schema, TL_COLUMN_NAME);
  guint depth = depth_column >= 0 ? MIN (row->cells[depth_column].natural, path->len) : 0;
  g_autoptr (GString) text = g_string_new (NULL);
  TlCell keys[TL_MAX_KEYS] = { 0 };
  guint32 number;

  for (guint i = 0; i < self->n_keys; i++)
    {
      keys[i] = row->cells[self->keys[i]];
      if ((int) self->keys[i] == name_column && tl_cell_is_text (keys[i]))
        {
          g_string_truncate (name, depth > 0 ? g_array_index (path, gsize, depth - 1) : 0);
          keys[i].text = g_string_append (g_string_append (name, depth > 0 ? " > " : ""), keys[i].text)->str;
          g_array_append_val (g_array_set_size (path, depth), name->len);
          if (!tl_pattern_match (self->match, row->cells[name_column].text))
            return NULL;
        }
      tl_cell_append_json (keys[i], TL_UNIT_TEXT, g_string_append_c (text, ','));
    }

  number = tl_pool_add (&self->key_texts, text->str, text->len);
  if (number == self->pairs.len + 1 && adds)
    {
      Pair *pair = tl_column_append (&self->pairs);

      for (guint i = 0; i < self->n_keys; i++)
        pair->keys[i] = tl_cell_is_text (keys[i])
                            ? tl_cell_text (tl_pool_intern (&self->table->strings, keys[i].text))
                            : keys[i];
    }
  return number <= self->pairs.len ? tl_column_at (&self->pairs, number - 1) : NULL;
}

static TlCell
add_cells (TlCell a, TlCell b, int sign)
{
  if (a.kind == TL_CELL_REAL || b.kind == TL_CELL_REAL)
    return tl_cell_real (tl_cell_to_double (a) + sign * tl_cell_to_double (b));
  return tl_cell_int ((gint64) (a.natural + sign * b.natural));
}

/* With a @share, @rows are of a batch that is that much of the run. */
static void
take_rows (Comparer *self, const TlTable *rows, guint side, guint batch, double share)
{
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (gsize));
  g_autoptr (GString) name = g_string_new (NULL);
  g_auto (TlRow) row = { 0 };

  for (guint32 i = 0; i < tl_table_get_n_rows (rows); i++)
    {
      Pair *pair;

      tl_table_get_row (rows, i, &row);
      if (share == 0)
        self->lead_total += tl_cell_to_double (row.cells[self->metrics[0]])
                            / (adds_up (self, 0) ? self->divisors[side] : 1) / TL_N_SIDES;
      if ((pair = find_pair (self, rows, &row, name, path, share == 0)) == NULL)
        continue;
      for (guint m = 0; m < self->n_metrics; m++)
        {
          Measure *measure = &pair->measures[m * TL_N_SIDES + side];
          TlCell cell = row.cells[self->metrics[m]];

          if (cell.kind == TL_CELL_NULL)
            continue;
          if (share > 0)
            {
              measure->batches.values[batch] +=
                  (float) (tl_cell_to_double (cell) / (adds_up (self, m) ? self->divisors[side] * share : 1));
              measure->batches.known |= 1 << batch;
            }
          else
            measure->value =
                pair->is_in[side] && adds_up (self, m) ? add_cells (measure->value, cell, 1) : cell;
        }
      if (share == 0)
        pair->subjects[side] = tl_table_get_subject (rows, i);
      pair->is_in[side] |= share == 0;
    }
}

static gboolean
take_batches (Comparer *self, TlSnapshot *snapshot, guint side, const TlQuery *query, GError **error)
{
  g_autoptr (TlQuery) narrowed = tl_query_copy (query);
  TlRange range;

  if (!tl_query_resolve_range (query, snapshot, &range, error))
    return FALSE;
  for (guint batch = 0; batch < TL_N_BATCHES; batch++)
    {
      double share = tl_snapshot_get_batch (snapshot, range, batch, &narrowed->range);
      g_autoptr (TlTable) rows =
          tl_report_collect (self->report, snapshot, narrowed, TL_NO_LIMIT, self->cancellable, NULL);

      if (rows != NULL)
        take_rows (self, rows, side, batch, share);
    }
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

static gboolean
take_side (Comparer *self, TlSnapshot *snapshot, guint side, const TlQuery *query, GError **error)
{
  g_autoptr (TlTable) rows =
      tl_report_collect (self->report, snapshot, query, TL_NO_LIMIT, self->cancellable, error);

  if (rows == NULL || !tl_query_get_divisor (query, snapshot, &self->divisors[side], error))
    {
      g_prefix_error (error, "%s", side == TL_BASE ? _ ("in the base trace, ") : _ ("in the new trace, "));
      return FALSE;
    }
  for (guint m = 0; m < self->n_metrics; m++)
    {
      TlUnit unit = rows->schema->columns[self->metrics[m]].unit;

      if (side == TL_NEW && unit != self->units[m])
        {
          g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                               _ ("the two traces measure different things"));
          return FALSE;
        }
      self->units[m] = unit;
    }
  take_rows (self, rows, side, 0, 0);
  return TRUE;
}

static TlCell
get_value (const Comparer *self, const Pair *pair, guint metric, guint side)
{
  TlCell value = pair->measures[metric * TL_N_SIDES + side].value;

  if (!adds_up (self, metric) || (pair->is_in[side] && value.kind == TL_CELL_NULL))
    return value;
  return !pair->is_in[side]          ? tl_cell_uint (0)
         : self->divisors[side] == 1 ? value
                                     : tl_cell_real (tl_cell_to_double (value) / self->divisors[side]);
}

static double
get_change (const Comparer *self, const Pair *pair, guint metric)
{
  return tl_cell_to_double (get_value (self, pair, metric, TL_NEW))
         - tl_cell_to_double (get_value (self, pair, metric, TL_BASE));
}

static TlVerdict
judge (const Comparer *self, const Pair *pair, guint metric)
{
  TlBatches base = pair->measures[metric * TL_N_SIDES + TL_BASE].batches,
            new = pair->measures[metric * TL_N_SIDES + TL_NEW].batches;
  int sign;
  double change = get_change (self, pair, metric);

  if (!pair->is_in[TL_BASE] || !pair->is_in[TL_NEW])
    return pair->is_in[TL_NEW] ? TL_VERDICT_NEW : TL_VERDICT_VANISHED;

  /* Where a batch lacks the row, its total there is 0. But what happens only once or twice has no
   * distribution. */
  if (adds_up (self, metric) && __builtin_popcount (base.known | new.known) >= TL_FEWEST_BATCHES)
    base.known = new.known = G_MAXUINT16;
  if (!tl_batches_compare (&base, &new, &sign))
    return TL_VERDICT_UNKNOWN;
  if (sign * change <= 0
      || fabs (change) < LEAST_CHANGE * fabs (tl_cell_to_double (get_value (self, pair, metric, TL_BASE)))
      || MAX (fabs (get_change (self, pair, 0)),
              adds_up (self, metric) && self->units[metric] == self->units[0] ? fabs (change) : 0)
             < LEAST_WEIGHT * self->lead_total)
    return TL_VERDICT_NOISE;
  return change > 0 ? TL_VERDICT_HIGHER : TL_VERDICT_LOWER;
}

/* Where there is noise, a row of a sample or two comes and goes with it. */
static gboolean
is_negligible (const Comparer *self, const Pair *pair, guint metric)
{
  TlVerdict verdict = judge (self, pair, metric);

  return verdict == TL_VERDICT_NOISE
         || (self->report->is_noisy && verdict != TL_VERDICT_HIGHER && verdict != TL_VERDICT_LOWER
             && adds_up (self, metric) && self->units[metric] == self->units[0]
             && fabs (get_change (self, pair, metric)) < LEAST_WEIGHT * self->lead_total);
}

static void
add_changes (Comparer *self, guint metric)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->pairs.len);

  for (guint32 i = 0; i < self->pairs.len; i++)
    order[i] = (TlSortItem){
      tl_sort_key_from_double (-fabs (get_change (self, tl_column_at (&self->pairs, i), metric))), i
    };
  tl_sort (order, self->pairs.len);
  for (guint32 i = 0; i < self->pairs.len; i++)
    order[i].key = is_negligible (self, tl_column_at (&self->pairs, order[i].row), metric);
  tl_sort (order, self->pairs.len);

  for (guint32 i = 0; i < self->pairs.len; i++)
    {
      const Pair *pair = tl_column_at (&self->pairs, order[i].row);
      TlChange *change = tl_table_add (self->table, TlChange);

      *change =
          (TlChange){ .n_keys = self->n_keys,
                      self->report->schema.columns[self->metrics[metric]].name,
                      self->units[metric],
                      { get_value (self, pair, metric, TL_BASE), get_value (self, pair, metric, TL_NEW) },
                      judge (self, pair, metric),
                      { pair->subjects[TL_BASE], pair->subjects[TL_NEW] } };
      memcpy (change->keys, pair->keys, sizeof pair->keys);
    }
}

static void
list_columns (Comparer *self)
{
  const TlSchema *schema = &self->report->schema;

  self->metrics[self->n_metrics++] = tl_schema_find_column (schema, tl_report_get_lead_metric (self->report));
  for (guint i = 0; schema->columns[i].name != NULL; i++)
    if (schema->columns[i].flags & TL_COLUMN_KEY && self->n_keys < TL_MAX_KEYS)
      self->keys[self->n_keys++] = i;
    else if (schema->columns[i].flags & TL_COLUMN_METRIC && i != self->metrics[0])
      self->metrics[self->n_metrics++] = i;
  self->pairs.row_size = sizeof (Pair) + self->n_metrics * TL_N_SIDES * sizeof (Measure);
}

static void
comparer_clear (Comparer *self)
{
  g_clear_pointer (&self->match, g_pattern_spec_free);
  tl_pool_clear (&self->key_texts);
  tl_column_clear (&self->pairs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Comparer, comparer_clear)

gboolean
tl_comparison_collect (TlTable *table, const TlReport *report, TlSnapshot *const *sides, const TlQuery *query,
                       GCancellable *cancellable, GError **error)
{
  g_auto (Comparer)
      self = { table, report, cancellable, tl_pattern_new (tl_query_get (query, TL_OPTION_MATCH)) };
  const char *wanted = tl_query_get (query, TL_OPTION_METRIC);
  double ratio = (double) (sides[TL_NEW]->last - sides[TL_NEW]->first + 1)
                 / (double) (sides[TL_BASE]->last - sides[TL_BASE]->first + 1);

  tl_pool_init (&self.key_texts);
  list_columns (&self);
  for (guint side = 0; side < TL_N_SIDES; side++)
    if (!take_side (&self, sides[side], side, query, error))
      return FALSE;
  for (guint side = 0; side < TL_N_SIDES && report->is_noisy; side++)
    if (!take_batches (&self, sides[side], side, query, error))
      return FALSE;

  for (guint m = 0; m < self.n_metrics; m++)
    if (wanted == NULL || g_str_equal (wanted, report->schema.columns[self.metrics[m]].name))
      add_changes (&self, m);
  if (tl_query_get (query, TL_OPTION_PER) == NULL && MAX (ratio, 1 / ratio) > LIKE_LENGTHS)
    tl_table_add_remark (table,
                         _ ("The new run lasts %.3g times as long as the base. To allow for that, compare "
                            "per frame or per second."),
                         ratio);
  return tl_pages_check (error);
}

void
tl_change_fill (const TlChange *self, TlCell *cells)
{
  static const char *const verdicts[] = { NULL, "noise", "higher", "lower", "new", "vanished" };
  TlCell base = self->values[TL_BASE], new = self->values[TL_NEW];
  TlCell change =
      tl_cell_if (base.kind != TL_CELL_NULL && new.kind != TL_CELL_NULL, add_cells (new, base, -1));

  *cells++ = base;
  *cells++ = new;
  *cells++ = change;
  *cells++ = change.kind == TL_CELL_NULL || (tl_cell_to_double (base) == 0 && tl_cell_to_double (change) != 0)
                 ? TL_NULL_CELL
                 : tl_cell_real (tl_cell_to_double (change) == 0
                                     ? 0
                                     : 100 * tl_cell_to_double (change) / fabs (tl_cell_to_double (base)));
  *cells = tl_cell_text (verdicts[self->verdict]);
}

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlChange *change = item;

  memcpy (row->cells, change->keys, change->n_keys * sizeof (TlCell));
  row->cells[change->n_keys] = tl_cell_text (change->metric);
  tl_change_fill (change, row->cells + change->n_keys + 1);
}

TlTable *
tl_comparison_table_new (const TlReport *report, TlSnapshot *snapshot)
{
  TlColumnSpec columns[TL_MAX_KEYS + G_N_ELEMENTS (change_columns)];
  TlSchema schema = { columns, sizeof (TlChange), fill };
  guint n_keys = 0;
  TlTable *table;

  for (const TlColumnSpec *column = report->schema.columns; column->name != NULL && n_keys < TL_MAX_KEYS;
       column++)
    if (column->flags & TL_COLUMN_KEY)
      columns[n_keys++] = *column;
  memcpy (columns + n_keys, change_columns, sizeof change_columns);

  /* Replacing a unit gives the table its own copy of the schema. */
  table = tl_table_new (&schema, snapshot);
  tl_table_replace_unit (table, TL_UNIT_PLAIN, TL_UNIT_PLAIN);
  return table;
}
