#include "symbols/dwarf/tl-libdwarf.h"

#include <dwarf.h>
#include <glib/gi18n.h>
#include <libdwarf.h>

#include "symbols/dwarf/tl-dwarf-hits.h"
#include "symbols/tl-symbol-source.h"

/* A definition points to an abstract instance, and that to a declaration. */
#define MAX_HOPS 8

/* Older headers lack these. */
#define LANG_C_PLUS_PLUS_17 0x2a
#define LANG_C_PLUS_PLUS_20 0x2b

#ifdef DW_LIBDWARF_VERSION_MAJOR
typedef Dwarf_Obj_Access_Interface_a Access;
typedef Dwarf_Obj_Access_Methods_a AccessMethods;
typedef Dwarf_Obj_Access_Section_a SectionInfo;
typedef Dwarf_Unsigned SectionIndex;
typedef Dwarf_Small ByteOrder;
#define SECTION_INFO(name_, size_) ((SectionInfo){ .as_name = (name_), .as_size = (size_) })
#define METHOD(name) .om_##name
#define LITTLE_ENDIAN_ORDER DW_END_little
#define finish(debug) dwarf_object_finish (debug)
#else
typedef Dwarf_Obj_Access_Interface Access;
typedef Dwarf_Obj_Access_Methods AccessMethods;
typedef Dwarf_Obj_Access_Section SectionInfo;
typedef Dwarf_Half SectionIndex;
typedef Dwarf_Endianness ByteOrder;
#define SECTION_INFO(name_, size_) ((SectionInfo){ .name = (name_), .size = (size_) })
#define METHOD(name) .name
#define LITTLE_ENDIAN_ORDER DW_OBJECT_LSB
#define finish(debug) dwarf_object_finish (debug, NULL)
#endif

struct _TlLibdwarf
{
  const TlDwarfSections *sections;
  TlLibdwarf *alt;
  Access access;
  Dwarf_Debug debug;
  Dwarf_Error error;

  const TlDwarfUnit *unit;
  guint64 language;  /* of the unit, or 0 until it is read */
  guint64 next_unit; /* where libdwarf's walk over the units stands */
  char **files;
  Dwarf_Signed n_files; /* negative until they are listed */
};

/* libdwarf's section 0 must be empty. It is not shown the range lists, which it would index at once. */
static TlCursor
get_section (TlLibdwarf *self, SectionIndex index)
{
  return index == 0 || index - 1 == TL_DWARF_RNGLISTS ? tl_cursor (NULL, 0) : self->sections->of[index - 1];
}

static int
get_section_info (void *object, SectionIndex index, SectionInfo *info, int *error)
{
  TlLibdwarf *self = object;
  TlCursor section = get_section (self, index);
  const char *name = "";

  if (tl_cursor_more (&section) && self->sections->is_split)
    name = tl_dwarf_split_section_names[index - 1];
  else if (tl_cursor_more (&section))
    name = tl_dwarf_section_names[index - 1];
  *info = SECTION_INFO (name, tl_cursor_left (&section));
  return DW_DLV_OK;
}

static int
load_section (void *object, SectionIndex index, Dwarf_Small **data, int *error)
{
  TlCursor section = get_section (object, index);

  *data = (Dwarf_Small *) section.at;
  return tl_cursor_more (&section) ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

static Dwarf_Unsigned
get_section_count (void *object)
{
  return 1 + (((TlLibdwarf *) object)->sections->is_split ? TL_DWARF_N_SPLIT_SECTIONS : TL_DWARF_N_SECTIONS);
}

static ByteOrder
get_byte_order (void *object)
{
  return LITTLE_ENDIAN_ORDER;
}

/* Each unit states its own sizes, so these two are only defaults. */
static Dwarf_Small
get_length_size (void *object)
{
  return 4;
}

static Dwarf_Small
get_pointer_size (void *object)
{
  return 8;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR
static Dwarf_Unsigned
get_file_size (void *object)
{
  return G_MAXINT64;
}
#endif

static const AccessMethods methods = {
  METHOD (get_section_info) = get_section_info,   METHOD (get_byte_order) = get_byte_order,
  METHOD (get_length_size) = get_length_size,     METHOD (get_pointer_size) = get_pointer_size,
  METHOD (get_section_count) = get_section_count, METHOD (load_section) = load_section,
#ifdef DW_LIBDWARF_VERSION_MAJOR
  METHOD (get_filesize) = get_file_size,
#endif
};

/* Without a handler, libdwarf aborts on errors. Every call's result is checked instead. */
static void
drop_error (Dwarf_Error error, Dwarf_Ptr object)
{
  TlLibdwarf *self = object;

  if (self->debug != NULL)
    dwarf_dealloc_error (self->debug, error);
}

/* Takes the result of a call that was given &self->error. NULL is documented as allowed there, but the 2021
 * API reads through it on some damage. */
static gboolean
succeeded (TlLibdwarf *self, int result)
{
  if (result == DW_DLV_ERROR && self->error != NULL)
    drop_error (self->error, self);
  self->error = NULL;
  return result == DW_DLV_OK;
}

TlLibdwarf *
tl_libdwarf_new (const TlDwarfSections *sections, TlLibdwarf *alt, GError **error)
{
  g_autoptr (TlLibdwarf) self = g_new0 (TlLibdwarf, 1);

  *self = (TlLibdwarf){ sections, alt, { self, &methods }, .n_files = -1 };

  /* Tracking every allocation takes half of libdwarf's time. */
  dwarf_set_de_alloc_flag (0);
  if (dwarf_object_init_b (&self->access, drop_error, self, DW_GROUPNUMBER_ANY, &self->debug, NULL)
      != DW_DLV_OK)
    {
      tl_symbol_source_refuse (error, _ ("its DWARF sections are damaged"));
      return NULL;
    }
  if (alt != NULL)
    dwarf_set_tied_dbg (self->debug, alt->debug, NULL);
  return g_steal_pointer (&self);
}

/* Old versions join a relative compilation folder to itself. Names must not depend on the version. */
static const char *
skip_doubled_folder (const char *path)
{
  const char *second = g_str_has_prefix (path, "./") ? strstr (path, "/./") : NULL;

  return second != NULL && strncmp (path, second + 1, second + 1 - path) == 0 ? second + 1 : path;
}

static void
free_files (TlLibdwarf *self, char **files, Dwarf_Signed n_files)
{
  for (Dwarf_Signed i = 0; i < n_files; i++)
    dwarf_dealloc (self->debug, files[i], DW_DLA_STRING);
  if (n_files > 0)
    dwarf_dealloc (self->debug, files, DW_DLA_LIST);
}

static void
forget_files (TlLibdwarf *self)
{
  free_files (self, self->files, self->n_files);
  self->n_files = -1;
}

void
tl_libdwarf_free (TlLibdwarf *self)
{
  forget_files (self);
  if (self->debug != NULL)
    finish (self->debug);
  g_free (self);
}

static gboolean
step_unit (TlLibdwarf *self)
{
  Dwarf_Unsigned next = 0;
  int result = dwarf_next_cu_header_d (self->debug, TRUE, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                       &next, NULL, &self->error);

  /* Past the last unit, the walk starts again. */
  if (result != DW_DLV_ERROR)
    self->next_unit = result == DW_DLV_OK ? next : 0;
  return succeeded (self, result);
}

/* libdwarf finds an entry's unit by searching a list from where its walk stands. */
void
tl_libdwarf_enter_unit (TlLibdwarf *self, const TlDwarfUnit *unit)
{
  forget_files (self);
  self->unit = unit;
  self->language = 0;
  while (self->next_unit > unit->offset && step_unit (self))
    continue;
  while (self->next_unit <= unit->offset && step_unit (self))
    continue;
}

static Dwarf_Die
find_entry (TlLibdwarf *self, guint64 offset)
{
  Dwarf_Die entry = NULL;

  return self != NULL && succeeded (self, dwarf_offdie_b (self->debug, offset, TRUE, &entry, &self->error))
             ? entry
             : NULL;
}

/* The 2021 API misplaces a split unit's table of string offsets. */
static const char *
get_split_string (TlLibdwarf *self, guint64 index)
{
  guint size = self->unit->offset_size;
  TlCursor slot = tl_cursor_from (self->sections->of[TL_DWARF_STR_OFFSETS],
                                  (index + (self->unit->version >= 5 ? 2 : 0)) * size);
  TlCursor text = tl_cursor_from (self->sections->of[TL_DWARF_STR], tl_cursor_uint (&slot, size));

  return slot.failed ? NULL : tl_cursor_string (&text);
}

static const char *
get_string (TlLibdwarf *self, Dwarf_Die entry, Dwarf_Half name)
{
  Dwarf_Attribute attribute;
  Dwarf_Unsigned index;
  const char *text = NULL;

  if (!succeeded (self, dwarf_attr (entry, name, &attribute, &self->error)))
    return NULL;
  if (self->sections->is_split
      && succeeded (self, dwarf_get_debug_str_index (attribute, &index, &self->error)))
    text = get_split_string (self, index);
  else if (!succeeded (self, dwarf_formstring (attribute, (char **) &text, &self->error)))
    text = NULL;
  dwarf_dealloc_attribute (attribute);
  return text;
}

static guint64
get_reference (TlLibdwarf *self, Dwarf_Die entry, Dwarf_Half name)
{
  Dwarf_Attribute attribute;
  Dwarf_Half form = 0;
  Dwarf_Off offset = 0;

  if (!succeeded (self, dwarf_attr (entry, name, &attribute, &self->error)))
    return 0;
  if (!succeeded (self, dwarf_whatform (attribute, &form, &self->error)) || form == DW_FORM_ref_sig8
      || !succeeded (self, dwarf_global_formref (attribute, &offset, &self->error)))
    offset = 0;
  dwarf_dealloc_attribute (attribute);
  return form == DW_FORM_GNU_ref_alt || form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8
             ? offset | TL_DWARF_IN_ALT
             : offset;
}

static gboolean
get_number (TlLibdwarf *self, Dwarf_Die entry, Dwarf_Half name, guint64 *number)
{
  Dwarf_Attribute attribute;
  Dwarf_Unsigned value = 0;
  Dwarf_Signed constant = 0;
  Dwarf_Bool flag = FALSE;
  Dwarf_Half form = 0;
  gboolean is_read;

  if (!succeeded (self, dwarf_attr (entry, name, &attribute, &self->error)))
    return FALSE;
  /* GCC puts a file's number in the abbreviation, which libdwarf gives only as a signed value. */
  if (name == DW_AT_external)
    is_read = succeeded (self, dwarf_formflag (attribute, &flag, &self->error));
  else if (succeeded (self, dwarf_whatform (attribute, &form, &self->error))
           && form == DW_FORM_implicit_const)
    is_read = succeeded (self, dwarf_formsdata (attribute, &constant, &self->error));
  else
    is_read = succeeded (self, dwarf_formudata (attribute, &value, &self->error));
  dwarf_dealloc_attribute (attribute);
  *number = flag ? 1 : constant != 0 ? (guint64) constant : value;
  return is_read;
}

/* The one that holds @entry. It is NULL if that is a shared file that was not found. */
static TlLibdwarf *
get_holder (TlLibdwarf *self, guint64 entry)
{
  return entry & TL_DWARF_IN_ALT ? self->alt : self;
}

static guint64
get_next (TlLibdwarf *holder, Dwarf_Die found, guint64 entry)
{
  guint64 next = get_reference (holder, found, DW_AT_specification);

  if (next == 0)
    next = get_reference (holder, found, DW_AT_abstract_origin);
  return next != 0 ? next | (entry & TL_DWARF_IN_ALT) : 0;
}

const char *
tl_libdwarf_get_linkage_name (TlLibdwarf *self, guint64 entry)
{
  const char *name = NULL;

  for (guint hops = 0; entry != 0 && name == NULL && hops < MAX_HOPS; hops++)
    {
      TlLibdwarf *holder = get_holder (self, entry);
      Dwarf_Die found = find_entry (holder, entry & ~TL_DWARF_IN_ALT);

      if (found == NULL)
        break;
      if ((name = get_string (holder, found, DW_AT_linkage_name)) == NULL
          && (name = get_string (holder, found, DW_AT_MIPS_linkage_name)) == NULL)
        entry = get_next (holder, found, entry);
      dwarf_dealloc_die (found);
    }
  return name;
}

TlDwarfDeclaration
tl_libdwarf_read_declaration (TlLibdwarf *self, guint64 entry)
{
  TlDwarfDeclaration declaration = { .entry = entry };

  for (guint hops = 0; entry != 0 && hops < MAX_HOPS; hops++)
    {
      TlLibdwarf *holder = get_holder (self, entry);
      Dwarf_Die found = find_entry (holder, entry & ~TL_DWARF_IN_ALT);
      guint64 number;

      if (found == NULL)
        break;
      declaration.entry = entry;
      if (declaration.name == NULL)
        declaration.name = get_string (holder, found, DW_AT_name);
      declaration.is_external |= get_number (holder, found, DW_AT_external, &number) && number != 0;
      /* The last place stands, since all instances of a function refer to that entry. */
      if (get_number (holder, found, DW_AT_decl_file, &declaration.file))
        declaration.file_entry = entry;
      if (get_number (holder, found, DW_AT_decl_line, &number))
        declaration.line = number;
      entry = get_next (holder, found, entry);
      dwarf_dealloc_die (found);
    }
  return declaration;
}

const TlDwarfSections *
tl_libdwarf_get_sections (const TlLibdwarf *self, guint64 entry)
{
  const TlLibdwarf *holder = get_holder ((TlLibdwarf *) self, entry);

  return holder != NULL ? holder->sections : NULL;
}

gboolean
tl_libdwarf_is_in_current_unit (const TlLibdwarf *self, guint64 entry)
{
  return entry >= self->unit->offset
         && entry < tl_dwarf_unit_tell (self->unit, &self->unit->entries)
                        + tl_cursor_left (&self->unit->entries);
}

gboolean
tl_libdwarf_find_unit (TlLibdwarf *self, guint64 entry, guint64 *offset)
{
  TlLibdwarf *holder = get_holder (self, entry);
  Dwarf_Off start = 0, length;
  Dwarf_Die found;
  gboolean is_found;

  *offset = self->unit->offset;
  if (tl_libdwarf_is_in_current_unit (self, entry))
    return TRUE;
  found = find_entry (holder, entry & ~TL_DWARF_IN_ALT);
  is_found =
      found != NULL && succeeded (holder, dwarf_die_CU_offset_range (found, &start, &length, &holder->error));
  g_clear_pointer (&found, dwarf_dealloc_die);
  *offset = start | (entry & TL_DWARF_IN_ALT);
  return is_found;
}

GStrv
tl_libdwarf_dup_files (TlLibdwarf *self, guint64 root)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  TlLibdwarf *holder = get_holder (self, root);
  Dwarf_Die found = find_entry (holder, root & ~TL_DWARF_IN_ALT);
  Dwarf_Signed n_files;
  char **files;

  if (found != NULL && succeeded (holder, dwarf_srcfiles (found, &files, &n_files, &holder->error)))
    {
      for (Dwarf_Signed i = 0; i < n_files; i++)
        g_strv_builder_add (list, skip_doubled_folder (files[i]));
      free_files (holder, files, n_files);
    }
  g_clear_pointer (&found, dwarf_dealloc_die);
  return g_strv_builder_end (list);
}

static Dwarf_Die
find_root (TlLibdwarf *self)
{
  return find_entry (self, tl_dwarf_unit_tell (self->unit, &self->unit->entries));
}

const char *
tl_libdwarf_get_unit_string (TlLibdwarf *self, guint attribute)
{
  Dwarf_Die root = find_root (self);
  const char *text = root != NULL ? get_string (self, root, attribute) : NULL;

  g_clear_pointer (&root, dwarf_dealloc_die);
  return text;
}

gboolean
tl_libdwarf_unit_has_scopes (TlLibdwarf *self)
{
  if (self->language == 0)
    {
      Dwarf_Die root = find_root (self);

      if (root == NULL || !get_number (self, root, DW_AT_language, &self->language))
        self->language = DW_LANG_C;
      g_clear_pointer (&root, dwarf_dealloc_die);
    }
  switch (self->language)
    {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case LANG_C_PLUS_PLUS_17:
    case LANG_C_PLUS_PLUS_20:
    case DW_LANG_Rust:
      return TRUE;
    default:
      return FALSE;
    }
}

const char *
tl_libdwarf_get_file (TlLibdwarf *self, guint index)
{
  if (self->n_files < 0)
    {
      Dwarf_Die root = find_root (self);

      if (root == NULL
          || !succeeded (self, dwarf_srcfiles (root, &self->files, &self->n_files, &self->error)))
        self->n_files = 0;
      g_clear_pointer (&root, dwarf_dealloc_die);
    }
  return index < self->n_files ? skip_doubled_folder (self->files[index]) : NULL;
}
