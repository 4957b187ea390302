/* The names of inlined functions, which a PDB keeps among its types. */

#pragma once

#include "symbols/pdb/tl-msf.h"

G_BEGIN_DECLS

typedef struct
{
  guint32 first_index;
  TlCursor records;
  GArray *offsets; /* NULL until the stream is needed */
} TlPdbTypeStream;

typedef struct
{
  TlMsf *msf;
  TlPdbTypeStream types;
  TlPdbTypeStream ids;
} TlPdbTypes;

void tl_pdb_types_clear (TlPdbTypes *self);

/* With its class or namespace, or NULL. */
char *tl_pdb_types_dup_function_name (TlPdbTypes *self, guint32 id);

G_END_DECLS
