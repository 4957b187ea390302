/* Any grouped report of two traces, row by row. Rows match by their key columns. */

#pragma once

#include "compare/tl-noise.h"
#include "compare/tl-pairs.h"

G_BEGIN_DECLS

#define TL_TAKES_COMPARISON (TL_TAKES (PER) | TL_TAKES (BASE_FROM) | TL_TAKES (BASE_TO))

/* An item of a comparison's table: one metric of one row. */
typedef struct
{
  TlCell keys[TL_MAX_KEYS];
  guint n_keys;
  const char *metric;
  TlUnit unit;
  TlCell values[TL_N_SIDES];
  TlVerdict verdict;
  guint32 rows[TL_N_SIDES]; /* as in a TlPair, of the table's `compared` */
  const char *note;
  gboolean is_slight; /* beside the total of the rows that were asked for */
  guint32 index;      /* among the items, for the window */
} TlChange;

/* The reports that only the window shows, whose queries have a `base`. Returns NULL for any other name. */
const TlReport *tl_comparison_find_view (const char *name);

/* Finds the mistakes that show without a trace. */
gboolean tl_comparison_check (const TlReport *report, const TlQuery *query, GError **error);

/* Adds a TlChange to @table for each metric of each row, or for --metric. The greatest change comes first,
 * and each metric gets at most @max_rows. */
gboolean tl_comparison_collect (TlTable *table, const TlReport *report, TlSnapshot *const *sides,
                                const TlQuery *query, guint32 max_rows, GCancellable *cancellable,
                                GError **error);

/* A table for tl_comparison_collect(), with @report's key columns. */
TlTable *tl_comparison_table_new (const TlReport *report, TlSnapshot *snapshot);

/* Getters for the columns "change" and "change_percent". */
TlCell tl_change_get_difference (gconstpointer change, TlRow *row);
TlCell tl_change_get_percent (gconstpointer change, TlRow *row);

G_END_DECLS
