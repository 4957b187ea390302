#include "symbols/dwarf/tl-dwarf-unit.h"

#include <dwarf.h>

#include "symbols/dwarf/tl-dwarf-ranges.h"

#define MAX_ABBREV_CODE (1 << 20)

const char *const tl_dwarf_section_names[] = {
  ".debug_info",     ".debug_abbrev",   ".debug_line", ".debug_str",    ".debug_str_offsets",
  ".debug_rnglists", ".debug_line_str", ".debug_addr", ".debug_ranges",
};

const char *const tl_dwarf_split_section_names[] = {
  ".debug_info.dwo", ".debug_abbrev.dwo",      ".debug_line.dwo",
  ".debug_str.dwo",  ".debug_str_offsets.dwo", ".debug_rnglists.dwo",
};

typedef struct
{
  guint16 form;
  guint8 slot;
  gint8 size; /* or -1 */
  gint64 constant;
} Spec;

TlCursor
tl_dwarf_take_sized (TlCursor *section, guint8 *offset_size)
{
  guint64 length = tl_cursor_u32 (section);

  *offset_size = length == G_MAXUINT32 ? 8 : 4;
  return tl_cursor_split (section, *offset_size == 8 ? tl_cursor_u64 (section) : length);
}

gboolean
tl_dwarf_unit_take (TlDwarfUnit *self, const TlDwarfSections *sections, TlCursor *info)
{
  guint8 type = DW_UT_compile;
  guint16 version;

  *self = (TlDwarfUnit){ sections, info->at - sections->of[TL_DWARF_INFO].at };
  self->entries = tl_dwarf_take_sized (info, &self->offset_size);
  self->version = version = tl_cursor_u16 (&self->entries);

  if (version >= 5)
    {
      type = tl_cursor_u8 (&self->entries);
      self->address_size = tl_cursor_u8 (&self->entries);
    }
  self->abbrev_offset = tl_cursor_uint (&self->entries, self->offset_size);
  if (version < 5)
    self->address_size = tl_cursor_u8 (&self->entries);
  if (type == DW_UT_skeleton || type == DW_UT_split_compile)
    self->id = tl_cursor_u64 (&self->entries);

  self->holds_types = type == DW_UT_type || type == DW_UT_split_type;
  return !self->entries.failed && version >= 2 && version <= 5
         && (self->address_size == 4 || self->address_size == 8);
}

gboolean
tl_dwarf_unit_read_root (TlDwarfUnit *self, TlDwarfAbbrevs *abbrevs, TlDwarfEntry *root)
{
  const TlCursor *sections = self->sections->of;
  TlCursor entries = self->entries;
  const TlDwarfAbbrev *abbrev;

  tl_dwarf_abbrevs_set_unit (abbrevs, self);
  if ((abbrev = tl_dwarf_abbrevs_find (abbrevs, tl_cursor_leb (&entries))) == NULL)
    return FALSE;

  *root = (TlDwarfEntry){ 0 };
  tl_dwarf_abbrevs_read (abbrevs, abbrev, &entries, root);
  if (root->forms[TL_DWARF_DWO_ID] != 0)
    self->id = root->values[TL_DWARF_DWO_ID];

  self->is_skeleton = self->id != 0 && !self->sections->is_split;
  self->addresses = tl_cursor_from (sections[TL_DWARF_ADDR], root->values[TL_DWARF_ADDR_BASE]);
  self->range_lists = sections[self->version >= 5 ? TL_DWARF_RNGLISTS : TL_DWARF_RANGES];
  self->range_index_base = root->values[TL_DWARF_RNGLISTS_BASE];
  self->split_ranges_base = root->values[TL_DWARF_RANGES_BASE];
  self->base_address = tl_dwarf_entry_get_address (root, TL_DWARF_LOW_PC, self);
  self->line_program = root->forms[TL_DWARF_STMT_LIST] != 0
                           ? tl_cursor_from (sections[TL_DWARF_LINE], root->values[TL_DWARF_STMT_LIST])
                           : tl_cursor (NULL, 0);
  return !entries.failed;
}

static TlDwarfSlot
get_slot (guint64 attribute)
{
  switch (attribute)
    {
    case DW_AT_low_pc:
      return TL_DWARF_LOW_PC;
    case DW_AT_high_pc:
      return TL_DWARF_HIGH_PC;
    case DW_AT_ranges:
      return TL_DWARF_RANGE_LIST;
    case DW_AT_call_file:
      return TL_DWARF_CALL_FILE;
    case DW_AT_call_line:
      return TL_DWARF_CALL_LINE;
    case DW_AT_abstract_origin:
      return TL_DWARF_ORIGIN;
    case DW_AT_stmt_list:
      return TL_DWARF_STMT_LIST;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
      return TL_DWARF_ADDR_BASE;
    case DW_AT_rnglists_base:
      return TL_DWARF_RNGLISTS_BASE;
    case DW_AT_GNU_ranges_base:
      return TL_DWARF_RANGES_BASE;
    case DW_AT_GNU_dwo_id:
      return TL_DWARF_DWO_ID;
    default:
      return TL_DWARF_N_SLOTS;
    }
}

static int
get_form_size (guint64 form, const TlDwarfUnit *unit)
{
  switch (form)
    {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
    case DW_FORM_ref_sup4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_addr:
      return unit->address_size;
    case DW_FORM_ref_addr:
      return unit->version == 2 ? unit->address_size : unit->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_sec_offset:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return unit->offset_size;
    default:
      return -1;
    }
}

static guint64
take_variable_form (guint64 form, const TlDwarfUnit *unit, TlCursor *entries)
{
  while (form == DW_FORM_indirect)
    form = tl_cursor_leb (entries);

  switch (form)
    {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      return tl_cursor_leb (entries);
    case DW_FORM_sdata:
      return tl_cursor_sleb (entries);
    case DW_FORM_string:
      tl_cursor_string (entries);
      return 0;
    case DW_FORM_block:
    case DW_FORM_exprloc:
      tl_cursor_take (entries, tl_cursor_leb (entries));
      return 0;
    case DW_FORM_block1:
      tl_cursor_take (entries, tl_cursor_u8 (entries));
      return 0;
    case DW_FORM_block2:
      tl_cursor_take (entries, tl_cursor_u16 (entries));
      return 0;
    case DW_FORM_block4:
      tl_cursor_take (entries, tl_cursor_u32 (entries));
      return 0;
    default:
      /* An unknown form has size -1, which no cursor holds. */
      return tl_cursor_uint (entries, get_form_size (form, unit));
    }
}

void
tl_dwarf_abbrevs_set_unit (TlDwarfAbbrevs *self, const TlDwarfUnit *unit)
{
  TlCursor table = tl_cursor_from (unit->sections->of[TL_DWARF_ABBREV], unit->abbrev_offset);
  guint sizes = unit->version << 16 | unit->address_size << 8 | unit->offset_size;

  self->unit = unit;
  if (self->by_code == NULL)
    {
      self->by_code = g_array_new (FALSE, TRUE, sizeof (TlDwarfAbbrev));
      self->specs = g_array_new (FALSE, FALSE, sizeof (Spec));
    }
  else if (self->start == table.at && self->sizes == sizes)
    return;

  g_array_set_size (self->by_code, 0);
  g_array_set_size (self->specs, 0);
  self->start = table.at;
  self->unread = table;
  self->sizes = sizes;
}

void
tl_dwarf_abbrevs_clear (TlDwarfAbbrevs *self)
{
  g_clear_pointer (&self->by_code, g_array_unref);
  g_clear_pointer (&self->specs, g_array_unref);
}

/* Attributes that are not kept and have fixed sizes are merged into one step. */
static void
add_spec (TlDwarfAbbrevs *self, TlDwarfAbbrev *abbrev, Spec spec)
{
  Spec *last = abbrev->n_specs > 0 ? &g_array_index (self->specs, Spec, self->specs->len - 1) : NULL;

  abbrev->has_code |= spec.slot == TL_DWARF_LOW_PC || spec.slot == TL_DWARF_RANGE_LIST;
  abbrev->size =
      abbrev->size < 0 || spec.size < 0 || abbrev->size > G_MAXUINT16 ? -1 : abbrev->size + spec.size;

  if (last != NULL && last->slot == TL_DWARF_N_SLOTS && spec.slot == TL_DWARF_N_SLOTS && last->size >= 0
      && spec.size >= 0 && last->size + spec.size <= G_MAXINT8)
    last->size = (gint8) (last->size + spec.size);
  else
    {
      g_array_append_val (self->specs, spec);
      abbrev->n_specs++;
    }
}

const TlDwarfAbbrev *
tl_dwarf_abbrevs_parse_until (TlDwarfAbbrevs *self, guint64 code)
{
  guint64 found;

  while ((found = tl_cursor_leb (&self->unread)) != 0 && found < MAX_ABBREV_CODE)
    {
      TlDwarfAbbrev abbrev = { .tag = tl_cursor_leb (&self->unread), .first_spec = self->specs->len };

      abbrev.has_children = tl_cursor_u8 (&self->unread) != 0;
      for (;;)
        {
          guint64 attribute = tl_cursor_leb (&self->unread), form = tl_cursor_leb (&self->unread);

          if (attribute == 0 && form == 0)
            break;
          add_spec (self, &abbrev,
                    (Spec){ form, get_slot (attribute), (gint8) get_form_size (form, self->unit),
                            form == DW_FORM_implicit_const ? tl_cursor_sleb (&self->unread) : 0 });
        }

      if (found >= self->by_code->len)
        g_array_set_size (self->by_code, found + 64);
      g_array_index (self->by_code, TlDwarfAbbrev, found) = abbrev;
      if (found == code)
        return &g_array_index (self->by_code, TlDwarfAbbrev, found);
    }
  tl_cursor_fail (&self->unread);
  return NULL;
}

void
tl_dwarf_abbrevs_read (const TlDwarfAbbrevs *self, const TlDwarfAbbrev *abbrev, TlCursor *entries,
                       TlDwarfEntry *entry)
{
  for (guint i = 0; i < abbrev->n_specs; i++)
    {
      const Spec *spec = &g_array_index (self->specs, Spec, abbrev->first_spec + i);

      entry->forms[spec->slot] = spec->form;
      if (spec->size < 0)
        entry->values[spec->slot] = take_variable_form (spec->form, self->unit, entries);
      else if (spec->slot == TL_DWARF_N_SLOTS)
        tl_cursor_take (entries, spec->size);
      else
        entry->values[spec->slot] = spec->constant + tl_cursor_uint (entries, spec->size);
    }
}
