/* Finds the files of a folder that hold the same trace as another, such as a backup or a gzipped copy. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

/* Returns, for each GFile in @files, the index of the file that it is a copy of, or its own. */
guint *tl_find_copies (const GPtrArray *files, const TlReader *reader, GCancellable *cancellable);

G_END_DECLS
