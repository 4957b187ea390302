/* Beside a table, several views of the one thing that is selected: a timer, a file or a function. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

#define TL_TYPE_SIDE_PANE (tl_side_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlSidePane, tl_side_pane, TL, SIDE_PANE, AdwBin)

/* The name that a subject gives the pane, or NULL to leave it as it is. */
typedef char *TlSideNameFunc (TlSubject subject, const TlSnapshot *snapshot);

/* The name becomes the value of @option. Until there is one, the pane shows @hint. */
TlSidePane *tl_side_pane_new (TlSelection *selection, TlOption option, TlSideNameFunc *dup_name,
                              const char *hint);

void tl_side_pane_add_page (TlSidePane *self, GtkWidget *page, TlLiveReport *live);
void tl_side_pane_add_table (TlSidePane *self, const char *report);
void tl_side_pane_add_histogram (TlSidePane *self, const char *report);
GtkWidget *tl_side_pane_add_button (TlSidePane *self, const char *label);

const char *tl_side_pane_get_name (TlSidePane *self);

G_END_DECLS
