/* Whether a change between two runs stands out from the noise.
 *
 * A row's margins come from the base run and from the other rows. So a greater change never gets a milder
 * verdict, whatever part of the run it is in. docs/budgets.md gives the rules and their reasons. */

#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define TL_N_BATCHES 20

typedef enum
{
  TL_VERDICT_NONE, /* the value does not vary by chance */
  TL_VERDICT_NOISE,
  TL_VERDICT_UNSURE,
  TL_VERDICT_HIGHER,
  TL_VERDICT_LOWER,
  TL_VERDICT_NEW,
  TL_VERDICT_VANISHED
} TlVerdict;

/* What is known about one value. Changes are natural logarithms of ratios. */
typedef struct
{
  double change;
  gboolean is_slight;     /* too small a part of the run to be sure of */
  gboolean is_maximum;    /* one interruption can cause it */
  gboolean follows_speed; /* of the machine, as a time does and a count of calls does not */

  gboolean is_percentile; /* it leaps when the machine is slow for a large enough part of the run */
  gboolean is_tail;       /* a high percentile */
  gboolean is_sampled;
  double n_instances; /* or samples, in the base */
  double drift;       /* see tl_measure_drift(); NAN if unknown */

  /* How other rows changed. With @has_control they ran in the same part of the run, on the same machine
   * state. */
  double common;
  gboolean has_control;
} TlEvidence;

TlVerdict tl_judge (const TlEvidence *evidence);

/* The natural logarithm of @new over @base, which is infinite if one of them is 0. */
double tl_log_ratio (double base, double new);

/* Whether the drift or a control could alter the verdict on @change. */
gboolean tl_change_needs_batches (double change);

/* The standard deviation of the logarithm of @values, which has one for each batch of a run, or NAN where
 * there is none. Returns NAN if there are too few. */
double tl_measure_drift (const double values[TL_N_BATCHES]);

/* The median of @changes, which it sorts. Of two middle ones, it takes the one further in @direction. */
double tl_find_common_change (double *changes, guint count, double direction);

G_END_DECLS
