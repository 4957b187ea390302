/* Keeps one report's table up to date for a widget. It follows the trace, the selected range and the symbols,
 * works off the main thread, and rests while the widget is out of view. It emits "changed". */

#pragma once

#include <gtk/gtk.h>

#include "ui/state/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_ANSWER (tl_answer_get_type ())
G_DECLARE_FINAL_TYPE (TlAnswer, tl_answer, TL, ANSWER, GObject)

/* @widget owns the result. @changed gets the widget, then the answer. */
TlAnswer *tl_answer_attach (gpointer widget, TlSelection *selection, const char *report, GCallback changed);

TlSelection *tl_answer_get_selection (TlAnswer *self);
const TlReport *tl_answer_get_report (TlAnswer *self);
const TlArrangement *tl_answer_get_arrangement (TlAnswer *self);

/* Until the first answer, both are NULL. */
TlTable *tl_answer_get_table (TlAnswer *self);
const GError *tl_answer_get_error (TlAnswer *self);
guint32 tl_answer_get_n_rows (TlAnswer *self);

/* Whether the table is about to be replaced. It emits "notify::busy". */
gboolean tl_answer_is_busy (TlAnswer *self);

/* A NULL @value removes the option. */
void tl_answer_set_option (TlAnswer *self, TlOption option, const char *value);

/* Drops the table at once. For after setting an option, if the old rows would mislead. */
void tl_answer_forget (TlAnswer *self);

/* These arrange the rows again, without running the report. */
void tl_answer_set_filter (TlAnswer *self, const char *text);
void tl_answer_set_sort (TlAnswer *self, int column, gboolean descending);
void tl_answer_use_outline (TlAnswer *self);
void tl_answer_toggle_fold (TlAnswer *self, guint32 row);

G_END_DECLS
