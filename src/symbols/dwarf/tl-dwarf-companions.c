#include "symbols/dwarf/tl-dwarf-companions.h"

#include <dwarf.h>

#include "base/system/tl-host.h"
#include "base/text/tl-text.h"
#include "symbols/tl-identity.h"

/* The columns of a package's index. */
enum
{
  PART_INFO = 1,
  PART_ABBREV = 3,
  PART_LINE = 4,
  PART_STR_OFFSETS = 6,
  PART_RNGLISTS = 8
};

void
tl_dwarf_companion_free (TlDwarfCompanion *self)
{
  g_clear_pointer (&self->libdwarf, tl_libdwarf_free);
  g_clear_pointer (&self->file, tl_elf_file_free);
  g_free (self);
}

/* Lists where a file recorded as @path may be: there, below or in a search folder, or beside the source. */
static GPtrArray *
list_places (const TlSymbolSource *source, const char *path)
{
  g_autofree char *real_path = tl_host_resolve (source->path);
  g_autofree char *beside = g_path_get_dirname (real_path);
  GPtrArray *places = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (places, g_build_filename (g_path_is_absolute (path) ? "/" : beside, path, NULL));
  g_ptr_array_add (places, g_build_filename (beside, tl_text_get_basename (path), NULL));
  for (guint i = 0; source->folders[i] != NULL; i++)
    {
      g_ptr_array_add (places, g_build_filename (source->folders[i], path, NULL));
      g_ptr_array_add (places, g_build_filename (source->folders[i], tl_text_get_basename (path), NULL));
    }
  return places;
}

static TlDwarfCompanion *
open_file (const char *path, gboolean is_split)
{
  g_autoptr (TlDwarfCompanion) self = g_new0 (TlDwarfCompanion, 1);

  self->sections.is_split = is_split;
  self->file = tl_elf_file_open (path, NULL);
  if (self->file == NULL
      || !tl_elf_file_load_sections (
          self->file, is_split ? tl_dwarf_split_section_names : tl_dwarf_section_names, self->sections.of,
          is_split ? TL_DWARF_N_SPLIT_SECTIONS : TL_DWARF_N_SECTIONS, NULL))
    return NULL;
  return g_steal_pointer (&self);
}

static void
note_missing (TlSymbolSource *source, const char *path)
{
  if (source->missing_file == NULL)
    source->missing_file = g_strdup (path);
}

TlDwarfCompanion *
tl_dwarf_open_alt (TlSymbolSource *source, const TlElfFile *file)
{
  TlCursor link = tl_elf_file_get_section (file, ".gnu_debugaltlink");
  const char *path = tl_cursor_string (&link);
  g_autofree char *build_id = tl_text_from_bytes_as_hex (link.at, tl_cursor_left (&link));
  g_autofree char *by_id = NULL;
  g_autoptr (GPtrArray) places = NULL;

  if (!tl_identity_is_valid (build_id))
    return NULL;
  by_id = tl_identity_dup_debug_path (build_id);
  places = list_places (source, path);
  g_ptr_array_extend_and_steal (places, list_places (source, by_id));

  for (guint i = 0; i < places->len; i++)
    {
      g_autoptr (TlDwarfCompanion) self = open_file (g_ptr_array_index (places, i), FALSE);

      if (self == NULL || g_strcmp0 (self->file->build_id, build_id) != 0)
        continue;

      /* A file that holds only strings has nothing else for libdwarf to accept it by. */
      if (!tl_cursor_more (&self->sections.of[TL_DWARF_INFO]))
        self->sections.of[TL_DWARF_INFO] = self->sections.of[TL_DWARF_ABBREV] = tl_cursor ("", 1);
      if ((self->libdwarf = tl_libdwarf_new (&self->sections, NULL, NULL)) != NULL)
        return g_steal_pointer (&self);
    }
  note_missing (source, path);
  source->missing_identity = g_steal_pointer (&build_id);
  return NULL;
}

TlDwarfCompanion *
tl_dwarf_open_package (TlSymbolSource *source)
{
  g_autofree char *name = g_path_get_basename (source->path);
  g_autofree char *package = NULL;
  g_autoptr (GPtrArray) places = NULL;
  TlDwarfCompanion *self = NULL;

  if (g_str_has_suffix (name, ".debug"))
    *strrchr (name, '.') = '\0';
  package = g_strconcat (name, ".dwp", NULL);
  places = list_places (source, package);
  g_ptr_array_add (places, g_strconcat (source->path, ".dwp", NULL));

  for (guint i = 0; i < places->len && self == NULL; i++)
    self = open_file (g_ptr_array_index (places, i), TRUE);
  return self;
}

static guint64
get_number (TlCursor table, guint64 index, gsize size)
{
  table = tl_cursor_from (table, index * size);
  return tl_cursor_uint (&table, size);
}

/* Presents one unit's part of each section as a .dwo file of its own. */
static TlDwarfCompanion *
slice_package (const TlDwarfCompanion *package, guint64 id)
{
  static const guint parts[TL_DWARF_N_SPLIT_SECTIONS] = {
    [TL_DWARF_INFO] = PART_INFO,         [TL_DWARF_ABBREV] = PART_ABBREV,
    [TL_DWARF_LINE] = PART_LINE,         [TL_DWARF_STR_OFFSETS] = PART_STR_OFFSETS,
    [TL_DWARF_RNGLISTS] = PART_RNGLISTS,
  };
  TlCursor index = tl_cursor_from (tl_elf_file_get_section (package->file, ".debug_cu_index"), 4);
  guint64 n_columns = tl_cursor_u32 (&index), n_units = tl_cursor_u32 (&index),
          n_slots = tl_cursor_u32 (&index);
  TlCursor ids = tl_cursor_split (&index, n_slots * 8), rows = tl_cursor_split (&index, n_slots * 4);
  TlCursor offsets = tl_cursor_split (&index, (n_units + 1) * n_columns * 4);
  guint64 slot = id & (n_slots - 1), row;
  TlDwarfCompanion *self;

  for (guint64 i = 0;
       !index.failed && i < n_slots && get_number (ids, slot, 8) != id && get_number (rows, slot, 4) != 0;
       i++)
    slot = (slot + (id >> 32 | 1)) & (n_slots - 1);
  row = get_number (rows, slot, 4);
  if (index.failed || row == 0 || get_number (ids, slot, 8) != id)
    return NULL;

  self = g_new0 (TlDwarfCompanion, 1);
  self->sections = package->sections;
  for (guint64 column = 0; column < MIN (n_columns, PART_RNGLISTS); column++)
    for (guint i = 0; i < TL_DWARF_N_SPLIT_SECTIONS; i++)
      if (parts[i] != 0 && parts[i] == get_number (offsets, column, 4))
        self->sections.of[i] =
            tl_cursor_slice (package->sections.of[i], get_number (offsets, row * n_columns + column, 4),
                             get_number (index, (row - 1) * n_columns + column, 4));
  return self;
}

/* Finds the skeleton's unit among the sections, and lends it the skeleton's tables. */
static gboolean
join (TlDwarfCompanion *self, const TlDwarfUnit *skeleton)
{
  g_auto (TlDwarfAbbrevs) abbrevs = { 0 };
  TlDwarfUnit *unit = &self->unit;
  TlDwarfEntry root;

  for (TlCursor info = self->sections.of[TL_DWARF_INFO]; tl_cursor_more (&info);)
    {
      if (!tl_dwarf_unit_take (unit, &self->sections, &info) || unit->holds_types
          || !tl_dwarf_unit_read_root (unit, &abbrevs, &root) || unit->id != skeleton->id)
        continue;

      unit->addresses = skeleton->addresses;
      unit->base_address = skeleton->base_address;
      if (unit->version >= 5)
        unit->range_index_base = unit->offset_size == 8 ? 20 : 12;
      else
        unit->range_lists = tl_cursor_from (skeleton->range_lists, skeleton->split_ranges_base);
      return (self->libdwarf = tl_libdwarf_new (&self->sections, NULL, NULL)) != NULL;
    }
  return FALSE;
}

TlDwarfCompanion *
tl_dwarf_open_split (TlSymbolSource *source, const TlDwarfUnit *skeleton, TlLibdwarf *libdwarf,
                     const TlDwarfCompanion *package)
{
  const char *name =
      tl_libdwarf_get_unit_string (libdwarf, skeleton->version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
  const char *folder = tl_libdwarf_get_unit_string (libdwarf, DW_AT_comp_dir);
  g_autoptr (TlDwarfCompanion) packaged = package != NULL ? slice_package (package, skeleton->id) : NULL;
  g_autoptr (GPtrArray) places = NULL;

  if (packaged != NULL && join (packaged, skeleton))
    return g_steal_pointer (&packaged);
  if (name == NULL)
    return NULL;

  places = list_places (source, name);
  if (folder != NULL)
    g_ptr_array_add (places, g_build_filename (folder, name, NULL));
  for (guint i = 0; i < places->len; i++)
    {
      g_autoptr (TlDwarfCompanion) self = open_file (g_ptr_array_index (places, i), TRUE);

      if (self != NULL && join (self, skeleton))
        return g_steal_pointer (&self);
    }
  note_missing (source, name);
  return NULL;
}
