/* Keeps a tree a tree while it is filtered, sorted and folded. Its rows come depth first, with their depth in
 * the column that has TL_COLUMN_DEPTH. */

#pragma once

#include "table/tl-table.h"

/* Adds the ancestors of the rows in @table's order, and puts all in the order of the source. */
void tl_outline_keep_ancestors (TlTable *table, const guint32 *parents);

/* Puts each row below its parent, keeping the order of siblings, and leaves out what is folded away. Unless
 * @unfolds_all, only the source's first branch starts unfolded. @toggled lists rows of the source that
 * differ, and may be NULL. */
void tl_outline_nest (TlTable *table, const guint32 *parents, gboolean unfolds_all, const GArray *toggled);

/* Returns pages that give each row's parent plus one. */
guint32 *tl_outline_find_parents (const TlTable *source);
