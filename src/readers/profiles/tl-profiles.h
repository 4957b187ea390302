/* The profiles of other tools, which have samples and nothing else. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_pprof_reader;
extern const TlReader tl_gperftools_reader;
extern const TlReader tl_folded_reader;
extern const TlReader tl_perf_script_reader;

G_END_DECLS
