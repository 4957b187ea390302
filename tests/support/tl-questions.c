#include "tl-questions.h"

#include "document/tl-loader.h"
#include "query/tl-query-parse.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql.h"

TlSnapshot *
tl_test_load (GBytes *bytes)
{
  g_autoptr (GBytes) content = bytes;
  g_autoptr (GFileIOStream) stream = NULL;
  g_autoptr (GFile) file = g_file_new_tmp (NULL, &stream, NULL);
  g_autoptr (GError) error = NULL;
  TlSnapshot *snapshot;

  g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (stream)),
                             g_bytes_get_data (content, NULL), g_bytes_get_size (content), NULL, NULL, NULL);
  snapshot = tl_load (&(TlLoad){ file }, &error);
  g_file_delete (file, NULL, NULL);
  g_assert_no_error (error);
  return snapshot;
}

TlTable *
tl_test_ask (TlSnapshot *snapshot, const char *format, ...)
{
  g_autoptr (TlQuery) query = tl_query_new ();
  g_autoptr (GError) error = NULL;
  g_autofree char *question = NULL;
  g_auto (GStrv) words = NULL;
  va_list arguments;
  TlTable *table;

  va_start (arguments, format);
  question = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (g_str_has_prefix (question, "SELECT "))
    {
      tl_query_set (query, TL_OPTION_SQL, question);
      table = tl_report_run (&tl_sql_report, snapshot, query, NULL, &error);
      g_assert_no_error (error);
      return table;
    }

  words = g_strsplit (question, " ", -1);
  for (char **word = words + 1; *word != NULL; word++)
    {
      g_auto (GStrv) parts = g_strsplit (*word, "=", 2);
      TlOption option = 0;

      while (!g_str_equal (tl_option_specs[option].name, parts[0]))
        g_assert_cmpuint (++option, <, TL_N_OPTIONS);
      tl_query_parse (query, option, parts[1] != NULL ? parts[1] : "", &error);
      g_assert_no_error (error);
    }
  table = tl_report_run (tl_report_find (words[0], NULL), snapshot, query, NULL, &error);
  g_assert_no_error (error);
  return table;
}

char *
tl_test_dup_cells (const TlTable *table, const char *columns)
{
  g_auto (GStrv) names = g_strsplit (columns, " ", -1);
  g_auto (TlRow) row = { 0 };
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < tl_table_get_n_rows (table); i++)
    {
      tl_table_get_row (table, i, &row);
      for (char **name = names; *name != NULL; name++)
        {
          tl_cell_append_csv (tl_row_get (&row, table, *name), TL_UNIT_PLAIN, text);
          g_string_append_c (text, name[1] != NULL ? ',' : ';');
        }
    }
  return g_string_free (text, FALSE);
}
