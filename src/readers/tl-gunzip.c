#include "readers/tl-gunzip.h"
#include "readers/tl-reader.h"

#include <glib/gi18n.h>

/* A GObject instance must be smaller than 64 KiB. */
#define INPUT_SIZE (32 << 10)

/* Traces shrink 5 to 50 times, and a run of one byte 1,030 times. */
#define MAX_RATIO 500

G_DECLARE_FINAL_TYPE (TlGunzip, tl_gunzip, TL, GUNZIP, GFilterInputStream)

struct _TlGunzip
{
  GFilterInputStream parent_instance;

  GConverter *inflater;
  gboolean in_member;
  GError *failure; /* kept, so that every later read repeats it */
  guint64 n_in, n_out;
  TlCursor pending;
  guint8 input[INPUT_SIZE];
};

G_DEFINE_FINAL_TYPE (TlGunzip, tl_gunzip, G_TYPE_FILTER_INPUT_STREAM)

static gssize
tl_gunzip_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable, GError **error)
{
  TlGunzip *self = TL_GUNZIP (stream);

  while (self->failure == NULL)
    {
      gsize n_used = 0, n_written = 0;
      GConverterResult result;

      /* As for gzip itself, zeros after a member are padding. */
      while (!self->in_member && tl_cursor_more (&self->pending) && *self->pending.at == 0)
        tl_cursor_u8 (&self->pending);
      result = g_converter_convert (self->inflater, self->pending.at, tl_cursor_left (&self->pending), buffer,
                                    size, G_CONVERTER_NO_FLAGS, &n_used, &n_written, &self->failure);

      if (g_error_matches (self->failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
        {
          gssize n_read = g_input_stream_read (G_FILTER_INPUT_STREAM (self)->base_stream, self->input,
                                               INPUT_SIZE, cancellable, error);

          g_clear_error (&self->failure);
          if (n_read < 0 || (n_read == 0 && !self->in_member))
            return n_read;
          if (n_read == 0)
            g_set_error_literal (&self->failure, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                                 _ ("its gzip data is cut short"));
          self->pending = tl_cursor (self->input, n_read);
        }
      else if (result != G_CONVERTER_ERROR)
        {
          tl_cursor_take (&self->pending, n_used);
          if (tl_inflation_is_excessive (self->n_in += n_used, self->n_out += n_written, MAX_RATIO))
            g_set_error_literal (&self->failure, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                                 _ (tl_excessive_inflation.message));
          self->in_member = result != G_CONVERTER_FINISHED;
          if (!self->in_member)
            g_converter_reset (self->inflater);
          if (n_written > 0)
            return (gssize) n_written;
        }
    }

  g_propagate_error (error, g_error_copy (self->failure));
  return -1;
}

static void
tl_gunzip_finalize (GObject *object)
{
  TlGunzip *self = TL_GUNZIP (object);

  g_clear_object (&self->inflater);
  g_clear_error (&self->failure);

  G_OBJECT_CLASS (tl_gunzip_parent_class)->finalize (object);
}

static void
tl_gunzip_class_init (TlGunzipClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = tl_gunzip_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = tl_gunzip_read;
}

static void
tl_gunzip_init (TlGunzip *self)
{
  self->inflater = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  self->pending = tl_cursor (NULL, 0);
}

gboolean
tl_gunzip_recognise (TlCursor head)
{
  return tl_cursor_big_endian (&head, 3) == 0x1f8b08;
}

GInputStream *
tl_gunzip_new (GInputStream *compressed)
{
  return g_object_new (tl_gunzip_get_type (), "base-stream", compressed, NULL);
}
