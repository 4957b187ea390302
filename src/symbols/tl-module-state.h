/* Sums up a module's searches as a status, and a sentence with the cause and the remedy. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

/* @downloads and @gaps may be NULL. The trace owns the results. */
const TlModuleState *tl_module_state_new (TlTrace *trace, const TlSearchResult *searched,
                                          const TlSearchResult *downloads, const char *gaps);
const TlModuleState *tl_module_state_new_pending (TlTrace *trace, const TlModuleState *previous,
                                                  const char *message);

G_END_DECLS
