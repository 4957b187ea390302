/* The upper part of a trace's view: the overview and the timeline, with the source and the details beside
 * them. */

#pragma once

#include "ui/details/tl-source-pane.h"
#include "ui/timeline/tl-search-bar.h"

G_BEGIN_DECLS

#define TL_TYPE_TIMELINE_AREA (tl_timeline_area_get_type ())
G_DECLARE_FINAL_TYPE (TlTimelineArea, tl_timeline_area, TL, TIMELINE_AREA, AdwBin)

TlTimelineArea *tl_timeline_area_new (TlSelection *selection);

TlSelection *tl_timeline_area_get_selection (TlTimelineArea *self);
TlTimeline *tl_timeline_area_get_timeline (TlTimelineArea *self);
TlSearchBar *tl_timeline_area_get_search_bar (TlTimelineArea *self);
TlSourcePane *tl_timeline_area_get_source_pane (TlTimelineArea *self);

/* The details are shown while something is selected, unless the user has turned them off. */
void tl_timeline_area_toggle_details (TlTimelineArea *self);

G_END_DECLS
