/* Names a function so that it cannot be taken for another.
 *
 * A linkage name does that by itself. GCC gives none to lambdas or to anything in an anonymous namespace, so
 * their names are built from the scopes around their declarations. Two static functions can still have one
 * name, and are told apart by where they are declared. */

#pragma once

#include "symbols/dwarf/tl-libdwarf.h"

G_BEGIN_DECLS

typedef struct _TlDwarfNames TlDwarfNames;

typedef struct
{
  char *name; /* or NULL */
  char *file; /* of the declaration; NULL for a function that is visible to the linker */
  guint32 line;
} TlDwarfFunction;

/* For the entries of @libdwarf, which must outlive the result. */
TlDwarfNames *tl_dwarf_names_new (TlLibdwarf *libdwarf);
void tl_dwarf_names_free (TlDwarfNames *self);

/* @skeleton has the file table of a split unit, and is otherwise NULL. */
TlDwarfFunction tl_dwarf_names_describe (TlDwarfNames *self, guint64 entry, TlLibdwarf *skeleton);
void tl_dwarf_function_clear (TlDwarfFunction *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlDwarfNames, tl_dwarf_names_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlDwarfFunction, tl_dwarf_function_clear)

G_END_DECLS
