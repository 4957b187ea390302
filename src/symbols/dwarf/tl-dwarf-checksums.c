/* The MD5 sums that a DWARF 5 line program may have of its source files. clang writes them, and GCC does not.
 */

#include <dwarf.h>

#include "symbols/dwarf/tl-dwarf-hits.h"

#define MAX_FORMATS 16

typedef struct
{
  guint n_formats;
  guint64 contents[MAX_FORMATS];
  guint64 forms[MAX_FORMATS];
  guint64 n_entries;
} Listing;

static Listing
read_listing (TlCursor *header)
{
  Listing listing = { .n_formats = tl_cursor_u8 (header) };

  if (listing.n_formats > MAX_FORMATS)
    tl_cursor_fail (header);
  for (guint i = 0; i < listing.n_formats && !header->failed; i++)
    {
      listing.contents[i] = tl_cursor_leb (header);
      listing.forms[i] = tl_cursor_leb (header);
    }
  listing.n_entries = listing.n_formats > 0 ? tl_cursor_leb (header) : 0;
  return listing;
}

/* Takes one entry, and returns its sum, or NULL. */
static const guint8 *
take_entry (TlCursor *header, const Listing *listing, guint offset_size)
{
  const guint8 *sum = NULL;

  for (guint i = 0; i < listing->n_formats && !header->failed; i++)
    switch (listing->forms[i])
      {
      case DW_FORM_string:
        tl_cursor_string (header);
        break;
      case DW_FORM_line_strp:
      case DW_FORM_strp:
        tl_cursor_take (header, offset_size);
        break;
      case DW_FORM_udata:
        tl_cursor_leb (header);
        break;
      case DW_FORM_data16:
        sum = listing->contents[i] == DW_LNCT_MD5 ? header->at : sum;
        tl_cursor_take (header, TL_DWARF_MD5_SIZE);
        break;
      default:
        tl_cursor_fail (header);
      }
  return header->failed ? NULL : sum;
}

GPtrArray *
tl_dwarf_list_checksums (const TlDwarfUnit *unit)
{
  GPtrArray *sums = g_ptr_array_new ();
  TlCursor section = unit->line_program, header;
  guint8 offset_size;
  Listing listing;

  header = tl_dwarf_take_sized (&section, &offset_size);
  if (tl_cursor_u16 (&header) != 5)
    return sums;
  /* Sizes, the header's length and the rules of the program, which end with the operand count of each opcode.
   */
  tl_cursor_take (&header, 2 + offset_size + 5);
  tl_cursor_take (&header, (guint8) (tl_cursor_u8 (&header) - 1));

  listing = read_listing (&header);
  for (guint64 i = 0; i < listing.n_entries && !header.failed; i++)
    take_entry (&header, &listing, offset_size);
  listing = read_listing (&header);
  for (guint64 i = 0; i < listing.n_entries && !header.failed; i++)
    g_ptr_array_add (sums, (gpointer) take_entry (&header, &listing, offset_size));
  return sums;
}
