/* Has a symbol worker disassemble a function. */

#pragma once

#include "model/tl-disassembly.h"

G_BEGIN_DECLS

/* Its data is the TlSearchPaths. */
TlDisassembleFunc tl_disassembly_job_run;

G_END_DECLS
