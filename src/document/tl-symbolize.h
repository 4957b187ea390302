#pragma once

#include "symbols/tl-search-path.h"
#include "table/tl-table.h"

G_BEGIN_DECLS

extern const TlSchema tl_symbolize_schema;

/* Looks @addresses (guint64) up unchanged in one file, as if it were a trace's only module, and runs the
 * main context until that is done. @warning is a sentence on what was damaged or missing, or NULL. */
TlTable *tl_symbolize (const char *path, const GArray *addresses, const TlSearchPaths *extra_paths,
                       gboolean demangle, const char **warning, GError **error);

G_END_DECLS
