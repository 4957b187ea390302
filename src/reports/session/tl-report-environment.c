/* The traced process's environment. It may hold secrets, so it is in no other report or view. */

#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  const char *value;
} Variable;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "value", N_ ("Value"), TL_UNIT_TEXT },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  tl_row_set (row, tl_cell_text (((const Variable *) item)->name),
              tl_cell_text (((const Variable *) item)->value));
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->traits.environment != NULL && *snapshot->traits.environment != '\0';
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (GStrv) words = g_strsplit (run->snapshot->traits.environment, TL_ENVIRONMENT_SEPARATOR, -1);

  for (char **word = words; word[0] != NULL && word[1] != NULL; word += 2)
    *tl_table_add (run->table, Variable) = (Variable){ tl_pool_intern (&run->table->strings, word[0]),
                                                       tl_pool_intern (&run->table->strings, word[1]) };
  return TRUE;
}

const TlReport tl_environment_report = {
  .name = "environment",
  .title = N_ ("Environment"),
  .summary = N_ ("Each environment variable of the traced process"),
  .schema = { columns, sizeof (Variable), fill },
  .has_data = has_data,
  .run = collect,
};
