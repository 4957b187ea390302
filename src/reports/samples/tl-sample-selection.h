/* The samples that a query asks for. */

#pragma once

#include "model/tl-samples.h"
#include "reports/calls/tl-functions.h"

G_BEGIN_DECLS

#define TL_TAKES_SAMPLES                                                                                     \
  (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (EVENT) | TL_TAKES (INCLUDE_IDLE) | TL_TAKES (STACK))

typedef struct
{
  const TlRun *run;
  guint8 *contexts;
} TlSampleSelection;

static inline TlUnit
tl_sample_event_get_unit (const TlSampleEvent *event)
{
  if (event->weighs_time)
    return TL_UNIT_DURATION;
  return event->weighs_bytes ? TL_UNIT_BYTES : TL_UNIT_COUNT;
}

/* Also gives the columns of TL_UNIT_DURATION the unit of the event's weights. */
gboolean tl_sample_selection_init (TlSampleSelection *self, const TlRun *run, GError **error);
void tl_sample_selection_clear (TlSampleSelection *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlSampleSelection, tl_sample_selection_clear)

static inline gboolean
tl_sample_selection_takes (const TlSampleSelection *self, const TlSample *sample)
{
  return self->contexts[sample->context] && tl_when_contains (&self->run->when, sample->time)
         && tl_filters_take_stack (&self->run->filters, tl_sample_get_stack (sample, self->run->snapshot));
}

typedef struct
{
  guint32 stack;
  guint32 first; /* a sample, which stands for the others */
  guint64 count;
  guint64 weight;
} TlSampleSum;

typedef enum
{
  TL_SAMPLES_BY_STACK = 1 << 0,
  TL_SAMPLES_BY_CONTEXT = 1 << 1,
  TL_SAMPLES_BY_PC = 1 << 2,
} TlSampleKeys;

/* Returns a TlSampleSum for each set of samples that agree in @keys. Also remarks on what the samples lack.
 */
TlVector tl_sample_selection_sum (const TlSampleSelection *self, TlSampleKeys keys);

/* Reads --inlines. */
gboolean tl_query_get_function_flags (const TlQuery *query, gboolean has_inlines_by_default,
                                      TlFunctionFlags *flags, GError **error);

/* Matches --function and --module. A function whose name is exactly the pattern is the only one of that name.
 */
typedef struct
{
  TlFunctions *functions;
  GPatternSpec *function;
  GPatternSpec *module;
  const char *exact;
  TlIdMap verdicts;
} TlFunctionMatcher;

TlFunctionMatcher tl_function_matcher_make (TlFunctions *functions);
void tl_function_matcher_clear (TlFunctionMatcher *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFunctionMatcher, tl_function_matcher_clear)
gboolean tl_function_matcher_takes (TlFunctionMatcher *self, guint32 function);

G_END_DECLS
