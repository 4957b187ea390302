/* How far each module's addresses have been resolved. */

#pragma once

#include "model/tl-code.h"

typedef struct
{
  guint32 module;
  const TlModuleState *state;
  guint32 resolved;
  guint32 unresolved;
} TlModuleCount;

/* Returns TlModuleCounts, with the module that lacks the most names first. */
GArray *tl_count_modules (const TlSnapshot *snapshot);
