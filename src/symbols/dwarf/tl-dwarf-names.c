#include "symbols/dwarf/tl-dwarf-names.h"

#include <dwarf.h>

#include "symbols/dwarf/tl-dwarf-hits.h"

#define MAX_DEPTH 1024
#define MAX_NAME_PARTS 32

/* An entry with children that is part of their names: a namespace, a type or a function. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint32 parent; /* a row plus one, or 0 */
  guint16 tag;
} Scope;

/* What has been read of one unit, each part when it was first needed. */
typedef struct
{
  TlDwarfUnit unit;
  guint64 in_alt; /* TL_DWARF_IN_ALT or 0 */
  GArray *scopes; /* by start */
  GStrv files;
} Outline;

struct _TlDwarfNames
{
  TlLibdwarf *libdwarf;
  GHashTable *outlines; /* by the unit's offset, with TL_DWARF_IN_ALT */
};

static void
outline_free (gpointer data)
{
  Outline *outline = data;

  g_clear_pointer (&outline->scopes, g_array_unref);
  g_strfreev (outline->files);
  g_free (outline);
}

TlDwarfNames *
tl_dwarf_names_new (TlLibdwarf *libdwarf)
{
  TlDwarfNames *self = g_new (TlDwarfNames, 1);

  *self =
      (TlDwarfNames){ libdwarf, g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, outline_free) };
  return self;
}

void
tl_dwarf_names_free (TlDwarfNames *self)
{
  g_hash_table_unref (self->outlines);
  g_free (self);
}

void
tl_dwarf_function_clear (TlDwarfFunction *self)
{
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->file, g_free);
}

/* Returns NULL if the unit is damaged. */
static Outline *
get_outline (TlDwarfNames *self, guint64 entry)
{
  const TlDwarfSections *sections = tl_libdwarf_get_sections (self->libdwarf, entry);
  Outline *outline;
  guint64 offset;
  TlCursor info;

  if (sections == NULL || !tl_libdwarf_find_unit (self->libdwarf, entry, &offset))
    return NULL;
  if ((outline = g_hash_table_lookup (self->outlines, &offset)) != NULL)
    return outline;

  outline = g_new0 (Outline, 1);
  outline->in_alt = offset & TL_DWARF_IN_ALT;
  info = tl_cursor_from (sections->of[TL_DWARF_INFO], offset & ~TL_DWARF_IN_ALT);
  if (!tl_dwarf_unit_take (&outline->unit, sections, &info))
    {
      outline_free (outline);
      return NULL;
    }
  g_hash_table_insert (self->outlines, g_memdup2 (&offset, sizeof offset), outline);
  return outline;
}

static gboolean
is_type (guint tag)
{
  return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void
list_scopes (Outline *outline)
{
  g_auto (TlDwarfAbbrevs) abbrevs = { 0 };
  TlCursor entries = outline->unit.entries;
  guint32 enclosing[MAX_DEPTH] = { 0 };
  guint depth = 0;
  TlDwarfEntry unused;

  outline->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  tl_dwarf_abbrevs_set_unit (&abbrevs, &outline->unit);
  while (tl_cursor_more (&entries) && depth + 1 < MAX_DEPTH)
    {
      guint64 offset = tl_dwarf_unit_tell (&outline->unit, &entries), code = tl_cursor_leb (&entries);
      const TlDwarfAbbrev *abbrev = code != 0 ? tl_dwarf_abbrevs_find (&abbrevs, code) : NULL;
      Scope scope = { .start = offset, .end = G_MAXUINT64, .parent = enclosing[depth] };

      if (code == 0 && depth > 0)
        {
          if (enclosing[depth] != enclosing[depth - 1])
            g_array_index (outline->scopes, Scope, enclosing[depth] - 1).end = offset;
          depth--;
          continue;
        }
      if (abbrev == NULL)
        return;
      if (abbrev->size >= 0)
        tl_cursor_take (&entries, abbrev->size);
      else
        tl_dwarf_abbrevs_read (&abbrevs, abbrev, &entries, &unused);
      if (!abbrev->has_children)
        continue;
      scope.tag = abbrev->tag;
      enclosing[++depth] =
          is_type (scope.tag) || scope.tag == DW_TAG_namespace || scope.tag == DW_TAG_subprogram
              ? g_array_append_val (outline->scopes, scope)->len
              : scope.parent;
    }
}

static const Scope *
get_scope (const Outline *outline, guint32 number)
{
  return number != 0 ? &g_array_index (outline->scopes, Scope, number - 1) : NULL;
}

/* The innermost scope around @entry, or NULL. */
static const Scope *
find_parent (Outline *outline, guint64 entry)
{
  guint64 offset = entry & ~TL_DWARF_IN_ALT;
  const Scope *scope;
  guint32 low = 0;

  if (outline->scopes == NULL)
    list_scopes (outline);
  for (guint32 high = outline->scopes->len; low < high;)
    {
      guint32 middle = low + (high - low) / 2;

      if (g_array_index (outline->scopes, Scope, middle).start < offset)
        low = middle + 1;
      else
        high = middle;
    }
  for (scope = get_scope (outline, low); scope != NULL && scope->end <= offset;)
    scope = get_scope (outline, scope->parent);
  return scope;
}

/* Counts from 1 the types without a name that have the same parent, as the compiler numbers lambdas. */
static guint
number_unnamed_type (TlDwarfNames *self, const Outline *outline, const Scope *type)
{
  guint number = 1;

  for (const Scope *other = get_scope (outline, type->parent + 1); other < type; other++)
    number += other->parent == type->parent && is_type (other->tag)
              && tl_libdwarf_read_declaration (self->libdwarf, other->start | outline->in_alt).name == NULL;
  return number;
}

static char *
dup_scope_name (TlDwarfNames *self, const Outline *outline, const Scope *scope, const char *name,
                const char *member)
{
  if (name != NULL)
    return g_strdup (name);
  if (scope->tag == DW_TAG_namespace)
    return g_strdup ("(anonymous namespace)");
  if (!is_type (scope->tag))
    return g_strdup ("?");
  return g_strdup_printf (g_str_has_prefix (member, "operator()") || g_str_has_prefix (member, "_FUN")
                              ? "{lambda#%u}"
                              : "{unnamed type#%u}",
                          number_unnamed_type (self, outline, scope));
}

static void
set_place (TlDwarfNames *self, const TlDwarfDeclaration *declaration, TlLibdwarf *skeleton,
           TlDwarfFunction *function)
{
  Outline *outline = function->file == NULL && declaration->file_entry != 0
                         ? get_outline (self, declaration->file_entry)
                         : NULL;
  const char *file;
  guint64 index;

  if (outline == NULL)
    return;
  index = declaration->file - (outline->unit.version >= 5 ? 0 : 1);
  if (skeleton != NULL || tl_libdwarf_is_in_current_unit (self->libdwarf, declaration->file_entry))
    file = tl_libdwarf_get_file (skeleton != NULL ? skeleton : self->libdwarf, MIN (index, G_MAXUINT));
  else
    {
      if (outline->files == NULL)
        outline->files = tl_libdwarf_dup_files (
            self->libdwarf, tl_dwarf_unit_tell (&outline->unit, &outline->unit.entries) | outline->in_alt);
      file = index < g_strv_length (outline->files) ? outline->files[index] : NULL;
    }
  if (file == NULL)
    return;
  /* Units reach one header by different routes. */
  function->file = g_canonicalize_filename (file, "/");
  function->line = declaration->line;
}

/* Puts the names of the scopes around @declaration before the function's. */
static void
qualify (TlDwarfNames *self, TlDwarfDeclaration declaration, TlLibdwarf *skeleton, TlDwarfFunction *function)
{
  const char *member = declaration.name;

  for (guint i = 0; i < MAX_NAME_PARTS; i++)
    {
      Outline *outline = get_outline (self, declaration.entry);
      const Scope *scope = outline != NULL ? find_parent (outline, declaration.entry) : NULL;
      g_autofree char *inner = NULL;
      g_autofree char *outer = NULL;

      /* What is extern "C" keeps its plain name, in whatever namespace it is declared. */
      if (scope == NULL || (i == 0 && declaration.is_external && scope->tag == DW_TAG_namespace))
        return;
      declaration = tl_libdwarf_read_declaration (self->libdwarf, scope->start | outline->in_alt);
      if (scope->tag != DW_TAG_namespace)
        set_place (self, &declaration, skeleton, function);
      inner = function->name;
      outer = dup_scope_name (self, outline, scope, declaration.name, member);
      member = declaration.name != NULL ? declaration.name : "";
      function->name = g_strconcat (outer, "::", inner, NULL);
    }
}

static gboolean
has_internal_linkage (const char *linkage_name)
{
  return g_str_has_prefix (linkage_name, "_ZL") || strstr (linkage_name, "12_GLOBAL__N_") != NULL;
}

TlDwarfFunction
tl_dwarf_names_describe (TlDwarfNames *self, guint64 entry, TlLibdwarf *skeleton)
{
  const char *linkage_name = tl_libdwarf_get_linkage_name (self->libdwarf, entry);
  TlDwarfFunction function = { 0 };
  TlDwarfDeclaration declaration;

  if (linkage_name != NULL && !has_internal_linkage (linkage_name))
    return (TlDwarfFunction){ .name = g_strdup (linkage_name) };

  declaration = tl_libdwarf_read_declaration (self->libdwarf, entry);
  function.name = g_strdup (linkage_name != NULL ? linkage_name : declaration.name);
  if (!declaration.is_external)
    set_place (self, &declaration, skeleton, &function);
  if (linkage_name == NULL && declaration.name != NULL && tl_libdwarf_unit_has_scopes (self->libdwarf))
    qualify (self, declaration, skeleton, &function);
  return function;
}
