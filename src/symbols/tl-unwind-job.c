/* Stacks are walked here, and only the rules come from a worker. Those are few, and each is fetched once. */

#include "symbols/tl-unwind-job.h"

#include "model/tl-address-space.h"
#include "symbols/tl-stack-walk.h"
#include "symbols/tl-unwind-rules.h"

/* A walk starts again once the rule that it lacked has come. Batches begin small, while that is common. */
#define FIRST_BATCH 16
#define LARGEST_BATCH 8192

typedef struct
{
  TlTrace *trace;
  TlUnwindRules *rules;
  const TlStackCopy *copy;
  guint32 frames[TL_MAX_FRAMES]; /* addresses, innermost first */
  guint n_frames;
} Unwinder;

static gboolean
enter_frame (gpointer data, guint64 pc, gboolean is_return, const TlUnwindRule **rule)
{
  Unwinder *self = data;

  self->frames[self->n_frames] =
      tl_trace_intern_address (self->trace, self->copy->space, self->copy->process, pc, is_return);
  return tl_unwind_rules_get (self->rules, self->frames[self->n_frames++], rule);
}

static gboolean
is_code (gpointer data, guint64 address)
{
  Unwinder *self = data;

  return tl_trace_find_mapping (self->trace, self->copy->space, self->copy->process, address) != NULL;
}

static gboolean
try_to_unwind (Unwinder *self, const TlStackCopy *copy)
{
  TlSample *sample = tl_vector_at (&self->trace->samples, copy->sample);
  TlWalkOutcome outcome;
  guint32 node = 0;

  if (!sample->is_cut)
    return TRUE;
  self->copy = copy;
  self->n_frames = 0;
  if ((outcome = tl_stack_walk (copy, &(TlWalkGuide){ enter_frame, is_code }, self)) == TL_WALK_WAITS)
    return FALSE;
  for (guint i = self->n_frames; i-- > (copy->is_sampled ? 1 : 0);)
    node = tl_trace_add_stack_node (self->trace, node, self->frames[i]);
  sample->unwound = tl_trace_join_stacks (self->trace, node, sample->recorded);
  sample->is_cut = outcome == TL_WALK_IS_CUT;
  return TRUE;
}

TlSnapshot *
tl_unwind (const TlSnapshot *snapshot, const TlSearchPaths *paths, GCancellable *cancellable)
{
  g_autoptr (TlUnwindRules) rules = tl_unwind_rules_new (snapshot, paths);
  g_autofree Unwinder *self = g_new (Unwinder, 1);
  g_autofree guint32 *waiting = g_new (guint32, LARGEST_BATCH);
  guint32 next = 0, n_waiting = 0;

  self->trace = snapshot->trace;
  self->rules = rules;
  while ((n_waiting > 0 || next < snapshot->stack_copies.len) && !g_cancellable_is_cancelled (cancellable))
    {
      guint32 count = n_waiting;

      for (guint32 size = CLAMP (next / 2, FIRST_BATCH, LARGEST_BATCH);
           count < size && next < snapshot->stack_copies.len;)
        waiting[count++] = next++;
      n_waiting = 0;
      for (guint32 i = 0; i < count; i++)
        if (!try_to_unwind (self, tl_rows_get (snapshot->stack_copies, TlStackCopy, waiting[i])))
          waiting[n_waiting++] = waiting[i];
      tl_unwind_rules_fetch (rules, cancellable);
    }
  return tl_snapshot_new (snapshot->trace);
}
