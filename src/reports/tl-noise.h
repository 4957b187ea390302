/* Whether a change between two runs stands out from the noise.
 *
 * The margins come from the base run alone. So for one base, a greater change never gets a milder verdict,
 * whatever part of the run it is in. docs/budgets.md gives the rules and their reasons. */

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

/* Logarithms of the ratio of two values. Below the first a change is noise, and from the second it is real.
 */
typedef struct
{
  double noise;
  double sure;
} TlMargins;

/* The natural logarithm of @new over @base, which is infinite if one of them is 0. */
double tl_log_ratio (double base, double new);

/* For a value with too few instances to show how it varies. No time has wider margins. */
TlMargins tl_margins_for_thin_evidence (void);

/* @values has one for each batch of the base run, such as the time per instance, or NAN where there is none.
 */
TlMargins tl_margins_for_batches (const double values[TL_N_BATCHES], double n_instances);

/* For a value that was measured with @n_samples in the base run. Its margins depend on the direction. */
TlMargins tl_margins_for_samples (double n_samples, gboolean is_higher);

/* Whether the margins that batches give could alter the verdict of tl_margins_for_thin_evidence(). */
gboolean tl_change_needs_batches (double change);

/* The part of their changes that most of @changes have in common, as when the whole machine is slower.
 * It sorts them. */
double tl_find_common_change (double *changes, guint count);

/* @change and @common are logarithms. A change that @is_slight is too small a part of the run to be sure of.
 */
TlVerdict tl_judge (double change, TlMargins margins, double common, gboolean is_slight);

G_END_DECLS
