#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME },
  { "text", N_ ("Bookmark"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "arguments", N_ ("Arguments"), TL_UNIT_TEXT },
  { NULL },
};

static const TlMark *
get_mark (const TlSnapshot *snapshot, gconstpointer item)
{
  return tl_rows_get (snapshot->marks, TlMark, *(const guint32 *) item);
}

static TlTime
get_time (const TlSnapshot *snapshot, gconstpointer item)
{
  return get_mark (snapshot, item)->time;
}

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const TlMark *mark = get_mark (table->snapshot, item);

  tl_row_set (row, tl_table_time (table, mark->time), tl_cell_text (mark->text),
              tl_row_take_text (row, tl_trace_describe_arguments (table->snapshot->trace, mark->arguments)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_MARK, *(const guint32 *) item };
}

static gboolean
has_arguments (const TlSnapshot *snapshot)
{
  for (guint32 i = 0; i < snapshot->marks.len; i++)
    if (get_mark (snapshot, &i)->arguments != 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->marks.len > 0;
}

static gboolean
collect (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->marks.len; i++)
    if (tl_when_contains (&run->when, get_time (run->snapshot, &i))
        && run->threads[get_mark (run->snapshot, &i)->thread])
      *tl_table_add (run->table, guint32) = i;

  if (!has_arguments (run->snapshot))
    tl_table_omit_column (run->table, "arguments");
  tl_run_sort_by_time (run, get_time);
  return TRUE;
}

const TlReport tl_marks_report = {
  .name = "marks",
  .title = N_ ("Bookmarks"),
  .summary = N_ ("Each bookmark"),
  .schema = { columns, sizeof (guint32), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .is_listing = TRUE,
  .has_data = has_data,
  .run = collect,
};
