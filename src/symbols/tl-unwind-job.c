/* Stacks are walked here, and only the rules come from a worker process. Those are few, and each is fetched
 * once.
 *
 * All cores walk a batch of stacks, each as far as the addresses and rules are known. One thread then adds
 * the results to the trace in order, and asks for the rules that stopped the others. */

#include "symbols/tl-unwind-job.h"

#include "model/tl-address-space.h"
#include "symbols/tl-stack-walk.h"
#include "symbols/tl-unwind-rules.h"

/* A walk starts again once the rule that it lacked has come. Batches begin small, while that is common. */
#define FIRST_BATCH 16
#define LARGEST_BATCH 8192
#define JOB_SIZE 128

typedef struct
{
  const TlStackCopy *copy;
  TlWalkOutcome outcome;
  guint32 first_frame; /* among those of its job */
  guint32 n_frames;
  guint64 pc; /* these two are of the frame that the walk waits for */
  gboolean is_return;
} Walk;

typedef struct
{
  TlTrace *trace;
  TlUnwindRules *rules;
  Walk walks[LARGEST_BATCH];
  guint32 n_walks;
  GArray *frames[LARGEST_BATCH / JOB_SIZE]; /* each job's addresses, innermost first */
} Unwinder;

typedef struct
{
  const Unwinder *unwinder;
  guint worker;
  Walk *walk;
  guint32 frames[TL_MAX_FRAMES];
} Walker;

static gboolean
enter_frame (gpointer data, guint64 pc, gboolean is_return, const TlUnwindRule **rule)
{
  Walker *self = data;
  Walk *walk = self->walk;
  guint32 address = tl_trace_peek_address (self->unwinder->trace, self->worker, walk->copy->space,
                                           walk->copy->process, pc, is_return);

  walk->pc = pc;
  walk->is_return = is_return;
  self->frames[walk->n_frames++] = address;
  return address != TL_NO_ROW && tl_unwind_rules_peek (self->unwinder->rules, address, rule);
}

static gboolean
is_code (gpointer data, guint64 address)
{
  Walker *self = data;

  return tl_trace_peek_mapping (self->unwinder->trace, self->worker, self->walk->copy->space,
                                self->walk->copy->process, address)
         != NULL;
}

static void
walk_stacks (guint job, guint worker, gpointer data)
{
  Unwinder *self = data;
  g_autofree Walker *walker = g_new (Walker, 1);
  GArray *frames = self->frames[job] = g_array_new (FALSE, FALSE, sizeof (guint32));

  walker->unwinder = self;
  walker->worker = worker;
  for (guint32 i = job * JOB_SIZE; i < MIN ((job + 1) * JOB_SIZE, self->n_walks); i++)
    {
      Walk *walk = walker->walk = &self->walks[i];

      *walk = (Walk){ walk->copy, .first_frame = frames->len };
      walk->outcome = tl_stack_walk (walk->copy, &(TlWalkGuide){ enter_frame, is_code }, walker);
      g_array_append_vals (frames, walker->frames, walk->n_frames);
    }
}

static void
add_stack (Unwinder *self, const Walk *walk, const GArray *frames)
{
  TlSample *sample = tl_vector_at (&self->trace->samples, walk->copy->sample);
  guint32 node = 0;

  for (guint i = walk->n_frames; i-- > (walk->copy->is_sampled ? 1 : 0);)
    node =
        tl_trace_add_stack_node (self->trace, node, g_array_index (frames, guint32, walk->first_frame + i));
  sample->unwound = tl_trace_join_stacks (self->trace, node, sample->recorded);
  sample->is_cut = walk->outcome == TL_WALK_IS_CUT;
}

static void
want_rule (Unwinder *self, const TlStackCopy *copy, guint64 pc, gboolean is_return)
{
  tl_unwind_rules_want (self->rules,
                        tl_trace_intern_address (self->trace, copy->space, copy->process, pc, is_return));
}

/* The walks that wait stay for the next batch. */
static void
walk_batch (Unwinder *self)
{
  guint n_jobs = (self->n_walks + JOB_SIZE - 1) / JOB_SIZE;
  guint32 n_waiting = 0;

  tl_parallel_run (n_jobs, walk_stacks, self);
  for (guint32 i = 0; i < self->n_walks; i++)
    if (self->walks[i].outcome == TL_WALK_WAITS)
      {
        want_rule (self, self->walks[i].copy, self->walks[i].pc, self->walks[i].is_return);
        self->walks[n_waiting++].copy = self->walks[i].copy;
      }
    else
      add_stack (self, &self->walks[i], self->frames[i / JOB_SIZE]);

  self->n_walks = n_waiting;
  for (guint job = 0; job < n_jobs; job++)
    g_array_unref (self->frames[job]);
}

TlSnapshot *
tl_unwind (const TlSnapshot *snapshot, const TlSearchPaths *paths, GCancellable *cancellable)
{
  g_autoptr (TlUnwindRules) rules = tl_unwind_rules_new (snapshot, paths);
  g_autofree Unwinder *self = g_new0 (Unwinder, 1);
  guint32 next = 0;

  self->trace = snapshot->trace;
  self->rules = rules;
  while ((self->n_walks > 0 || next < snapshot->stack_copies.len)
         && !g_cancellable_is_cancelled (cancellable))
    {
      for (guint32 size = CLAMP (next / 2, FIRST_BATCH, LARGEST_BATCH);
           self->n_walks < size && next < snapshot->stack_copies.len; next++)
        {
          const TlStackCopy *copy = tl_rows_get (snapshot->stack_copies, TlStackCopy, next);

          if (!tl_snapshot_get_sample (snapshot, copy->sample)->is_cut)
            continue;
          want_rule (self, copy, copy->pc, FALSE);
          self->walks[self->n_walks++].copy = copy;
        }
      tl_unwind_rules_fetch (rules, cancellable);
      walk_batch (self);
    }
  return tl_snapshot_new (snapshot->trace);
}
