#include "readers/perf/tl-simpleperf.h"

#include "base/text/tl-scan.h"

enum
{
  FILE_KERNEL,
  FILE_KERNEL_MODULE,
  FILE_ELF,
  FILE_DEX,
  FILE_SYMBOL_MAP
};

typedef struct
{
  guint64 address;
  guint64 size;
  TlCursor name;
} Symbol;

typedef struct
{
  TlCursor path;
  guint32 type;
  guint64 lowest_address;
  guint64 lowest_offset; /* where that address lies in the file, or in a kernel module's memory */
  GArray *symbols;
} File;

static void
add_file (TlPerfModules *modules, const File *file)
{
  TlPerfSymbols *added = tl_perf_modules_add_symbols (modules, file->path);
  /* simpleperf gives compiled Java methods files of their own, which have the addresses of the process. */
  gboolean is_compiled =
      tl_cursor_contains (file->path, "_jit_") || tl_cursor_starts_with (file->path, "[JIT");
  guint64 shift;

  added->is_absolute = file->type == FILE_KERNEL || file->type == FILE_SYMBOL_MAP || is_compiled;
  shift = added->is_absolute || file->type == FILE_DEX ? 0 : file->lowest_offset - file->lowest_address;
  for (guint i = 0; i < file->symbols->len; i++)
    {
      Symbol symbol = g_array_index (file->symbols, Symbol, i);
      TlCursor name = tl_cursor_split_at (&symbol.name, '\n');

      g_string_append_printf (added->map, "%" G_GINT64_MODIFIER "x %" G_GINT64_MODIFIER "x %.*s\n",
                              symbol.address + shift, symbol.size, (int) tl_cursor_left (&name), name.at);
    }
  g_array_set_size (file->symbols, 0);
}

void
tl_simpleperf_read_files (TlCursor *content, TlPerfModules *modules)
{
  g_autoptr (GArray) symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));

  while (tl_cursor_more (content))
    {
      TlCursor bytes = tl_cursor_split (content, tl_cursor_u32 (content));
      File file = { tl_cursor_split_at (&bytes, '\0'), .symbols = symbols };

      file.type = tl_cursor_u32 (&bytes);
      file.lowest_address = tl_cursor_u64 (&bytes);
      for (guint32 count = tl_cursor_u32 (&bytes); count > 0 && tl_cursor_more (&bytes); count--)
        {
          Symbol symbol = { tl_cursor_u64 (&bytes) };

          symbol.size = tl_cursor_u32 (&bytes);
          symbol.name = tl_cursor_split_at (&bytes, '\0');
          g_array_append_val (symbols, symbol);
        }
      /* The oldest recordings lack this, and come from linkers that made the two equal. */
      file.lowest_offset = tl_cursor_left (&bytes) >= 8 ? tl_cursor_u64 (&bytes) : file.lowest_address;
      add_file (modules, &file);
    }
}

/* Returns the number of a message's next field, or 0. Its value is @number or @bytes. */
static guint
read_field (TlCursor *message, guint64 *number, TlCursor *bytes)
{
  guint64 key = tl_cursor_leb (message);

  *number = tl_cursor_leb (message);
  *bytes = tl_cursor_split (message, (key & 7) == 2 ? *number : 0);
  return !message->failed && ((key & 7) == 0 || (key & 7) == 2) ? key >> 3 : 0;
}

static Symbol
read_symbol (TlCursor message)
{
  Symbol symbol = { .name = tl_cursor (NULL, 0) };
  TlCursor bytes;
  guint64 number;

  for (guint field; (field = read_field (&message, &number, &bytes)) != 0;)
    {
      symbol.address = field == 1 ? number : symbol.address;
      symbol.size = field == 2 ? number : symbol.size;
      symbol.name = field == 3 ? bytes : symbol.name;
    }
  return symbol;
}

void
tl_simpleperf_read_file_messages (TlCursor *content, TlPerfModules *modules)
{
  g_autoptr (GArray) symbols = g_array_new (FALSE, FALSE, sizeof (Symbol));

  while (tl_cursor_more (content))
    {
      TlCursor message = tl_cursor_split (content, tl_cursor_u32 (content)), bytes, unused;
      File file = { tl_cursor (NULL, 0), .symbols = symbols };
      guint64 number;

      for (guint field; (field = read_field (&message, &number, &bytes)) != 0;)
        if (field == 1)
          file.path = bytes;
        else if (field == 2)
          file.type = number;
        else if (field == 3)
          file.lowest_address = number;
        else if (field == 4)
          g_array_append_vals (symbols, (Symbol[]){ read_symbol (bytes) }, 1);
        else if (field == 6 || field == 7)
          read_field (&bytes, &file.lowest_offset, &unused);
      add_file (modules, &file);
    }
}
