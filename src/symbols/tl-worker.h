/* A worker process, from the program's side. Calls block, so they are made in a GTask. After one fails, the
 * worker is of no more use. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

#define TL_SYMBOL_WORKER "tracelathe-symbol-worker"

typedef struct _TlWorker TlWorker;

/* The process starts with the first call. */
TlWorker *tl_worker_new (void);

/* Kills the process, and does not wait for it. */
void tl_worker_free (TlWorker *self);

/* Takes a floating @request. @name is the program, which must be the same in every call. */
GVariant *tl_worker_call (TlWorker *self, const char *name, GVariant *request, GCancellable *cancellable,
                          GError **error);

TlSearchResult *tl_worker_locate (TlWorker *self, const TlSymbolRequest *query, GCancellable *cancellable,
                                  GError **error);

/* Returns a record, owned by @trace, for each of the ascending @offsets. Free the array with g_free().
 * @gaps is a sentence on what the symbol file lacks, or empty. */
TlSymbol **tl_worker_look_up (TlWorker *self, const GArray *offsets, TlTrace *trace, char **gaps,
                              gboolean *is_damaged, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlWorker, tl_worker_free)

G_END_DECLS
