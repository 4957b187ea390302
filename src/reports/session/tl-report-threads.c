#include <glib/gi18n.h>

#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "id", N_ ("ID"), TL_UNIT_PLAIN },
  { "name", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "group", N_ ("Group"), TL_UNIT_TEXT },
  { "process", N_ ("Process"), TL_UNIT_TEXT, TL_COLUMN_MINOR },
  { "system_id", N_ ("System ID"), TL_UNIT_PLAIN },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlThread *thread = tl_snapshot_get_thread (table->snapshot, *(const guint32 *) item);

  tl_row_set (row, tl_cell_uint (thread->id), tl_cell_text (thread->name), tl_cell_text (thread->group),
              tl_cell_text (thread->process),
              tl_cell_if (thread->system_id != 0, tl_cell_uint (thread->system_id)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_THREAD, *(const guint32 *) item };
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->threads->len > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->threads->len; i++)
    if (run->threads[i])
      *tl_table_add (run->table, guint32) = i;

  return TRUE;
}

const TlReport tl_threads_report = {
  .name = "threads",
  .title = N_ ("Threads"),
  .summary = N_ ("Each thread"),
  .schema = { columns, sizeof (guint32), fill, get_subject },
  .options = TL_TAKES (THREAD),
  .default_sort = "id:asc",
  .has_data = has_data,
  .run = collect,
};
