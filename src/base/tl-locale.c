#include "base/tl-locale.h"

#include <libintl.h>

#include "config.h"

void
tl_locale_init (int category, const char *locale)
{
  setlocale (category, locale);
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
