/* Works out the callers of the samples that have a copy of their stack. */

#pragma once

#include <gio/gio.h>

#include "model/tl-snapshot.h"
#include "symbols/tl-search-path.h"

G_BEGIN_DECLS

/* Unwinds the stacks that are still cut short, and returns a snapshot with them. It blocks, and is the
 * trace's writer while it runs, so loading must be over. */
TlSnapshot *tl_unwind (const TlSnapshot *snapshot, const TlSearchPaths *paths, GCancellable *cancellable);

G_END_DECLS
