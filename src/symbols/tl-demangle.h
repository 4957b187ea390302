#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Whether @name is a C++ or Rust linker name of the Itanium family. */
static inline gboolean
tl_is_mangled (const char *name)
{
  return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/* Returns NULL when @name is not mangled in a way that is understood. */
char *tl_demangle (const char *name);

G_END_DECLS
