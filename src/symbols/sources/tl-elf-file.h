/* What is needed of an ELF file, read through libelf. */

#pragma once

#include <gelf.h>

#include "base/text/tl-cursor.h"
#include "symbols/tl-span-table.h"

G_BEGIN_DECLS

typedef struct _TlElfFile
{
  GBytes *bytes;
  Elf *elf;
  GElf_Ehdr header;
  GHashTable *sections; /* name to Elf_Scn, for those with content */
  GPtrArray *owned;     /* inflated sections, and names that were made up */
  GArray *segments;     /* TlSegment, for those that hold code */
  char *build_id;
  guint64 image_start;
  guint64 image_end;
  guint64 code_start;
} TlElfFile;

TlElfFile *tl_elf_file_new (GBytes *bytes, GError **error);
TlElfFile *tl_elf_file_open (const char *path, GError **error);
void tl_elf_file_free (TlElfFile *self);

gboolean tl_elf_file_has_section (const TlElfFile *self, const char *name);

/* It is all zeros if there is no such section. */
GElf_Shdr tl_elf_file_get_header (const TlElfFile *self, const char *name);

/* A section as it lies in the file. It is empty if there is none. */
TlCursor tl_elf_file_get_section (const TlElfFile *self, const char *name);

/* Gives each section's content, inflating the compressed ones side by side. The file owns the results. */
gboolean tl_elf_file_load_sections (TlElfFile *self, const char *const *names, TlCursor *contents,
                                    guint n_names, GError **error);

/* The bytes of code at @address. The result has failed unless one section has them all. */
TlCursor tl_elf_file_get_code (const TlElfFile *self, guint64 address, guint64 size);

gboolean tl_elf_file_find_symbol (const TlElfFile *self, const char *name, guint64 *address);
/* Adds the functions of .dynsym and .symtab, with their names as data. */
void tl_elf_file_list_functions (const TlElfFile *self, TlSpanTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlElfFile, tl_elf_file_free)

G_END_DECLS
