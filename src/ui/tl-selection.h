/* What the parts of one window share: the document, and the subject and the range that are selected.
 *
 * It emits "subject-changed", "range-changed", and "reveal" when the subject should be brought into view. */

#pragma once

#include "document/tl-document.h"

G_BEGIN_DECLS

#define TL_TYPE_SELECTION (tl_selection_get_type ())
G_DECLARE_FINAL_TYPE (TlSelection, tl_selection, TL, SELECTION, GObject)

TlSelection *tl_selection_new (TlDocument *document);

TlDocument *tl_selection_get_document (TlSelection *self);
TlSnapshot *tl_selection_get_snapshot (TlSelection *self);

TlSubject tl_selection_get_subject (TlSelection *self);
void tl_selection_set_subject (TlSelection *self, TlSubject subject);
void tl_selection_reveal (TlSelection *self);

/* TL_RANGE_ALL when none is selected. */
TlRange tl_selection_get_range (TlSelection *self);
void tl_selection_set_range (TlSelection *self, TlRange range);

G_END_DECLS
