/* Sums up a module's searches as a status, and a sentence with the cause and the remedy. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

/* @downloads and @gaps may be NULL. The trace owns the results. */
const TlModuleState *tl_verdict_new (TlTrace *trace, const TlFinding *finding, const TlFinding *downloads,
                                     const char *gaps);
const TlModuleState *tl_verdict_new_pending (TlTrace *trace, const TlModuleState *previous,
                                             const char *message);

G_END_DECLS
