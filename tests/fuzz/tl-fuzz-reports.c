#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"
#include "table/tl-printer.h"
#include "tl-fuzz.h"

#define ROWS_PRINTED "20"

void
tl_fuzz_ask_everything (TlSnapshot *snapshot)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (TlQuery) query = tl_query_new ();

  tl_query_parse (query, TL_OPTION_LIMIT, ROWS_PRINTED, NULL);
  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autoptr (TlTable) table = tl_report_has_data (*report, snapshot)
                                      ? tl_report_run (*report, snapshot, query, NULL, NULL)
                                      : NULL;

      if (table != NULL)
        tl_table_print (table, TL_FORMAT_TEXT, output, NULL, NULL);
    }
}
