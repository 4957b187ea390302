/* Keeps one report's table up to date for a widget. It follows the trace, the selected range and the symbols,
 * works off the main thread, and rests while the widget is out of view. It emits "changed". */

#pragma once

#include <gtk/gtk.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_LIVE_REPORT (tl_live_report_get_type ())
G_DECLARE_FINAL_TYPE (TlLiveReport, tl_live_report, TL, LIVE_REPORT, GObject)

/* @widget owns the result. @changed gets the widget, then the live report. */
TlLiveReport *tl_live_report_attach (gpointer widget, TlSelection *selection, const char *report,
                                     GCallback changed);

/* The same for a SELECT statement, and for one result of it, which is only arranged. */
TlLiveReport *tl_live_report_attach_sql (gpointer widget, TlSelection *selection, const char *sql,
                                         GCallback changed);
TlLiveReport *tl_live_report_attach_result (gpointer widget, TlSelection *selection, TlTable *result,
                                            GCallback changed);

TlSelection *tl_live_report_get_selection (TlLiveReport *self);
const TlReport *tl_live_report_get_report (TlLiveReport *self);
const TlArrangement *tl_live_report_get_arrangement (TlLiveReport *self);

/* Until the report has run once, both are NULL. */
TlTable *tl_live_report_get_table (TlLiveReport *self);
const GError *tl_live_report_get_error (TlLiveReport *self);
guint32 tl_live_report_get_n_rows (TlLiveReport *self);

/* The table's remark, and which of the window's filters the report does not take; or NULL. */
char *tl_live_report_dup_remark (TlLiveReport *self);

/* Whether the table is about to be replaced. It emits "notify::busy". */
gboolean tl_live_report_is_busy (TlLiveReport *self);

/* A NULL @value removes the option. */
void tl_live_report_set_option (TlLiveReport *self, TlOption option, const char *value);
void tl_live_report_add_option (TlLiveReport *self, TlOption option, const char *value);
const TlQuery *tl_live_report_get_query (TlLiveReport *self);

/* Takes the values that @query has for some @options, which are TL_TAKES() bits. */
void tl_live_report_copy_options (TlLiveReport *self, const TlQuery *query, guint64 options);

/* Drops the table at once. For after setting an option, if the old rows would mislead. */
void tl_live_report_forget (TlLiveReport *self);

/* These arrange the rows again, without running the report. */
void tl_live_report_set_filter (TlLiveReport *self, const char *text);
void tl_live_report_set_sort (TlLiveReport *self, int column, gboolean descending);
void tl_live_report_use_outline (TlLiveReport *self);
void tl_live_report_measure_rows (TlLiveReport *self);
void tl_live_report_toggle_fold (TlLiveReport *self, guint32 row);

G_END_DECLS
