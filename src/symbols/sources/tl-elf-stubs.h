/* Names the stubs through which an ELF file calls into other libraries. No symbol table has them. */

#pragma once

#include "symbols/sources/tl-elf-file.h"

G_BEGIN_DECLS

/* Adds a span for each stub, with a name such as "labs@plt" that @file owns. */
void tl_elf_file_list_stubs (TlElfFile *file, TlSpanTable *table);

G_END_DECLS
