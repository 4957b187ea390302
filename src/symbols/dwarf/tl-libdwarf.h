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
const char *tl_libdwarf_get_linkage_name (TlLibdwarf *self, guint64 entry);

/* Whether the unit's language puts functions in namespaces and types. */
gboolean tl_libdwarf_unit_has_scopes (TlLibdwarf *self);
gboolean tl_libdwarf_is_in_current_unit (const TlLibdwarf *self, guint64 entry);

/* An entry of the file table, counted from 0. It lives until the next unit is entered. */
const char *tl_libdwarf_get_file (TlLibdwarf *self, guint index);

/* What an entry says of itself, with what it takes from the entries that it refers to. */
typedef struct
{
  guint64 entry; /* the last of those, which lies in the scope that it is declared in */
  const char *name;
  gboolean is_external;
  guint64 file_entry; /* the entry whose unit's table `file` is a number of, or 0 */
  guint64 file;
  guint32 line;
} TlDwarfDeclaration;

/* The rest take an entry of any unit, with TL_DWARF_IN_ALT if it is in the shared file. */
TlDwarfDeclaration tl_libdwarf_read_declaration (TlLibdwarf *self, guint64 entry);
const TlDwarfSections *tl_libdwarf_get_sections (const TlLibdwarf *self, guint64 entry);
gboolean tl_libdwarf_find_unit (TlLibdwarf *self, guint64 entry, guint64 *offset);
GStrv tl_libdwarf_dup_files (TlLibdwarf *self, guint64 root);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlLibdwarf, tl_libdwarf_free)

G_END_DECLS
