/* The other files that DWARF can be spread over: the one that dwz shares between binaries, and split units
 * in .dwo files or a .dwp package. */

#pragma once

#include "symbols/dwarf/tl-libdwarf.h"
#include "symbols/sources/tl-elf-file.h"
#include "symbols/tl-symbol-source.h"

G_BEGIN_DECLS

typedef struct
{
  TlElfFile *file; /* NULL for a unit of a package */
  TlDwarfSections sections;
  TlLibdwarf *libdwarf;
  TlDwarfUnit unit; /* of a split file */
} TlDwarfCompanion;

/* Each returns NULL when there is none. One that is needed but not found is noted in @source. */
TlDwarfCompanion *tl_dwarf_open_alt (TlSymbolSource *source, const TlElfFile *file);
TlDwarfCompanion *tl_dwarf_open_package (TlSymbolSource *source);

/* @libdwarf must have entered @skeleton. @package may be NULL. */
TlDwarfCompanion *tl_dwarf_open_split (TlSymbolSource *source, const TlDwarfUnit *skeleton,
                                       TlLibdwarf *libdwarf, const TlDwarfCompanion *package);

void tl_dwarf_companion_free (TlDwarfCompanion *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDwarfCompanion, tl_dwarf_companion_free)

G_END_DECLS
