#include "symbols/tl-symbol-source.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/tl-error.h"
#include "base/tl-host.h"

/* Unreal's .sym has no magic number, so it comes last. */
static const TlSymbolFormat *const formats[] = {
  &tl_elf_format,        &tl_pdb_format, &tl_pe_format, &tl_breakpad_format, &tl_unreal_placeholder_format,
  &tl_unreal_sym_format,
};

gboolean
tl_symbol_source_refuse (GError **error, const char *clause)
{
  g_set_error_literal (error, TL_ERROR, TL_ERROR_UNREADABLE, clause);
  return FALSE;
}

GMappedFile *
tl_map_file (const char *host_path, GError **error)
{
  g_autofree char *path = tl_host_map (host_path);
  struct stat status;

  if (stat (path, &status) != 0 || access (path, R_OK) != 0)
    tl_symbol_source_refuse (error, g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    tl_symbol_source_refuse (error, _ ("it is not a regular file"));
  else if (status.st_size == 0)
    tl_symbol_source_refuse (error, _ ("it is empty"));
  else
    return g_mapped_file_new (path, FALSE, error);
  return NULL;
}

TlSymbolSource *
tl_symbol_source_open (const char *path, GError **error)
{
  g_autoptr (GMappedFile) mapping = tl_map_file (path, error);
  TlCursor bytes;

  if (mapping == NULL)
    return NULL;
  bytes = tl_cursor (g_mapped_file_get_contents (mapping), g_mapped_file_get_length (mapping));

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i]->recognise (bytes))
      {
        g_autoptr (TlSymbolSource) self = g_malloc0 (formats[i]->instance_size);

        *self = (TlSymbolSource){ formats[i], g_strdup (path), g_steal_pointer (&mapping), bytes };
        return self->format->open (self, error) ? g_steal_pointer (&self) : NULL;
      }

  tl_symbol_source_refuse (error, tl_cursor_starts_with (bytes, "\x1f\x8b")
                                      ? _ ("it is compressed with gzip, and must be unpacked first")
                                      : _ ("it is not an ELF, PE, PDB, Breakpad or Unreal .sym file"));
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
tl_symbol_source_look_up (TlSymbolSource *self, TlAnswers *answers)
{
  if (self->detail != TL_DETAIL_NONE)
    self->format->look_up (self, answers);
}

void
tl_symbol_source_free (TlSymbolSource *self)
{
  if (self->format->clear != NULL)
    self->format->clear (self);
  g_mapped_file_unref (self->mapping);
  g_strfreev (self->folders);
  g_free (self->path);
  g_free (self->identity);
  g_free (self->link);
  g_free (self->missing_file);
  g_free (self->missing_identity);
  g_free (self);
}
