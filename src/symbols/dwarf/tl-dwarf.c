#include "symbols/dwarf/tl-dwarf.h"

#include <glib/gi18n.h>

#include "base/tl-sort.h"
#include "symbols/dwarf/tl-dwarf-companions.h"
#include "symbols/dwarf/tl-dwarf-hits.h"
#include "symbols/dwarf/tl-dwarf-ranges.h"

#define NO_UNIT G_MAXUINT64

typedef struct
{
  guint64 start;
  guint64 end;
  guint unit;
} UnitRange;

struct _TlDwarf
{
  TlSymbolSource *source;
  guint64 code_start;
  TlDwarfSections sections;
  TlDwarfAbbrevs abbrevs;
  TlLibdwarf *libdwarf;
  TlDwarfCompanion *alt;
  TlDwarfCompanion *package;
  GArray *units;  /* TlDwarfUnit */
  GArray *ranges; /* UnitRange, by unit */
};

/* Turns the hits of one unit into answers, asking libdwarf once for each name and file. */
typedef struct
{
  TlAnswers *answers;
  const TlDwarfHits *hits;
  TlLibdwarf *lines;
  TlLibdwarf *entries;
  TlIdMap files;
  TlIdMap names;
} Describer;

/* The ranges come from the units themselves: .debug_aranges is often missing or partial. */
static gboolean
index_unit (TlDwarf *self, TlCursor *info)
{
  guint n_ranges = self->ranges->len;
  TlDwarfRanges ranges;
  TlDwarfEntry root;
  TlDwarfUnit unit;

  if (!tl_dwarf_unit_take (&unit, &self->sections, info))
    return FALSE;
  if (unit.holds_types)
    return TRUE;
  if (!tl_dwarf_unit_read_root (&unit, &self->abbrevs, &root))
    return FALSE;

  for (ranges = tl_dwarf_entry_list_ranges (&root, &unit); tl_dwarf_ranges_next (&ranges);)
    if (ranges.start >= self->code_start && ranges.start < ranges.end)
      g_array_append_vals (self->ranges, &(UnitRange){ ranges.start, ranges.end, self->units->len }, 1);
  if (self->ranges->len > n_ranges)
    g_array_append_val (self->units, unit);
  return !ranges.list.failed;
}

TlDwarf *
tl_dwarf_new (TlSymbolSource *source, TlElfFile *file, GError **error)
{
  g_autoptr (TlDwarf) self = g_new0 (TlDwarf, 1);
  gboolean has_skeletons = FALSE;

  self->source = source;
  self->code_start = file->code_start != G_MAXUINT64 ? file->code_start : 1;
  self->units = g_array_new (FALSE, FALSE, sizeof (TlDwarfUnit));
  self->ranges = g_array_new (FALSE, FALSE, sizeof (UnitRange));
  if (!tl_elf_file_load_sections (file, tl_dwarf_section_names, self->sections.of, TL_DWARF_N_SECTIONS,
                                  error))
    return NULL;

  for (TlCursor info = self->sections.of[TL_DWARF_INFO]; tl_cursor_more (&info);)
    source->n_damaged += !index_unit (self, &info);
  if (self->units->len == 0 && source->n_damaged > 0)
    {
      tl_symbol_source_refuse (error, _ ("its DWARF is damaged"));
      return NULL;
    }

  for (guint i = 0; i < self->units->len; i++)
    has_skeletons |= g_array_index (self->units, TlDwarfUnit, i).is_skeleton;
  self->package = has_skeletons ? tl_dwarf_open_package (source) : NULL;
  self->alt = tl_dwarf_open_alt (source, file);
  self->libdwarf = tl_libdwarf_new (&self->sections, self->alt != NULL ? self->alt->libdwarf : NULL, error);
  return self->libdwarf != NULL ? g_steal_pointer (&self) : NULL;
}

void
tl_dwarf_free (TlDwarf *self)
{
  g_clear_pointer (&self->libdwarf, tl_libdwarf_free);
  g_clear_pointer (&self->alt, tl_dwarf_companion_free);
  g_clear_pointer (&self->package, tl_dwarf_companion_free);
  tl_dwarf_abbrevs_clear (&self->abbrevs);
  g_array_unref (self->units);
  g_array_unref (self->ranges);
  g_free (self);
}

/* The maps hold each string's id plus one, since an unknown string's id is 0. */
static guint32
remember (Describer *self, TlIdMap *map, guint64 key, const char *text)
{
  guint32 id = tl_answers_intern (self->answers, text);

  tl_id_map_insert (map, key, id + 1);
  return id;
}

static guint32
describe_file (Describer *self, guint32 number)
{
  guint32 known = tl_id_map_lookup (&self->files, number);

  return known != 0 ? known - 1
                    : remember (self, &self->files, number,
                                tl_libdwarf_get_file (self->lines, number - self->hits->first_file));
}

static guint32
describe_function (Describer *self, guint64 entry)
{
  guint32 known = tl_id_map_lookup (&self->names, entry);

  return known != 0
             ? known - 1
             : remember (self, &self->names, entry, tl_libdwarf_get_function_name (self->entries, entry));
}

static void
describe (Describer *self, const TlDwarfHit *hit, guint index)
{
  TlAnswerFrame frame = { 0, hit->has_line ? describe_file (self, hit->file) : 0, hit->line };

  if (hit->scope == 0 && hit->has_line)
    tl_answers_add (self->answers, index, frame);

  for (guint32 id = hit->scope; id != 0;)
    {
      const TlDwarfScope *scope = &g_array_index (self->hits->scopes, TlDwarfScope, id);

      frame.function = describe_function (self, scope->entry);
      tl_answers_add (self->answers, index, frame);
      if ((id = scope->caller) != 0)
        frame = (TlAnswerFrame){ 0, describe_file (self, scope->call_file), scope->call_line };
    }
}

static void
look_up_in_unit (TlDwarf *self, const TlSortItem *wanted, guint n_wanted, TlAnswers *answers)
{
  const TlDwarfUnit *unit = &g_array_index (self->units, TlDwarfUnit, wanted->key);
  g_autofree guint64 *addresses = g_new (guint64, n_wanted);
  g_autofree TlDwarfHit *found = g_new0 (TlDwarfHit, n_wanted);
  g_autoptr (GArray) scopes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (TlDwarfScope)), 1);
  g_autoptr (TlDwarfCompanion) split = NULL;
  g_auto (TlDwarfAbbrevs) split_abbrevs = { 0 };
  TlDwarfHits hits = { addresses, found, n_wanted, self->code_start, scopes };
  Describer describer = { answers, &hits, self->libdwarf, self->libdwarf };
  gboolean is_intact;

  for (guint i = 0; i < n_wanted; i++)
    addresses[i] = answers->addresses[wanted[i].row];

  tl_libdwarf_enter_unit (self->libdwarf, unit);
  if (unit->is_skeleton
      && (split = tl_dwarf_open_split (self->source, unit, self->libdwarf, self->package)) != NULL)
    {
      tl_libdwarf_enter_unit (describer.entries = split->libdwarf, &split->unit);
      is_intact = tl_dwarf_find_scopes (&split->unit, &split_abbrevs, &hits);
    }
  else
    is_intact = tl_dwarf_find_scopes (unit, &self->abbrevs, &hits);
  is_intact &= tl_dwarf_find_lines (unit, &hits);

  /* What precedes the damage may be as wrong as what follows. The symbol table is safer. */
  self->source->n_damaged += !is_intact;
  for (guint i = 0; i < n_wanted && is_intact; i++)
    describe (&describer, &found[i], wanted[i].row);

  tl_id_map_clear (&describer.files);
  tl_id_map_clear (&describer.names);
}

void
tl_dwarf_look_up (TlDwarf *self, TlAnswers *answers)
{
  guint n_addresses = answers->n_addresses;
  g_autofree TlSortItem *by_unit = g_new (TlSortItem, n_addresses);

  for (guint i = 0; i < n_addresses; i++)
    by_unit[i] = (TlSortItem){ NO_UNIT, i };

  /* Where the linker has folded the code of several units, the first stands. */
  for (guint r = self->ranges->len; r-- > 0;)
    {
      const UnitRange *range = &g_array_index (self->ranges, UnitRange, r);

      for (guint i = tl_count_addresses_below (answers->addresses, n_addresses, range->start);
           i < n_addresses && answers->addresses[i] < range->end; i++)
        by_unit[i].key = tl_answers_has (answers, i) ? NO_UNIT : range->unit;
    }
  tl_sort (by_unit, n_addresses);

  for (guint first = 0, end = 0; first < n_addresses && by_unit[first].key != NO_UNIT; first = end)
    {
      while (end < n_addresses && by_unit[end].key == by_unit[first].key)
        end++;
      look_up_in_unit (self, by_unit + first, end - first, answers);
    }
}
