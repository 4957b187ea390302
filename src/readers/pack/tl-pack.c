/* The container: chunks that are compressed one by one, so that all cores can unpack them. */

#include "config.h"

#include <glib/gi18n.h>

#include "readers/pack/tl-pack-private.h"
#include "readers/pack/tl-pack.h"
#include "readers/tl-feed.h"
#include <zstd.h>

#define BATCH_CHUNKS 16
#define BATCH_BYTES ((gsize) 16 << 20)

static const TlAnomaly truncated = { "truncated", TL_SEVERITY_DAMAGE,
                                     N_ ("The file is cut short, so the rest of the trace is lost") };
static const TlAnomaly malformed = { "malformed-record", TL_SEVERITY_DAMAGE,
                                     N_ ("The file is damaged, so the rest of the trace is lost") };

typedef struct
{
  guint64 position;
  GByteArray *packed; /* these two are used again by later batches */
  GByteArray *content;
  gboolean is_intact;
} Chunk;

typedef struct
{
  TlUnpacking unpacking;
  TlFeed feed;
  Chunk chunks[BATCH_CHUNKS];
  ZSTD_DCtx *contexts[TL_MAX_WORKERS];
} Reader;

static void
reader_init (Reader *self, TlReading *reading)
{
  *self = (Reader){ { reading->trace, TL_VECTOR_INIT (TlText), TL_VECTOR_INIT (TlArguments),
                      TL_VECTOR_INIT (guint32) },
                    tl_feed_make (reading) };
  tl_vector_append (&self->unpacking.texts);
  tl_vector_append (&self->unpacking.arguments);
  tl_vector_append (&self->unpacking.stack_depths);
  tl_pack_begin_slices (&self->unpacking);
  for (guint i = 0; i < BATCH_CHUNKS; i++)
    self->chunks[i] = (Chunk){ .packed = g_byte_array_new (), .content = g_byte_array_new () };
}

static void
reader_clear (Reader *self)
{
  tl_pack_end_slices (&self->unpacking);
  tl_vector_clear (&self->unpacking.texts);
  tl_vector_clear (&self->unpacking.arguments);
  tl_vector_clear (&self->unpacking.stack_depths);
  tl_feed_clear (&self->feed);
  for (guint i = 0; i < BATCH_CHUNKS; i++)
    {
      g_byte_array_unref (self->chunks[i].packed);
      g_byte_array_unref (self->chunks[i].content);
    }
  for (guint i = 0; i < TL_MAX_WORKERS; i++)
    ZSTD_freeDCtx (self->contexts[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, reader_clear)

/* Returns what kept it from taking a chunk, or NULL. */
static const TlAnomaly *
take_chunk (TlFeed *feed, Chunk *chunk)
{
  guint32 size;
  guint64 content_size;

  chunk->position = tl_feed_tell (feed);
  if (!tl_feed_need (feed, sizeof size))
    return &truncated;
  size = tl_cursor_u32 (&feed->unread);
  if (size > TL_FEED_LIMIT)
    return &malformed;
  if (!tl_feed_need (feed, size))
    return &truncated;

  g_byte_array_append (g_byte_array_set_size (chunk->packed, 0), tl_cursor_take (&feed->unread, size), size);
  content_size = ZSTD_getFrameContentSize (chunk->packed->data, size);
  if (content_size > TL_PACK_CHUNK_LIMIT || content_size > (guint64) size * TL_PACK_MAX_RATIO)
    return &malformed;
  g_byte_array_set_size (chunk->content, content_size);
  return NULL;
}

static void
decompress (guint job, guint worker, gpointer data)
{
  Reader *self = data;
  Chunk *chunk = &self->chunks[job];

  if (self->contexts[worker] == NULL)
    self->contexts[worker] = ZSTD_createDCtx ();
  chunk->is_intact = ZSTD_decompressDCtx (self->contexts[worker], chunk->content->data, chunk->content->len,
                                          chunk->packed->data, chunk->packed->len)
                     == chunk->content->len;
}

/* Returns why no batch follows, or NULL. */
static const TlAnomaly *
read_batch (Reader *self)
{
  TlDiagnostics *diagnostics = &self->unpacking.trace->diagnostics;
  const TlAnomaly *trouble = NULL;
  gboolean is_intact = TRUE;
  guint n_chunks = 0;

  for (gsize size = 0; n_chunks < BATCH_CHUNKS && size < BATCH_BYTES
                       && (trouble = take_chunk (&self->feed, &self->chunks[n_chunks])) == NULL;
       n_chunks++)
    size += self->chunks[n_chunks].content->len;
  tl_parallel_run (n_chunks, decompress, self);

  for (const Chunk *chunk = self->chunks;
       is_intact && !self->unpacking.has_ended && chunk < self->chunks + n_chunks; chunk++)
    {
      diagnostics->position = chunk->position;
      is_intact =
          chunk->is_intact
          && tl_pack_read_chunk (&self->unpacking, tl_cursor (chunk->content->data, chunk->content->len));
    }
  if (!tl_pack_fill_lanes (&self->unpacking) || !is_intact)
    return &malformed;

  if (trouble != NULL)
    diagnostics->position = self->chunks[n_chunks].position;
  return self->unpacking.has_ended ? NULL : trouble;
}

static gboolean
read_file (TlReading *reading, GError **error)
{
  g_auto (Reader) self;
  const TlAnomaly *trouble = NULL;
  guint32 version;

  reader_init (&self, reading);
  tl_feed_need (&self.feed, strlen (TL_PACK_MAGIC) + sizeof version);
  tl_cursor_take (&self.feed.unread, strlen (TL_PACK_MAGIC));
  version = tl_cursor_u32 (&self.feed.unread);
  if (version > TL_PACK_VERSION)
    return tl_reading_refuse (error, _ ("it was packed by a later Tracelathe, in version %u of the format"),
                              version);

  while (!self.unpacking.has_ended && trouble == NULL)
    {
      trouble = read_batch (&self);
      if (self.unpacking.is_settled)
        tl_reading_consider_snapshot (reading);
    }

  tl_pack_settle (&self.unpacking);
  if (!tl_feed_finish (&self.feed, error))
    return FALSE;
  if (trouble != NULL)
    tl_trace_report (reading->trace, trouble);
  return self.unpacking.n_sources > 0 || tl_reading_refuse_empty (reading, _ ("it has no events"), error);
}

static gboolean
recognise (TlCursor head)
{
  return tl_cursor_starts_with (head, TL_PACK_MAGIC);
}

const TlReader tl_pack_reader = { .name = "pack", .recognise = recognise, .read = read_file };
