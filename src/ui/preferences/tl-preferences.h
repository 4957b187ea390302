#pragma once

#include <adwaita.h>

#include "document/tl-document.h"

G_BEGIN_DECLS

#define TL_TYPE_PREFERENCES (tl_preferences_get_type ())
G_DECLARE_FINAL_TYPE (TlPreferences, tl_preferences, TL, PREFERENCES, AdwPreferencesWindow)

/* @document may be NULL. */
void tl_preferences_show (GtkWindow *parent, TlDocument *document);

G_END_DECLS
