/* The .tltrace files that `tracelathe-cli run` records. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_tltrace_reader;

G_END_DECLS
