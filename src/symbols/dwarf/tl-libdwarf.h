/* Names and file tables, from libdwarf. This is the one file that knows which of its two APIs is installed.
 */

#pragma once

#include "symbols/dwarf/tl-dwarf-unit.h"

G_BEGIN_DECLS

typedef struct _TlLibdwarf TlLibdwarf;

/* @sections and @alt, which may be NULL, must outlive the result. */
TlLibdwarf *tl_libdwarf_new (const TlDwarfSections *sections, TlLibdwarf *alt, GError **error);
void tl_libdwarf_free (TlLibdwarf *self);

/* The functions below are about this unit. Ascending order is much the fastest. */
void tl_libdwarf_enter_unit (TlLibdwarf *self, const TlDwarfUnit *unit);

/* These return NULL for what is absent or damaged. Strings live as long as the sections. */
const char *tl_libdwarf_get_unit_string (TlLibdwarf *self, guint attribute);
const char *tl_libdwarf_get_function_name (TlLibdwarf *self, guint64 entry);

/* An entry of the file table, counted from 0. It lives until the next unit is entered. */
const char *tl_libdwarf_get_file (TlLibdwarf *self, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlLibdwarf, tl_libdwarf_free)

G_END_DECLS
