/* Screenshots: a header, and then the image file in numbered chunks. */

#include <glib/gi18n.h>

#include "model/tl-screenshots.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

#define LARGEST_IMAGE (128 << 20)

static const TlAnomaly incomplete = { "incomplete-screenshot", TL_SEVERITY_NOTE,
                                      N_ ("Screenshots were left out, because their chunks are missing or do "
                                          "not add up, or they are larger than 128 MiB") };
static const TlAnomaly stray_chunk = {
  "screenshot-chunk-without-header", TL_SEVERITY_NOTE,
  N_ ("Chunks of screenshots were left out, because their header is not in the trace")
};

/* Memory is taken as chunks arrive, never for the size that a header claims. */
typedef struct
{
  TlScreenshot row;
  guint32 n_chunks;
  guint64 size;
  GByteArray *image;
  guint32 next_chunk;
} Arriving;

typedef struct
{
  TlUtraceSession *session;
  GHashTable *arriving; /* by id */
  TlTrack *track;
} Screenshots;

static void
arriving_free (gpointer arriving)
{
  g_byte_array_unref (((Arriving *) arriving)->image);
  g_free (arriving);
}

static void
on_header (gpointer state, const TlUtraceEvent *event)
{
  Screenshots *self = state;
  TlUtraceSession *session = self->session;
  Arriving arriving = {
    .row = { tl_utrace_session_event_time (session, event),
             tl_trace_add_text (session->trace, tl_utrace_session_get_text (session, event, KEY_Name, 0)),
             tl_utrace_session_show_logger (session, event), tl_utrace_uint (event, KEY_Width),
             tl_utrace_uint (event, KEY_Height) },
    .n_chunks = tl_utrace_uint (event, KEY_TotalChunkNum),
    .size = tl_utrace_uint (event, KEY_Size),
    .image = g_byte_array_new (),
  };

  if (!g_hash_table_insert (self->arriving, GUINT_TO_POINTER (tl_utrace_uint (event, KEY_Id)),
                            g_memdup2 (&arriving, sizeof arriving)))
    tl_trace_report (session->trace, &incomplete);
}

/* Workers finish screenshots in any order, so one that is late gets a lane of its own. */
static void
add_screenshot (Screenshots *self, Arriving *arriving)
{
  TlTrace *trace = self->session->trace;
  TlTime time = arriving->row.time;
  guint32 row;
  TlLane *lane;

  arriving->row.image =
      tl_cursor (tl_arena_copy (&trace->arena, arriving->image->data, arriving->size), arriving->size);
  row = tl_trace_add_row (trace, &tl_screenshots_table, &arriving->row);
  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, &tl_screenshot_track_type, TL_ANY_THREAD);
  if ((lane = tl_track_get_free_lane (self->track, time)) != NULL)
    tl_lane_append (lane, time, time, row);
}

/* One thread writes all the chunks of a screenshot, so they come in order. */
static void
on_chunk (gpointer state, const TlUtraceEvent *event)
{
  Screenshots *self = state;
  gpointer id = GUINT_TO_POINTER (tl_utrace_uint (event, KEY_Id));
  Arriving *arriving = g_hash_table_lookup (self->arriving, id);
  TlCursor data = tl_utrace_bytes (event, KEY_Data);

  if (arriving == NULL)
    {
      tl_trace_report (self->session->trace, &stray_chunk);
      return;
    }
  if (tl_utrace_uint (event, KEY_ChunkNum) != arriving->next_chunk
      || arriving->image->len + tl_cursor_left (&data) > MIN (arriving->size, LARGEST_IMAGE))
    return;

  g_byte_array_append (arriving->image, data.at, tl_cursor_left (&data));
  if (++arriving->next_chunk == arriving->n_chunks && arriving->image->len == arriving->size
      && arriving->size > 0)
    {
      add_screenshot (self, arriving);
      g_hash_table_remove (self->arriving, id);
    }
}

static void
screenshots_flush (gpointer state, gboolean is_final)
{
  Screenshots *self = state;

  if (is_final)
    tl_diagnostics_add (&self->session->trace->diagnostics, &incomplete, g_hash_table_size (self->arriving));
}

static void
screenshots_init (gpointer state)
{
  ((Screenshots *) state)->arriving = g_hash_table_new_full (NULL, NULL, NULL, arriving_free);
}

static void
screenshots_clear (gpointer state)
{
  g_hash_table_unref (((Screenshots *) state)->arriving);
}

static const TlUtraceRoute routes[] = { { "Misc.ScreenshotHeader", on_header },
                                        { "Misc.ScreenshotChunk", on_chunk },
                                        { NULL } };

const TlUtraceAnalyzer tl_utrace_screenshots_analyzer = { sizeof (Screenshots), routes,
                                                          .init = screenshots_init,
                                                          .flush = screenshots_flush,
                                                          .clear = screenshots_clear };
