/* Stacks are walked here, and only the rules come from a worker. Those are few, and each is fetched once. */

#include "symbols/tl-unwind-job.h"

#include "model/tl-address-space.h"
#include "symbols/tl-unwind-rules.h"

/* A walk starts again once the rule that it lacked has come. Batches begin small, while that is common. */
#define FIRST_BATCH 16
#define LARGEST_BATCH 8192

typedef enum
{
  WALK_WAITS,
  WALK_IS_CUT,
  WALK_IS_WHOLE
} Outcome;

typedef struct
{
  guint64 values[TL_N_REGISTERS + 1]; /* with the frame's address */
  guint64 known;
} Registers;

typedef struct
{
  TlTrace *trace;
  TlUnwindRules *rules;
  guint32 frames[TL_MAX_FRAMES]; /* addresses, innermost first */
  guint n_frames;
} Unwinder;

static gboolean
evaluate (const TlStackCopy *copy, const Registers *registers, TlValueRule rule, guint64 *value)
{
  TlCursor memory;

  if (rule.base > TL_FRAME_ADDRESS || !(registers->known >> rule.base & 1))
    return FALSE;
  *value = registers->values[rule.base] + rule.offset;
  if (!rule.is_saved)
    return TRUE;
  memory = tl_cursor_from (copy->stack, *value - copy->registers[copy->machine->stack_pointer]);
  *value = copy->machine->word_size == 8 ? tl_cursor_u64 (&memory) : tl_cursor_u32 (&memory);
  return !memory.failed;
}

/* Turns @registers into the caller's. Returns its address, or 0. */
static guint64
step (const TlStackCopy *copy, const TlUnwindRule *rule, Registers *registers)
{
  guint stack_pointer = copy->machine->stack_pointer, n_values = MIN (rule->n_values, TL_MAX_SAVED_REGISTERS);
  guint64 values[TL_MAX_SAVED_REGISTERS], known;

  if (!evaluate (copy, registers, rule->frame_address, &registers->values[TL_FRAME_ADDRESS])
      || registers->values[TL_FRAME_ADDRESS] < registers->values[stack_pointer])
    return 0;
  known = (registers->known |= (guint64) 1 << TL_FRAME_ADDRESS);
  for (guint i = 0; i < n_values; i++)
    {
      guint target = rule->values[i].target % TL_N_REGISTERS;

      if (evaluate (copy, registers, rule->values[i], &values[i]))
        known |= (guint64) 1 << target;
      else if (target == rule->return_register)
        return 0;
      else /* It has been popped already, or lies past the copy, where the walk ends anyway. */
        values[i] = registers->values[target];
    }
  registers->values[stack_pointer] = registers->values[TL_FRAME_ADDRESS];
  for (guint i = 0; i < n_values; i++)
    registers->values[rule->values[i].target % TL_N_REGISTERS] = values[i];
  registers->known = known;
  return registers->values[rule->return_register % TL_N_REGISTERS] & copy->machine->code_mask;
}

/* For code that has no call frame information, such as a JIT compiler's. */
static TlUnwindRule
make_frame_pointer_rule (const TlMachine *machine)
{
  guint8 spare =
      machine->frame_pointer + 1 != machine->stack_pointer ? machine->frame_pointer + 1 : TL_N_REGISTERS - 1;
  gint32 word = machine->word_size;

  return (TlUnwindRule){ TL_UNWIND_CALLED,
                         spare,
                         2,
                         { 2 * word, machine->frame_pointer },
                         { { -2 * word, TL_FRAME_ADDRESS, TRUE, machine->frame_pointer },
                           { -word, TL_FRAME_ADDRESS, TRUE, spare } } };
}

static Outcome
walk (Unwinder *self, const TlStackCopy *copy)
{
  Registers registers = { .known = copy->known };
  gboolean is_return = FALSE;
  guint64 pc = copy->pc;

  memcpy (registers.values, copy->registers, sizeof copy->registers);
  for (self->n_frames = 0; self->n_frames < TL_MAX_FRAMES;)
    {
      guint64 stack = registers.values[copy->machine->stack_pointer], caller;
      const TlUnwindRule *rule;
      TlUnwindRule guess;

      self->frames[self->n_frames] =
          tl_trace_intern_address (self->trace, copy->space, copy->process, pc, is_return);
      if (!tl_unwind_rules_get (self->rules, self->frames[self->n_frames++], &rule))
        return WALK_WAITS;
      if (rule == NULL || rule->kind == TL_UNWIND_OUTERMOST)
        return rule != NULL ? WALK_IS_WHOLE : WALK_IS_CUT;
      if (rule->kind == TL_UNWIND_UNKNOWN)
        {
          guess = make_frame_pointer_rule (copy->machine);
          rule = &guess;
        }

      caller = step (copy, rule, &registers);
      if (tl_trace_find_mapping (self->trace, copy->space, copy->process, caller) == NULL
          || (is_return && registers.values[copy->machine->stack_pointer] == stack))
        break;
      pc = caller;
      is_return = rule->kind != TL_UNWIND_INTERRUPTED;
    }
  return WALK_IS_CUT;
}

static gboolean
try_to_unwind (Unwinder *self, const TlStackCopy *copy)
{
  TlSample *sample = tl_vector_at (&self->trace->samples, copy->sample);
  Outcome outcome;
  guint32 node = 0;

  if (!sample->is_cut)
    return TRUE;
  if ((outcome = walk (self, copy)) == WALK_WAITS)
    return FALSE;
  for (guint i = self->n_frames; i-- > (copy->is_sampled ? 1 : 0);)
    node = tl_trace_add_stack_node (self->trace, node, self->frames[i]);
  sample->unwound = tl_trace_join_stacks (self->trace, node, sample->recorded);
  sample->is_cut = outcome == WALK_IS_CUT;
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
