#include "config.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "export/tl-pack-output.h"
#include "model/tl-arguments.h"
#include "readers/pack/tl-pack-format.h"

#define CHUNK_SIZE ((gsize) 1 << 20)
#define COMPRESSION_LEVEL 3

static void
write_bytes (TlPackOutput *self, gconstpointer bytes, gsize size)
{
  if (self->error == NULL && tl_pages_check (&self->error))
    g_output_stream_write_all (self->stream, bytes, size, NULL, self->cancellable, &self->error);
}

static void
write_u32 (TlPackOutput *self, guint32 value)
{
  write_bytes (self, &(guint32){ GUINT32_TO_LE (value) }, sizeof value);
}

void
tl_pack_output_init (TlPackOutput *self, const TlTrace *trace, GOutputStream *stream,
                     GCancellable *cancellable)
{
  *self = (TlPackOutput){ trace,
                          stream,
                          cancellable,
                          NULL,
                          ZSTD_createCCtx (),
                          g_string_new (NULL),
                          g_string_new (NULL),
                          g_string_new (NULL) };
  tl_pool_init (&self->texts);
  ZSTD_CCtx_setParameter (self->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter (self->compressor, ZSTD_c_checksumFlag, TRUE);
  write_bytes (self, TL_PACK_MAGIC, strlen (TL_PACK_MAGIC));
  write_u32 (self, TL_PACK_VERSION);
}

void
tl_pack_output_clear (TlPackOutput *self)
{
  g_clear_error (&self->error);
  ZSTD_freeCCtx (self->compressor);
  g_string_free (self->chunk, TRUE);
  g_string_free (self->new_texts, TRUE);
  g_string_free (self->new_arguments, TRUE);
  tl_pool_clear (&self->texts);
  tl_id_map_clear (&self->argument_numbers);
}

/* A reader refuses a chunk that expands too far, so one that repeats itself gets a frame for zstd to skip. */
static void
write_chunk (TlPackOutput *self)
{
  gsize capacity = ZSTD_compressBound (self->chunk->len), least = self->chunk->len / TL_PACK_MAX_RATIO + 1;
  g_autofree guint8 *packed = g_malloc (capacity);
  g_autofree guint8 *padding = g_malloc0 (least);
  gsize size = ZSTD_compress2 (self->compressor, packed, capacity, self->chunk->str, self->chunk->len);

  if (self->error == NULL && (self->chunk->len > TL_PACK_CHUNK_LIMIT || ZSTD_isError (size)))
    g_set_error_literal (&self->error, TL_ERROR, TL_ERROR_UNREADABLE,
                         ZSTD_isError (size) ? ZSTD_getErrorName (size)
                                             : _ ("a text or a picture of the trace is larger than 60 MB"));

  write_u32 (self, size < least ? least + 2 * sizeof (guint32) : size);
  write_bytes (self, packed, size);
  if (size < least)
    {
      write_u32 (self, ZSTD_MAGIC_SKIPPABLE_START);
      write_u32 (self, least - size);
      write_bytes (self, padding, least - size);
    }
  g_string_truncate (self->chunk, 0);
}

static void
append_section (TlPackOutput *self, const char *name, GString *section)
{
  g_string_append_len (self->chunk, name, (gssize) strlen (name) + 1);
  tl_pack_append_part (self->chunk, section);
  if (self->chunk->len >= CHUNK_SIZE)
    write_chunk (self);
}

static void
append_what_is_new (TlPackOutput *self)
{
  if (self->new_texts->len > 0)
    append_section (self, TL_PACK_TEXTS, self->new_texts);
  if (self->new_arguments->len > 0)
    append_section (self, TL_PACK_ARGUMENTS, self->new_arguments);
}

void
tl_pack_output_add_section (TlPackOutput *self, const char *name, GString *section)
{
  append_what_is_new (self);
  append_section (self, name, section);
}

guint32
tl_pack_output_add_text (TlPackOutput *self, const char *text)
{
  guint32 next = tl_pool_get_n_ids (&self->texts);
  guint32 number = text != NULL ? tl_pool_add (&self->texts, text, strlen (text)) : 0;

  if (text != NULL && number == next)
    g_string_append_len (self->new_texts, text, (gssize) strlen (text) + 1);
  if (self->new_texts->len >= CHUNK_SIZE)
    append_section (self, TL_PACK_TEXTS, self->new_texts);
  return number;
}

void
tl_pack_output_append_field (TlPackOutput *self, GString *section, const TlField *field)
{
  gboolean is_text = field->kind == TL_VALUE_TEXT || field->kind == TL_VALUE_NAME;

  tl_pack_append_text (self, section,
                       field->name != NULL || field->role == TL_ROLE_SUMMARY ? field->name : "");
  tl_output_append_leb (section, is_text ? TL_VALUE_TEXT : field->kind);
  tl_output_append_leb (section, field->role);
  if (is_text)
    tl_pack_append_text (self, section,
                         field->kind == TL_VALUE_NAME ? tl_trace_get_name (self->trace, field->late_name)
                                                      : field->text);
  else
    tl_pack_append_signed (section, field->natural);
}

guint32
tl_pack_output_add_arguments (TlPackOutput *self, TlArguments set)
{
  guint32 number = tl_id_map_lookup (&self->argument_numbers, set);
  g_autoptr (GArray) fields = NULL;

  if (set == 0 || number != 0)
    return number;

  fields = tl_trace_list_all_arguments (self->trace, set);
  tl_output_append_leb (self->new_arguments, fields->len);
  for (guint i = 0; i < fields->len; i++)
    tl_pack_output_append_field (self, self->new_arguments, &g_array_index (fields, TlField, i));
  if (self->new_arguments->len >= CHUNK_SIZE)
    append_what_is_new (self);

  tl_id_map_insert (&self->argument_numbers, set, self->argument_numbers.size + 1);
  return self->argument_numbers.size;
}

gboolean
tl_pack_output_finish (TlPackOutput *self, GError **error)
{
  g_autoptr (GString) nothing = g_string_new (NULL);

  tl_pack_output_add_section (self, TL_PACK_END, nothing);
  if (self->chunk->len > 0)
    write_chunk (self);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}
