/* A Windows binary. It has no symbols, but says which PDB has them. */

#include <glib/gi18n.h>

#include "base/tl-text.h"
#include "model/tl-code.h"
#include "symbols/tl-symbol-source.h"

#define PE32_PLUS 0x20b
#define SECTION_HEADER_SIZE 40
#define DEBUG_ENTRY_SIZE 28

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

static gboolean
pe_open (TlSymbolSource *source, GError **error)
{
  TlCursor headers = tl_cursor_from (source->bytes, get_u32 (source->bytes, 0x3c));
  TlCursor file_header = tl_cursor_split (&headers, 24);
  TlCursor optional_header = tl_cursor_split (&headers, get_u32 (file_header, 20) & 0xffff);
  TlCursor sections =
      tl_cursor_split (&headers, (gsize) (get_u32 (file_header, 4) >> 16) * SECTION_HEADER_SIZE);
  guint debug_directory = (get_u32 (optional_header, 0) & 0xffff) == PE32_PLUS ? 160 : 144;
  TlCursor entries = find_relative (source->bytes, sections, get_u32 (optional_header, debug_directory),
                                    get_u32 (optional_header, debug_directory + 4));

  if (headers.failed || entries.failed || !tl_cursor_starts_with (file_header, "PE"))
    return tl_symbol_source_refuse (error, _ ("its PE header is damaged or cut short"));

  source->image_size = get_u32 (optional_header, 56);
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

const TlSymbolFormat tl_pe_format = { sizeof (TlSymbolSource), pe_recognise, pe_open };
