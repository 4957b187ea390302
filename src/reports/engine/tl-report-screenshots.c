#include <glib/gi18n.h>

#include "model/tl-screenshots.h"
#include "query/tl-row-cursor.h"
#include "reports/tl-reports.h"

static const TlColumnSpec columns[] = {
  { "time_ns", N_ ("Time"), TL_UNIT_TIME, TL_ROW_FIELD (TlScreenshot, time) },
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_ROW_FIELD (TlScreenshot, name) },
  { "width", N_ ("Width"), TL_UNIT_PLAIN, TL_ROW_FIELD (TlScreenshot, width) },
  { "height", N_ ("Height"), TL_UNIT_PLAIN, TL_ROW_FIELD (TlScreenshot, height) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  guint32 row = *(const guint32 *) item;
  const TlScreenshot *screenshot = tl_rows_get (table->snapshot->screenshots, TlScreenshot, row);

  return tl_subject_for_instance (
      table->snapshot, (TlInstance){ screenshot->time, row,
                                     tl_snapshot_find_source_track (
                                         table->snapshot, &tl_screenshot_track_type, screenshot->thread) });
}

const TlReport tl_screenshots_report = {
  .name = "screenshots",
  .title = N_ ("Screenshots"),
  .summary = N_ ("Each screenshot"),
  .schema = { columns, sizeof (guint32), get_subject, .table = &tl_screenshots_table },
  .options = TL_TAKES_RANGE,
  .is_listing = TRUE,
  .data = &tl_screenshots_table,
  .run = tl_report_list_rows,
};
