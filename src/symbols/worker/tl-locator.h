/* Finds a module's symbols, and keeps an account of every place tried. */

#pragma once

#include "symbols/tl-protocol.h"

G_BEGIN_DECLS

typedef struct
{
  TlSearchResult *searched;
  TlSymbolSource *debug;  /* has lines; may be NULL */
  TlSymbolSource *binary; /* has at most names; may be NULL */
} TlLocated;

TlLocated tl_locate (const TlSymbolRequest *query);
void tl_located_clear (TlLocated *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlLocated, tl_located_clear)

G_END_DECLS
