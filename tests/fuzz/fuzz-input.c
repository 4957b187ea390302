/* A libFuzzer target for every trace reader and the budget parser. Input that opens is asked every report. */

#include <sys/mman.h>

#include "document/tl-loader.h"
#include "reports/tl-budget.h"
#include "reports/tl-printer.h"

#define ROWS_PRINTED "20"

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

static void
ask_everything (TlSnapshot *snapshot)
{
  g_autoptr (GOutputStream) output = g_memory_output_stream_new_resizable ();
  g_autoptr (TlQuery) query = tl_query_new ();

  tl_query_add (query, TL_OPTION_LIMIT, ROWS_PRINTED);
  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    {
      g_autoptr (TlTable) table =
          (*report)->has_data (snapshot) ? tl_report_run (*report, snapshot, query, NULL, NULL) : NULL;

      if (table != NULL)
        tl_table_print (table, TL_FORMAT_TEXT, output, NULL, NULL);
    }
}

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  int descriptor = memfd_create ("input", 0);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", descriptor);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GPtrArray) budgets = NULL;
  g_autoptr (TlSnapshot) snapshot = NULL;

  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  if (write (descriptor, data, size) == (gssize) size
      && (snapshot = tl_load (&(TlLoad){ file }, NULL)) != NULL)
    ask_everything (snapshot);
  else if (size > 0)
    budgets = tl_budgets_parse (tl_cursor (data, size), NULL);
  close (descriptor);
  return 0;
}
