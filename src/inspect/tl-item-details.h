/* The details of slices whose items are not labels: tasks, loading, IoStore requests, screenshots and thread
 * states. */

#pragma once

#include "inspect/tl-details-builder.h"

G_BEGIN_DECLS

/* What held the slice up, each as a link. These come early, since they are the next step. */
void tl_details_add_causes (TlDetailsBuilder *self, TlSubject slice);

/* Returns FALSE for a track of any other type. */
gboolean tl_details_describe_item (TlDetailsBuilder *self, const TlTrackView *track, const TlSlice *slice);

/* For a task, or for a frame that waits for one. */
void tl_details_add_critical_path (TlDetailsBuilder *self, TlSubject slice);

G_END_DECLS
