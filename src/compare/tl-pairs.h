/* The rows of one report in two traces, matched by their key columns. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_MAX_KEYS 4

enum
{
  TL_BASE,
  TL_NEW,
  TL_N_SIDES
};

typedef struct
{
  TlCell keys[TL_MAX_KEYS];
  gboolean is_matched; /* by --match */
  gboolean is_in[TL_N_SIDES];
  guint32 rows[TL_N_SIDES]; /* plus one */
  TlCell values[];          /* by metric, and then by side */
} TlPair;

typedef struct
{
  const TlReport *report;
  TlSnapshot *const *sides;
  const TlQuery *query;
  GCancellable *cancellable;
  TlPool *strings; /* keeps the text of the keys */

  guint keys[TL_MAX_KEYS], n_keys;
  guint metrics[TL_MAX_COLUMNS], n_metrics; /* columns; the lead metric first */
  TlUnit units[TL_MAX_COLUMNS];
  double divisors[TL_N_SIDES];
  TlTable *tables[TL_N_SIDES];
  TlVector pairs;
  TlPool key_texts;
} TlPairs;

/* The caller sets the fields up to `strings`. */
gboolean tl_pairs_collect (TlPairs *self, GError **error);
void tl_pairs_clear (TlPairs *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPairs, tl_pairs_clear)

/* The metric that says most, whose rows come first. */
const char *tl_report_get_lead_metric (const TlReport *report);

static inline const TlPair *
tl_pairs_get (const TlPairs *self, guint32 index)
{
  return tl_vector_at (&self->pairs, index);
}

/* @row is as in a TlPair. Finding a subject can be slow, so that is left until one is needed. */
static inline TlSubject
tl_paired_row_get_subject (const TlTable *table, guint32 row)
{
  return row > 0 ? tl_table_get_subject (table, row - 1) : TL_NO_SUBJECT;
}

static inline const TlColumnSpec *
tl_pairs_get_column (const TlPairs *self, guint metric)
{
  return &self->report->schema.columns[self->metrics[metric]];
}

static inline gboolean
tl_pairs_adds_up (const TlPairs *self, guint metric)
{
  return !(tl_pairs_get_column (self, metric)->flags & TL_COLUMN_STATISTIC);
}

/* A total is divided as --per says, and is 0 where the trace lacks the row. */
TlCell tl_pairs_get_value (const TlPairs *self, const TlPair *pair, guint metric, guint side);

static inline double
tl_pairs_get_number (const TlPairs *self, const TlPair *pair, guint metric, guint side)
{
  return tl_cell_to_double (tl_pairs_get_value (self, pair, metric, side));
}

static inline double
tl_pairs_get_change (const TlPairs *self, const TlPair *pair, guint metric)
{
  return tl_pairs_get_number (self, pair, metric, TL_NEW) - tl_pairs_get_number (self, pair, metric, TL_BASE);
}

/* The time of one side that the query takes, from its first moment to its last. */
TlRange tl_pairs_get_range (const TlPairs *self, guint side);

/* Runs the report on @range of one side. @slots has a number from 1 to @n_slots for each pair that is wanted,
 * and 0 for the others. Returns the undivided values by slot and then by metric, with NAN for none. */
double *tl_pairs_probe (TlPairs *self, guint side, TlRange range, const guint32 *slots, guint32 n_slots);

G_END_DECLS
