#include "symbols/pdb/tl-msf.h"

#include <glib/gi18n.h>

#include "symbols/tl-symbol-source.h"

#define MAGIC_SIZE 32
#define ABSENT_STREAM G_MAXUINT32

typedef struct
{
  guint32 size;
  TlCursor blocks;
  GBytes *kept;
} Stream;

struct _TlMsf
{
  TlCursor file;
  guint32 block_size;
  GBytes *directory;
  GArray *streams;
};

static Stream
take_stream (const TlMsf *self, guint32 size, TlCursor *block_numbers)
{
  if (size > tl_cursor_left (&self->file))
    tl_cursor_fail (block_numbers);
  return (Stream){ block_numbers->failed ? 0 : size,
                   tl_cursor_split (block_numbers,
                                    ((guint64) size + self->block_size - 1) / self->block_size * 4) };
}

/* A block outside the file ends the stream early, which its parser then meets as damage. */
static GBytes *
gather (const TlMsf *self, Stream stream)
{
  GByteArray *bytes = g_byte_array_sized_new (stream.size);

  while (tl_cursor_more (&stream.blocks))
    {
      TlCursor block =
          tl_cursor_slice (self->file, (guint64) tl_cursor_u32 (&stream.blocks) * self->block_size,
                           MIN (self->block_size, stream.size - bytes->len));

      if (block.failed)
        break;
      g_byte_array_append (bytes, block.at, tl_cursor_left (&block));
    }
  return g_byte_array_free_to_bytes (bytes);
}

static gboolean
read_directory (TlMsf *self, guint32 size, TlCursor map_blocks)
{
  g_autoptr (GBytes) map = gather (
      self, take_stream (self, ((guint64) size + self->block_size - 1) / self->block_size * 4, &map_blocks));
  TlCursor directory_blocks = tl_cursor_for_bytes (map);
  TlCursor directory, sizes;

  self->directory = gather (self, take_stream (self, size, &directory_blocks));
  directory = tl_cursor_for_bytes (self->directory);
  sizes = tl_cursor_split (&directory, (guint64) tl_cursor_u32 (&directory) * 4);

  while (tl_cursor_more (&sizes))
    {
      guint32 stream_size = tl_cursor_u32 (&sizes);
      Stream stream = take_stream (self, stream_size != ABSENT_STREAM ? stream_size : 0, &directory);

      g_array_append_val (self->streams, stream);
    }
  return !directory.failed;
}

static void
clear_stream (gpointer stream)
{
  g_bytes_unref (((Stream *) stream)->kept);
}

TlMsf *
tl_msf_new (TlCursor file, GError **error)
{
  g_autoptr (TlMsf) self = g_new0 (TlMsf, 1);
  TlCursor header = tl_cursor_from (file, MAGIC_SIZE);
  guint32 n_blocks, directory_size;

  self->file = file;
  self->streams = g_array_new (FALSE, FALSE, sizeof (Stream));
  g_array_set_clear_func (self->streams, clear_stream);

  self->block_size = tl_cursor_u32 (&header);
  tl_cursor_take (&header, 4);
  n_blocks = tl_cursor_u32 (&header);
  directory_size = tl_cursor_u32 (&header);
  tl_cursor_take (&header, 4);

  if (header.failed || (guint64) n_blocks * self->block_size > tl_cursor_left (&file))
    tl_symbol_source_refuse (error, _ ("it is cut short"));
  else if (self->block_size < 512 || !read_directory (self, directory_size, header))
    tl_symbol_source_refuse (error, _ ("its directory of streams is damaged"));
  else
    return g_steal_pointer (&self);
  return NULL;
}

void
tl_msf_free (TlMsf *self)
{
  g_bytes_unref (self->directory);
  g_array_unref (self->streams);
  g_free (self);
}

GBytes *
tl_msf_read (const TlMsf *self, guint32 stream)
{
  return stream < self->streams->len ? gather (self, g_array_index (self->streams, Stream, stream))
                                     : g_bytes_new (NULL, 0);
}

TlCursor
tl_msf_get (TlMsf *self, guint32 stream)
{
  Stream *entry = stream < self->streams->len ? &g_array_index (self->streams, Stream, stream) : NULL;

  if (entry != NULL && entry->kept == NULL)
    entry->kept = gather (self, *entry);
  return entry != NULL ? tl_cursor_for_bytes (entry->kept) : tl_cursor (NULL, 0);
}
