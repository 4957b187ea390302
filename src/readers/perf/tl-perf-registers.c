#include "readers/perf/tl-perf-registers.h"

#define PC 64
#define NONE 65

struct _TlPerfArchitecture
{
  TlMachine machine;
  guint64 usual_registers;          /* those that `numbers` covers */
  const TlPerfArchitecture *narrow; /* of its 32-bit programs */
  guint8 numbers[33];
};

static const TlPerfArchitecture unknown = { 0 };

static const TlPerfArchitecture x86 = {
  { 4, 4, 5, G_MAXUINT32 }, 0x1ff, &x86, { 0, 3, 1, 2, 6, 7, 5, 4, PC }
};

static const TlPerfArchitecture x86_64 = {
  { 8, 7, 6, G_MAXUINT64 }, 0xff0fff, &x86, { 0,    3,    2,    1,    4, 5, 6,  7,  PC, NONE, NONE, NONE,
                                              NONE, NONE, NONE, NONE, 8, 9, 10, 11, 12, 13,   14,   15 }
};

static const TlPerfArchitecture aarch64 = {
  { 8, 31, 29, 0xffffffffffff }, 0x1ffffffff, &unknown, { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                          11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                          22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC }
};

const TlPerfArchitecture *
tl_perf_architecture_find (const char *name)
{
  return g_str_equal (name, "x86_64")                                   ? &x86_64
         : g_pattern_match_simple ("i?86", name)                        ? &x86
         : g_str_equal (name, "aarch64") || g_str_equal (name, "arm64") ? &aarch64
                                                                        : &unknown;
}

gboolean
tl_perf_read_registers (const TlPerfArchitecture *architecture, const TlPerfSample *sample, TlStackCopy *copy)
{
  guint64 recorded = sample->event->user_registers;
  TlCursor values = sample->registers;
  gboolean has_pc = FALSE;

  if (architecture == NULL)
    architecture = recorded == x86_64.usual_registers    ? &x86_64
                   : recorded == aarch64.usual_registers ? &aarch64
                                                         : &unknown;
  if (sample->abi == PERF_SAMPLE_REGS_ABI_32 && architecture != &unknown)
    architecture = architecture->narrow;
  if (architecture == &unknown)
    return FALSE;

  copy->machine = &architecture->machine;
  for (guint i = 0; i < G_N_ELEMENTS (architecture->numbers); i++)
    {
      guint64 value = recorded >> i & 1 ? tl_cursor_u64 (&values) : 0;
      guint number = (recorded & architecture->usual_registers) >> i & 1 ? architecture->numbers[i] : NONE;

      has_pc |= number == PC;
      if (number == PC)
        copy->pc = value;
      else if (number != NONE)
        {
          copy->registers[number] = value;
          copy->known |= 1u << number;
        }
    }
  return has_pc && copy->known >> copy->machine->stack_pointer & 1;
}
