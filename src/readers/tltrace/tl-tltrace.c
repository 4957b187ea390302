/* Unpacks the chunks of a file, and hands their records on. */

#include "readers/tltrace/tl-tltrace.h"

#include <glib/gi18n.h>
#include <zstd.h>

#include "base/system/tl-pages.h"
#include "model/tl-frames.h"
#include "model/tl-samples.h"
#include "readers/tl-feed.h"
#include "readers/tltrace/tl-tltrace-records.h"

#define MAX_WINDOW_BITS 22

static const TlAnomaly cut_file = {
  "truncated", TL_SEVERITY_DAMAGE,
  N_ ("The recording has no end, because it is still running, was killed or was cut short")
};
static const TlAnomaly bad_chunk = { "damaged-chunk", TL_SEVERITY_DAMAGE,
                                     N_ ("The file is damaged, so the rest of the recording is lost") };

static const TlRecordingHint hints[] = {
  { &tl_file_ops_table, N_ ("Run without --no-files to record file activity.") },
  { &tl_blocks_table, N_ ("Add --memory to record allocations.") },
  { &tl_samples_table, N_ ("Add --cpu to record samples.") },
  { &tl_thread_states_table, N_ ("Add --cpu to record context switches.") },
  { &tl_labels_table, N_ ("Mark up the program with tracelathe.h to record scopes, frames and metadata.") },
  { NULL },
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ZSTD_DCtx, ZSTD_freeDCtx)

/* Returns what @packed unpacks to, which for a chunk that is cut short may be less than @size. */
static TlCursor
unpack (ZSTD_DCtx *decompressor, TlCursor packed, guint8 *room, gsize size)
{
  ZSTD_inBuffer input = { packed.at, tl_cursor_left (&packed) };
  ZSTD_outBuffer output = { room, size };

  return ZSTD_isError (ZSTD_decompressStream (decompressor, &output, &input)) ? tl_cursor (NULL, 0)
                                                                              : tl_cursor (room, output.pos);
}

/* Returns what is wrong with the file, or NULL. */
static const TlAnomaly *
read_chunks (TlReading *reading, TlFeed *feed, TlTltrace *recording)
{
  g_autoptr (ZSTD_DCtx) decompressor = ZSTD_createDCtx ();
  g_autofree guint8 *room = g_malloc (TL_TLTRACE_MAX_CHUNK);

  ZSTD_DCtx_setParameter (decompressor, ZSTD_d_windowLogMax, MAX_WINDOW_BITS);
  while (!recording->has_ended)
    {
      guint32 packed_size, size;
      gboolean is_whole, is_sound;
      TlCursor records;

      if (!tl_feed_need (feed, 2 * sizeof (guint32)))
        return &cut_file;
      reading->trace->diagnostics.position = tl_feed_tell (feed);
      packed_size = tl_cursor_u32 (&feed->unread);
      size = tl_cursor_u32 (&feed->unread);
      if (size > TL_TLTRACE_MAX_CHUNK || packed_size > size || packed_size <= size / TL_TLTRACE_MAX_RATIO)
        return &bad_chunk;

      is_whole = tl_feed_need (feed, packed_size);
      records = tl_cursor_split (&feed->unread, MIN (packed_size, tl_cursor_left (&feed->unread)));
      if (packed_size < size)
        records = unpack (decompressor, records, room, size);
      is_sound = tl_tltrace_read_records (recording, records) && tl_cursor_left (&records) == size;
      if (!is_whole || !is_sound)
        return is_whole ? &bad_chunk : &cut_file;

      if (tl_reading_wants_snapshot (reading) && reading->trace->threads.len > 0)
        {
          tl_tltrace_settle (recording);
          reading->publish (reading);
        }
    }
  return NULL;
}

static gboolean
read_file (TlReading *reading, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (reading);
  g_auto (TlTltrace) recording = { 0 };
  const TlAnomaly *damage = &cut_file;
  guint32 version;

  tl_tltrace_init (&recording, reading->trace);
  reading->trace->source->platform = "Linux";
  reading->trace->source->hints = hints;
  if (tl_feed_skip (&feed, strlen (TL_TLTRACE_MAGIC)) && tl_feed_need (&feed, sizeof version))
    {
      if ((version = tl_cursor_u32 (&feed.unread)) != TL_TLTRACE_VERSION)
        return tl_reading_refuse (
            error, _ ("it has version %u of the format, which needs a newer Tracelathe"), version);
      damage = read_chunks (reading, &feed, &recording);
    }
  if (!tl_feed_finish (&feed, error))
    return FALSE;
  if (reading->trace->threads.len == 0)
    return tl_reading_refuse (error, "%s",
                              damage == &bad_chunk ? _ ("it is damaged before its first event")
                                                   : _ ("it is cut short before its first event"));

  tl_scheduler_finish (&recording.scheduler);
  tl_tltrace_settle (&recording);
  if (damage != NULL)
    tl_trace_report (reading->trace, damage);
  if (recording.n_lost_samples > 0)
    tl_trace_set_lost_samples (reading->trace, recording.n_lost_samples);
  return tl_pages_check (error);
}

static gboolean
recognise (TlCursor head)
{
  return tl_cursor_starts_with (head, TL_TLTRACE_MAGIC);
}

const TlReader tl_tltrace_reader = {
  .name = "tltrace", .recognise = recognise, .read = read_file, .can_follow = TRUE
};
