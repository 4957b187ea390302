/* Compilation units, and a reader that runs through their entries for the numbers that place code.
 *
 * libdwarf allocates for every entry, attribute and line, which makes a pass over a unit several times slower
 * than this. So these files find which entries cover an address, and libdwarf describes those few. */

#pragma once

#include "base/text/tl-cursor.h"

G_BEGIN_DECLS

typedef enum
{
  TL_DWARF_INFO,
  TL_DWARF_ABBREV,
  TL_DWARF_LINE,
  TL_DWARF_STR,
  TL_DWARF_STR_OFFSETS,
  TL_DWARF_RNGLISTS,
  TL_DWARF_N_SPLIT_SECTIONS,
  TL_DWARF_LINE_STR = TL_DWARF_N_SPLIT_SECTIONS,
  TL_DWARF_ADDR,
  TL_DWARF_RANGES,
  TL_DWARF_N_SECTIONS,
} TlDwarfSection;

extern const char *const tl_dwarf_section_names[TL_DWARF_N_SECTIONS];
extern const char *const tl_dwarf_split_section_names[TL_DWARF_N_SPLIT_SECTIONS];

typedef struct
{
  TlCursor of[TL_DWARF_N_SECTIONS];
  gboolean is_split;
} TlDwarfSections;

typedef struct
{
  const TlDwarfSections *sections;
  guint64 offset;
  guint64 abbrev_offset;
  TlCursor entries;
  guint8 version;
  guint8 address_size;
  guint8 offset_size;
  gboolean holds_types;
  gboolean is_skeleton;
  guint64 id; /* ties a skeleton to its split unit */

  /* From the root entry; for a split unit, from the skeleton's. */
  guint64 base_address;
  TlCursor addresses;
  TlCursor range_lists;
  guint64 range_index_base;
  guint64 split_ranges_base;
  TlCursor line_program;
} TlDwarfUnit;

/* The attributes that are kept. */
typedef enum
{
  TL_DWARF_LOW_PC,
  TL_DWARF_HIGH_PC,
  TL_DWARF_RANGE_LIST,
  TL_DWARF_CALL_FILE,
  TL_DWARF_CALL_LINE,
  TL_DWARF_ORIGIN,
  TL_DWARF_STMT_LIST,
  TL_DWARF_ADDR_BASE,
  TL_DWARF_RNGLISTS_BASE,
  TL_DWARF_RANGES_BASE,
  TL_DWARF_DWO_ID,
  TL_DWARF_N_SLOTS,
} TlDwarfSlot;

typedef struct
{
  guint16 forms[TL_DWARF_N_SLOTS + 1]; /* 0 where the attribute is absent */
  guint64 values[TL_DWARF_N_SLOTS + 1];
} TlDwarfEntry;

/* The shape that many entries share. */
typedef struct
{
  guint16 tag;
  guint8 has_children;
  guint8 has_code;
  gint32 size; /* or -1 when it varies */
  guint32 first_spec;
  guint32 n_specs;
} TlDwarfAbbrev;

/* A unit's abbreviations, parsed as far as they are needed. All zeros is ready for use. */
typedef struct
{
  const TlDwarfUnit *unit;
  const guint8 *start;
  TlCursor unread;
  guint sizes;
  GArray *by_code;
  GArray *specs;
} TlDwarfAbbrevs;

/* Takes the length that starts a unit or a line program, and returns what it measures. */
TlCursor tl_dwarf_take_sized (TlCursor *section, guint8 *offset_size);

/* Takes the next unit from @info. When its length is wrong, @info fails too. */
gboolean tl_dwarf_unit_take (TlDwarfUnit *self, const TlDwarfSections *sections, TlCursor *info);

/* Reads the root entry into @root, and the unit's bases from it. */
gboolean tl_dwarf_unit_read_root (TlDwarfUnit *self, TlDwarfAbbrevs *abbrevs, TlDwarfEntry *root);

static inline guint64
tl_dwarf_unit_tell (const TlDwarfUnit *self, const TlCursor *entries)
{
  return entries->at - self->sections->of[TL_DWARF_INFO].at;
}

void tl_dwarf_abbrevs_set_unit (TlDwarfAbbrevs *self, const TlDwarfUnit *unit);
void tl_dwarf_abbrevs_clear (TlDwarfAbbrevs *self);
const TlDwarfAbbrev *tl_dwarf_abbrevs_parse_until (TlDwarfAbbrevs *self, guint64 code);

/* Returns NULL for a code that is not defined. */
static inline const TlDwarfAbbrev *
tl_dwarf_abbrevs_find (TlDwarfAbbrevs *self, guint64 code)
{
  if (G_LIKELY (code < self->by_code->len && g_array_index (self->by_code, TlDwarfAbbrev, code).tag != 0))
    return &g_array_index (self->by_code, TlDwarfAbbrev, code);
  return tl_dwarf_abbrevs_parse_until (self, code);
}

/* Takes the attributes of an entry. */
void tl_dwarf_abbrevs_read (const TlDwarfAbbrevs *self, const TlDwarfAbbrev *abbrev, TlCursor *entries,
                            TlDwarfEntry *entry);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlDwarfAbbrevs, tl_dwarf_abbrevs_clear)

G_END_DECLS
