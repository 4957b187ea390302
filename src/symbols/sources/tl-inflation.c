#include "symbols/sources/tl-inflation.h"

#include "base/system/tl-parallel.h"

#include <libdeflate.h>
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

/* No real section shrinks more than this, so a greater size is a damaged header. */
#define MAX_RATIO 2048
#define MAX_XZ_SIZE ((gsize) 512 << 20)

static void
advise (const guint8 *start, gsize size, int advice)
{
  gsize page = sysconf (_SC_PAGESIZE);
  gsize skipped = -(guintptr) start % page;

  if (size > skipped)
    madvise ((gpointer) (start + skipped), (size - skipped) / page * page, advice);
}

static gboolean
decode (const TlInflation *self)
{
  struct libdeflate_decompressor *decompressor;
  enum libdeflate_result result;

  if (self->codec == TL_CODEC_ZSTD)
    return ZSTD_decompress (self->output, self->size, self->input.at, tl_cursor_left (&self->input))
           == self->size;

  decompressor = libdeflate_alloc_decompressor ();
  result = libdeflate_zlib_decompress (decompressor, self->input.at, tl_cursor_left (&self->input),
                                       self->output, self->size, NULL);
  libdeflate_free_decompressor (decompressor);
  return result == LIBDEFLATE_SUCCESS;
}

static void
inflate_one (guint job, guint worker, gpointer inflations)
{
  TlInflation *self = (TlInflation *) inflations + job;

  if (self->codec == TL_CODEC_NONE || self->size / MAX_RATIO > tl_cursor_left (&self->input)
      || (self->output = g_try_malloc (self->size + 1)) == NULL)
    return;
  advise (self->output, self->size, MADV_HUGEPAGE);
  if (!decode (self))
    g_clear_pointer (&self->output, g_free);

  /* The input is a mapped file, which need not stay resident. */
  advise (self->input.at, tl_cursor_left (&self->input), MADV_DONTNEED);
}

void
tl_inflate_all (TlInflation *inflations, guint n_inflations)
{
  tl_parallel_run (n_inflations, inflate_one, inflations);
}

GBytes *
tl_inflate_xz (TlCursor input)
{
  for (gsize room = tl_cursor_left (&input) * 8 + 1; room <= MAX_XZ_SIZE; room *= 4)
    {
      g_autofree guint8 *output = g_malloc (room);
      guint64 memory_limit = MAX_XZ_SIZE;
      gsize n_read = 0, n_written = 0;
      lzma_ret result = lzma_stream_buffer_decode (&memory_limit, 0, NULL, input.at, &n_read,
                                                   tl_cursor_left (&input), output, &n_written, room);

      if (result != LZMA_BUF_ERROR)
        return result == LZMA_OK ? g_bytes_new_take (g_steal_pointer (&output), n_written) : NULL;
    }
  return NULL;
}
