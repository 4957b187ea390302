/* The questions that can be asked of a trace. Each is a function from a snapshot and a query to a table. */

#pragma once

#include "query/tl-filters.h"
#include "query/tl-query.h"
#include "table/tl-arrange.h"

/* The values of --on. */
typedef enum
{
  TL_ON_ANY,
  TL_ON_CPU,
  TL_ON_GPU
} TlProcessor;

/* What a report's function works from. */
typedef struct
{
  const TlSnapshot *snapshot;
  const TlQuery *query;
  TlTable *table;
  TlWhen when;
  guint8 *threads; /* whether each passes --thread */
  GPatternSpec *category;
  guint32 max_rows; /* a long listing may stop here, and set the table's is_cut */
  const TlArrangement
      *arrangement; /* that the table gets next, so that it can do without other rows; or NULL */
  GCancellable *cancellable;
  TlFilters filters;
  TlProcessor processor;
} TlRun;

typedef struct
{
  const char *name;
  const char *title;   /* marked with N_() */
  const char *summary; /* what a row is; likewise */
  TlSchema schema;
  guint64 options; /* TL_TAKES(); every report takes --match, --sort and --limit */
  const char *default_sort;
  const char *lead_metric; /* the column that comparisons lead with; NULL for `default_sort` */
  gboolean is_noisy;       /* its metrics differ from run to run by chance */
  gboolean is_sampled;     /* its noise can be estimated from the number of samples */
  gboolean is_listing;     /* its rows are in time order unless they are sorted */

  gboolean lists_modules;  /* it needs all modules, including those with no recorded address */
  gboolean names_columns;  /* after things in the trace, so --sort can only be read once it has run */
  const TlTableInfo *data; /* what it is mainly about, which decides the advice on how to record that */
  gboolean (*has_data) (const TlSnapshot *snapshot); /* NULL for whenever `data` has a row */
  gboolean (*needs_symbols) (const TlSnapshot *snapshot, const TlQuery *query); /* NULL for never */
  gboolean (*check) (const TlQuery *query, GError **error);                     /* may be NULL */
  gboolean (*run) (TlRun *run, GError **error);

  /* Does work ahead, while the trace loads, that makes later runs quicker. May be NULL. */
  void (*prepare) (const TlSnapshot *snapshot, GCancellable *cancellable);
} TlReport;

gboolean tl_report_has_data (const TlReport *self, const TlSnapshot *snapshot);
gboolean tl_report_takes (const TlReport *self, TlOption option);

gboolean tl_report_needs_symbols (const TlReport *self, const TlSnapshot *snapshot, const TlQuery *query);

/* A `needs_symbols` that says yes. */
gboolean tl_report_always (const TlSnapshot *snapshot, const TlQuery *query);
/* How to record what the report needs, translated, or NULL. */
const char *tl_report_get_hint (const TlReport *self, const TlSnapshot *snapshot);

/* Finds the mistakes that show without a trace, and reads the options that arrange the table. */
gboolean tl_report_check (const TlReport *self, const TlQuery *query, TlArrangement *arrangement,
                          GError **error);

/* Calls @func with the range, the threads and the filters that @query chooses. Its run has no table. */
typedef gboolean TlRunFunc (TlRun *run, gpointer data, GError **error);
gboolean tl_query_run (const TlQuery *query, const TlSnapshot *snapshot, GCancellable *cancellable,
                       TlRunFunc *func, gpointer data, GError **error);

/* Returns the rows before arranging. */
TlTable *tl_report_collect (const TlReport *self, TlSnapshot *snapshot, const TlQuery *query,
                            guint32 max_rows, GCancellable *cancellable, GError **error);

/* Collects and arranges. A pattern that leaves no row is an error. */
TlTable *tl_report_run (const TlReport *self, TlSnapshot *snapshot, const TlQuery *query,
                        GCancellable *cancellable, GError **error);

/* For loops over many rows. */
static inline gboolean
tl_run_should_stop (const TlRun *run, guint64 step)
{
  return step % 65536 == 0 && g_cancellable_is_cancelled (run->cancellable);
}

gboolean tl_run_takes_processor (const TlRun *run, const TlTrackView *track);
gboolean tl_run_takes_track (const TlRun *run, const TlTrackView *track);

/* Puts the table's items in ascending order of a key, such as their time, keeping the order of ties. */
void tl_run_sort_items (TlRun *run, gint64 (*get_key) (const TlTable *table, gconstpointer item));
