/* Makes a module of each file that is mapped, once for all processes. */

#pragma once

#include "model/tl-address-space.h"

G_BEGIN_DECLS

/* Symbols that the recording itself has for a file. */
typedef struct
{
  GString *map; /* in the form of TlModule's `symbols` */
  gboolean is_absolute;
  const char *text; /* the trace's copy, once it is needed */
} TlPerfSymbols;

typedef struct
{
  TlTrace *trace;
  GHashTable *build_ids; /* these two are by interned path */
  GHashTable *symbols;
  TlPool keys; /* the ids are modules plus one */
} TlPerfModules;

void tl_perf_modules_init (TlPerfModules *self, TlTrace *trace);
void tl_perf_modules_clear (TlPerfModules *self);

/* Takes the body of a build-id entry. */
void tl_perf_modules_add_build_id (TlPerfModules *self, guint16 misc, TlCursor body);
TlPerfSymbols *tl_perf_modules_add_symbols (TlPerfModules *self, TlCursor path);

/* Reads an MMAP or MMAP2 record, all but `previous`. */
gboolean tl_perf_modules_read_mapping (TlPerfModules *self, guint32 type, guint16 misc, TlCursor body,
                                       guint32 *pid, TlMapping *mapping);
/* The same for a KSYMBOL record, which names code that the kernel generated. */
gboolean tl_perf_modules_read_kernel_symbol (TlPerfModules *self, TlCursor body, TlMapping *mapping);

G_END_DECLS
