/* What users write: a budget file, or a report's name with an option on each further line. Both are put to
 * sample traces. */

#include "base/text/tl-scan.h"
#include "compare/tl-budget.h"
#include "document/tl-loader.h"
#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"
#include "table/tl-printer.h"
#include "tl-fuzz.h"

static const char *const samples[] = { "utrace", "perf" };

static TlSnapshot *
get_sample (gsize index)
{
  static TlSnapshot *snapshots[G_N_ELEMENTS (samples)];
  g_autoptr (GFile) file =
      g_file_new_build_filename (g_getenv ("TRACELATHE_SEEDS"), "trace", samples[index], "seed0", NULL);

  if (snapshots[index] == NULL)
    snapshots[index] = tl_load (&(TlLoad){ file }, NULL);
  g_assert_nonnull (snapshots[index]);
  return snapshots[index];
}

static void
print (const TlTable *table)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();

  if (table != NULL)
    tl_table_print (table, TL_FORMAT_JSON, output, NULL, NULL);
}

static void
ask (TlSnapshot *snapshot, char **lines)
{
  const TlReport *report = lines[0] != NULL ? tl_report_find (lines[0], NULL) : NULL;
  g_autoptr (TlQuery) query = tl_query_new ();
  g_autoptr (TlTable) table = NULL;

  if (report == NULL || !tl_report_has_data (report, snapshot))
    return;
  for (char **line = lines + 1; *line != NULL; line++)
    for (TlOption option = 0; option < TL_N_OPTIONS; option++)
      {
        TlCursor rest = tl_cursor_for_text (*line);

        if (tl_cursor_skip (&rest, tl_option_specs[option].name) && tl_cursor_skip (&rest, "=")
            && tl_report_takes (report, option))
          tl_query_parse (query, option, (const char *) rest.at, NULL);
      }
  print (table = tl_report_run (report, snapshot, query, NULL, NULL));
}

void
tl_fuzz (const char *path, TlCursor input)
{
  g_autoptr (GPtrArray) budgets = tl_budgets_parse (input, NULL);
  g_autoptr (TlTable) outcomes = tl_outcomes_new ();
  g_autofree char *text = g_utf8_make_valid ((const char *) input.at, (gssize) tl_cursor_left (&input));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      for (guint j = 0; budgets != NULL && j < budgets->len; j++)
        tl_budget_check (g_ptr_array_index (budgets, j), get_sample (i), get_sample (i), outcomes);
      ask (get_sample (i), lines);
    }
  print (outcomes);
}
