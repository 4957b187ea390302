/* One object file's part of a PDB: its procedures, their lines, and the calls inlined into them. */

#pragma once

#include "symbols/pdb/tl-pdb-types.h"
#include "symbols/tl-look-ups.h"

G_BEGIN_DECLS

#define TL_PDB_NO_ADDRESS G_MAXUINT64

/* What all modules of a PDB refer to. */
typedef struct
{
  TlCursor section_headers;
  TlCursor strings;
  TlPdbTypes types;
} TlPdbShared;

typedef struct _TlPdbModule TlPdbModule;

/* Both return a relative address. Most records hold the offset and then the section. */
guint64 tl_pdb_shared_get_address (const TlPdbShared *shared, guint16 section, guint32 offset);
guint64 tl_pdb_shared_take_address (const TlPdbShared *shared, TlCursor *record);

/* Sets @is_damaged if part of the module could not be read. */
TlPdbModule *tl_pdb_module_new (TlPdbShared *shared, TlCursor symbols, TlCursor subsections,
                                gboolean *is_damaged);
void tl_pdb_module_free (TlPdbModule *self);

void tl_pdb_module_answer (TlPdbModule *self, TlLookUps *look_ups, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlPdbModule, tl_pdb_module_free)

G_END_DECLS
