/* Owns the queue of symbol work for one trace: each address once, batched by module, on a bounded number of
 * workers. It lives on the main thread, and emits "changed" when names or module states have. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

#define TL_TYPE_RESOLVER (tl_resolver_get_type ())
G_DECLARE_FINAL_TYPE (TlResolver, tl_resolver, TL, RESOLVER, GObject)

TlResolver *tl_resolver_new (TlQueryFlags flags);

/* Takes @paths, and searches again for every module that they may serve differently. */
void tl_resolver_set_paths (TlResolver *self, TlSearchPaths *paths);

/* Queues the addresses that are new in @snapshot. Until one @is_final, workers keep their files open. */
void tl_resolver_update (TlResolver *self, TlSnapshot *snapshot, gboolean is_final);

/* Also searches for the modules that no address lies in, so that each has a status. */
void tl_resolver_survey (TlResolver *self);

gboolean tl_resolver_is_busy (TlResolver *self);
gboolean tl_resolver_is_downloading (TlResolver *self);

/* No server is asked again until the paths are next set. */
void tl_resolver_cancel_downloads (TlResolver *self);

/* Ends all work, for good. */
void tl_resolver_stop (TlResolver *self);

G_END_DECLS
