/* The addresses that an entry covers. */

#pragma once

#include "symbols/dwarf/tl-dwarf-unit.h"

G_BEGIN_DECLS

typedef struct
{
  const TlDwarfUnit *unit;
  TlCursor list;
  guint64 base;
  gboolean is_single;

  /* The current range. */
  guint64 start;
  guint64 end;
} TlDwarfRanges;

guint64 tl_dwarf_entry_get_address (const TlDwarfEntry *entry, TlDwarfSlot slot, const TlDwarfUnit *unit);

TlDwarfRanges tl_dwarf_entry_list_ranges (const TlDwarfEntry *entry, const TlDwarfUnit *unit);
gboolean tl_dwarf_ranges_next (TlDwarfRanges *self);

G_END_DECLS
