#include "symbols/tl-demangle.h"

/* libiberty.h would otherwise declare a basename() that clashes with the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* libiberty refuses names over 1 KiB, which templates often pass. Its stack use grows with the length. */
#define LONGEST_NAME 16384

#define STUB_SUFFIX "@plt"

/* MSVC's "?Tick@AActor@@UEAAXM@Z" becomes "AActor::Tick". Only a PDB's public symbols are spelled so, and
 * libiberty cannot read them. Templates, operators and back-references are left as they are. */
static char *
demangle_microsoft (const char *name)
{
  gboolean is_structor = g_str_has_prefix (name, "??0") || g_str_has_prefix (name, "??1");
  const char *start = name + (is_structor ? 3 : 1);
  const char *end = strstr (start, "@@");
  g_autofree char *qualified = g_strndup (start, end != NULL ? end - start : 0);
  g_auto (GStrv) parts = g_strsplit (qualified, "@", -1);
  g_autoptr (GString) out = g_string_new (NULL);

  if (parts[0] == NULL || strchr (qualified, '?') != NULL)
    return NULL;
  for (guint i = g_strv_length (parts); i-- > 0;)
    {
      if (g_ascii_isdigit (parts[i][0]))
        return NULL;
      g_string_append_printf (out, "%s%s", parts[i], i > 0 ? "::" : "");
    }
  if (is_structor)
    g_string_append_printf (out, "::%s%s", name[2] == '1' ? "~" : "", parts[0]);
  return g_strdup (out->str);
}

char *
tl_demangle (const char *name)
{
  if (strnlen (name, LONGEST_NAME) == LONGEST_NAME)
    return NULL;
  if (name[0] == '?')
    return demangle_microsoft (name);
  if (g_str_has_suffix (name, STUB_SUFFIX))
    {
      g_autofree char *callee = g_strndup (name, strlen (name) - strlen (STUB_SUFFIX));
      g_autofree char *demangled = strchr (callee, '@') == NULL ? tl_demangle (callee) : NULL;

      return demangled != NULL ? g_strconcat (demangled, STUB_SUFFIX, NULL) : NULL;
    }
  if (!tl_is_mangled (name))
    return NULL;
  return cplus_demangle (name, (name[1] == 'D' ? DMGL_DLANG : DMGL_AUTO) | DMGL_PARAMS | DMGL_ANSI
                                   | DMGL_NO_RECURSE_LIMIT);
}
