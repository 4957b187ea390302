/* A text buffer that highlights code, in colours that follow the light or dark style. */

#pragma once

#include <gtksourceview/gtksource.h>

G_BEGIN_DECLS

/* The language is guessed from @file_name. */
GtkSourceBuffer *tl_code_buffer_new (const char *file_name);

G_END_DECLS
