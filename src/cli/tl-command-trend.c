#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "document/tl-trend.h"
#include "reports/tl-reports.h"
#include "table/tl-cell-table.h"

/* Returns the run's table, or warns and returns NULL. */
static const TlTable *
check_run (const TlInvocation *invocation, const TlTrendRun *run)
{
  g_autofree char *name = tl_describe_input (run->file);
  const GError *failure = run->error == NULL ? run->failures->pdata[0] : NULL;

  for (guint i = 0; i < run->warnings->len; i++)
    tl_complain ("warning: “%s”: %s.", name, (char *) run->warnings->pdata[i]);

  if (run->error != NULL)
    tl_complain ("warning: %s", run->error->message);
  else if (failure != NULL)
    tl_complain ("warning: In “%s”, %s%s", name, failure->message,
                 g_str_has_suffix (failure->message, ".") ? "" : ".");
  else if (!(invocation->is_strict && run->is_damaged))
    {
      const TlTable *table = run->tables->pdata[0];

      if (table->remark != NULL && invocation->format == TL_FORMAT_TEXT)
        tl_complain ("“%s”: %s", name, table->remark);
      return table;
    }
  return NULL;
}

static TlTable *
make_table (const TlSchema *schema)
{
  TlColumnSpec columns[TL_MAX_COLUMNS] = { { "trace", NULL, TL_UNIT_TEXT } };
  guint count = 1;

  for (const TlColumnSpec *column = schema->columns; column->name != NULL; column++)
    {
      g_assert (count < TL_MAX_COLUMNS);
      columns[count++] = *column;
    }
  return tl_cell_table_new (columns, count, NULL);
}

/* The unit of a column such as a profile's weight is that of the trace's event. */
static void
reconcile_units (TlTable *all, const char *trace, const TlTable *table)
{
  for (guint i = 0; i < table->n_columns; i++)
    {
      TlColumnSpec *column = &tl_table_edit_columns (all)[i + 1];

      if (column->unit == table->schema->columns[i].unit || tl_table_omits_column (table, i))
        continue;
      if (column->unit != TL_UNIT_PLAIN)
        tl_complain ("warning: In “%s”, the column “%s” has another unit than in the traces before it.",
                     trace, column->name);
      column->unit = TL_UNIT_PLAIN;
    }
}

static void
append_rows (TlTable *all, const char *trace, const TlTable *table)
{
  reconcile_units (all, trace, table);
  all->omitted &= table->omitted << 1;
  for (guint32 i = 0; i < table->items.len; i++)
    {
      TlCellRow *row = tl_table_add (all, TlCellRow);

      row->cells[0] = tl_table_keep_cell (all, tl_cell_text (trace));
      memcpy (row->cells + 1, tl_vector_row (&table->items, TlCellRow, i)->cells,
              table->n_columns * sizeof (TlCell));
    }
}

static gboolean
print_runs (TlInvocation *invocation, const TlReport *report, TlTrend *trend, GError **error)
{
  g_autoptr (TlTable) all = NULL;
  guint n_failed = 0;

  for (guint i = 0; i < tl_trend_get_n_runs (trend); i++)
    {
      const TlTable *table = check_run (invocation, tl_trend_get_run (trend, i));

      if (table != NULL && all == NULL)
        {
          all = make_table (table->schema);
          all->omitted = G_MAXUINT32;
        }
      if (table != NULL)
        append_rows (all, invocation->operands[i + 1], table);
      n_failed += table == NULL;
    }

  all = all != NULL ? all : make_table (&report->schema);
  if (!tl_table_print (all, invocation->format, invocation->output, NULL, error))
    return FALSE;

  if (n_failed > 0)
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, "The table lacks %u of the %u traces", n_failed,
                 tl_trend_get_n_runs (trend));
  return n_failed == 0;
}

static void
unref_file (gpointer file)
{
  g_clear_object (&file);
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  const TlReport *report = tl_report_find (invocation->operands[0], error);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (unref_file);
  g_autoptr (TlTrend) trend = NULL;

  if (report == NULL || !tl_invocation_check_options (invocation, report, report->name, error)
      || !tl_report_check (report, invocation->query, &(TlArrangement){ 0 }, error))
    return FALSE;
  if (report->names_columns)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE,
                   "The columns of “%s” differ from trace to trace, so it has no trend.", report->name);
      return FALSE;
    }

  for (char **operand = invocation->operands + 1; *operand != NULL; operand++)
    g_ptr_array_add (files, tl_operand_to_file (*operand));

  tl_invocation_add_frame_filter (invocation, report, invocation->query);
  trend = tl_trend_new (files, &(TlTrendQuestion){ report, invocation->query }, 1, invocation->paths);
  while (tl_trend_get_n_done (trend) < files->len)
    g_main_context_iteration (NULL, TRUE);

  return print_runs (invocation, report, trend, error);
}

const TlCommand tl_trend_command = {
  "trend",
  "NAME TRACE...",
  "Print one report of many traces",
  2,
  G_MAXUINT,
  run,
  .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_SYMBOLS | TL_USES_CALLERS | TL_USES_REPORT,
};
