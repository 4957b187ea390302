/* Finds the slices that a sorted listing starts with, without making a row of each of the others. */

#pragma once

#include "query/tl-report.h"

typedef struct _TlTopSlices TlTopSlices;

/* Returns NULL unless the run has a limit, and is sorted by something that is quick to read off a slice.
 * @wanted says which labels count. */
TlTopSlices *tl_top_slices_new (TlRun *run, const guint8 *wanted);
void tl_top_slices_free (TlTopSlices *self);

void tl_top_slices_add_lane (TlTopSlices *self, guint track, guint lane);

/* Adds a TlListedSlice to the run's table for each of them. */
void tl_top_slices_finish (TlTopSlices *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlTopSlices, tl_top_slices_free)
