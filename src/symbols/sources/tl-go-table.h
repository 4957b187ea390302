/* The table of functions that Go's runtime uses for its own stack traces. Stripping a binary keeps it. */

#pragma once

#include "symbols/sources/tl-elf-file.h"

G_BEGIN_DECLS

gboolean tl_elf_file_is_go (const TlElfFile *file);

/* Adds a span for each function, with its name as data. */
void tl_elf_file_list_go_functions (const TlElfFile *file, TlSpanTable *table);

G_END_DECLS
