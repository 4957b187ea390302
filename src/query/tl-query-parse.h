/* Reads options from text. Only the command line and budget files do: the window sets typed values. */

#pragma once

#include "query/tl-query.h"

G_BEGIN_DECLS

/* Adds a value to @option. A switch ignores @text. */
gboolean tl_query_parse (TlQuery *self, TlOption option, const char *text, GError **error);

G_END_DECLS
