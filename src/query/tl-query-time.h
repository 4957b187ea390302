/* Finds the times that a query refers to. With a NULL snapshot, it only finds mistakes that need no trace. */

#pragma once

#include "model/tl-when.h"
#include "query/tl-query.h"

/* The values of --per. */
extern const char *const tl_per_choices[];

/* A mark must be later than @after. */
gboolean tl_resolve_time (const TlOptionValue *value, const TlSnapshot *snapshot, TlTime after, TlTime *time,
                          GError **error);

gboolean tl_query_resolve_range (const TlQuery *query, const TlSnapshot *snapshot, TlRange *range,
                                 GError **error);

/* Also applies --phase and --per frame, which take only the time in frames, and --during. */
gboolean tl_query_resolve_when (const TlQuery *query, const TlSnapshot *snapshot, TlWhen *when,
                                GError **error);

/* What --per divides totals by: 1, or the frames or seconds that the query takes. */
gboolean tl_query_get_divisor (const TlQuery *query, const TlSnapshot *snapshot, double *divisor,
                               GError **error);
