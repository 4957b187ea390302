/* One open trace. It lives on the main thread, and runs the reader and the resolver off it.
 *
 * It emits "changed" for each new snapshot and when loading ends, and "symbols-changed" when names or module
 * states have changed. */

#pragma once

#include "document/tl-loader.h"
#include "query/tl-report.h"
#include "symbols/tl-search-path.h"

G_BEGIN_DECLS

#define TL_TYPE_DOCUMENT (tl_document_get_type ())
G_DECLARE_FINAL_TYPE (TlDocument, tl_document, TL, DOCUMENT, GObject)

/* A NULL @file is standard input. */
TlDocument *tl_document_new (GFile *file);

/* Puts another recording on the timeline. This is only for before the document loads. */
void tl_document_add_input (TlDocument *self, const TlAddedInput *input);

/* TlAddedInput. Each is the source after its index. */
const GArray *tl_document_get_added_inputs (TlDocument *self);

/* Returns a document that is not loaded yet, with the file and the symbol paths of @self and no added inputs.
 */
TlDocument *tl_document_new_like (TlDocument *self);

/* The file of one of the snapshot's sources. */
GFile *tl_document_get_source_file (TlDocument *self, guint32 source);

/* Cancels all work. */
void tl_document_close (TlDocument *self);

GFile *tl_document_get_file (TlDocument *self);

/* The base name of the file, for display. */
char *tl_document_dup_name (TlDocument *self);

/* After cancelling, the document keeps what had been read. */
void tl_document_load_async (TlDocument *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data);
gboolean tl_document_load_finish (TlDocument *self, GAsyncResult *result, GError **error);
gboolean tl_document_is_loading (TlDocument *self);

/* Whether loading waits at the end of the file for more. At first it never does. */
void tl_document_set_follow (TlDocument *self, TlFollow mode);
gboolean tl_document_is_live (TlDocument *self);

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

/* Works ahead on each snapshot, so that @report is quick when asked for. NULL stops that. */
void tl_document_prepare_for (TlDocument *self, const TlReport *report);
gboolean tl_document_is_preparing (TlDocument *self);

G_END_DECLS
