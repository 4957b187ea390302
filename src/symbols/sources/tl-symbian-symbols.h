/* The symbol files of Symbian's ROM and ROFS images. One describes many binaries, and several may be needed
 * together, with the OBY files that say which binary a path on the device is. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

/* Reads the files that the query's paths name, and notes each in @finding. Returns NULL if none has the
 * module. */
TlSymbolSource *tl_symbian_symbols_open (const TlSymbolRequest *query, TlSearchResult *searched);

G_END_DECLS
