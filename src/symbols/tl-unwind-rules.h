/* The unwinding rules of a trace's addresses, fetched from its binaries as they are needed. */

#pragma once

#include <gio/gio.h>

#include "symbols/tl-search-path.h"
#include "symbols/tl-unwind-rule.h"

G_BEGIN_DECLS

typedef struct _TlUnwindRules TlUnwindRules;

TlUnwindRules *tl_unwind_rules_new (const TlSnapshot *snapshot, const TlSearchPaths *paths);
void tl_unwind_rules_free (TlUnwindRules *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlUnwindRules, tl_unwind_rules_free)

/* Has the next fetch bring the rule of @address, if none has yet. */
void tl_unwind_rules_want (TlUnwindRules *self, guint32 address);
/* Returns FALSE if the rule has not been fetched. It is NULL where the binary is missing. Several threads can
 * call this at once. */
gboolean tl_unwind_rules_peek (const TlUnwindRules *self, guint32 address, const TlUnwindRule **rule);
/* Fetches all that are wanted. It blocks. */
void tl_unwind_rules_fetch (TlUnwindRules *self, GCancellable *cancellable);

G_END_DECLS
