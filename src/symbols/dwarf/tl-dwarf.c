#include "symbols/dwarf/tl-dwarf.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/text/tl-text.h"
#include "symbols/dwarf/tl-dwarf-companions.h"
#include "symbols/dwarf/tl-dwarf-hits.h"
#include "symbols/dwarf/tl-dwarf-names.h"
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
  TlDwarfNames *names;
  TlDwarfCompanion *alt;
  TlDwarfCompanion *package;
  GArray *units;  /* TlDwarfUnit */
  GArray *ranges; /* UnitRange, by unit */
};

/* Turns the hits of one unit into answers, asking libdwarf once for each name and file. */
typedef struct
{
  TlLookUps *look_ups;
  const TlDwarfHits *hits;
  TlLibdwarf *lines;
  TlLibdwarf *entries;
  TlDwarfNames *names;
  GPtrArray *checksums;
  GArray *known; /* TlLookUpFrame, each with the parts of one file or one function */
  TlIdMap files; /* these two lead to an index of `known` plus one */
  TlIdMap functions;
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
tl_dwarf_new_for_elf (TlSymbolSource *source, TlElfFile *file, GError **error)
{
  TlDwarfSections sections = { 0 };

  if (!tl_elf_file_load_sections (file, tl_dwarf_section_names, sections.of, TL_DWARF_N_SECTIONS, error))
    return NULL;
  return tl_dwarf_new (source, &sections, file->code_start != G_MAXUINT64 ? file->code_start : 1, file,
                       error);
}

TlDwarf *
tl_dwarf_new (TlSymbolSource *source, const TlDwarfSections *sections, guint64 code_start,
              const TlElfFile *file, GError **error)
{
  g_autoptr (TlDwarf) self = g_new0 (TlDwarf, 1);
  gboolean has_skeletons = FALSE;

  self->source = source;
  self->code_start = code_start;
  self->sections = *sections;
  self->units = g_array_new (FALSE, FALSE, sizeof (TlDwarfUnit));
  self->ranges = g_array_new (FALSE, FALSE, sizeof (UnitRange));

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
  self->alt = file != NULL ? tl_dwarf_open_alt (source, file) : NULL;
  self->libdwarf = tl_libdwarf_new (&self->sections, self->alt != NULL ? self->alt->libdwarf : NULL, error);
  if (self->libdwarf == NULL)
    return NULL;
  self->names = tl_dwarf_names_new (self->libdwarf);
  return g_steal_pointer (&self);
}

void
tl_dwarf_free (TlDwarf *self)
{
  g_clear_pointer (&self->names, tl_dwarf_names_free);
  g_clear_pointer (&self->libdwarf, tl_libdwarf_free);
  g_clear_pointer (&self->alt, tl_dwarf_companion_free);
  g_clear_pointer (&self->package, tl_dwarf_companion_free);
  tl_dwarf_abbrevs_clear (&self->abbrevs);
  g_array_unref (self->units);
  g_array_unref (self->ranges);
  g_free (self);
}

static TlLookUpFrame
read_file (Describer *self, guint64 number)
{
  guint32 index = number - self->hits->first_file;
  const guint8 *sum = index < self->checksums->len ? self->checksums->pdata[index] : NULL;
  g_autofree char *checksum = sum != NULL ? tl_text_from_bytes_as_hex (sum, TL_DWARF_MD5_SIZE) : NULL;

  return (TlLookUpFrame){ .file =
                              tl_look_ups_intern (self->look_ups, tl_libdwarf_get_file (self->lines, index)),
                          .checksum = tl_look_ups_intern (self->look_ups, checksum) };
}

static TlLookUpFrame
read_function (Describer *self, guint64 entry)
{
  g_auto (TlDwarfFunction) function = { 0 };

  if (self->look_ups->keeps_linker_names)
    {
      const char *name = tl_libdwarf_get_linkage_name (self->entries, entry);

      function.name =
          g_strdup (name != NULL ? name : tl_libdwarf_read_declaration (self->entries, entry).name);
    }
  else
    function =
        tl_dwarf_names_describe (self->names, entry, self->lines != self->entries ? self->lines : NULL);
  return (TlLookUpFrame){ .function = tl_look_ups_intern (self->look_ups, function.name),
                          .declaration_line = function.line,
                          .declaration_file = tl_look_ups_intern (self->look_ups, function.file) };
}

static TlLookUpFrame
recall (Describer *self, TlIdMap *map, guint64 key, TlLookUpFrame (*read) (Describer *self, guint64 key))
{
  guint32 number = tl_id_map_lookup (map, key);

  if (number == 0)
    {
      TlLookUpFrame part = read (self, key);

      number = g_array_append_val (self->known, part)->len;
      tl_id_map_insert (map, key, number);
    }
  return g_array_index (self->known, TlLookUpFrame, number - 1);
}

/* @scope may be NULL, and @file too if the place is unknown. */
static void
add_frame (Describer *self, guint index, const TlDwarfScope *scope, const guint32 *file, guint32 line)
{
  TlLookUpFrame frame =
      scope != NULL ? recall (self, &self->functions, scope->entry, read_function) : (TlLookUpFrame){ 0 };
  TlLookUpFrame place = file != NULL ? recall (self, &self->files, *file, read_file) : (TlLookUpFrame){ 0 };

  frame.file = place.file;
  frame.checksum = place.checksum;
  frame.line = line;
  tl_look_ups_add (self->look_ups, index, frame);
}

static void
describe (Describer *self, const TlDwarfHit *hit, guint index)
{
  const TlDwarfScope *scopes = (const TlDwarfScope *) self->hits->scopes->data;

  if (hit->scope != 0 || hit->has_line)
    add_frame (self, index, hit->scope != 0 ? &scopes[hit->scope] : NULL, hit->has_line ? &hit->file : NULL,
               hit->line);
  for (const TlDwarfScope *callee = &scopes[hit->scope]; callee->caller != 0;
       callee = &scopes[callee->caller])
    add_frame (self, index, &scopes[callee->caller], &callee->call_file, callee->call_line);
}

static void
look_up_in_unit (TlDwarf *self, const TlSortItem *wanted, guint n_wanted, TlLookUps *look_ups)
{
  const TlDwarfUnit *unit = &g_array_index (self->units, TlDwarfUnit, wanted->key);
  g_autofree guint64 *addresses = g_new (guint64, n_wanted);
  g_autofree TlDwarfHit *found = g_new0 (TlDwarfHit, n_wanted);
  g_autoptr (GArray) scopes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (TlDwarfScope)), 1);
  g_autoptr (TlDwarfCompanion) split = NULL;
  g_auto (TlDwarfAbbrevs) split_abbrevs = { 0 };
  TlDwarfHits hits = { addresses, found, n_wanted, self->code_start, scopes };
  g_autoptr (TlDwarfNames) split_names = NULL;
  g_autoptr (GPtrArray) checksums = tl_dwarf_list_checksums (unit);
  g_autoptr (GArray) known = g_array_new (FALSE, FALSE, sizeof (TlLookUpFrame));
  Describer describer = { look_ups, &hits, self->libdwarf, self->libdwarf, self->names, checksums, known };
  gboolean is_intact;

  for (guint i = 0; i < n_wanted; i++)
    addresses[i] = look_ups->addresses[wanted[i].row];

  tl_libdwarf_enter_unit (self->libdwarf, unit);
  if (unit->is_skeleton
      && (split = tl_dwarf_open_split (self->source, unit, self->libdwarf, self->package)) != NULL)
    {
      tl_libdwarf_enter_unit (describer.entries = split->libdwarf, &split->unit);
      describer.names = split_names = tl_dwarf_names_new (split->libdwarf);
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
  tl_id_map_clear (&describer.functions);
}

void
tl_dwarf_look_up (TlDwarf *self, TlLookUps *look_ups)
{
  guint n_addresses = look_ups->n_addresses;
  g_autofree TlSortItem *by_unit = g_new (TlSortItem, n_addresses);

  for (guint i = 0; i < n_addresses; i++)
    by_unit[i] = (TlSortItem){ NO_UNIT, i };

  /* Where the linker has folded the code of several units, the first stands. */
  for (guint r = self->ranges->len; r-- > 0;)
    {
      const UnitRange *range = &g_array_index (self->ranges, UnitRange, r);

      for (guint i = tl_count_addresses_below (look_ups->addresses, n_addresses, range->start);
           i < n_addresses && look_ups->addresses[i] < range->end; i++)
        by_unit[i].key = tl_look_ups_has (look_ups, i) ? NO_UNIT : range->unit;
    }
  tl_sort (by_unit, n_addresses);

  for (guint first = 0, end = 0; first < n_addresses && by_unit[first].key != NO_UNIT; first = end)
    {
      while (end < n_addresses && by_unit[end].key == by_unit[first].key)
        end++;
      look_up_in_unit (self, by_unit + first, end - first, look_ups);
    }
}
