/* Symbols as lines of text: the output of nm, kallsyms, and the maps that JIT compilers write for perf. */

#include <glib/gi18n.h>

#include "base/system/tl-host.h"
#include "base/text/tl-scan.h"
#include "base/text/tl-text.h"
#include "symbols/tl-identity.h"
#include "symbols/tl-span-table.h"
#include "symbols/tl-symbol-source.h"

/* How far the last symbol of a list without sizes is taken to reach. */
#define LAST_SIZE 4096
#define NOTE_BUILD_ID 3

typedef struct
{
  TlSymbolSource source;
  TlSpanTable *names; /* the data is where a name starts, or NULL for what is no code */
} List;

typedef struct
{
  guint64 address;
  guint64 size;
  gboolean has_size;
  char type; /* nm's letter, or 0 */
  TlCursor name;
} Line;

static gboolean
scan_hex (TlCursor *text, guint64 *value)
{
  TlCursor after = *text;

  tl_cursor_skip (&after, "0x");
  if (tl_cursor_scan_digits (&after, 16, value) == 0 || !tl_cursor_skip (&after, " "))
    return FALSE;
  *text = after;
  return TRUE;
}

static gboolean
parse_line (TlCursor text, gboolean has_types, Line *line)
{
  *line = (Line){ 0 };
  if (!scan_hex (&text, &line->address))
    return FALSE;
  /* nm pads a size, so a single letter is its type. */
  if (!has_types || tl_cursor_peek (tl_cursor_from (text, 1)) != ' ')
    line->has_size = scan_hex (&text, &line->size);
  if (has_types && g_ascii_isalpha (line->type = (char) tl_cursor_u8 (&text)) && !tl_cursor_skip (&text, " "))
    return FALSE;
  line->name = text;
  return tl_cursor_more (&text) && (has_types ? g_ascii_isalpha (line->type) : line->has_size);
}

static TlCursor
get_text (TlCursor file)
{
  tl_cursor_skip (&file, TL_UTF8_BOM);
  return file;
}

/* nm lists undefined symbols without an address. */
static gboolean
nm_recognise (TlCursor file)
{
  TlCursor text;
  Line line;

  file = get_text (file);
  while (tl_cursor_peek (text = tl_cursor_split_line (&file)) == ' ')
    continue;
  return parse_line (text, TRUE, &line) && tl_cursor_left (&text) > 10 && g_ascii_isxdigit (text.at[7]);
}

static gboolean
map_recognise (TlCursor file)
{
  Line line;

  file = get_text (file);
  return parse_line (tl_cursor_split_line (&file), FALSE, &line);
}

static char *
read_running_kernels_id (void)
{
  g_autofree char *content = NULL;
  gsize size = 0;

  g_file_get_contents ("/sys/kernel/notes", &content, &size, NULL);
  for (TlCursor notes = tl_cursor (content, size); tl_cursor_more (&notes);)
    {
      guint64 name_size = tl_cursor_u32 (&notes), id_size = tl_cursor_u32 (&notes),
              type = tl_cursor_u32 (&notes);
      TlCursor name = tl_cursor_split (&notes, (name_size + 3) / 4 * 4),
               id = tl_cursor_split (&notes, (id_size + 3) / 4 * 4);

      if (type == NOTE_BUILD_ID && tl_cursor_starts_with (name, "GNU") && !id.failed)
        return tl_text_from_bytes_as_hex (id.at, id_size);
    }
  return NULL;
}

/* perf keeps a copy of kallsyms in a folder that is named after the kernel's build id. */
static char *
read_cached_kernels_id (const char *path)
{
  g_autofree char *real = tl_host_resolve (path);
  g_autofree char *folder = g_path_get_dirname (real);

  return g_str_has_suffix (real, "/kallsyms") && tl_identity_is_valid (tl_text_get_basename (folder))
             ? g_strdup (tl_text_get_basename (folder))
             : NULL;
}

static gboolean
nm_open (TlSymbolSource *source, GError **error)
{
  source->identity = g_str_equal (source->path, TL_RUNNING_KERNEL_SYMBOLS)
                         ? read_running_kernels_id ()
                         : read_cached_kernels_id (source->path);
  source->identity_digits = G_MAXUINT;
  source->detail = TL_DETAIL_LINES;
  return TRUE;
}

static gboolean
map_open (TlSymbolSource *source, GError **error)
{
  source->detail = TL_DETAIL_LINES;
  return TRUE;
}

/* Of symbols that start together, the last stands. So the global ones come after the others. */
static void
list_symbols (List *self)
{
  g_autoptr (TlSpanTable) globals = tl_span_table_new ();
  TlSymbolSource *source = &self->source;
  Line line;

  for (TlCursor text = get_text (source->bytes); tl_cursor_more (&text);)
    {
      if (!parse_line (tl_cursor_split_line (&text), source->format == &tl_nm_format, &line))
        continue;
      if (source->anchor != NULL && tl_cursor_is (line.name, source->anchor))
        source->image_start = line.address;
      /* Where a kernel's modules lie differs from one boot to the next. */
      if (line.type != 0 && tl_cursor_skip_suffix (&line.name, "]") && tl_cursor_contains (line.name, "\t["))
        continue;
      tl_span_table_add (line.type == 'T' ? globals : self->names, line.address,
                         line.has_size ? line.size : G_MAXUINT64,
                         line.type == 0 || strchr ("TtWwi", line.type) != NULL ? line.name.at : NULL);
    }
  g_array_append_vals (self->names, globals->data, globals->len);
}

static gboolean
list_prepare (TlSymbolSource *source, GError **error)
{
  List *self = (List *) source;
  TlSpan *last;

  self->names = tl_span_table_new ();
  list_symbols (self);
  /* A compiler at run time reuses addresses. */
  if (source->format == &tl_perf_map_format)
    tl_span_table_seal_in_layers (self->names);
  else
    tl_span_table_seal (self->names);
  if (self->names->len > 0
      && (last = &g_array_index (self->names, TlSpan, self->names->len - 1))->end == G_MAXUINT64)
    last->end = last->start + LAST_SIZE;
  if (source->anchor == NULL || source->image_start != 0)
    return TRUE;
  source->detail = TL_DETAIL_NONE;
  return tl_symbol_source_refuse (error,
                                  _ ("it lacks the kernel’s addresses, which kernel.kptr_restrict may hide"));
}

static void
list_look_up (TlSymbolSource *source, TlLookUps *look_ups)
{
  for (guint i = 0; i < look_ups->n_addresses; i++)
    {
      const TlSpan *span = tl_span_table_find (((List *) source)->names, look_ups->addresses[i]);
      g_autofree char *text = NULL;
      TlCursor rest, name;

      if (span == NULL || span->data == NULL)
        continue;
      rest = (TlCursor){ span->data, source->bytes.end };
      name = tl_cursor_split_line (&rest);
      tl_look_ups_offer_symbol (look_ups, i, text = tl_cursor_dup_text (name), span->start);
    }
}

static void
list_clear (TlSymbolSource *source)
{
  g_clear_pointer (&((List *) source)->names, tl_span_table_free);
}

const TlSymbolFormat tl_nm_format = { sizeof (List), nm_recognise, nm_open,
                                      list_prepare,  list_look_up, list_clear };
const TlSymbolFormat tl_perf_map_format = { sizeof (List), map_recognise, map_open,
                                            list_prepare,  list_look_up,  list_clear };
