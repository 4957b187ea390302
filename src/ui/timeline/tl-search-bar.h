/* Searches the trace, highlights the matches on the timeline, and steps through them. */

#pragma once

#include <adwaita.h>

#include "ui/timeline/tl-timeline.h"

G_BEGIN_DECLS

#define TL_TYPE_SEARCH_BAR (tl_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (TlSearchBar, tl_search_bar, TL, SEARCH_BAR, AdwBin)

GtkWidget *tl_search_bar_new (TlSelection *selection, TlTimeline *timeline);

void tl_search_bar_open (TlSearchBar *self);

/* Searches for @text, and goes to the next match. */
void tl_search_bar_show (TlSearchBar *self, const char *text, TlSearchMode mode);

G_END_DECLS
