#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether @name is a linker name of Itanium C++, Rust or D. */
static inline gboolean
tl_is_mangled (const char *name)
{
  return name[0] == '_'
         && (name[1] == 'Z' || name[1] == 'R' || (name[1] == 'D' && g_ascii_isdigit (name[2])));
}

/* Returns NULL when @name is not mangled in a way that is understood. */
char *tl_demangle (const char *name);

G_END_DECLS
