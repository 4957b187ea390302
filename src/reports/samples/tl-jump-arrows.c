#include "reports/samples/tl-jump-arrows.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

/* A jump that finds no free lane has only its two ends drawn. */
#define N_LANES 8

enum
{
  UP = 1,
  DOWN = 2,
  LEFT = 4,
  RIGHT = 8
};

typedef struct
{
  guint8 lanes[N_LANES]; /* the directions in which lines leave each cell */
  gboolean is_source, is_target;
  guint first, last; /* for a target, the rows that its jumps span */
  guint lane;        /* likewise, or N_LANES */
} Row;

guint
tl_disassembly_find (const TlDisassembly *code, guint64 address)
{
  guint low = 0;

  if (address - code->instructions[0].address >= code->size)
    return code->n_instructions;

  for (guint high = code->n_instructions; high - low > 1;)
    {
      guint middle = low + (high - low) / 2;

      *(code->instructions[middle].address <= address ? &low : &high) = middle;
    }

  return low;
}

static guint
find_target (const TlDisassembly *code, guint index)
{
  const TlInstruction *instruction = &code->instructions[index];

  return instruction->target != 0 && !instruction->is_call ? tl_disassembly_find (code, instruction->target)
                                                           : code->n_instructions;
}

/* All the jumps to one instruction share a line. */
static void
draw_line (Row *rows, Row *target)
{
  guint used = 0;

  for (guint i = target->first; i <= target->last && used != (1 << N_LANES) - 1; i++)
    for (guint lane = 0; lane < N_LANES; lane++)
      used |= (rows[i].lanes[lane] != 0) << lane;

  target->lane = g_bit_nth_lsf (~used, -1);
  for (guint i = target->first; i <= target->last && target->lane < N_LANES; i++)
    rows[i].lanes[target->lane] |= (i > target->first ? UP : 0) | (i < target->last ? DOWN : 0);
}

static void
connect_to_lane (Row *row, guint lane)
{
  for (guint i = 0; lane < N_LANES && i <= lane; i++)
    row->lanes[i] |= i < lane ? LEFT | RIGHT : RIGHT;
}

static char *
spell (const Row *row, guint n_lanes)
{
  static const char *const shapes[] = { " ", "│", "│", "│", "─", "┘", "┐", "┤",
                                        "─", "└", "┌", "├", "─", "┴", "┬", "┼" };
  GString *text = g_string_new (NULL);

  for (guint lane = n_lanes; lane-- > 0;)
    g_string_append (text, shapes[row->lanes[lane]]);

  return g_string_free (g_string_append (text, row->is_target ? ">" : row->is_source ? "─" : " "), FALSE);
}

GStrv
tl_disassembly_draw_jumps (const TlDisassembly *code)
{
  guint count = code->n_instructions, n_targets = 0, n_lanes = 0;
  tl_autopages Row *rows = tl_pages_new (Row, count);
  tl_autopages TlSortItem *targets = tl_pages_new (TlSortItem, count);
  GStrv texts = g_new0 (char *, count + 1);

  for (guint i = 0; i < count; i++)
    rows[i].first = rows[i].last = i;
  for (guint i = 0, to; i < count; i++)
    if ((to = find_target (code, i)) < count)
      {
        rows[i].is_source = rows[to].is_target = TRUE;
        rows[to].first = MIN (rows[to].first, i);
        rows[to].last = MAX (rows[to].last, i);
      }

  for (guint i = 0; i < count; i++)
    if (rows[i].is_target)
      targets[n_targets++] = (TlSortItem){ rows[i].last - rows[i].first, i };
  tl_sort (targets, n_targets);
  for (guint i = 0; i < n_targets; i++)
    {
      draw_line (rows, &rows[targets[i].row]);
      n_lanes = MAX (n_lanes, MIN (rows[targets[i].row].lane + 1, N_LANES));
    }

  for (guint i = 0, to; i < count; i++)
    if ((to = find_target (code, i)) < count)
      {
        connect_to_lane (&rows[i], rows[to].lane);
        connect_to_lane (&rows[to], rows[to].lane);
      }

  for (guint i = 0; i < count; i++)
    texts[i] = spell (&rows[i], n_lanes);
  return texts;
}
