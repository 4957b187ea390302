/* What one unit says of the addresses that lie in it. Each pass streams through the unit and keeps only what
 * is hit, so memory follows the batch and not the debug file. */

#pragma once

#include "symbols/dwarf/tl-dwarf-unit.h"

G_BEGIN_DECLS

/* Set in a reference to an entry of the file that dwz shares between binaries. */
#define TL_DWARF_IN_ALT ((guint64) 1 << 63)

/* A function, or a call that was inlined into `caller`. Scope 0 is none. */
typedef struct
{
  guint64 entry; /* the one to take the name from */
  guint32 caller;
  guint32 call_file;
  guint32 call_line;
} TlDwarfScope;

typedef struct
{
  guint32 scope; /* the innermost */
  guint32 file;
  guint32 line;
  gboolean has_line;
} TlDwarfHit;

typedef struct
{
  const guint64 *addresses; /* ascending */
  TlDwarfHit *hits;
  guint n_addresses;
  guint64 code_start; /* the linker leaves the debug data of dropped code below this */
  GArray *scopes;
  guint first_file; /* the number of the first entry in the file table */
} TlDwarfHits;

/* Both return FALSE on damage, and keep what they found before it. */
gboolean tl_dwarf_find_scopes (const TlDwarfUnit *unit, TlDwarfAbbrevs *abbrevs, TlDwarfHits *hits);
gboolean tl_dwarf_find_lines (const TlDwarfUnit *unit, TlDwarfHits *hits);

#define TL_DWARF_MD5_SIZE 16

/* For each entry of the unit's file table, a pointer to its MD5 sum or NULL. It is empty before DWARF 5. */
GPtrArray *tl_dwarf_list_checksums (const TlDwarfUnit *unit);

G_END_DECLS
