#include <unistd.h>

#include "base/text/tl-error.h"
#include "cli/tl-invocation.h"
#include "document/tl-loader.h"
#include "reports/tl-reports.h"

#define TERMINAL_ROWS 50

static const TlColumnSpec list_columns[] = { { "name", NULL, TL_UNIT_TEXT, TL_MEMBER (TlReport, name) },
                                             { "rows", NULL, TL_UNIT_TEXT, TL_MEMBER (TlReport, summary) },
                                             { NULL } };

static gboolean
list_reports (TlInvocation *invocation, GError **error)
{
  static const TlSchema schema = { list_columns, sizeof (TlReport) };
  g_autoptr (TlTable) table = tl_table_new (&schema, NULL);

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    *tl_table_add (table, TlReport) = **report;
  return tl_table_print (table, invocation->format, invocation->output, NULL, error);
}

gboolean
tl_invocation_print_report (TlInvocation *invocation, const TlReport *report, const char *trace,
                            GError **error)
{
  gboolean fits_terminal = invocation->format == TL_FORMAT_TEXT && isatty (STDOUT_FILENO)
                           && !tl_query_has (invocation->query, TL_OPTION_LIMIT);
  g_autoptr (TlDocument) document = NULL;
  g_autoptr (TlTable) table = NULL;
  TlArrangement arrangement;

  if (!tl_invocation_check_options (invocation, report, report->name, error)
      || !tl_report_check (report, invocation->query, &arrangement, error))
    return FALSE;

  invocation->report = report;
  tl_invocation_add_frame_filter (invocation, report, invocation->query);
  if (fits_terminal)
    tl_query_add_value (invocation->query, TL_OPTION_LIMIT, &(TlOptionValue){ .number = TERMINAL_ROWS });
  if ((document = tl_invocation_load (invocation, trace, error)) == NULL)
    return FALSE;

  if ((table = tl_report_run (report, tl_document_get_snapshot (document), invocation->query, NULL, error))
      == NULL)
    {
      g_autofree char *name = tl_describe_input (tl_document_get_file (document));

      if (g_error_matches (*error, TL_ERROR, TL_ERROR_NO_DATA)
          || g_error_matches (*error, TL_ERROR, TL_ERROR_NO_MATCH))
        g_prefix_error (error, "In “%s”, ", name);
      return FALSE;
    }

  table->is_brief = isatty (STDOUT_FILENO);
  if (table->caption != NULL && invocation->format == TL_FORMAT_TEXT
      && !g_output_stream_printf (invocation->output, NULL, NULL, error, "%s.\n\n", table->caption))
    return FALSE;
  if (!tl_table_print (table, invocation->format, invocation->output, NULL, error))
    return FALSE;
  if (table->remark != NULL && invocation->format == TL_FORMAT_TEXT)
    tl_complain ("%s", table->remark);
  if (fits_terminal && (table->is_cut || table->n_matching > tl_table_get_n_rows (table)))
    tl_complain ("These are the first %d rows. Use --limit, or a pipe, for more.", TERMINAL_ROWS);
  return TRUE;
}

static gboolean
run (TlInvocation *invocation, GError **error)
{
  const TlReport *report;

  if (invocation->operands[0] == NULL)
    return list_reports (invocation, error);
  if ((report = tl_report_find (invocation->operands[0], error)) == NULL)
    return FALSE;
  if (invocation->operands[1] == NULL)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, "Usage: tracelathe-cli report %s TRACE", report->name);
      return FALSE;
    }

  return tl_invocation_print_report (invocation, report, invocation->operands[1], error);
}

const TlCommand tl_report_command = { "report",
                                      "[NAME TRACE]",
                                      "Print one table, or list the reports",
                                      0,
                                      2,
                                      run,
                                      .uses = TL_USES_FORMAT | TL_USES_TRACE | TL_USES_ADDED_TRACES
                                              | TL_USES_SYMBOLS | TL_USES_CALLERS | TL_USES_REPORT };
