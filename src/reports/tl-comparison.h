/* Any grouped report of two traces, row by row. Rows match by their key columns. */

#pragma once

#include "reports/tl-report.h"

G_BEGIN_DECLS

#define TL_MAX_KEYS 4

typedef enum
{
  TL_VERDICT_UNKNOWN, /* there is no distribution to judge by */
  TL_VERDICT_NOISE,
  TL_VERDICT_HIGHER,
  TL_VERDICT_LOWER,
  TL_VERDICT_NEW,
  TL_VERDICT_VANISHED
} TlVerdict;

enum
{
  TL_BASE,
  TL_NEW,
  TL_N_SIDES
};

/* An item of a comparison's table: one metric of one row. */
typedef struct
{
  TlCell keys[TL_MAX_KEYS];
  guint n_keys;
  const char *metric;
  TlUnit unit;
  TlCell values[TL_N_SIDES];
  TlVerdict verdict;
  TlSubject subjects[TL_N_SIDES];
  guint32 index; /* among the items, for the window */
} TlChange;

/* The values of --per. */
extern const char *const tl_per_choices[];

/* The reports that only the window shows, whose queries have a `base`. Returns NULL for any other name. */
const TlReport *tl_comparison_find_view (const char *name);

/* The metric that says most, whose rows come first. */
const char *tl_report_get_lead_metric (const TlReport *report);

/* Finds the mistakes that show without a trace. */
gboolean tl_comparison_check (const TlReport *report, const TlQuery *query, GError **error);

/* Adds a TlChange to @table for each metric of each row, or for --metric. The greatest change comes first. */
gboolean tl_comparison_collect (TlTable *table, const TlReport *report, TlSnapshot *const *sides,
                                const TlQuery *query, GCancellable *cancellable, GError **error);

/* A table for tl_comparison_collect(), with @report's key columns. */
TlTable *tl_comparison_table_new (const TlReport *report, TlSnapshot *snapshot);

/* Fills the cells of base, new, change, change_percent and verdict. */
void tl_change_fill (const TlChange *self, TlCell *cells);

/* What --per divides totals by: 1, or the frames or seconds in the query's range. */
gboolean tl_query_get_divisor (const TlQuery *query, const TlSnapshot *snapshot, double *divisor,
                               GError **error);

G_END_DECLS
