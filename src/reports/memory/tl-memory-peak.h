/* Finds the moment at which the most memory was in use. */

#pragma once

#include "reports/memory/tl-block-selection.h"

G_BEGIN_DECLS

/* Narrows @selection, whose contexts are chosen already, to the blocks that were live at the peak within the
 * run's range, and says in a remark when that was. */
void tl_block_selection_take_peak (TlBlockSelection *selection);

G_END_DECLS
