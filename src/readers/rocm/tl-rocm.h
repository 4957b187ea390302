/* What ROCm's profilers write as tables. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

extern const TlReader tl_rocm_database_reader;
extern const TlReader tl_rocm_csv_reader;
extern const TlReader tl_rocm_json_reader;

G_END_DECLS
