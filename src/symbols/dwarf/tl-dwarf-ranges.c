#include "symbols/dwarf/tl-dwarf-ranges.h"

#include <dwarf.h>

static gboolean
is_address_index (guint form)
{
  return form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index
         || (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

static guint64
get_indexed_address (const TlDwarfUnit *unit, guint64 index)
{
  TlCursor slot = tl_cursor_from (unit->addresses, index * unit->address_size);

  return tl_cursor_uint (&slot, unit->address_size);
}

guint64
tl_dwarf_entry_get_address (const TlDwarfEntry *entry, TlDwarfSlot slot, const TlDwarfUnit *unit)
{
  return is_address_index (entry->forms[slot]) ? get_indexed_address (unit, entry->values[slot])
                                               : entry->values[slot];
}

TlDwarfRanges
tl_dwarf_entry_list_ranges (const TlDwarfEntry *entry, const TlDwarfUnit *unit)
{
  TlDwarfRanges ranges = { unit, tl_cursor (NULL, 0), unit->base_address };
  guint64 offset = entry->values[TL_DWARF_RANGE_LIST];
  guint high_form = entry->forms[TL_DWARF_HIGH_PC];

  if (entry->forms[TL_DWARF_RANGE_LIST] == DW_FORM_rnglistx)
    {
      TlCursor slot = tl_cursor_from (unit->range_lists, unit->range_index_base + offset * unit->offset_size);

      offset = unit->range_index_base + tl_cursor_uint (&slot, unit->offset_size);
    }

  if (entry->forms[TL_DWARF_RANGE_LIST] != 0)
    ranges.list = tl_cursor_from (unit->range_lists, offset);
  else if (entry->forms[TL_DWARF_LOW_PC] != 0 && high_form != 0)
    {
      ranges.is_single = TRUE;
      ranges.start = tl_dwarf_entry_get_address (entry, TL_DWARF_LOW_PC, unit);
      ranges.end = tl_dwarf_entry_get_address (entry, TL_DWARF_HIGH_PC, unit)
                   + (high_form == DW_FORM_addr || is_address_index (high_form) ? 0 : ranges.start);
    }
  return ranges;
}

static gboolean
next_pair (TlDwarfRanges *self)
{
  guint size = self->unit->address_size;

  for (;;)
    {
      guint64 first = tl_cursor_uint (&self->list, size), second = tl_cursor_uint (&self->list, size);

      if (first != (size == 8 ? G_MAXUINT64 : G_MAXUINT32))
        {
          self->start = self->base + first;
          self->end = self->base + second;
          return first != 0 || second != 0;
        }
      self->base = second;
    }
}

static guint64
take_address (TlDwarfRanges *self, gboolean indexed)
{
  return indexed ? get_indexed_address (self->unit, tl_cursor_leb (&self->list))
                 : tl_cursor_uint (&self->list, self->unit->address_size);
}

static gboolean
next_tagged (TlDwarfRanges *self)
{
  for (;;)
    {
      guint8 kind = tl_cursor_u8 (&self->list);

      switch (kind)
        {
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
          self->base = take_address (self, kind == DW_RLE_base_addressx);
          break;
        case DW_RLE_offset_pair:
          self->start = self->base + tl_cursor_leb (&self->list);
          self->end = self->base + tl_cursor_leb (&self->list);
          return TRUE;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
          self->start = take_address (self, kind == DW_RLE_startx_endx);
          self->end = take_address (self, kind == DW_RLE_startx_endx);
          return TRUE;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
          self->start = take_address (self, kind == DW_RLE_startx_length);
          self->end = self->start + tl_cursor_leb (&self->list);
          return TRUE;
        default:
          return FALSE;
        }
    }
}

gboolean
tl_dwarf_ranges_next (TlDwarfRanges *self)
{
  if (self->is_single)
    {
      self->is_single = FALSE;
      return TRUE;
    }
  return tl_cursor_more (&self->list) && (self->unit->version >= 5 ? next_tagged (self) : next_pair (self))
         && !self->list.failed;
}
