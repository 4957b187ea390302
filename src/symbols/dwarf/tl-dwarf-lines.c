/* Runs a line program. Before 0.5.0, libdwarf's own starts a DWARF 5 sequence in the wrong file. */

#include <dwarf.h>

#include "symbols/dwarf/tl-dwarf-hits.h"
#include "symbols/tl-look-ups.h"

typedef struct
{
  guint64 address;
  guint32 file;
  guint32 line;
} Row;

#define FIRST_ROW ((Row){ 0, 1, 1 })

typedef struct
{
  TlDwarfHits *hits;
  TlCursor program;
  TlCursor operand_counts;
  guint8 instruction_size;
  gint8 line_base;
  guint8 line_range;
  guint8 first_special;
  guint8 quotients[256]; /* by `line_range`, which saves a division for each row */

  Row row;
  Row previous;
  gboolean in_sequence;
  guint next; /* the first address at or after the previous row */
} Machine;

static gboolean
read_header (Machine *self, TlCursor section)
{
  guint8 offset_size;
  TlCursor header;
  guint16 version;

  self->program = tl_dwarf_take_sized (&section, &offset_size);
  version = tl_cursor_u16 (&self->program);
  tl_cursor_take (&self->program, version >= 5 ? 2 : 0);
  header = tl_cursor_split (&self->program, tl_cursor_uint (&self->program, offset_size));

  self->hits->first_file = version >= 5 ? 0 : 1;
  self->instruction_size = tl_cursor_u8 (&header);
  tl_cursor_take (&header, version >= 4 ? 2 : 1);
  self->line_base = (gint8) tl_cursor_u8 (&header);
  self->line_range = tl_cursor_u8 (&header);
  self->first_special = tl_cursor_u8 (&header);
  self->operand_counts = header;
  return !header.failed && version >= 2 && version <= 5 && self->line_range > 0 && self->first_special > 0;
}

/* A row covers the addresses up to the next row. */
static inline void
emit_row (Machine *self)
{
  TlDwarfHits *hits = self->hits;

  if (!self->in_sequence || self->row.address < self->previous.address)
    self->next = self->row.address >= hits->code_start
                     ? tl_count_addresses_below (hits->addresses, hits->n_addresses, self->row.address)
                     : hits->n_addresses;

  for (; self->next < hits->n_addresses && hits->addresses[self->next] < self->row.address; self->next++)
    hits->hits[self->next] =
        (TlDwarfHit){ hits->hits[self->next].scope, self->previous.file, self->previous.line, TRUE };

  self->previous = self->row;
  self->in_sequence = TRUE;
}

static void
run_extended (Machine *self)
{
  TlCursor operation = tl_cursor_split (&self->program, tl_cursor_leb (&self->program));
  guint8 opcode = tl_cursor_u8 (&operation);

  if (opcode == DW_LNE_set_address)
    self->row.address = tl_cursor_uint (&operation, tl_cursor_left (&operation));
  else if (opcode == DW_LNE_end_sequence)
    {
      emit_row (self);
      self->row = FIRST_ROW;
      self->in_sequence = FALSE;
    }
}

static void
skip_operands (Machine *self, guint8 opcode)
{
  TlCursor count = tl_cursor_from (self->operand_counts, opcode - 1);

  for (guint i = tl_cursor_u8 (&count); i > 0; i--)
    tl_cursor_leb (&self->program);
}

static void
advance (Machine *self, guint64 n_instructions)
{
  self->row.address += n_instructions * self->instruction_size;
}

gboolean
tl_dwarf_find_lines (const TlDwarfUnit *unit, TlDwarfHits *hits)
{
  Machine self = { hits, .row = FIRST_ROW };

  if (!tl_cursor_more (&unit->line_program))
    return !unit->line_program.failed;
  if (!read_header (&self, unit->line_program))
    return FALSE;
  for (guint first = 0, quotient = 0; first < sizeof self.quotients; first += self.line_range)
    memset (self.quotients + first, (int) quotient++, MIN (self.line_range, sizeof self.quotients - first));

  while (tl_cursor_more (&self.program))
    {
      guint8 opcode = tl_cursor_u8 (&self.program);

      if (opcode >= self.first_special)
        {
          guint special = opcode - self.first_special, n_instructions = self.quotients[special];

          advance (&self, n_instructions);
          self.row.line += self.line_base + special - n_instructions * self.line_range;
          emit_row (&self);
          continue;
        }

      switch (opcode)
        {
        case 0:
          run_extended (&self);
          break;
        case DW_LNS_copy:
          emit_row (&self);
          break;
        case DW_LNS_advance_pc:
          advance (&self, tl_cursor_leb (&self.program));
          break;
        case DW_LNS_const_add_pc:
          advance (&self, (G_MAXUINT8 - self.first_special) / self.line_range);
          break;
        case DW_LNS_fixed_advance_pc:
          self.row.address += tl_cursor_u16 (&self.program);
          break;
        case DW_LNS_advance_line:
          self.row.line += (guint32) tl_cursor_sleb (&self.program);
          break;
        case DW_LNS_set_file:
          self.row.file = tl_cursor_leb (&self.program);
          break;
        default:
          skip_operands (&self, opcode);
        }
    }
  return !self.program.failed;
}
