/* A named thing that details and tables mention, and that leads elsewhere: a timer, an asset, a file, a
 * function, a thread, a module, a source line or a counter. */

#pragma once

#include "table/tl-table.h"

/* All zeros is none. */
typedef struct
{
  TlReferenceKind kind;
  char *name;
  char *file; /* its source, or NULL */
  guint32 line;
  TlSubject subject; /* the one of its instances that is meant, if any */
} TlReference;

/* The type of tl_reference_to_variant(), for the targets of actions. */
#define TL_REFERENCE_VARIANT "(ussu(uuuu))"

void tl_reference_clear (TlReference *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlReference, tl_reference_clear)

/* Each of these three gives none if there is nothing to name. */
TlReference tl_reference_for_subject (TlSubject subject, const TlSnapshot *snapshot);
TlReference tl_reference_for_line (const char *file, guint32 line);
/* What a row is about. The subject of a row of sums is only an example, and counts if it has the row's name.
 */
TlReference tl_reference_for_row (const TlTable *table, guint32 index);

GVariant *tl_reference_to_variant (const TlReference *self);
TlReference tl_reference_from_variant (GVariant *variant);
