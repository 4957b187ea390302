#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "query/tl-row-cursor.h"
#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_ROW_FIELD (TlMark, time) },
  { "text", N_ ("Bookmark"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_ROW_FIELD (TlMark, text) },
  { "arguments", N_ ("Arguments"), TL_UNIT_TEXT, TL_ROW_FIELD (TlMark, arguments) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_MARK, *(const guint32 *) item };
}

const TlReport tl_marks_report = {
  .name = "marks",
  .title = N_ ("Bookmarks"),
  .summary = N_ ("Each bookmark"),
  .schema = { columns, sizeof (guint32), get_subject, .table = &tl_marks_table },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .is_listing = TRUE,
  .data = &tl_marks_table,
  .run = tl_report_list_rows,
};
