/* Turns the ways in which users name times into times. With a NULL snapshot, only the spelling is checked. */

#pragma once

#include "reports/tl-query.h"

/* Reads "1.5s" or "mark:PATTERN[#N]". A mark must be later than @after. */
gboolean tl_moment_resolve (const char *text, const TlSnapshot *snapshot, TlTime after, TlTime *time,
                            GError **error);

gboolean tl_query_resolve_range (const TlQuery *query, const TlSnapshot *snapshot, TlRange *range,
                                 GError **error);
