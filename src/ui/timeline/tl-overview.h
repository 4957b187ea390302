/* The whole trace in a strip: a bar per frame, or else how busy each moment was. */

#pragma once

#include "ui/timeline/tl-timeline.h"

G_BEGIN_DECLS

#define TL_TYPE_OVERVIEW (tl_overview_get_type ())
G_DECLARE_FINAL_TYPE (TlOverview, tl_overview, TL, OVERVIEW, TlDrawing)

GtkWidget *tl_overview_new (TlSelection *selection, TlTimeline *timeline);

G_END_DECLS
