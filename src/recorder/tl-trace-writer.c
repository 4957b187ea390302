#include "recorder/tl-trace-writer.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#define COMPRESSION_LEVEL 1
#define CHUNK_HEADER_SIZE (2 * sizeof (guint32))
#define PACKED_ROOM ZSTD_COMPRESSBOUND (TL_TLTRACE_MAX_CHUNK)

static void
write_all (TlTraceWriter *self, const guint8 *bytes, gsize size)
{
  while (size > 0 && self->error_number == 0)
    {
      gssize n_written = write (self->file, bytes, size);

      if (n_written < 0)
        self->error_number = errno != EINTR ? errno : 0;
      bytes += MAX (n_written, 0);
      size -= MAX (n_written, 0);
    }
}

void
tl_trace_writer_init (TlTraceWriter *self, int file)
{
  const guint32 version = GUINT32_TO_LE (TL_TLTRACE_VERSION);

  *self = (TlTraceWriter){ .file = file,
                           .records = g_malloc (TL_TLTRACE_MAX_CHUNK),
                           .packed = g_malloc (CHUNK_HEADER_SIZE + PACKED_ROOM),
                           .compressor = ZSTD_createCCtx () };
  self->next = self->records;
  ZSTD_CCtx_setParameter (self->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter (self->compressor, ZSTD_c_checksumFlag, TRUE);
  write_all (self, (const guint8 *) TL_TLTRACE_MAGIC, strlen (TL_TLTRACE_MAGIC));
  write_all (self, (const guint8 *) &version, sizeof version);
}

void
tl_trace_writer_flush (TlTraceWriter *self)
{
  gsize size = self->next - self->records, packed_size, padded_size;
  guint8 *body = self->packed + CHUNK_HEADER_SIZE;

  g_assert (size <= TL_TLTRACE_MAX_CHUNK);
  if (size == 0)
    return;
  packed_size = ZSTD_compress2 (self->compressor, body, PACKED_ROOM, self->records, size);
  self->next = self->records;
  if (ZSTD_isError (packed_size))
    {
      self->error_number = ENOMEM;
      return;
    }

  if (packed_size >= size)
    memcpy (body, self->records, packed_size = size);
  padded_size = MAX (packed_size, size / TL_TLTRACE_MAX_RATIO + 1);
  memset (body + packed_size, 0, padded_size - packed_size);
  memcpy (self->packed, (guint32[]){ GUINT32_TO_LE (padded_size), GUINT32_TO_LE (size) }, CHUNK_HEADER_SIZE);
  write_all (self, self->packed, CHUNK_HEADER_SIZE + padded_size);
}

void
tl_trace_writer_close (TlTraceWriter *self)
{
  tl_trace_writer_flush (self);
  if (close (self->file) != 0 && self->error_number == 0)
    self->error_number = errno;
  ZSTD_freeCCtx (self->compressor);
  g_free (self->records);
  g_free (self->packed);
}

void
tl_trace_writer_add_text (TlTraceWriter *self, const char *text)
{
  gsize size = strnlen (text, PATH_MAX);

  tl_trace_writer_add (self, size);
  self->next = mempcpy (self->next, text, size);
}
