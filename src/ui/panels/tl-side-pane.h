/* Beside a table, several views of the one thing that is selected: a timer, a file or a function. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

#define TL_TYPE_SIDE_PANE (tl_side_pane_get_type ())
G_DECLARE_FINAL_TYPE (TlSidePane, tl_side_pane, TL, SIDE_PANE, AdwBin)

/* The name of each selected thing of @kind becomes the value of @option. Until there is one, the pane shows
 * @hint. */
TlSidePane *tl_side_pane_new (TlSelection *selection, TlOption option, TlReferenceKind kind,
                              const char *hint);

void tl_side_pane_add_page (TlSidePane *self, GtkWidget *page, TlLiveReport *live);

/* Gives the page that was added last another title than its report's. */
void tl_side_pane_set_page_title (TlSidePane *self, const char *title);

/* Returns the table's view. */
GtkWidget *tl_side_pane_add_table (TlSidePane *self, const char *report);
void tl_side_pane_add_histogram (TlSidePane *self, const char *report);
GtkWidget *tl_side_pane_add_button (TlSidePane *self, const char *icon, const char *name);

const char *tl_side_pane_get_name (TlSidePane *self);

/* The operations, with the few columns that fit. */
void tl_side_pane_add_file_ops (TlSidePane *self);

G_END_DECLS
