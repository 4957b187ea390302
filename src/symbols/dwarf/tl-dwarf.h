/* The DWARF of one file: functions, inlined calls and lines. */

#pragma once

#include "symbols/dwarf/tl-dwarf-unit.h"
#include "symbols/sources/tl-elf-file.h"
#include "symbols/tl-symbol-source.h"

G_BEGIN_DECLS

typedef struct _TlDwarf TlDwarf;

/* Damage and missing files are noted in @source. Code starts at @code_start. @file may name a file that dwz
 * shares between binaries, and may be NULL. */
TlDwarf *tl_dwarf_new (TlSymbolSource *source, const TlDwarfSections *sections, guint64 code_start,
                       const TlElfFile *file, GError **error);
TlDwarf *tl_dwarf_new_for_elf (TlSymbolSource *source, TlElfFile *file, GError **error);
void tl_dwarf_free (TlDwarf *self);

/* Costs one pass over each unit that an address lies in. */
void tl_dwarf_look_up (TlDwarf *self, TlLookUps *look_ups);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDwarf, tl_dwarf_free)

G_END_DECLS
