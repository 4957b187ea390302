/* The call tree of slices. */

#pragma once

#include "reports/calls/tl-call-tree.h"

/* Weighs the slices that @run chooses by their self time, into an empty tree. With @by_thread, each track is
 * a root. Nodes that are not expected among the first @n_rows get one child for all that they call. */
void tl_call_tree_add_slices (TlCallTree *self, const TlRun *run, gboolean by_thread, guint32 n_rows);
