#include "compare/tl-budget.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-error.h"
#include "base/text/tl-text.h"
#include "compare/tl-comparison.h"
#include "query/tl-query-time.h"
#include "reports/calls/tl-functions.h"
#include "sql/tl-sql.h"

#define LONGEST_NAME 120

/* Thin evidence does not excuse a change of this many times what the budget allows. */
#define MOST_EXCUSED 3

typedef enum
{
  EXCUSE_NONE,
  EXCUSE_NOISE,
  EXCUSE_UNSURE,
  EXCUSE_SLIGHT
} Excuse;

typedef struct
{
  const TlBudget *budget;
  TlTable *outcomes;
  TlUnit unit;
  gboolean is_at_base; /* the limits that need no base are checked */

  /* Of the worst value so far. */
  TlOutcome worst;
  TlLimitKind kind;
  double excess;
  Excuse excuse;
  const char *note;
} Checker;

static const char *const statuses[] = { "passed", "failed", "absent" };

static const TlColumnSpec columns[] = {
  { "budget", NULL, TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (TlOutcome, budget) },
  { "status", NULL, TL_UNIT_TEXT, TL_MEMBER (TlOutcome, status), .names = statuses },
  { "value", NULL, TL_UNIT_PLAIN, TL_MEMBER (TlOutcome, value) },
  { "limit", NULL, TL_UNIT_PLAIN, TL_MEMBER (TlOutcome, limit) },
  { "base", NULL, TL_UNIT_PLAIN, TL_MEMBER (TlOutcome, base) },
  { "row", NULL, TL_UNIT_TEXT, TL_MEMBER (TlOutcome, row) },
  { "message", NULL, TL_UNIT_TEXT, TL_MEMBER (TlOutcome, message) },
  { NULL },
};

TlTable *
tl_outcomes_new (void)
{
  static const TlSchema schema = { columns, sizeof (TlOutcome) };

  return tl_table_new (&schema, NULL);
}

static TlCell
to_cell (double value)
{
  return value == floor (value) && fabs (value) < 0x1p63 ? tl_cell_int ((gint64) value)
                                                         : tl_cell_real (value);
}

static Excuse
find_excuse (const TlChange *change, double amount, double allowed)
{
  return change->verdict == TL_VERDICT_NOISE                                       ? EXCUSE_NOISE
         : change->is_slight                                                       ? EXCUSE_SLIGHT
         : change->verdict == TL_VERDICT_UNSURE && amount < MOST_EXCUSED * allowed ? EXCUSE_UNSURE
                                                                                   : EXCUSE_NONE;
}

/* Holds a value to the limits from @first to @last. @change is the comparison that it is from, or NULL. */
static void
offer (Checker *self, TlLimitKind first, TlLimitKind last, TlCell name, double value, double base,
       const TlChange *change)
{
  for (TlLimitKind kind = first; kind <= last; kind++)
    {
      const TlLimit *limit = &self->budget->limits[kind];
      int sign = kind == TL_LIMIT_MAX || kind == TL_LIMIT_INCREASE ? 1 : -1;
      double bound =
          kind < TL_LIMIT_INCREASE
              ? limit->amount
              : base + sign * (limit->is_share ? fabs (base) * limit->amount / 100 : limit->amount);
      double excess = sign * (value - bound);
      Excuse excuse = excess > 0 && self->budget->ignores_noise && change != NULL
                          ? find_excuse (change, sign * (value - base), sign * (bound - base))
                          : EXCUSE_NONE;

      excess = excuse != EXCUSE_NONE ? 0 : excess;
      if (!limit->is_set || (self->worst.value.kind != TL_CELL_NULL && excess <= self->excess))
        continue;
      self->worst =
          (TlOutcome){ self->worst.budget,
                       excess > 0 ? TL_BUDGET_FAILED : TL_BUDGET_PASSED,
                       to_cell (value),
                       to_cell (bound),
                       tl_cell_if (kind >= TL_LIMIT_INCREASE, to_cell (base)),
                       tl_cell_is_text (name) ? tl_pool_intern (&self->outcomes->strings, name.text) : NULL };
      self->kind = kind;
      self->excess = excess;
      self->excuse = excuse;
      self->note = change != NULL && change->note != NULL
                       ? tl_pool_intern (&self->outcomes->strings, change->note)
                       : NULL;
    }
}

/* A profile puts all that its patterns leave out in one row. */
static gboolean
is_left_out (const TlBudget *budget, TlCell name)
{
  return (tl_query_has (budget->query, TL_OPTION_FUNCTION) || tl_query_has (budget->query, TL_OPTION_MODULE)
          || tl_query_has (budget->query, TL_OPTION_ADDRESSES))
         && tl_cell_is_text (name) && g_str_equal (name.text, TL_UNKNOWN_NAME);
}

static gboolean
check_range (const TlQuery *query, const TlSnapshot *snapshot, GError **error)
{
  TlRange range;

  if (!tl_query_resolve_range (query, snapshot, &range, error))
    return FALSE;
  if (range.from <= snapshot->last && range.to > snapshot->first && range.from < range.to)
    return TRUE;
  g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("the range holds none of the trace"));
  return FALSE;
}

/* A frame is known by its number, since all frames of a kind have one name. */
static void
offer_row (Checker *self, const TlRow *row, int name, int frame, double value)
{
  TlCell cell = name >= 0 ? row->cells[name] : TL_NULL_CELL;
  g_autofree char *numbered = NULL;

  if (frame >= 0)
    {
      numbered =
          g_strdup_printf ("frame %.0f%s%s", tl_cell_to_double (row->cells[frame]),
                           tl_cell_is_text (cell) ? ": " : "", tl_cell_is_text (cell) ? cell.text : "");
      cell = tl_cell_text (numbered);
    }
  offer (self, TL_LIMIT_MAX, TL_LIMIT_MIN, cell, value, 0, NULL);
}

/* Whether the patterns that found nothing in the budget's part of the trace do so in the whole. */
static gboolean
matches_elsewhere (const TlBudget *budget, TlSnapshot *snapshot)
{
  g_autoptr (TlQuery) query = tl_query_copy (budget->query);
  g_autoptr (TlTable) table = NULL;

  for (TlOption option = 0; option < TL_N_OPTIONS; option++)
    if (TL_OPTION_BIT (option) & (TL_TAKES_RANGE | TL_TAKES (PER) | TL_TAKES (THREAD) | TL_TAKES (LEVEL)))
      tl_query_set (query, option, NULL);
  table = tl_report_run (budget->report, snapshot, query, NULL, NULL);
  return table != NULL;
}

/* Gives no table, and no error, if the rows are only missing from the budget's part of the trace. Statistics
 * of no frames at all would pass any limit, so they stay absent. */
static gboolean
find_rows (const TlBudget *budget, TlSnapshot *snapshot, TlTable **table, GError **error)
{
  g_autoptr (GError) failure = NULL;

  *table = tl_report_run (budget->report, snapshot, budget->query, NULL, &failure);
  if (*table != NULL
      || (g_error_matches (failure, TL_ERROR, TL_ERROR_NO_MATCH)
          && budget->report->has_data != tl_snapshot_has_frames && matches_elsewhere (budget, snapshot)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static TlCell
get_value (guint column, const TlRow *row)
{
  return column == TL_COUNTS_ROWS ? tl_cell_uint (1) : row->cells[column];
}

/* The columns of a query are only known once it has run. A table without data would pass any limit. */
static gboolean
find_column (const TlBudget *budget, const TlTable *table, guint *column, GError **error)
{
  const char *name = budget->result_column.name, *lacked = table->source->lacked_table;
  int found = name != NULL ? tl_schema_find_column (table->schema, name) : -1;

  *column = name != NULL ? (guint) found : budget->column;
  if (lacked != NULL)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH, _ ("the trace has no data for the table %s"), lacked);
  else if (name != NULL && (found < 0 || !tl_unit_is_numeric (table->schema->columns[found].unit)))
    g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("the result has no column of numbers called “%s”"),
                 name);
  else
    return TRUE;
  return FALSE;
}

/* Returns the sum, which leaves out the groups within groups. With @offers_rows, each is held to the limits.
 */
static gboolean
scan (Checker *self, TlSnapshot *snapshot, gboolean offers_rows, double *sum, GError **error)
{
  const TlBudget *budget = self->budget;
  const TlColumnSpec *column = tl_budget_get_column (budget);
  g_autoptr (TlTable) table = NULL;
  int name = tl_schema_find_flag (&budget->report->schema, TL_COLUMN_NAME),
      depth = tl_schema_find_flag (&budget->report->schema, TL_COLUMN_DEPTH),
      frame = tl_schema_find_column (&budget->report->schema, "index");
  g_auto (TlRow) row = { 0 };
  gboolean has_values = FALSE;
  guint index;
  double divisor;

  if (!find_rows (budget, snapshot, &table, error) || !check_range (budget->query, snapshot, error)
      || !tl_query_get_divisor (budget->query, snapshot, &divisor, error))
    return FALSE;
  *sum = 0;
  if (table == NULL)
    {
      if (offers_rows)
        offer (self, TL_LIMIT_MAX, TL_LIMIT_MIN, TL_NULL_CELL, 0, 0, NULL);
      return TRUE;
    }
  if (!find_column (budget, table, &index, error))
    return FALSE;
  if (index != TL_COUNTS_ROWS)
    self->unit = tl_table_get_source (table)->schema->columns[index].unit;
  if (budget->report == &tl_sql_report)
    name = index > 0 ? 0 : -1;

  divisor = column->flags & TL_COLUMN_STATISTIC ? 1 : divisor;
  for (guint32 i = 0; i < tl_table_get_n_rows (table); i++)
    {
      tl_table_get_row (table, i, &row);
      if (get_value (index, &row).kind == TL_CELL_NULL
          || (name >= 0 && is_left_out (budget, row.cells[name])))
        continue;
      has_values = TRUE;
      if (depth < 0 || row.cells[depth].natural == 0 || tl_query_has (budget->query, TL_OPTION_MATCH))
        *sum += tl_cell_to_double (get_value (index, &row)) / divisor;
      if (offers_rows)
        offer_row (self, &row, name, frame, tl_cell_to_double (get_value (index, &row)) / divisor);
    }
  if (!has_values && tl_table_get_n_rows (table) > 0)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
                 budget->report == &tl_sql_report ? _ ("“%s” is NULL in every row")
                                                  : _ ("the trace does not record “%s”"),
                 column->name);
  return has_values || tl_table_get_n_rows (table) == 0;
}

static gboolean
allows_absence (const TlBudget *budget, const TlSnapshot *snapshot, const GError *error)
{
  return budget->may_be_absent
         && (error == NULL || g_error_matches (error, TL_ERROR, TL_ERROR_NO_MATCH)
             || !tl_report_has_data (budget->report, snapshot));
}

static gboolean
check_sum (Checker *self, TlSnapshot *snapshot, TlSnapshot *base, GError **error)
{
  double sums[TL_N_SIDES] = { 0 };

  if (!scan (self, snapshot, FALSE, &sums[TL_NEW], error))
    return FALSE;
  offer (self, TL_LIMIT_MAX, TL_LIMIT_MIN, TL_NULL_CELL, sums[TL_NEW], 0, NULL);
  if (!tl_budget_needs_base (self->budget))
    return TRUE;
  self->is_at_base = TRUE;
  if (!scan (self, base, FALSE, &sums[TL_BASE], error))
    {
      g_prefix_error (error, "%s", _ ("in the base trace, "));
      return FALSE;
    }
  offer (self, TL_LIMIT_INCREASE, TL_LIMIT_DECREASE, TL_NULL_CELL, sums[TL_NEW], sums[TL_BASE], NULL);
  return TRUE;
}

static gboolean
check_each (Checker *self, TlSnapshot *snapshot, TlSnapshot *base, GError **error)
{
  const TlBudget *budget = self->budget;
  g_autoptr (TlTable) changes = NULL;

  if (!scan (self, snapshot, TRUE, &(double){ 0 }, error))
    return FALSE;
  if (!tl_budget_needs_base (budget))
    return TRUE;
  self->is_at_base = TRUE;
  changes = tl_comparison_table_new (budget->report, snapshot);
  if (!tl_comparison_collect (changes, budget->report, (TlSnapshot *[]){ base, snapshot }, budget->query,
                              TL_NO_LIMIT, NULL, error))
    return FALSE;
  for (guint32 i = 0; i < changes->items.len; i++)
    {
      const TlChange *change = tl_vector_at (&changes->items, i);

      if (change->values[TL_BASE].kind != TL_CELL_NULL && change->values[TL_NEW].kind != TL_CELL_NULL
          && !is_left_out (budget, change->keys[0]))
        offer (self, TL_LIMIT_INCREASE, TL_LIMIT_DECREASE, change->keys[0],
               tl_cell_to_double (change->values[TL_NEW]), tl_cell_to_double (change->values[TL_BASE]),
               change);
    }
  if (changes->items.len == 0 && tl_query_has (budget->query, TL_OPTION_MATCH))
    offer (self, TL_LIMIT_INCREASE, TL_LIMIT_DECREASE, TL_NULL_CELL, 0, 0, NULL);
  return TRUE;
}

static char *
describe (const Checker *self)
{
  static const char *const excuses[] = { "", ", but the change is within the noise",
                                         ", but the runs cannot tell this change from noise",
                                         ", but the change is too slight beside all rows" };
  g_autofree char *row = self->worst.row != NULL ? tl_text_dup_excerpt (self->worst.row, LONGEST_NAME) : NULL;
  g_autofree char *value = tl_cell_to_string (self->worst.value, self->unit);
  g_autofree char *limit = tl_cell_to_string (self->worst.limit, self->unit);
  g_autofree char *base = tl_cell_to_string (self->worst.base, self->unit);
  GString *text = g_string_new (tl_budget_get_column (self->budget)->name);

  if (row != NULL)
    g_string_append_printf (text, " of “%s”", row);
  if (tl_query_has (self->budget->query, TL_OPTION_PER)
      && !(tl_budget_get_column (self->budget)->flags & TL_COLUMN_STATISTIC))
    g_string_append_printf (text, " per %s", tl_query_get (self->budget->query, TL_OPTION_PER));
  g_string_append_printf (text, " is %s; the %s allowed is %s", value,
                          self->kind == TL_LIMIT_MAX || self->kind == TL_LIMIT_INCREASE ? "most" : "least",
                          limit);
  if (*base != '\0')
    g_string_append_printf (text, ", from a base of %s%s", base, excuses[self->excuse]);
  if (self->note != NULL)
    g_string_append_printf (text, "; %s", self->note);
  return g_string_free (text, FALSE);
}

void
tl_budget_check (const TlBudget *self, TlSnapshot *snapshot, TlSnapshot *base, TlTable *outcomes)
{
  Checker checker = { self, outcomes, tl_budget_get_column (self)->unit,
                      .worst = { tl_pool_intern (&outcomes->strings, self->name) } };
  g_autoptr (GError) error = NULL;
  g_autofree char *message = NULL;
  gboolean is_complete = (self->sums_rows ? check_sum : check_each) (&checker, snapshot, base, &error);
  gboolean is_allowed = allows_absence (self, checker.is_at_base ? base : snapshot, error);

  if ((is_complete || is_allowed) && checker.worst.value.kind != TL_CELL_NULL)
    message = describe (&checker);
  else
    {
      message = g_strconcat (error != NULL ? error->message : _ ("no row has a value to check"),
                             is_allowed ? ", which the budget allows" : "", NULL);
      checker.worst = (TlOutcome){ checker.worst.budget, is_allowed ? TL_BUDGET_PASSED : TL_BUDGET_ABSENT };
    }
  checker.worst.message = tl_pool_intern (&outcomes->strings, message);
  *tl_table_add (outcomes, TlOutcome) = checker.worst;
}
