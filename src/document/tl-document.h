/* One open trace. It lives on the main thread, and runs the reader, the resolver and reports off it.
 *
 * It emits "changed" for each new snapshot and when loading ends, and "symbols-changed" when names or module
 * states have changed. */

#pragma once

#include "reports/tl-report.h"
#include "symbols/tl-search-path.h"

G_BEGIN_DECLS

#define TL_TYPE_DOCUMENT (tl_document_get_type ())
G_DECLARE_FINAL_TYPE (TlDocument, tl_document, TL, DOCUMENT, GObject)

/* A NULL @file is standard input. */
TlDocument *tl_document_new (GFile *file);

/* Cancels all work. */
void tl_document_close (TlDocument *self);

GFile *tl_document_get_file (TlDocument *self);

/* After cancelling, the document keeps what had been read. */
void tl_document_load_async (TlDocument *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data);
gboolean tl_document_load_finish (TlDocument *self, GAsyncResult *result, GError **error);
gboolean tl_document_is_loading (TlDocument *self);

/* From 0 to 1, or negative when the size is unknown. */
double tl_document_get_progress (TlDocument *self);

/* NULL until something has been read. */
TlSnapshot *tl_document_get_snapshot (TlDocument *self);

/* Until this is called, no symbols are looked for. @survey also covers modules that no address lies in. */
void tl_document_start_symbols (TlDocument *self, gboolean survey);
gboolean tl_document_is_resolving (TlDocument *self);
gboolean tl_document_is_downloading (TlDocument *self);
void tl_document_cancel_downloads (TlDocument *self);
void tl_document_search_again (TlDocument *self);

/* Paths for this trace alone, which are searched first. */
void tl_document_add_path (TlDocument *self, const TlSearchPath *path);
void tl_document_remove_path (TlDocument *self, const char *location);
TlSearchPaths *tl_document_dup_search_paths (TlDocument *self);

/* Runs @report on the current snapshot. @arrangement is copied. The result's `source` has the rows before it.
 */
void tl_document_report_async (TlDocument *self, const TlReport *report, const TlQuery *query,
                               const TlArrangement *arrangement, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);
TlTable *tl_document_report_finish (TlDocument *self, GAsyncResult *result, GError **error);

G_END_DECLS
