/* The traced process's environment. It may hold secrets, so it is in no other report or view. */

#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  const char *value;
} Variable;

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Variable, name) },
  { "value", N_ ("Value"), TL_UNIT_TEXT, TL_MEMBER (Variable, value) },
  { NULL },
};

/* That of the first source that has one, or NULL. */
static const char *
find_environment (const TlSnapshot *snapshot)
{
  for (guint32 i = 0; i < snapshot->sources.len; i++)
    {
      const char *environment = tl_snapshot_get_source (snapshot, i)->environment;

      if (environment != NULL && *environment != '\0')
        return environment;
    }
  return NULL;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return find_environment (snapshot) != NULL;
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (GStrv) words = g_strsplit (find_environment (run->snapshot), TL_ENVIRONMENT_SEPARATOR, -1);

  for (char **word = words; word[0] != NULL && word[1] != NULL; word += 2)
    *tl_table_add (run->table, Variable) = (Variable){ tl_pool_intern (&run->table->strings, word[0]),
                                                       tl_pool_intern (&run->table->strings, word[1]) };
  return TRUE;
}

const TlReport tl_environment_report = {
  .name = "environment",
  .title = N_ ("Environment"),
  .summary = N_ ("Each environment variable of the traced process"),
  .schema = { columns, sizeof (Variable) },
  .has_data = has_data,
  .run = collect,
};
