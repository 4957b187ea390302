/* The number of samples beside each line of a source file. */

#pragma once

#include <gtksourceview/gtksource.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

/* @recorded is the file's path in the debug information. The numbers follow the selection. */
void tl_sample_gutter_attach (GtkSourceView *view, TlSelection *selection, const char *recorded);

G_END_DECLS
