/* The symbol tables that simpleperf puts in a recording, in its older form and as protocol buffers. */

#pragma once

#include "readers/perf/tl-perf-modules.h"

G_BEGIN_DECLS

void tl_simpleperf_read_files (TlCursor *content, TlPerfModules *modules);
void tl_simpleperf_read_file_messages (TlCursor *content, TlPerfModules *modules);

G_END_DECLS
