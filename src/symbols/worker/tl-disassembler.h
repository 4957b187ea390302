/* Disassembles one function of a module, through Capstone. */

#pragma once

#include "symbols/worker/tl-locator.h"

G_BEGIN_DECLS

/* @symbols is what @query found, and @address is in its terms. Returns a floating TL_INSTRUCTIONS_TYPE. */
GVariant *tl_disassemble (const TlSymbolRequest *query, const TlLocated *symbols, guint64 address);

G_END_DECLS
