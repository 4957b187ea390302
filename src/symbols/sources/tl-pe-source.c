/* A Windows binary. It says which PDB has its symbols, or if it is from MinGW has DWARF itself. */

#include <glib/gi18n.h>

#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"
#include "model/tl-code.h"
#include "symbols/dwarf/tl-dwarf.h"

#define PE32_PLUS 0x20b
#define SECTION_HEADER_SIZE 40
#define DEBUG_ENTRY_SIZE 28
#define SYMBOL_SIZE 18

typedef struct
{
  TlSymbolSource source;
  guint64 image_base; /* DWARF has the addresses of an image that is loaded here */
  TlDwarfSections sections;
  TlDwarf *dwarf;
} PeSource;

static gboolean
pe_recognise (TlCursor file)
{
  return tl_cursor_starts_with (file, "MZ");
}

static guint32
get_u32 (TlCursor bytes, guint64 offset)
{
  bytes = tl_cursor_from (bytes, offset);
  return tl_cursor_u32 (&bytes);
}

static TlCursor
find_relative (TlCursor file, TlCursor sections, guint32 address, guint32 size)
{
  while (tl_cursor_more (&sections))
    {
      TlCursor section = tl_cursor_split (&sections, SECTION_HEADER_SIZE);
      guint32 offset = address - get_u32 (section, 12);

      if (offset < get_u32 (section, 16))
        return tl_cursor_slice (file, (guint64) get_u32 (section, 20) + offset, size);
    }
  return tl_cursor (NULL, 0);
}

/* A section's name of more than 8 bytes is "/N", where N is an offset into the strings after the symbol
 * table. */
static void
find_dwarf_sections (PeSource *self, TlCursor file_header, TlCursor sections)
{
  TlCursor file = self->source.bytes;
  TlCursor strings =
      tl_cursor_from (file, get_u32 (file_header, 12) + (guint64) SYMBOL_SIZE * get_u32 (file_header, 16));

  for (guint i = 0; i < TL_DWARF_N_SECTIONS; i++)
    self->sections.of[i] = tl_cursor (NULL, 0);
  while (tl_cursor_more (&sections))
    {
      TlCursor section = tl_cursor_split (&sections, SECTION_HEADER_SIZE),
               name = tl_cursor_slice (section, 0, 8);
      guint64 offset;
      const char *text;

      if (!tl_cursor_skip (&name, "/") || tl_cursor_scan_digits (&name, 10, &offset) == 0)
        continue;
      name = tl_cursor_from (strings, offset);
      text = tl_cursor_string (&name);
      for (guint i = 0; i < TL_DWARF_N_SECTIONS; i++)
        if (g_str_equal (text, tl_dwarf_section_names[i]))
          self->sections.of[i] = tl_cursor_slice (file, get_u32 (section, 20),
                                                  MIN (get_u32 (section, 8), get_u32 (section, 16)));
    }
}

static gboolean
pe_open (TlSymbolSource *source, GError **error)
{
  PeSource *self = (PeSource *) source;
  TlCursor headers = tl_cursor_from (source->bytes, get_u32 (source->bytes, 0x3c));
  TlCursor file_header = tl_cursor_split (&headers, 24);
  TlCursor optional_header = tl_cursor_split (&headers, get_u32 (file_header, 20) & 0xffff);
  TlCursor sections =
      tl_cursor_split (&headers, (gsize) (get_u32 (file_header, 4) >> 16) * SECTION_HEADER_SIZE);
  gboolean is_wide = (get_u32 (optional_header, 0) & 0xffff) == PE32_PLUS;
  guint debug_directory = is_wide ? 160 : 144;
  TlCursor entries = find_relative (source->bytes, sections, get_u32 (optional_header, debug_directory),
                                    get_u32 (optional_header, debug_directory + 4));

  if (headers.failed || entries.failed || !tl_cursor_starts_with (file_header, "PE"))
    return tl_symbol_source_refuse (error, _ ("its PE header is damaged or cut short"));

  source->image_size = get_u32 (optional_header, 56);
  self->image_base = is_wide ? (guint64) get_u32 (optional_header, 28) << 32 | get_u32 (optional_header, 24)
                             : get_u32 (optional_header, 28);
  find_dwarf_sections (self, file_header, sections);
  if (tl_cursor_more (&self->sections.of[TL_DWARF_INFO]))
    source->detail = TL_DETAIL_LINES;
  while (tl_cursor_more (&entries) && source->identity == NULL)
    {
      TlCursor record =
          tl_cursor_from (source->bytes, get_u32 (tl_cursor_split (&entries, DEBUG_ENTRY_SIZE), 24));

      if (tl_cursor_starts_with (tl_cursor_split (&record, 4), "RSDS"))
        {
          source->identity = tl_identity_from_guid (tl_cursor_split (&record, 20));
          source->identity_digits = TL_GUID_DIGITS;
          source->link = g_strdup (tl_text_get_basename (tl_cursor_string (&record)));
        }
    }
  return TRUE;
}

static gboolean
pe_prepare (TlSymbolSource *source, GError **error)
{
  PeSource *self = (PeSource *) source;

  if (source->detail == TL_DETAIL_NONE)
    return TRUE;
  self->dwarf = tl_dwarf_new (source, &self->sections, MAX (self->image_base, 1), NULL, error);
  source->detail = self->dwarf != NULL ? TL_DETAIL_LINES : TL_DETAIL_NONE;
  return self->dwarf != NULL;
}

static void
pe_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  PeSource *self = (PeSource *) source;
  const guint64 *relative = look_ups->addresses;
  g_autofree guint64 *loaded = g_new (guint64, look_ups->n_addresses);

  for (guint i = 0; i < look_ups->n_addresses; i++)
    loaded[i] = relative[i] + MIN (self->image_base, G_MAXUINT64 - relative[i]);
  look_ups->addresses = loaded;
  tl_dwarf_look_up (self->dwarf, look_ups);
  look_ups->addresses = relative;
}

static void
pe_clear (TlSymbolSource *source)
{
  g_clear_pointer (&((PeSource *) source)->dwarf, tl_dwarf_free);
}

const TlSymbolFormat tl_pe_format = { sizeof (PeSource), pe_recognise, pe_open,
                                      pe_prepare,        pe_look_up,   pe_clear };
