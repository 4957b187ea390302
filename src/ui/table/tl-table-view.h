/* Shows any report for the selected range, with sorting, filtering, copying and export. Choosing a row
 * selects its subject, and activating it shows that on the timeline. */

#pragma once

#include <adwaita.h>

#include "ui/state/tl-live-report.h"

G_BEGIN_DECLS

#define TL_TYPE_TABLE_VIEW (tl_table_view_get_type ())
G_DECLARE_FINAL_TYPE (TlTableView, tl_table_view, TL, TABLE_VIEW, AdwBin)

/* The widget is named after @report. Its filter and its menu go in @controls, unless that is NULL. */
GtkWidget *tl_table_view_new (TlSelection *selection, const char *report, GtkBox *controls);

TlLiveReport *tl_table_view_get_live_report (gpointer self);

/* Starts with these @columns, in this order. The list ends with NULL. */
GtkWidget *tl_table_view_new_with_columns (TlSelection *selection, const char *report, GtkBox *controls,
                                           const char *const *columns);

/* Shows the rows that a query gave. */
GtkWidget *tl_table_view_new_for_result (TlSelection *selection, TlTable *result, GtkBox *controls);

/* A table without controls leaves out its report's remarks, unless this is called. */
void tl_table_view_show_remarks (gpointer self);
void tl_table_view_set_filter (gpointer self, const char *text);

/* Which rows are selected. */
GtkSelectionModel *tl_table_view_get_rows (gpointer self);

G_END_DECLS
