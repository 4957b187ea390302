#include "symbols/sources/tl-elf-file.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-text.h"
#include "symbols/sources/tl-inflation.h"
#include "symbols/tl-symbol-source.h"

/* From the ELF specification. Older headers lack it. */
#define COMPRESSION_ZSTD 2

static TlCursor
get_range (const TlElfFile *self, guint64 offset, guint64 size)
{
  return tl_cursor_slice (tl_cursor_for_bytes (self->bytes), offset, size);
}

static void
read_build_id (TlElfFile *self, Elf_Data *notes)
{
  gsize offset = 0, name, content;
  GElf_Nhdr note;

  while (notes != NULL && self->build_id == NULL
         && (offset = gelf_getnote (notes, offset, &note, &name, &content)) > 0)
    if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz > 0 && note.n_namesz == sizeof "GNU"
        && memcmp ((char *) notes->d_buf + name, "GNU", sizeof "GNU") == 0)
      self->build_id = tl_text_from_bytes_as_hex ((guint8 *) notes->d_buf + content, note.n_descsz);
}

static void
read_segments (TlElfFile *self)
{
  guint64 file_end = 0;
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self->elf, i, &segment) != NULL; i++)
    {
      if (segment.p_type == PT_NOTE && self->header.e_shoff == 0)
        read_build_id (
            self, elf_getdata_rawchunk (self->elf, (gint64) segment.p_offset, segment.p_filesz, ELF_T_NHDR));
      if (segment.p_type != PT_LOAD)
        continue;
      /* A separate debug file has lost the offsets. Linkers take the first one that the alignment allows. */
      if (segment.p_filesz < segment.p_memsz && segment.p_flags & PF_X && segment.p_align > 0)
        segment.p_offset = file_end + (segment.p_vaddr - file_end) % segment.p_align;
      file_end = segment.p_offset + segment.p_memsz;
      if (segment.p_flags & PF_X)
        g_array_append_vals (self->segments, &(TlSegment){ segment.p_offset, segment.p_vaddr }, 1);
      if (self->image_end == 0)
        self->image_start = segment.p_vaddr;
      self->image_end = MAX (self->image_end, segment.p_vaddr + segment.p_memsz);
    }
}

static gboolean
read_sections (TlElfFile *self, GError **error)
{
  gsize names = 0;
  GElf_Shdr header;

  if (get_range (self, self->header.e_shoff, (guint64) self->header.e_shnum * self->header.e_shentsize)
          .failed)
    return tl_symbol_source_refuse (error, _ ("it is cut short"));

  elf_getshdrstrndx (self->elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;)
    {
      const char *name =
          gelf_getshdr (section, &header) != NULL ? elf_strptr (self->elf, names, header.sh_name) : NULL;

      if (name == NULL
          || (header.sh_type != SHT_NOBITS && get_range (self, header.sh_offset, header.sh_size).failed))
        return tl_symbol_source_refuse (error, _ ("its table of sections is damaged"));
      if (header.sh_flags & SHF_EXECINSTR)
        self->code_start = MIN (self->code_start, header.sh_addr);
      if (header.sh_type == SHT_NOTE)
        read_build_id (self, elf_getdata (section, NULL));

      /* The old GNU way to mark a compressed section is a "z" in its name. */
      if (header.sh_type != SHT_NOBITS && header.sh_size > 0)
        g_hash_table_insert (self->sections,
                             g_str_has_prefix (name, ".zdebug") ? g_strconcat (".", name + 2, NULL)
                                                                : g_strdup (name),
                             section);
    }
  return TRUE;
}

TlElfFile *
tl_elf_file_new (GBytes *bytes, GError **error)
{
  g_autoptr (TlElfFile) self = g_new0 (TlElfFile, 1);

  self->bytes = g_bytes_ref (bytes);
  self->sections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->owned = g_ptr_array_new_with_free_func (g_free);
  self->segments = g_array_new (FALSE, FALSE, sizeof (TlSegment));
  self->code_start = G_MAXUINT64;

  elf_version (EV_CURRENT);
  self->elf = elf_memory ((char *) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  if (self->elf == NULL || gelf_getehdr (self->elf, &self->header) == NULL)
    {
      tl_symbol_source_refuse (error, _ ("its ELF header is damaged or cut short"));
      return NULL;
    }
  read_segments (self);
  return read_sections (self, error) ? g_steal_pointer (&self) : NULL;
}

TlElfFile *
tl_elf_file_open (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = tl_map_file (path, error);

  return bytes != NULL ? tl_elf_file_new (bytes, error) : NULL;
}

void
tl_elf_file_free (TlElfFile *self)
{
  elf_end (self->elf);
  g_bytes_unref (self->bytes);
  g_hash_table_unref (self->sections);
  g_ptr_array_unref (self->owned);
  g_array_unref (self->segments);
  g_free (self->build_id);
  g_free (self);
}

gboolean
tl_elf_file_has_section (const TlElfFile *self, const char *name)
{
  return g_hash_table_contains (self->sections, name);
}

GElf_Shdr
tl_elf_file_get_header (const TlElfFile *self, const char *name)
{
  GElf_Shdr header = { 0 };

  gelf_getshdr (g_hash_table_lookup (self->sections, name), &header);
  return header;
}

TlCursor
tl_elf_file_get_section (const TlElfFile *self, const char *name)
{
  GElf_Shdr header = tl_elf_file_get_header (self, name);

  return get_range (self, header.sh_offset, header.sh_size);
}

static TlInflation
plan_inflation (const TlElfFile *self, const char *name)
{
  TlInflation plan = { TL_CODEC_NONE, tl_elf_file_get_section (self, name) };
  gsize word = self->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;

  if (tl_elf_file_get_header (self, name).sh_flags & SHF_COMPRESSED)
    {
      plan.codec =
          (guint32) tl_cursor_uint (&plan.input, word) == COMPRESSION_ZSTD ? TL_CODEC_ZSTD : TL_CODEC_ZLIB;
      plan.size = tl_cursor_uint (&plan.input, word);
      tl_cursor_take (&plan.input, word);
    }
  else if (tl_cursor_starts_with (plan.input, "ZLIB")
           && tl_cursor_big_endian (&(TlCursor){ plan.input.at + 4, plan.input.end }, 3) == 0)
    {
      plan.codec = TL_CODEC_ZLIB;
      tl_cursor_take (&plan.input, strlen ("ZLIB"));
      plan.size = tl_cursor_big_endian (&plan.input, 8);
    }
  return plan;
}

gboolean
tl_elf_file_load_sections (TlElfFile *self, const char *const *names, TlCursor *contents, guint n_names,
                           GError **error)
{
  g_autofree TlInflation *plans = g_new0 (TlInflation, n_names);
  const char *damaged = NULL;

  for (guint i = 0; i < n_names; i++)
    plans[i] = plan_inflation (self, names[i]);
  tl_inflate_all (plans, n_names);

  for (guint i = 0; i < n_names; i++)
    {
      contents[i] = plans[i].output != NULL ? tl_cursor (plans[i].output, plans[i].size) : plans[i].input;
      g_ptr_array_add (self->owned, plans[i].output);
      if (plans[i].codec != TL_CODEC_NONE && plans[i].output == NULL)
        damaged = names[i];
    }
  if (damaged != NULL)
    g_set_error (error, TL_ERROR, TL_ERROR_UNREADABLE, _ ("its compressed section %s is damaged"), damaged);
  return damaged == NULL;
}

static void
list_table (const TlElfFile *self, const char *name, gboolean sized, TlSpanTable *table)
{
  Elf_Data *symbols = elf_getdata (g_hash_table_lookup (self->sections, name), NULL);
  gsize strings = tl_elf_file_get_header (self, name).sh_link;
  /* In a kernel module each section counts from 0, and this one is where the module starts. */
  gsize only =
      self->header.e_type == ET_REL ? elf_ndxscn (g_hash_table_lookup (self->sections, ".text")) : SHN_UNDEF;
  GElf_Shdr home;
  GElf_Sym symbol;

  for (int i = 1; gelf_getsym (symbols, i, &symbol) != NULL; i++)
    {
      int type = GELF_ST_TYPE (symbol.st_info);
      /* The low bit of a 32-bit Arm function says that it is Thumb code. */
      guint64 start = self->header.e_machine == EM_ARM ? symbol.st_value & ~(guint64) 1 : symbol.st_value;
      const char *text;

      if ((symbol.st_size > 0) != sized || symbol.st_shndx == SHN_UNDEF
          || (self->header.e_type == ET_REL && symbol.st_shndx != only)
          || (type != STT_FUNC && type != STT_GNU_IFUNC))
        continue;
      text = elf_strptr (self->elf, strings, symbol.st_name);
      if (text != NULL && sized)
        tl_span_table_add (table, start, symbol.st_size, text);
      else if (text != NULL && gelf_getshdr (elf_getscn (self->elf, symbol.st_shndx), &home) != NULL
               && start - home.sh_addr < home.sh_size)
        tl_span_table_add (table, start, home.sh_addr + home.sh_size - start, text);
    }
}

void
tl_elf_file_list_functions (const TlElfFile *self, TlSpanTable *table)
{
  /* A function of no size runs to the next one. In .dynsym the next one may be missing. */
  list_table (self, ".symtab", FALSE, table);
  list_table (self, ".symtab", TRUE, table);
  list_table (self, ".dynsym", TRUE, table);
}

TlCursor
tl_elf_file_get_code (const TlElfFile *self, guint64 address, guint64 size)
{
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self->elf, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type == SHT_PROGBITS
        && header.sh_flags & SHF_EXECINSTR && address - header.sh_addr < header.sh_size)
      return tl_cursor_slice (
          tl_cursor_slice (tl_cursor_for_bytes (self->bytes), header.sh_offset, header.sh_size),
          address - header.sh_addr, size);

  return tl_cursor_from (tl_cursor (NULL, 0), 1);
}

gboolean
tl_elf_file_find_symbol (const TlElfFile *self, const char *name, guint64 *address)
{
  Elf_Data *symbols = elf_getdata (g_hash_table_lookup (self->sections, ".symtab"), NULL);
  gsize strings = tl_elf_file_get_header (self, ".symtab").sh_link;
  GElf_Sym symbol;

  for (int i = 1; gelf_getsym (symbols, i, &symbol) != NULL; i++)
    if (g_strcmp0 (elf_strptr (self->elf, strings, symbol.st_name), name) == 0)
      {
        *address = symbol.st_value;
        return TRUE;
      }
  return FALSE;
}
