#include "symbols/sources/tl-elf-stubs.h"

#include "base/containers/tl-id-map.h"

#define STUB_SIZE 16

/* On x86-64 a stub has "jmp *SLOT(%rip)", with this opcode and a 32-bit offset. */
#define JUMP_OPCODE "\xff\x25"

typedef struct
{
  TlElfFile *file;
  TlSpanTable *table;
  GPtrArray *names; /* of the relocations, in their order; the file owns them */
  TlIdMap by_slot;  /* to an index of `names` plus one */
} Lister;

static char *
dup_stub_name (const TlElfFile *file, const GElf_Rela *relocation)
{
  Elf_Data *symbols = elf_getdata (g_hash_table_lookup (file->sections, ".dynsym"), NULL);
  const char *name = NULL;
  GElf_Sym symbol;

  if (GELF_R_SYM (relocation->r_info) != 0
      && gelf_getsym (symbols, (int) GELF_R_SYM (relocation->r_info), &symbol) != NULL)
    name = elf_strptr (file->elf, tl_elf_file_get_header (file, ".dynsym").sh_link, symbol.st_name);
  /* The slot of a function that is chosen at run time has no symbol. This is how binutils spells it. */
  return name != NULL
             ? g_strconcat (name, "@plt", NULL)
             : g_strdup_printf ("*ABS*+0x%" G_GINT64_MODIFIER "x@plt", (guint64) relocation->r_addend);
}

static gboolean
get_relocation (Elf_Data *data, int index, GElf_Rela *relocation)
{
  GElf_Rel plain;

  if (data == NULL || data->d_type != ELF_T_REL)
    return gelf_getrela (data, index, relocation) != NULL;
  if (gelf_getrel (data, index, &plain) == NULL)
    return FALSE;
  *relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
  return TRUE;
}

/* With a @type, it takes only relocations of that type. */
static void
read_relocations (Lister *self, const char *section, guint type)
{
  Elf_Data *data = elf_getdata (g_hash_table_lookup (self->file->sections, section), NULL);
  GElf_Rela relocation;

  for (int i = 0; get_relocation (data, i, &relocation); i++)
    if (type == 0 || GELF_R_TYPE (relocation.r_info) == type)
      {
        char *name = dup_stub_name (self->file, &relocation);

        g_ptr_array_add (self->file->owned, name);
        g_ptr_array_add (self->names, name);
        tl_id_map_insert (&self->by_slot, relocation.r_offset, self->names->len);
      }
}

static void
list_by_jumps (Lister *self, const char *section)
{
  GElf_Shdr header = tl_elf_file_get_header (self->file, section);
  TlCursor code = tl_elf_file_get_section (self->file, section);
  guint64 size = header.sh_entsize == STUB_SIZE / 2 ? STUB_SIZE / 2 : STUB_SIZE;

  for (guint64 address = header.sh_addr; tl_cursor_left (&code) >= size; address += size)
    {
      TlCursor stub = tl_cursor_split (&code, size);
      const guint8 *start = stub.at, *jump = memmem (start, size, JUMP_OPCODE, strlen (JUMP_OPCODE));
      guint32 number;
      gint32 offset;

      if (jump == NULL)
        continue;
      tl_cursor_take (&stub, jump + strlen (JUMP_OPCODE) - start);
      offset = (gint32) tl_cursor_u32 (&stub);
      number = tl_id_map_lookup (&self->by_slot, address + (stub.at - start) + offset);
      if (number != 0 && !stub.failed)
        tl_span_table_add (self->table, address, size, self->names->pdata[number - 1]);
    }
}

/* The stubs follow a header, in the order of the relocations. If the sizes do not add up, the layout is
 * another. */
static void
list_by_order (Lister *self, guint64 header_size)
{
  GElf_Shdr header = tl_elf_file_get_header (self->file, ".plt");

  for (guint i = 0;
       header.sh_size == header_size + (guint64) STUB_SIZE * self->names->len && i < self->names->len; i++)
    tl_span_table_add (self->table, header.sh_addr + header_size + (guint64) STUB_SIZE * i, STUB_SIZE,
                       self->names->pdata[i]);
}

void
tl_elf_file_list_stubs (TlElfFile *file, TlSpanTable *table)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  Lister self = { file, table, names };

  read_relocations (&self, file->header.e_machine == EM_386 ? ".rel.plt" : ".rela.plt", 0);
  if (file->header.e_machine == EM_X86_64)
    {
      if (tl_elf_file_has_section (file, ".plt.got"))
        read_relocations (&self, ".rela.dyn", R_X86_64_GLOB_DAT);
      list_by_jumps (&self, ".plt");
      list_by_jumps (&self, ".plt.sec");
      list_by_jumps (&self, ".plt.got");
    }
  else if (file->header.e_machine == EM_386)
    list_by_order (&self, STUB_SIZE);
  else if (file->header.e_machine == EM_AARCH64 || file->header.e_machine == EM_RISCV)
    list_by_order (&self, (guint64) 2 * STUB_SIZE);
  tl_id_map_clear (&self.by_slot);
}
