/* The sentence that a trace's summary starts with. */

#pragma once

#include "ui/state/tl-selection.h"

#include <gtk/gtk.h>

G_BEGIN_DECLS

GtkWidget *tl_summary_lead_new (TlSelection *selection);

/* Whether a row of `timers` is work, and not a wait or a phase of the run. */
gboolean tl_timer_row_is_work (const TlTable *table, guint32 index);

G_END_DECLS
