/* Chooses the threads that the panels cover. */

#pragma once

#include <gtk/gtk.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

GtkWidget *tl_thread_button_new (TlSelection *selection);

G_END_DECLS
