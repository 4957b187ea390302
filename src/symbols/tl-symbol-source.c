#include "symbols/tl-symbol-source.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"

#define LONGEST_POINTER 300

/* Unreal's .sym has no magic number, so it comes last. */
static const TlSymbolFormat *const formats[] = {
  &tl_elf_format,
  &tl_pdb_format,
  &tl_pe_format,
  &tl_breakpad_format,
  &tl_nm_format,
  &tl_perf_map_format,
  &tl_unreal_placeholder_format,
  &tl_unreal_sym_format,
};

TlSymbolSource *
tl_symbol_source_new (const TlSymbolFormat *format, const char *path, GBytes *content, GError **error)
{
  g_autoptr (TlSymbolSource) self = g_malloc0 (format->instance_size);

  *self = (TlSymbolSource){ format, g_strdup (path), content, tl_cursor_for_bytes (content) };
  return format->open (self, error) ? g_steal_pointer (&self) : NULL;
}

/* The kernel's own list cannot be mapped. */
static GBytes *
read_content (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_str_equal (path, TL_RUNNING_KERNEL_SYMBOLS) ? g_file_new_for_path (path) : NULL;

  return file != NULL ? g_file_load_bytes (file, NULL, NULL, error) : tl_map_file (path, error);
}

/* A symbol store may keep a file packed, or keep only a pointer to it in "file.ptr". */
static void
explain_unknown_file (TlCursor bytes, GError **error)
{
  gboolean is_pointer = tl_cursor_skip (&bytes, "PATH:");

  if (is_pointer || tl_cursor_skip (&bytes, "MSG:"))
    {
      g_autofree char *line = tl_text_decode (tl_cursor_split_line (&bytes), 1);
      g_autofree char *target = tl_text_dup_excerpt (g_strstrip (line), LONGEST_POINTER);

      g_set_error (
          error, TL_ERROR, TL_ERROR_UNUSABLE,
          is_pointer ? _ ("it only points to “%s”, so add that file’s folder as it is known on this machine")
                     : _ ("the store has this note in place of the file: “%s”"),
          target);
    }
  else if (tl_cursor_starts_with (bytes, "MSCF"))
    tl_symbol_source_decline (error,
                              _ ("it is packed as a Windows cabinet, so unpack it with cabextract first"));
  else if (tl_cursor_starts_with (bytes, "\x1f\x8b"))
    tl_symbol_source_decline (error, _ ("it is compressed with gzip, and must be unpacked first"));
  else
    tl_symbol_source_refuse (
        error, _ ("it is not an ELF, PE, PDB, Breakpad or Unreal .sym file, or a list of symbols"));
}

TlSymbolSource *
tl_symbol_source_open (const char *path, GError **error)
{
  g_autoptr (GBytes) content = read_content (path, error);
  TlCursor bytes;

  if (content == NULL)
    return NULL;
  bytes = tl_cursor_for_bytes (content);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->recognise (bytes))
      return tl_symbol_source_new (formats[i], path, g_steal_pointer (&content), error);

  explain_unknown_file (bytes, error);
  return NULL;
}

gboolean
tl_symbol_source_prepare (TlSymbolSource *self, const char *const *folders, GError **error)
{
  if (self->folders != NULL)
    return TRUE;
  self->folders = g_strdupv ((GStrv) folders);
  return self->format->prepare == NULL || self->format->prepare (self, error);
}

void
tl_symbol_source_look_up (TlSymbolSource *self, TlLookUps *look_ups)
{
  if (self->detail != TL_DETAIL_NONE)
    self->format->look_up (self, look_ups);
}

void
tl_symbol_source_free (TlSymbolSource *self)
{
  if (self->format->clear != NULL)
    self->format->clear (self);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_free (self->anchor);
  g_strfreev (self->folders);
  g_free (self->path);
  g_free (self->identity);
  g_free (self->link);
  g_free (self->missing_file);
  g_free (self->missing_identity);
  g_free (self);
}
