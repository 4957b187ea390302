/* An ELF file: its DWARF, then its symbol tables for what DWARF misses. */

#include <glib/gi18n.h>

#include "symbols/dwarf/tl-dwarf.h"
#include "symbols/sources/tl-elf-stubs.h"
#include "symbols/sources/tl-go-table.h"
#include "symbols/sources/tl-inflation.h"

/* Unreal records 20 bytes of a build id. */
#define BUILD_ID_DIGITS 40

typedef struct
{
  TlSymbolSource source;
  TlElfFile *file;
  TlElfFile *mini_debug_info;
  TlSpanTable *functions;
  TlDwarf *dwarf;
} ElfSource;

static gboolean
elf_recognise (TlCursor file)
{
  return tl_cursor_starts_with (file, ELFMAG);
}

static void
read_debug_link (ElfSource *self)
{
  TlCursor link = tl_elf_file_get_section (self->file, ".gnu_debuglink");
  const char *name = tl_cursor_string (&link);

  tl_cursor_take (&link, tl_cursor_left (&link) % 4);
  self->source.link_crc = tl_cursor_u32 (&link);
  self->source.link = link.failed ? NULL : g_strdup (name);
}

static gboolean
elf_open (TlSymbolSource *source, GError **error)
{
  ElfSource *self = (ElfSource *) source;

  if ((self->file = tl_elf_file_new (source->content, error)) == NULL)
    return FALSE;
  if (self->file->header.e_type == ET_REL && !tl_elf_file_has_section (self->file, ".modinfo"))
    return tl_symbol_source_refuse (error, _ ("it is an object file that has not been linked"));

  source->identity = g_strdup (self->file->build_id);
  source->identity_digits = BUILD_ID_DIGITS;
  source->needs_identity = TRUE;
  source->image_start = self->file->image_start;
  source->image_size = self->file->image_end - self->file->image_start;
  source->segments = self->file->segments;
  source->code = tl_elf_file_has_section (self->file, ".text") ? self->file : NULL;
  read_debug_link (self);

  source->can_unwind = tl_elf_file_has_section (self->file, ".eh_frame")
                       || tl_elf_file_has_section (self->file, ".debug_frame")
                       || tl_elf_file_is_go (self->file);
  if (tl_elf_file_has_section (self->file, ".debug_info") && self->file->header.e_type != ET_REL
      && self->file->header.e_ident[EI_DATA] == ELFDATA2LSB)
    source->detail = TL_DETAIL_LINES;
  else if (tl_elf_file_has_section (self->file, ".symtab")
           || tl_elf_file_has_section (self->file, ".gnu_debugdata") || tl_elf_file_is_go (self->file))
    source->detail = TL_DETAIL_NAMES;
  else if (tl_elf_file_has_section (self->file, ".dynsym"))
    {
      source->detail = TL_DETAIL_NAMES;
      source->is_stripped = TRUE;
    }
  return TRUE;
}

static gboolean
elf_prepare (TlSymbolSource *source, GError **error)
{
  ElfSource *self = (ElfSource *) source;

  self->functions = tl_span_table_new ();
  if (tl_elf_file_has_section (self->file, ".gnu_debugdata"))
    {
      g_autoptr (GBytes) inner = tl_inflate_xz (tl_elf_file_get_section (self->file, ".gnu_debugdata"));

      self->mini_debug_info = inner != NULL ? tl_elf_file_new (inner, NULL) : NULL;
      if (self->mini_debug_info != NULL)
        tl_elf_file_list_functions (self->mini_debug_info, self->functions);
      else
        source->n_damaged++;
    }
  tl_elf_file_list_stubs (self->file, self->functions);
  if (!tl_elf_file_has_section (self->file, ".symtab"))
    tl_elf_file_list_go_functions (self->file, self->functions);
  tl_elf_file_list_functions (self->file, self->functions);
  tl_span_table_seal (self->functions);
  source->functions = self->functions;
  if (source->anchor != NULL && !tl_elf_file_find_symbol (self->file, source->anchor, &source->image_start))
    {
      source->detail = TL_DETAIL_NONE;
      return tl_symbol_source_refuse (error,
                                      _ ("it lacks the symbol that the kernel’s addresses count from"));
    }

  if (source->detail == TL_DETAIL_LINES
      && (self->dwarf = tl_dwarf_new_for_elf (source, self->file, error)) == NULL)
    {
      source->detail = TL_DETAIL_NAMES;
      return FALSE;
    }
  return TRUE;
}

static void
elf_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  ElfSource *self = (ElfSource *) source;

  if (self->dwarf != NULL)
    tl_dwarf_look_up (self->dwarf, look_ups);
  for (guint i = 0; i < look_ups->n_addresses; i++)
    {
      const TlSpan *function = tl_span_table_find (self->functions, look_ups->addresses[i]);

      if (function != NULL)
        tl_look_ups_offer_symbol (look_ups, i, function->data, function->start);
    }
}

static void
elf_clear (TlSymbolSource *source)
{
  ElfSource *self = (ElfSource *) source;

  g_clear_pointer (&self->dwarf, tl_dwarf_free);
  g_clear_pointer (&self->functions, tl_span_table_free);
  g_clear_pointer (&self->mini_debug_info, tl_elf_file_free);
  g_clear_pointer (&self->file, tl_elf_file_free);
}

const TlSymbolFormat tl_elf_format = { sizeof (ElfSource), elf_recognise, elf_open,
                                       elf_prepare,        elf_look_up,   elf_clear };
