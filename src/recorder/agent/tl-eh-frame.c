#include "recorder/agent/tl-eh-frame.h"

#include <dwarf.h>

#include "base/text/tl-cursor.h"

#define MAX_REMEMBERED 8

enum
{
  REGISTER_BP = 6,
  REGISTER_SP = 7,
  REGISTER_RETURN = 16,
  REGISTER_OTHER
};

/* The sorted table of .eh_frame_hdr. Both members count from the header. */
typedef struct
{
  gint32 function;
  gint32 description;
} IndexEntry;

typedef struct
{
  guint64 frame_register;
  gint64 frame_offset;
  gint64 bp_offset; /* these two are 0 if the register is not saved in the frame */
  gint64 return_offset;
} Row;

typedef struct
{
  guint64 code_factor;
  gint64 data_factor;
  guint8 encoding;
  gboolean has_augmentation;
  gboolean is_signal;

  guint64 address;
  Row row;
  Row initial;
  Row remembered[MAX_REMEMBERED];
  guint n_remembered;
} Machine;

static TlCursor
get_cursor (const TlAgentModule *module, const guint8 *at)
{
  return tl_cursor_from (tl_cursor (module->frames_start, module->frames_end - module->frames_start),
                         at - module->frames_start);
}

/* Every linker writes the table in this one encoding. @is_last is for the entry that is found. */
static const IndexEntry *
find_entry (const TlAgentModule *module, guint64 address, gboolean *is_last)
{
  const guint32 usual = 1 | (DW_EH_PE_pcrel | DW_EH_PE_sdata4) << 8 | DW_EH_PE_udata4 << 16
                        | (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24;
  gint64 wanted = (gint64) (address - (guintptr) module->frame_header);
  const IndexEntry *entries;
  guint32 low = 0, count;
  TlCursor header;

  if (module->frame_header == NULL)
    return NULL;
  header = get_cursor (module, module->frame_header);
  if (tl_cursor_u32 (&header) != usual || tl_cursor_take (&header, 4) == NULL)
    return NULL;
  count = tl_cursor_u32 (&header);
  entries = (const IndexEntry *) tl_cursor_take (&header, (guint64) count * sizeof *entries);

  for (guint32 high = entries != NULL ? count : 0; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (entries[middle].function <= wanted)
        low = middle + 1;
      else
        high = middle;
    }
  *is_last = low == count;
  return low > 0 ? &entries[low - 1] : NULL;
}

gboolean
tl_eh_frame_find_function (const TlAgentModule *module, guint64 address, guint64 *start, guint64 *end)
{
  gboolean is_last;
  const IndexEntry *entry = find_entry (module, address, &is_last);

  if (entry == NULL)
    return FALSE;
  *start = MAX ((guintptr) module->frame_header + entry->function, module->start);
  *end = is_last ? module->end : MIN ((guintptr) module->frame_header + entry[1].function, module->end);
  return TRUE;
}

/* Reads the number of an encoded pointer, whatever it counts from. */
static guint64
read_encoded (TlCursor *data, guint8 encoding)
{
  switch (encoding & 7)
    {
    case DW_EH_PE_uleb128:
      return tl_cursor_leb (data);
    case DW_EH_PE_udata2:
      return tl_cursor_u16 (data);
    case DW_EH_PE_udata4:
      return tl_cursor_u32 (data);
    default:
      return tl_cursor_u64 (data);
    }
}

static void
set_saved (Machine *self, guint64 number, gint64 offset)
{
  if (number == REGISTER_BP)
    self->row.bp_offset = offset;
  else if (number == REGISTER_RETURN)
    self->row.return_offset = offset;
}

static void
restore (Machine *self, guint64 number)
{
  set_saved (self, number, number == REGISTER_BP ? self->initial.bp_offset : self->initial.return_offset);
}

static void
apply_to_frame (Machine *self, guint8 op, TlCursor *program)
{
  if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_register)
    self->row.frame_register = tl_cursor_leb (program);
  if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset)
    self->row.frame_offset = (gint64) tl_cursor_leb (program);
  else if (op != DW_CFA_def_cfa_register)
    self->row.frame_offset = tl_cursor_sleb (program) * self->data_factor;
}

static void
apply_to_register (Machine *self, guint8 op, TlCursor *program)
{
  guint64 number = tl_cursor_leb (program);

  set_saved (self, number, 0);
  if (op == DW_CFA_offset_extended)
    set_saved (self, number, (gint64) tl_cursor_leb (program) * self->data_factor);
  else if (op == DW_CFA_offset_extended_sf)
    set_saved (self, number, tl_cursor_sleb (program) * self->data_factor);
  else if (op == DW_CFA_restore_extended)
    restore (self, number);
  else if (op == DW_CFA_expression || op == DW_CFA_val_expression)
    tl_cursor_take (program, tl_cursor_leb (program));
  else if (op != DW_CFA_undefined && op != DW_CFA_same_value)
    tl_cursor_leb (program);
}

static gboolean
apply (Machine *self, guint8 op, TlCursor *program)
{
  switch (op)
    {
    case DW_CFA_advance_loc ... DW_CFA_advance_loc + 0x3f:
      self->address += (op & 0x3f) * self->code_factor;
      return TRUE;
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
      self->address += tl_cursor_uint (program, 1 << (op - DW_CFA_advance_loc1)) * self->code_factor;
      return TRUE;
    case DW_CFA_offset ... DW_CFA_offset + 0x3f:
      set_saved (self, op & 0x3f, (gint64) tl_cursor_leb (program) * self->data_factor);
      return TRUE;
    case DW_CFA_restore ... DW_CFA_restore + 0x3f:
      restore (self, op & 0x3f);
      return TRUE;
    case DW_CFA_offset_extended ... DW_CFA_register:
    case DW_CFA_expression ... DW_CFA_offset_extended_sf:
    case DW_CFA_val_offset ... DW_CFA_val_expression:
      apply_to_register (self, op, program);
      return TRUE;
    case DW_CFA_def_cfa ... DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
      apply_to_frame (self, op, program);
      return TRUE;
    case DW_CFA_def_cfa_expression:
      self->row.frame_register = REGISTER_OTHER;
      return tl_cursor_take (program, tl_cursor_leb (program)) != NULL;
    case DW_CFA_remember_state:
      if (self->n_remembered == MAX_REMEMBERED)
        return FALSE;
      self->remembered[self->n_remembered++] = self->row;
      return TRUE;
    case DW_CFA_restore_state:
      if (self->n_remembered == 0)
        return FALSE;
      self->row = self->remembered[--self->n_remembered];
      return TRUE;
    case DW_CFA_GNU_args_size:
      tl_cursor_leb (program);
      return TRUE;
    default:
      return op == DW_CFA_nop;
    }
}

static gboolean
run (Machine *self, TlCursor program, guint64 until)
{
  while (tl_cursor_more (&program) && self->address <= until)
    if (!apply (self, tl_cursor_u8 (&program), &program))
      return FALSE;
  return !program.failed;
}

static TlCursor
read_entry (const TlAgentModule *module, const guint8 *at)
{
  TlCursor data = get_cursor (module, at);

  return tl_cursor_split (&data, tl_cursor_u32 (&data));
}

static gboolean
read_common_entry (Machine *self, TlCursor entry)
{
  const char *letters;
  TlCursor augmentation;

  tl_cursor_take (&entry, 5);
  letters = tl_cursor_string (&entry);
  self->code_factor = tl_cursor_leb (&entry);
  self->data_factor = tl_cursor_sleb (&entry);
  tl_cursor_leb (&entry);
  self->has_augmentation = *letters == 'z';
  augmentation = tl_cursor_split (&entry, self->has_augmentation ? tl_cursor_leb (&entry) : 0);

  for (; *letters != '\0'; letters++)
    if (*letters == 'R')
      self->encoding = tl_cursor_u8 (&augmentation);
    else if (*letters == 'P')
      read_encoded (&augmentation, tl_cursor_u8 (&augmentation));
    else if (*letters == 'L')
      tl_cursor_u8 (&augmentation);
    else
      self->is_signal |= *letters == 'S';
  return run (self, entry, G_MAXUINT64);
}

TlStep
tl_eh_frame_find_step (const TlAgentModule *module, guint64 address)
{
  const TlStep none = { TL_STEP_NONE };
  Machine self = { 0 };
  const IndexEntry *found = find_entry (module, address, &(gboolean){ FALSE });
  const guint8 *pointer;
  TlCursor entry;

  if (found == NULL)
    return none;
  entry = read_entry (module, module->frame_header + found->description);
  pointer = entry.at;
  if (!read_common_entry (&self, read_entry (module, pointer - tl_cursor_u32 (&entry))))
    return none;

  self.initial = self.row;
  self.address = (guintptr) module->frame_header + found->function;
  read_encoded (&entry, self.encoding);
  if (address - self.address >= read_encoded (&entry, self.encoding))
    return none;
  if (self.is_signal)
    return (TlStep){ TL_STEP_SIGNAL };
  tl_cursor_take (&entry, self.has_augmentation ? tl_cursor_leb (&entry) : 0);
  if (!run (&self, entry, address) || self.row.return_offset != -8 || self.row.frame_offset < 8
      || self.row.bp_offset > 0
      || (self.row.frame_register != REGISTER_SP && self.row.frame_register != REGISTER_BP))
    return none;
  return (TlStep){ self.row.frame_register == REGISTER_SP ? TL_STEP_FROM_SP : TL_STEP_FROM_BP,
                   self.row.frame_offset, -self.row.bp_offset };
}
