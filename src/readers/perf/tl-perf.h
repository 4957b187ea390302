/* perf.data, as Linux perf and Android's simpleperf write it. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_perf_file_reader;
extern const TlReader tl_perf_pipe_reader;

G_END_DECLS
