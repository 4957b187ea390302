#include <unistd.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "compare/tl-comparison.h"
#include "reports/tl-reports.h"

#define TERMINAL_ROWS 15

/* As text, each metric is a table of its own, so that its numbers can have their unit. */
static gboolean
print_metric (TlInvocation *invocation, const TlTable *changes, guint32 first, guint32 end,
              const TlArrangement *arrangement, GError **error)
{
  g_autoptr (TlTable) part = tl_comparison_table_new (invocation->report, changes->snapshot);
  g_autoptr (TlTable) arranged = NULL;
  const TlChange *change = tl_vector_at (&changes->items, first);
  gboolean has_notes = FALSE;

  for (guint32 i = first; i < end; i++)
    {
      *tl_table_add (part, TlChange) = *tl_vector_row (&changes->items, TlChange, i);
      has_notes |= tl_vector_row (&changes->items, TlChange, i)->note != NULL;
    }
  if (!has_notes)
    tl_table_omit_column (part, "note");
  tl_table_replace_unit (part, TL_UNIT_PLAIN, change->unit);
  for (guint key = 0; key < change->n_keys; key++)
    {
      gboolean is_used = FALSE;

      for (guint32 i = first; i < end && !is_used; i++)
        is_used = tl_vector_row (&changes->items, TlChange, i)->keys[key].kind != TL_CELL_NULL;
      if (!is_used)
        tl_table_omit_column (part, part->schema->columns[key].name);
    }
  return (first == 0 || g_output_stream_write_all (invocation->output, "\n", 1, NULL, NULL, error))
         && (arranged = tl_table_arrange (part, arrangement, NULL, error)) != NULL
         && tl_table_print (arranged, TL_FORMAT_TEXT, invocation->output, NULL, error);
}

static gboolean
print (TlInvocation *invocation, TlTable *changes, TlArrangement *arrangement, GError **error)
{
  g_autoptr (TlTable) arranged = NULL;

  if (invocation->format != TL_FORMAT_TEXT || changes->items.len == 0)
    return (arranged = tl_table_arrange (changes, arrangement, NULL, error)) != NULL
           && tl_table_print (arranged, invocation->format, invocation->output, NULL, error);

  if (arrangement->limit == TL_NO_LIMIT && isatty (STDOUT_FILENO))
    arrangement->limit = TERMINAL_ROWS;
  for (guint32 first = 0, end = 0; first < changes->items.len; first = end)
    {
      while (end < changes->items.len
             && tl_vector_row (&changes->items, TlChange, end)->metric
                    == tl_vector_row (&changes->items, TlChange, first)->metric)
        end++;
      if (!print_metric (invocation, changes, first, end, arrangement, error))
        return FALSE;
    }
  if (changes->remark != NULL)
    tl_complain ("%s", changes->remark);
  return TRUE;
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  const TlReport *report = invocation->report = tl_report_find (invocation->operands[0], error);
  const char *match = tl_query_get (invocation->query, TL_OPTION_MATCH);
  TlArrangement arrangement = { .limit =
                                    tl_query_get_number (invocation->query, TL_OPTION_LIMIT, TL_NO_LIMIT) };
  g_autoptr (TlDocument) base = NULL;
  g_autoptr (TlDocument) new = NULL;
  g_autoptr (TlTable) changes = NULL;

  if (report == NULL || !tl_comparison_check (report, invocation->query, error)
      || !tl_invocation_check_options (invocation, report, report->name, error))
    return FALSE;
  changes = tl_comparison_table_new (report, NULL);
  tl_invocation_add_frame_filter (invocation, report, invocation->query);
  if (!tl_arrangement_parse_sort (&arrangement, changes->schema,
                                  tl_query_get (invocation->query, TL_OPTION_SORT), error)
      || (base = tl_invocation_load (invocation, invocation->operands[1], error)) == NULL
      || (new = tl_invocation_load (invocation, invocation->operands[2], error)) == NULL)
    return FALSE;

  if (!tl_comparison_collect (
          changes, report,
          (TlSnapshot *[]){ tl_document_get_snapshot (base), tl_document_get_snapshot (new) },
          invocation->query, arrangement.sort_column < 0 ? MAX (arrangement.limit, 1) : TL_NO_LIMIT, NULL,
          error))
    {
      g_prefix_error (error, "Cannot compare “%s” with “%s”: ", invocation->operands[2],
                      invocation->operands[1]);
      return FALSE;
    }
  if (changes->items.len > 0 || match == NULL)
    return print (invocation, changes, &arrangement, error);
  g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, "No row of “%s” matches --match “%s”.", report->name,
               match);
  return FALSE;
}

const TlCommand tl_compare_command = { "compare",
                                       "NAME BASE NEW",
                                       "Print one report of two traces, row by row",
                                       3,
                                       3,
                                       run,
                                       TL_TAKES (METRIC) | TL_TAKES_COMPARISON,
                                       .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_SYMBOLS
                                               | TL_USES_CALLERS | TL_USES_REPORT };
