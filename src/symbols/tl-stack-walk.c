#include "symbols/tl-stack-walk.h"

typedef struct
{
  guint64 values[TL_N_REGISTERS + 1]; /* with the frame's address */
  guint64 known;
} Registers;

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

TlWalkOutcome
tl_stack_walk (const TlStackCopy *copy, const TlWalkGuide *guide, gpointer user_data)
{
  Registers registers = { .known = copy->known };
  gboolean is_return = FALSE;
  guint64 pc = copy->pc;

  memcpy (registers.values, copy->registers, sizeof copy->registers);
  for (guint n_frames = 0; n_frames < TL_MAX_FRAMES; n_frames++)
    {
      guint64 stack = registers.values[copy->machine->stack_pointer], caller;
      const TlUnwindRule *rule;
      TlUnwindRule guess;

      if (!guide->enter_frame (user_data, pc, is_return, &rule))
        return TL_WALK_WAITS;
      if (rule == NULL || rule->kind == TL_UNWIND_OUTERMOST)
        return rule != NULL ? TL_WALK_IS_WHOLE : TL_WALK_IS_CUT;
      if (rule->kind == TL_UNWIND_UNKNOWN)
        {
          guess = make_frame_pointer_rule (copy->machine);
          rule = &guess;
        }

      caller = step (copy, rule, &registers);
      if (!guide->is_code (user_data, caller)
          || (is_return && registers.values[copy->machine->stack_pointer] == stack))
        break;
      pc = caller;
      is_return = rule->kind != TL_UNWIND_INTERRUPTED;
    }
  return TL_WALK_IS_CUT;
}
