/* Looks through one search path on a thread of its own, so that a stalled mount can be left behind. */

#pragma once

#include "symbols/tl-layouts.h"

G_BEGIN_DECLS

typedef enum
{
  TL_SIGHTING_PRESENT,
  TL_SIGHTING_ABSENT,
  TL_SIGHTING_PATH_IS_FILE,
  TL_SIGHTING_PATH_IS_MISSING,
  TL_SIGHTING_STALLED,
  TL_SIGHTING_END,
} TlSighting;

typedef struct _TlFolderWalk TlFolderWalk;

TlFolderWalk *tl_folder_walk_start (const TlSearchPath *path, const TlWanted *wanted);
void tl_folder_walk_stop (TlFolderWalk *self);

/* Waits for the next sighting. Only PRESENT and ABSENT are followed by others. */
TlSighting tl_folder_walk_next (TlFolderWalk *self, char **path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlFolderWalk, tl_folder_walk_stop)

G_END_DECLS
