/* libarchive decompresses all but gzip. It does not check gzip's CRC, so damage there would go unnoticed. */

#include "config.h"

#include "readers/tl-decompressor.h"

#include <archive.h>
#include <glib/gi18n.h>

#include "base/text/tl-scan.h"

/* A GObject instance must be smaller than 64 KiB. */
#define INPUT_SIZE (32 << 10)

#define GZIP_MAGIC "\x1f\x8b\x08"
#define ZSTD_SKIPPABLE_MAGIC 0x184d2a5

struct _TlDecompressor
{
  GFilterInputStream parent_instance;

  GConverter *inflater; /* for gzip */
  gboolean in_member;
  TlCursor pending;
  struct archive *archive; /* for the others */
  gboolean is_open;
  gboolean has_ended;        /* the input has */
  GCancellable *cancellable; /* that of the current read */

  GError *failure; /* kept, so that every later read repeats it */
  guint64 n_in, n_out;
  guint64 allowed_size;
  guint8 input[INPUT_SIZE];
};

G_DEFINE_FINAL_TYPE (TlDecompressor, tl_decompressor, G_TYPE_FILTER_INPUT_STREAM)

static gssize
read_input (TlDecompressor *self)
{
  gssize n_read = g_input_stream_read (G_FILTER_INPUT_STREAM (self)->base_stream, self->input, INPUT_SIZE,
                                       self->cancellable, self->failure == NULL ? &self->failure : NULL);

  self->n_in += MAX (n_read, 0);
  self->has_ended = n_read == 0;
  return n_read;
}

static void
fail_as_cut_short (TlDecompressor *self)
{
  g_set_error_literal (&self->failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                       _ ("its compressed data is cut short"));
}

/* GZlibDecompressor alone stops silently after the first member of a file. */
static gsize
read_gzip (TlDecompressor *self, void *buffer, gsize size)
{
  gsize n_used = 0, n_written = 0;

  while (self->failure == NULL && n_written == 0)
    {
      GConverterResult result;

      /* As for gzip itself, zeros after a member are padding. */
      while (!self->in_member && tl_cursor_more (&self->pending) && *self->pending.at == 0)
        tl_cursor_u8 (&self->pending);

      result = g_converter_convert (self->inflater, self->pending.at, tl_cursor_left (&self->pending), buffer,
                                    size, G_CONVERTER_NO_FLAGS, &n_used, &n_written, &self->failure);
      if (g_error_matches (self->failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
        {
          gssize n_read;

          g_clear_error (&self->failure);
          n_read = read_input (self);
          self->pending = tl_cursor (self->input, MAX (n_read, 0));
          if (n_read == 0 && !self->in_member)
            break;
          if (n_read == 0)
            fail_as_cut_short (self);
        }
      else if (result != G_CONVERTER_ERROR)
        {
          tl_cursor_take (&self->pending, n_used);
          self->in_member = result != G_CONVERTER_FINISHED;
          if (!self->in_member)
            g_converter_reset (self->inflater);
        }
    }

  return n_written;
}

static la_ssize_t
on_input_wanted (struct archive *archive, void *self, const void **bytes)
{
  *bytes = TL_DECOMPRESSOR (self)->input;
  return read_input (self);
}

static gsize
read_other (TlDecompressor *self, void *buffer, gsize size)
{
  struct archive_entry *entry;
  la_ssize_t n_read = -1;

  if (!self->is_open)
    self->is_open = archive_read_open (self->archive, self, NULL, on_input_wanted, NULL) == ARCHIVE_OK
                    && archive_read_next_header (self->archive, &entry) >= ARCHIVE_OK;
  if (self->is_open)
    n_read = archive_read_data (self->archive, buffer, size);

  if (n_read < 0 && self->failure == NULL && self->has_ended)
    fail_as_cut_short (self);
  else if (n_read < 0 && self->failure == NULL)
    g_set_error (&self->failure, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("its compressed data is damaged or not supported (%s)"),
                 archive_error_string (self->archive));
  return MAX (n_read, 0);
}

static gssize
tl_decompressor_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable,
                      GError **error)
{
  TlDecompressor *self = TL_DECOMPRESSOR (stream);
  gsize n_read = 0;

  self->cancellable = cancellable;
  if (self->failure == NULL)
    n_read = self->inflater != NULL ? read_gzip (self, buffer, size) : read_other (self, buffer, size);

  self->n_out += n_read;
  if (self->failure == NULL && self->n_out > self->allowed_size
      && tl_inflation_is_excessive (self->n_in, self->n_out, TL_MAX_RATIO))
    g_set_error_literal (&self->failure, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                         _ (tl_excessive_inflation.message));
  if (n_read > 0 || self->failure == NULL)
    return (gssize) n_read;

  g_propagate_error (error, g_error_copy (self->failure));
  return -1;
}

static void
tl_decompressor_finalize (GObject *object)
{
  TlDecompressor *self = TL_DECOMPRESSOR (object);

  g_clear_object (&self->inflater);
  g_clear_pointer (&self->archive, archive_read_free);
  g_clear_error (&self->failure);

  G_OBJECT_CLASS (tl_decompressor_parent_class)->finalize (object);
}

static void
tl_decompressor_class_init (TlDecompressorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = tl_decompressor_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = tl_decompressor_read;
}

static void
tl_decompressor_init (TlDecompressor *self)
{
  self->pending = tl_cursor (NULL, 0);
}

gboolean
tl_decompressor_recognise (TlCursor head)
{
  return tl_cursor_starts_with (head, GZIP_MAGIC) || tl_cursor_starts_with (head, "\3757zXZ")
         || tl_cursor_starts_with (head, "\x28\xb5\x2f\xfd")
         || (tl_cursor_starts_with (head, "BZh")
             && tl_cursor_starts_with (tl_cursor_from (head, 4), "1AY&SY"))
         || tl_cursor_u32 (&head) >> 4 == ZSTD_SKIPPABLE_MAGIC;
}

TlDecompressor *
tl_decompressor_new (GInputStream *compressed, TlCursor head)
{
  TlDecompressor *self = g_object_new (TL_TYPE_DECOMPRESSOR, "base-stream", compressed, NULL);

  if (tl_cursor_starts_with (head, GZIP_MAGIC))
    {
      self->inflater = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
      return self;
    }

  self->archive = archive_read_new ();
  archive_read_support_filter_bzip2 (self->archive);
  archive_read_support_filter_xz (self->archive);
  archive_read_support_filter_zstd (self->archive);
  archive_read_support_format_raw (self->archive);
  return self;
}

void
tl_decompressor_allow_size (TlDecompressor *self, guint64 size)
{
  self->allowed_size = size;
}
