#include "model/tl-screenshots.h"

#include <glib/gi18n.h>

#include "base/text/tl-scan.h"

/* An 8K picture has 33 million. */
#define MOST_PIXELS 36000000
#define LONGEST_SIDE 16384

static const TlFieldInfo fields[] = {
  TL_FIELD (TlScreenshot, time, TL_TYPE_TIME),
  TL_FIELD (TlScreenshot, name, TL_TYPE_TEXT),
  TL_FIELD (TlScreenshot, thread, TL_TYPE_ROW, &tl_threads_table),
  TL_FIELD (TlScreenshot, width, TL_TYPE_NUMBER),
  TL_FIELD (TlScreenshot, height, TL_TYPE_NUMBER),
  TL_FIELD (TlScreenshot, image, TL_TYPE_BLOB),
  { NULL },
};

const TlTableInfo tl_screenshots_table = { TL_TABLE (screenshots, TlScreenshot), fields };

const TlTrackType tl_screenshot_track_type = { N_ ("Screenshots"), N_ ("Screenshot"), TL_LAYOUT_MOMENTS,
                                               &tl_screenshots_table };

gboolean
tl_screenshot_can_be_shown (const TlScreenshot *self)
{
  TlCursor bytes = self->image;
  guint64 width, height;

  if (!tl_cursor_skip (&bytes, "\x89PNG\r\n\x1a\n") || tl_cursor_take (&bytes, 4) == NULL
      || !tl_cursor_skip (&bytes, "IHDR"))
    return FALSE;

  width = tl_cursor_big_endian (&bytes, 4);
  height = tl_cursor_big_endian (&bytes, 4);
  return MAX (width, height) <= LONGEST_SIDE && width * height <= MOST_PIXELS;
}
