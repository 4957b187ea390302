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

/* The modules in which any address has a name. Unless @root is NULL, only those whose file that search path
 * gave. */
guint tl_count_served_modules (const TlSnapshot *snapshot, const char *root);

/* A module's status as the window words it. */
typedef enum
{
  TL_STANDING_NOT_FOUND,
  TL_STANDING_MISMATCH,
  TL_STANDING_FAILED,
  TL_STANDING_STRIPPED,
  TL_STANDING_SEARCHING,
  TL_STANDING_LOADED,
  TL_STANDING_NOT_NEEDED, /* no recorded address lies in it */
  TL_N_STANDINGS
} TlModuleStanding;

TlModuleStanding tl_module_count_get_standing (const TlModuleCount *self);
const char *tl_module_standing_get_title (TlModuleStanding standing);
