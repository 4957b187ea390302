#include "symbols/tl-layouts.h"

#include "base/text/tl-text.h"
#include "symbols/tl-identity.h"

#define MAX_FOLDERS 32

/* The parts that a module's file names are made of. Each is one harmless path component. */
typedef struct
{
  char *file;
  char *stem;
  char *link;
  char *pdb;
  char *pdb_stem;
  const char *identity;
  gboolean is_elf;
  gboolean is_pe;
} Names;

static gboolean
is_component (const char *text)
{
  return text != NULL && text[strspn (text, ".")] != '\0' && strpbrk (text, "/\\") == NULL;
}

static char *
dup_component (const char *path)
{
  return g_strdup (is_component (tl_text_get_basename (path)) ? tl_text_get_basename (path) : "_");
}

static char *
dup_stem (const char *file)
{
  const char *dot = strrchr (file + strspn (file, "."), '.');

  return dot != NULL ? g_strndup (file, dot - file) : g_strdup (file);
}

static Names
get_names (const TlWanted *wanted)
{
  TlImageKind kind = wanted->query->kind;
  Names names = { dup_component (kind == TL_IMAGE_KERNEL ? "vmlinux" : wanted->query->name),
                  .is_elf = kind == TL_IMAGE_ELF || kind == TL_IMAGE_KERNEL || kind == TL_IMAGE_UNKNOWN,
                  .is_pe = kind == TL_IMAGE_PE || kind == TL_IMAGE_UNKNOWN };

  names.stem = dup_stem (names.file);
  names.link = wanted->link != NULL ? dup_component (wanted->link) : NULL;
  names.pdb = names.link != NULL ? g_strdup (names.link) : g_strconcat (names.stem, ".pdb", NULL);
  names.pdb_stem = dup_stem (names.pdb);
  names.identity = tl_identity_is_valid (wanted->identity) ? wanted->identity : NULL;
  return names;
}

static void
names_clear (Names *self)
{
  g_free (self->file);
  g_free (self->stem);
  g_free (self->link);
  g_free (self->pdb);
  g_free (self->pdb_stem);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Names, names_clear)

G_GNUC_PRINTF (2, 3)
static void
add (GStrvBuilder *list, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_strv_builder_add (list, text);
}

/* @folder is empty, or ends with a slash. */
static void
add_names (GStrvBuilder *list, const char *folder, const Names *names, gboolean only_debug)
{
  if (names->link != NULL)
    add (list, "%s%s", folder, names->link);
  if (names->is_pe && !only_debug)
    add (list, "%s%s", folder, names->pdb);
  if (names->is_pe && !names->is_elf && !only_debug)
    add (list, "%s%s.pd_", folder, names->pdb_stem);
  if (!only_debug)
    add (list, "%s%s", folder, names->file);
  if (names->is_elf)
    {
      add (list, "%s%s.debug", folder, names->file);
      add (list, "%s%s.debug", folder, names->stem);
    }
  if (only_debug)
    return;

  /* Of Unreal's two, the .psym has an identity and inlined calls. */
  if (!names->is_pe || names->is_elf)
    add (list, "%s%s.psym", folder, names->stem);
  add (list, "%s%s.sym", folder, names->is_elf || !names->is_pe ? names->file : names->pdb);
  add (list, "%s%s.sym", folder, names->stem);
}

GStrv
tl_wanted_list_names (const TlWanted *self)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  g_auto (Names) names = get_names (self);

  add_names (list, "", &names, FALSE);
  return g_strv_builder_end (list);
}

static char *
dup_breakpad_path (const Names *names, TlImageKind kind)
{
  g_autofree char *swapped = tl_identity_swap_guid (names->identity);
  g_autofree char *id = g_ascii_strup (kind == TL_IMAGE_ELF ? swapped : names->identity, -1);

  if (kind == TL_IMAGE_PE)
    return g_strdup_printf ("%s/%s/%s.sym", names->pdb, id, names->pdb_stem);
  return g_strdup_printf ("%s/%s0/%s.sym", names->file, id, names->file);
}

/* Adds each path at which a symbol store may have the PDB, @n_times times. A large store has a second tier of
 * folders. The file may be packed, which changes its last letter, or be only a pointer to another place. */
static void
add_store_paths (GStrvBuilder *list, const Names *names, guint n_times)
{
  g_autofree char *packed = g_strdup (names->pdb);
  g_autofree char *tier = g_strdup_printf ("%.2s/", names->pdb);
  const char *files[] = { names->pdb, packed, "file.ptr" };

  packed[strlen (packed) - 1] = '_';
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    for (guint has_tier = FALSE; has_tier <= (names->pdb[0] != '.'); has_tier++)
      for (guint time = 0; time < n_times; time++)
        add (list, "%s%s/%s/%s", has_tier ? tier : "", names->pdb, names->identity, files[i]);
}

static void
add_keyed_paths (GStrvBuilder *list, const Names *names, TlImageKind kind)
{
  /* What perf keeps in a folder for each build id. */
  static const char *const cached[] = { "elf", "debug", "vdso", "kallsyms" };
  g_auto (GStrv) ids = tl_identity_list_build_ids (names->identity);
  g_autofree char *breakpad = dup_breakpad_path (names, kind);

  for (guint i = 0; names->is_elf && ids[i] != NULL; i++)
    {
      g_autofree char *path = tl_identity_dup_debug_path (ids[i]);

      add (list, "%s", path);
      add (list, "usr/lib/debug/%s", path);
      add (list, "%s", strchr (path, '/') + 1);
      add (list, "%.*s", (int) (strrchr (path, '.') - path), path);
      add (list, "%s/debuginfo", ids[i]);
      for (gsize f = 0; f < G_N_ELEMENTS (cached); f++)
        add (list, "%.*s/%s", (int) (strrchr (path, '.') - path), path, cached[f]);
    }
  if (names->is_pe)
    add_store_paths (list, names, 1);
  add (list, "%s", breakpad);
}

/* A search folder may be a sysroot, or a copy of any folder above the module. */
static void
add_recorded_paths (GStrvBuilder *list, const Names *names, const char *recorded)
{
  g_auto (GStrv) parts = g_strsplit_set (recorded, "/\\", -1);
  g_autoptr (GString) tail = g_string_new (NULL);
  g_autofree char *in_sysroot = NULL;

  for (guint i = MAX (g_strv_length (parts), 1) - 1, n_folders = 0; i-- > 0 && n_folders < MAX_FOLDERS;)
    if (is_component (parts[i]) && !g_str_has_suffix (parts[i], ":"))
      {
        g_string_prepend (g_string_prepend_c (tail, '/'), parts[i]);
        add_names (list, tail->str, names, FALSE);
        n_folders++;
      }
  in_sysroot = g_strconcat ("usr/lib/debug/", tail->str, NULL);
  add_names (list, in_sysroot, names, TRUE);
}

static void
add_unreal_paths (GStrvBuilder *list, const Names *names, const TlSymbolRequest *query)
{
  const char *projects[] = { is_component (query->application) ? query->application : "Engine", "Engine",
                             "" };

  for (gsize i = 0; is_component (query->platform) && i < G_N_ELEMENTS (projects); i++)
    {
      /* A session on 64-bit Windows may call its platform either. */
      const char *platform = g_str_equal (query->platform, "Windows") ? "Win64" : query->platform;
      g_autofree char *folder = g_build_filename (projects[i], "Binaries", platform, "/", NULL);

      add_names (list, folder, names, FALSE);
    }
}

GStrv
tl_wanted_list_paths (const TlWanted *self, TlPathOrigin origin)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  g_auto (Names) names = get_names (self);

  if (origin < TL_ORIGIN_SYSTEM)
    {
      add_names (list, "", &names, FALSE);
      add_names (list, ".debug/", &names, TRUE);
    }
  if (origin != TL_ORIGIN_RECORDED && names.identity != NULL)
    add_keyed_paths (list, &names, self->query->kind);
  if (origin != TL_ORIGIN_RECORDED && origin != TL_ORIGIN_DOWNLOADS)
    add_recorded_paths (list, &names, self->query->name);
  if (origin < TL_ORIGIN_RECORDED)
    add_unreal_paths (list, &names, self->query);
  return g_strv_builder_end (list);
}

GStrv
tl_wanted_list_downloads (const TlWanted *self)
{
  g_autoptr (GStrvBuilder) list = g_strv_builder_new ();
  g_auto (Names) names = get_names (self);
  g_auto (GStrv) ids = NULL;
  g_autofree char *breakpad = NULL;

  if (names.identity == NULL)
    return g_strv_builder_end (list);

  ids = tl_identity_list_build_ids (names.identity);
  for (guint i = 0; names.is_elf && ids[i] != NULL; i++)
    {
      g_autofree char *path = tl_identity_dup_debug_path (ids[i]);

      /* Only the binary has the call frame information. */
      if (self->query->flags & (TL_QUERY_UNWIND | TL_QUERY_CODE))
        *strrchr (path, '.') = '\0';
      add (list, "buildid/%s/%s", ids[i],
           self->query->flags & (TL_QUERY_UNWIND | TL_QUERY_CODE) ? "executable" : "debuginfo");
      add (list, "%s", path);
    }
  if (self->query->flags & (TL_QUERY_UNWIND | TL_QUERY_CODE))
    return g_strv_builder_end (list);
  if (names.is_pe)
    add_store_paths (list, &names, 2);

  breakpad = dup_breakpad_path (&names, self->query->kind);
  g_strv_builder_add_many (list, breakpad, breakpad, NULL);
  return g_strv_builder_end (list);
}

/* A name that starts with two slashes is on the network, which a trace must not make anyone contact. */
char *
tl_dup_recorded_folder (const char *module_name)
{
  return module_name[0] == '/' && module_name[1] != '/' ? g_path_get_dirname (module_name) : NULL;
}
