#include <dwarf.h>

#include "symbols/dwarf/tl-dwarf-hits.h"
#include "symbols/dwarf/tl-dwarf-ranges.h"
#include "symbols/tl-look-ups.h"

#define MAX_DEPTH 1024

static guint64
get_origin (const TlDwarfEntry *entry, const TlDwarfUnit *unit, guint64 own_offset)
{
  switch (entry->forms[TL_DWARF_ORIGIN])
    {
    case 0:
      return own_offset;
    case DW_FORM_ref_addr:
      return entry->values[TL_DWARF_ORIGIN];
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
      return entry->values[TL_DWARF_ORIGIN] | TL_DWARF_IN_ALT;
    default:
      return unit->offset + entry->values[TL_DWARF_ORIGIN];
    }
}

/* Returns the new scope, or 0 for a function that covers none of the addresses. An inlined call is always
 * kept, because GCC can give one fewer ranges than the calls inside it. */
static guint32
add_scope (const TlDwarfEntry *entry, const TlDwarfUnit *unit, guint64 offset, guint32 caller,
           TlDwarfHits *hits)
{
  /* A function's own entry may have a linkage name that its origin lacks, as each instance of Zig's generics
   * does. */
  TlDwarfScope scope = { caller != 0 ? get_origin (entry, unit, offset) : offset, caller,
                         entry->values[TL_DWARF_CALL_FILE], entry->values[TL_DWARF_CALL_LINE] };
  guint32 id = caller != 0 ? hits->scopes->len : 0;

  for (TlDwarfRanges ranges = tl_dwarf_entry_list_ranges (entry, unit); tl_dwarf_ranges_next (&ranges);)
    for (guint i = tl_count_addresses_below (hits->addresses, hits->n_addresses, ranges.start);
         i < hits->n_addresses && hits->addresses[i] < ranges.end && ranges.start >= hits->code_start; i++)
      hits->hits[i].scope = id = hits->scopes->len;

  if (id != 0)
    g_array_append_val (hits->scopes, scope);
  return id;
}

gboolean
tl_dwarf_find_scopes (const TlDwarfUnit *unit, TlDwarfAbbrevs *abbrevs, TlDwarfHits *hits)
{
  TlCursor entries = unit->entries;
  guint32 enclosing[MAX_DEPTH] = { 0 };
  guint depth = 0;
  TlDwarfEntry entry;

  tl_dwarf_abbrevs_set_unit (abbrevs, unit);
  while (tl_cursor_more (&entries))
    {
      guint64 offset = tl_dwarf_unit_tell (unit, &entries);
      guint64 code = tl_cursor_leb (&entries);
      guint32 scope = enclosing[depth];
      const TlDwarfAbbrev *abbrev;

      if (code == 0)
        {
          depth -= depth > 0;
          continue;
        }
      if ((abbrev = tl_dwarf_abbrevs_find (abbrevs, code)) == NULL || depth + 1 == MAX_DEPTH)
        return FALSE;

      if (abbrev->has_code
          && (abbrev->tag == DW_TAG_subprogram || (abbrev->tag == DW_TAG_inlined_subroutine && scope != 0)))
        {
          entry = (TlDwarfEntry){ 0 };
          tl_dwarf_abbrevs_read (abbrevs, abbrev, &entries, &entry);
          scope = add_scope (&entry, unit, offset, abbrev->tag == DW_TAG_subprogram ? 0 : scope, hits);
        }
      else if (abbrev->size >= 0)
        tl_cursor_take (&entries, abbrev->size);
      else
        tl_dwarf_abbrevs_read (abbrevs, abbrev, &entries, &entry);

      if (abbrev->has_children)
        enclosing[++depth] = scope;
    }
  return !entries.failed;
}
