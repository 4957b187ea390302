/* From perf's numbering of registers to that of DWARF. */

#pragma once

#include "readers/perf/tl-perf-events.h"

G_BEGIN_DECLS

typedef struct _TlPerfArchitecture TlPerfArchitecture;

/* By the name that uname gives. */
const TlPerfArchitecture *tl_perf_architecture_find (const char *name);

/* Fills in the machine and the registers of @copy. A NULL @architecture is told by the registers that were
 * recorded. Returns FALSE for one that cannot be unwound. */
gboolean tl_perf_read_registers (const TlPerfArchitecture *architecture, const TlPerfSample *sample,
                                 TlStackCopy *copy);

G_END_DECLS
