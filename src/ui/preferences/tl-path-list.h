/* The symbol search paths, in order. Saved ones can be added, moved, switched off and removed. */

#pragma once

#include <adwaita.h>

#include "document/tl-document.h"

G_BEGIN_DECLS

#define TL_TYPE_PATH_LIST (tl_path_list_get_type ())
G_DECLARE_FINAL_TYPE (TlPathList, tl_path_list, TL, PATH_LIST, AdwPreferencesGroup)

/* With a document, its own paths are listed too, and each path says how many modules it served. */
void tl_path_list_set_document (TlPathList *self, TlDocument *document);

G_END_DECLS
