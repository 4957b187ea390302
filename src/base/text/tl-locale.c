#include "base/text/tl-locale.h"

#include <libintl.h>

#include "base/system/tl-install.h"
#include "config.h"

void
tl_locale_init (int category, const char *locale)
{
  g_autofree char *catalogues = tl_install_find ("po/.", LOCALEDIR);

  setlocale (category, locale);
  bindtextdomain (GETTEXT_PACKAGE, catalogues);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
}
