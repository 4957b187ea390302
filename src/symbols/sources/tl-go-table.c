#include "symbols/sources/tl-go-table.h"

/* The magic numbers, by the release that brought each layout. */
#define GO_1_2 0xfffffffb
#define GO_1_16 0xfffffffa
#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

typedef struct
{
  guint64 n_functions;
  guint64 text_start; /* what the addresses in the table count from */
  gsize address_size; /* in the table */
  TlCursor index;     /* for each function its address and where its record is, then the last one's end */
  TlCursor records;
  TlCursor names;
} Layout;

static TlCursor
get_table (const TlElfFile *file)
{
  return tl_elf_file_get_section (
      file, tl_elf_file_has_section (file, ".gopclntab") ? ".gopclntab" : ".data.rel.ro.gopclntab");
}

gboolean
tl_elf_file_is_go (const TlElfFile *file)
{
  TlCursor table = get_table (file);

  return tl_cursor_more (&table);
}

static Layout
read_layout (const TlElfFile *file)
{
  TlCursor table = get_table (file), header = table;
  guint32 magic = tl_cursor_u32 (&header);
  gsize word = tl_cursor_u32 (&header) >> 24;
  Layout layout = { .n_functions = tl_cursor_uint (&header, word), .address_size = word };

  if ((word != 4 && word != 8)
      || (magic != GO_1_2 && magic != GO_1_16 && magic != GO_1_18 && magic != GO_1_20))
    return (Layout){ 0 };
  if (magic == GO_1_2)
    {
      layout.index = header;
      layout.records = layout.names = table;
      return layout;
    }

  /* The number of source files. */
  tl_cursor_take (&header, word);
  if (magic != GO_1_16)
    {
      layout.address_size = 4;
      /* It is 0 in a file that the loader relocates. */
      layout.text_start = tl_cursor_uint (&header, word);
      if (layout.text_start == 0)
        layout.text_start = tl_elf_file_get_header (file, ".text").sh_addr;
    }
  layout.names = tl_cursor_from (table, tl_cursor_uint (&header, word));
  /* The tables of units, files and lines. */
  tl_cursor_take (&header, 3 * word);
  layout.index = layout.records = tl_cursor_from (table, tl_cursor_uint (&header, word));
  return layout;
}

void
tl_elf_file_list_go_functions (const TlElfFile *file, TlSpanTable *table)
{
  Layout layout = read_layout (file);
  guint64 start = layout.n_functions > 0 ? tl_cursor_uint (&layout.index, layout.address_size) : 0;

  for (guint64 i = 0; i < layout.n_functions && tl_cursor_more (&layout.index); i++)
    {
      TlCursor record = tl_cursor_from (layout.records, tl_cursor_uint (&layout.index, layout.address_size));
      guint64 end = tl_cursor_uint (&layout.index, layout.address_size);
      const char *text;
      TlCursor name;

      tl_cursor_take (&record, layout.address_size);
      name = tl_cursor_from (layout.names, tl_cursor_u32 (&record));
      text = tl_cursor_string (&name);
      if (!record.failed && !name.failed && start < end)
        tl_span_table_add (table, layout.text_start + start, end - start, text);
      start = end;
    }
}
