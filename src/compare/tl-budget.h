/* Limits on the columns of reports, as a key file gives them. docs/budgets.md describes it. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_MAX_BUDGET_FILE_SIZE (1 << 20)

/* In a report without a column "count", each row counts as one. */
#define TL_COUNTS_ROWS G_MAXUINT

typedef enum
{
  TL_LIMIT_MAX,
  TL_LIMIT_MIN,
  TL_LIMIT_INCREASE, /* these two are relative to the base */
  TL_LIMIT_DECREASE,
  TL_N_LIMITS
} TlLimitKind;

typedef struct
{
  gboolean is_set;
  gboolean is_share; /* in percent of the base */
  double amount;
} TlLimit;

typedef struct
{
  char *name;
  const TlReport *report;
  TlQuery *query;
  guint column;               /* or TL_COUNTS_ROWS */
  TlColumnSpec result_column; /* in place of `column`, for a query. The budget owns its name */
  gboolean may_be_absent;
  gboolean sums_rows;
  gboolean ignores_noise;
  TlLimit limits[TL_N_LIMITS];
} TlBudget;

/* Returns each TlBudget. An error names the group and the key. */
GPtrArray *tl_budgets_parse (TlCursor text, GError **error);

const TlColumnSpec *tl_budget_get_column (const TlBudget *self);

static inline gboolean
tl_budget_needs_base (const TlBudget *self)
{
  return self->limits[TL_LIMIT_INCREASE].is_set || self->limits[TL_LIMIT_DECREASE].is_set;
}

typedef enum
{
  TL_BUDGET_PASSED,
  TL_BUDGET_FAILED,
  TL_BUDGET_ABSENT
} TlBudgetStatus;

/* An item of the table of outcomes. It is of the row that is furthest past a limit, or nearest to one. */
typedef struct
{
  const char *budget;
  TlBudgetStatus status;
  TlCell value, limit, base;
  const char *row;
  const char *message;
} TlOutcome;

TlTable *tl_outcomes_new (void);

/* Adds an outcome. @base may be NULL if the budget does not need it. */
void tl_budget_check (const TlBudget *self, TlSnapshot *snapshot, TlSnapshot *base, TlTable *outcomes);

G_END_DECLS
