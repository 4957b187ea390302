/* Gathers the evidence on each change of a comparison, and judges it by the rules of tl-noise.h. */

#pragma once

#include "compare/tl-noise.h"
#include "compare/tl-pairs.h"

G_BEGIN_DECLS

/* A change in less than this share of the base's total is slight. */
#define TL_SLIGHT_SHARE 0.01

typedef struct
{
  TlPairs *pairs;
  double total; /* of the lead metric in the base; 0 if that does not add up */
  double matched_total;
  double slight_share; /* TL_SLIGHT_SHARE, or less if the slight changes add up to much */
  GArray *major;       /* of guint32: the pairs with at least TL_SLIGHT_SHARE of that total */

  guint32 *slots; /* by pair, for those whose batches were measured */
  double *batches[TL_N_BATCHES];
  double shares[TL_N_BATCHES];
} TlVerdicts;

TlVerdicts tl_verdicts_make (TlPairs *pairs);
void tl_verdicts_clear (TlVerdicts *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlVerdicts, tl_verdicts_clear)

TlVerdict tl_verdicts_get (const TlVerdicts *self, guint32 pair, guint metric);

/* The change of the lead metric that most major rows reach in one direction, as a logarithm, or 0. */
double tl_verdicts_get_common_change (const TlVerdicts *self);

/* How much of the run a change amounts to, in the unit of the lead metric. */
double tl_verdicts_get_impact (const TlVerdicts *self, guint32 pair, guint metric);

G_END_DECLS
