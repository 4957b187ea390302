#pragma once

#include <glib.h>
#include <locale.h>

G_BEGIN_DECLS

/* Sets the locale as setlocale() does, and makes translations come as UTF-8. */
void tl_locale_init (int category, const char *locale);

G_END_DECLS
