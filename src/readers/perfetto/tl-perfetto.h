/* Perfetto's protobuf traces, which Android, Chrome and rocprofv3 write. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_perfetto_reader;

G_END_DECLS
