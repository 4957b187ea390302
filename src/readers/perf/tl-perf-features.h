/* What a recording says of itself and of its machine. */

#pragma once

#include "readers/perf/tl-perf-system.h"

G_BEGIN_DECLS

enum
{
  TL_PERF_FEATURE_FOLDER = 24,
  TL_PERF_N_FEATURES = 256
};

/* Whether a feature is worth reading. */
gboolean tl_perf_feature_is_known (guint64 feature);
/* Returns FALSE if its @content is malformed. */
gboolean tl_perf_feature_read (guint64 feature, TlCursor content, TlPerfEvents *events, TlPerfSystem *system);

G_END_DECLS
