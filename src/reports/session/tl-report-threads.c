#include <glib/gi18n.h>

#include "reports/tl-reports.h"

typedef struct
{
  TlThread thread;
  TlCell id;
  const char *group;
  const char *process;
} Record;

static void
load (const TlTable *table, gconstpointer item, gpointer record)
{
  guint32 index = *(const guint32 *) item;
  const TlThread *thread = tl_snapshot_get_thread (table->snapshot, index);

  *(Record *) record = (Record){ .thread = *thread,
                                 .id = tl_cell_uint (thread->id),
                                 .group = tl_snapshot_get_thread_group (table->snapshot, index),
                                 .process = tl_snapshot_get_thread_process (table->snapshot, index)->label };
}

static const TlColumnSpec columns[] = {
  { "id", N_ ("ID"), TL_UNIT_PLAIN, TL_MEMBER (Record, id) },
  { "name", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, thread.name) },
  { "group", N_ ("Group"), TL_UNIT_TEXT, TL_MEMBER (Record, group) },
  { "process", N_ ("Process"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, process) },
  { "system_id", N_ ("System ID"), TL_UNIT_PLAIN, TL_COLUMN_NONZERO, TL_MEMBER (Record, thread.system_id) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_THREAD, *(const guint32 *) item };
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->threads.len; i++)
    if (run->threads[i])
      *tl_table_add (run->table, guint32) = i;

  return TRUE;
}

const TlReport tl_threads_report = {
  .name = "threads",
  .title = N_ ("Threads"),
  .summary = N_ ("Each thread"),
  .schema = { columns, sizeof (guint32), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES (THREAD),
  .default_sort = "id:asc",
  .data = &tl_threads_table,
  .run = collect,
};
