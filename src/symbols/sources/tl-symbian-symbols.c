#include "symbols/sources/tl-symbian-symbols.h"

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"
#include "symbols/tl-span-table.h"

#define BLOCK_START "From    "
/* A ROM lies above this, and offsets into a binary below. */
#define LOWEST_ROM_ADDRESS 0x10000000

typedef struct
{
  TlCursor name;
  TlCursor binary;
  gboolean is_filler; /* the unnamed code after `name` */
} Symbol;

typedef struct
{
  TlSymbolSource source;
  GPtrArray *files; /* GBytes */
  TlArena arena;
  TlSpanTable *symbols;
} Symbols;

typedef struct
{
  const char *path;
  const char *root;
  TlCursor text;
} File;

/* Goes through the lines of a file in order. */
typedef struct
{
  Symbols *symbols;
  guint64 high; /* the highest end so far, or 0 */
  TlCursor previous;
} Lister;

static TlCursor
get_base_name (TlCursor path)
{
  tl_cursor_split_last ((TlCursor[]){ path }, '\\', &path);
  return path;
}

static gboolean
are_same_path (TlCursor a, TlCursor b)
{
  tl_cursor_skip (&a, "\\");
  tl_cursor_skip (&b, "\\");
  return tl_cursor_left (&a) == tl_cursor_left (&b)
         && g_ascii_strncasecmp ((const char *) a.at, (const char *) b.at, tl_cursor_left (&a)) == 0;
}

static TlCursor
take_oby_path (TlCursor *line)
{
  TlCursor path;

  tl_cursor_skip_spaces (line);
  if (tl_cursor_skip (line, "\""))
    return tl_cursor_split_at (line, '"');
  for (path = *line; tl_cursor_more (line) && !g_ascii_isspace (tl_cursor_peek (*line));)
    tl_cursor_u8 (line);
  return (TlCursor){ path.at, line->at };
}

/* Returns whether @text is an OBY file. Its last entry for @device_path, if any, gives @build_path. */
static gboolean
read_oby (TlCursor text, TlCursor device_path, TlCursor *build_path)
{
  static const char *const keywords[] = { "file",    "data",      "dll",     "device",
                                          "variant", "extension", "primary", "secondary" };
  gboolean has_entries = FALSE;

  while (tl_cursor_more (&text))
    {
      TlCursor line = tl_cursor_split_line (&text), keyword, built;
      gboolean is_entry = FALSE;

      tl_cursor_skip_spaces (&line);
      keyword = tl_cursor_split_word (&line);
      for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
        is_entry |= are_same_path (keyword, tl_cursor_for_text (keywords[i]));
      if (!is_entry)
        continue;
      if (tl_cursor_skip (&line, "["))
        tl_cursor_split_at (&line, ']');
      tl_cursor_skip_spaces (&line);
      tl_cursor_skip (&line, "=");
      built = take_oby_path (&line);
      has_entries |= tl_cursor_contains (built, "\\");
      if (are_same_path (take_oby_path (&line), device_path))
        *build_path = built;
    }
  return has_entries;
}

static gboolean
is_data (TlCursor name)
{
  static const char *const sections[] = { "(.data)", "(.bss)", "(.init_array)", "(linker$$defined$$symbols)",
                                          "(ExportTable)" };

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    if (tl_cursor_skip_suffix (&name, sections[i]))
      return TRUE;
  return FALSE;
}

static gboolean
take_symbol (TlCursor *block, guint64 *address, guint64 *size, TlCursor *name)
{
  while (tl_cursor_more (block))
    {
      gboolean has_address;

      *name = tl_cursor_split_line (block);
      has_address = tl_cursor_scan_digits (name, 16, address) == 8;
      tl_cursor_skip_spaces (name);
      if (has_address && tl_cursor_scan_digits (name, 16, size) >= 4 && !is_data (*name))
        {
          tl_cursor_skip_spaces (name);
          *address &= ~(guint64) 1;
          *size = (guint32) *size;
          return TRUE;
        }
    }
  return FALSE;
}

static void
add_symbol (Lister *self, guint64 start, guint64 size, Symbol symbol)
{
  if (size > 0)
    tl_span_table_add (self->symbols->symbols, start, size,
                       tl_arena_copy (&self->symbols->arena, &symbol, sizeof symbol));
}

/* A symbol that starts inside another is an alias. The gap before a binary is counted as part of it. */
static void
list_block (Lister *self, TlCursor binary, TlCursor block)
{
  guint64 address, size;
  TlCursor name;

  while (take_symbol (&block, &address, &size, &name))
    {
      if (self->previous.at != NULL && address > self->high)
        add_symbol (self, self->high, address - self->high, (Symbol){ self->previous, binary, TRUE });
      if (address >= self->high)
        add_symbol (self, address, size, (Symbol){ name, binary });
      self->high = MAX (self->high, address + size);
      self->previous = name;
    }
}

static gboolean
is_in_rom (TlCursor block)
{
  guint64 address, size;
  TlCursor name;

  return take_symbol (&block, &address, &size, &name) && address >= LOWEST_ROM_ADDRESS;
}

/* Lists the ROM's binaries if @wanted is NULL, and otherwise the ROFS binary of that path or base name. */
static gboolean
list_file (Symbols *self, TlCursor text, const TlCursor *wanted)
{
  guint n_before = self->symbols->len;
  Lister lister = { self };

  for (gboolean has_more = tl_cursor_skip_through (&text, BLOCK_START); has_more;)
    {
      TlCursor path = tl_cursor_split_line (&text), block = text;

      if ((has_more = tl_cursor_skip_through (&text, "\n" BLOCK_START)))
        block.end = text.at - strlen (BLOCK_START);
      /* A path may have a drive and folders before that of the OBY file. */
      if (wanted != NULL && tl_cursor_left (&path) > tl_cursor_left (wanted)
          && (tl_cursor_peek (*wanted) == '\\' || path.end[-1 - (gssize) tl_cursor_left (wanted)] == '\\'))
        path.at = path.end - tl_cursor_left (wanted);
      if (wanted == NULL ? is_in_rom (block)
                         : self->symbols->len == 0 && are_same_path (path, *wanted) && !is_in_rom (block))
        list_block (&lister, get_base_name (path), block);
    }
  return self->symbols->len > n_before;
}

static void
add_file (Symbols *self, GArray *files, const char *path, const char *root, TlSearchResult *searched)
{
  g_autoptr (GError) error = NULL;
  GBytes *bytes = tl_map_file (path, &error);

  if (bytes == NULL)
    {
      tl_search_result_add (searched, path, root,
                            tl_host_test (path, G_FILE_TEST_EXISTS) ? TL_ATTEMPT_UNREADABLE
                                                                    : TL_ATTEMPT_ABSENT,
                            error->message);
      return;
    }
  g_ptr_array_add (self->files, bytes);
  g_array_append_vals (files,
                       &(File){ tl_arena_strdup (&self->arena, path), root, tl_cursor_for_bytes (bytes) }, 1);
}

/* These files have no identity, so only the paths that the user has named are looked in. */
static GArray *
find_files (Symbols *self, const TlSymbolRequest *query, TlSearchResult *searched)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (File));

  for (guint i = 0; i < query->paths->len && tl_search_paths_get (query->paths, i)->origin <= TL_ORIGIN_SAVED;
       i++)
    {
      const char *root = tl_search_paths_get (query->paths, i)->location;
      g_autofree char *mapped = tl_host_map (root);
      g_autoptr (GDir) folder = g_dir_open (mapped, 0, NULL);

      if (folder == NULL)
        add_file (self, files, root, root, searched);
      for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
        {
          g_autofree char *lower = g_ascii_strdown (name, -1);
          g_autofree char *path = g_build_filename (root, name, NULL);

          if (g_str_has_suffix (lower, ".symbol") || g_str_has_suffix (lower, ".oby"))
            add_file (self, files, path, root, searched);
        }
    }
  return files;
}

static gboolean
is_symbol_file (TlCursor text)
{
  return tl_cursor_contains (tl_cursor_slice (text, 0, MIN (tl_cursor_left (&text), 4096)), BLOCK_START);
}

static void
symbols_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  for (guint i = 0; i < look_ups->n_addresses; i++)
    {
      const TlSpan *span = tl_span_table_find (((Symbols *) source)->symbols, look_ups->addresses[i]);
      const Symbol *symbol = span != NULL ? span->data : NULL;
      g_autofree char *name = NULL;

      if (symbol == NULL)
        continue;
      name = g_strdup_printf ("%s%.*s", symbol->is_filler ? "<static> after " : "",
                              (int) tl_cursor_left (&symbol->name), symbol->name.at);
      tl_look_ups_offer_symbol (look_ups, i, name, span->start);
      look_ups->look_ups[i].binary =
          tl_look_ups_intern_span (look_ups, symbol->binary.at, tl_cursor_left (&symbol->binary));
    }
}

static void
symbols_clear (TlSymbolSource *source)
{
  Symbols *self = (Symbols *) source;

  tl_span_table_free (self->symbols);
  tl_arena_clear (&self->arena);
  g_ptr_array_unref (self->files);
}

static const TlSymbolFormat format = { sizeof (Symbols), .look_up = symbols_look_up, .clear = symbols_clear };

/* Without any OBY file, a binary is known by its base name. */
static TlCursor
find_build_path (const GArray *files, const char *module)
{
  TlCursor device_path = tl_cursor_for_text (module), build_path = tl_cursor (NULL, 0);
  gboolean has_oby = FALSE;

  tl_cursor_skip_through (&device_path, ":");
  for (guint i = 0; i < files->len; i++)
    if (!is_symbol_file (g_array_index (files, File, i).text))
      {
        TlCursor text = g_array_index (files, File, i).text;

        tl_cursor_skip (&text, TL_UTF8_BOM);
        has_oby |= read_oby (text, device_path, &build_path);
      }
  return has_oby ? build_path : get_base_name (device_path);
}

TlSymbolSource *
tl_symbian_symbols_open (const TlSymbolRequest *query, TlSearchResult *searched)
{
  Symbols *self = g_new (Symbols, 1);
  g_autoptr (TlSymbolSource) source = &self->source;
  gboolean is_rom = (query->flags & TL_QUERY_ABSOLUTE) != 0;
  g_autoptr (GArray) files = NULL;
  TlCursor wanted;

  *self = (Symbols){ { &format, .detail = TL_DETAIL_LINES },
                     g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref),
                     .symbols = tl_span_table_new () };
  files = find_files (self, query, searched);
  wanted = find_build_path (files, query->name);
  for (guint i = 0; i < files->len; i++)
    {
      const File *file = &g_array_index (files, File, i);
      gboolean is_used;

      if (!is_symbol_file (file->text))
        continue;
      is_used = (is_rom || tl_cursor_more (&wanted)) && list_file (self, file->text, is_rom ? NULL : &wanted);
      tl_search_result_add (searched, file->path, file->root, is_used ? TL_ATTEMPT_USED : TL_ATTEMPT_ABSENT,
                            is_used ? NULL : _ ("it does not describe this module"));
    }
  tl_span_table_seal (self->symbols);
  if (self->symbols->len > 0)
    return g_steal_pointer (&source);
  searched->remedy = is_rom                     ? _ ("Locate the ROM’s .symbol file.")
                     : tl_cursor_more (&wanted) ? _ ("Locate the ROFS .symbol file, and its OBY file.")
                                                : _ ("No OBY file lists it. Locate the one that does.");
  return NULL;
}
