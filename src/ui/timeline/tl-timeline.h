#pragma once

#include <gtk/gtk.h>

#include "ui/timeline/tl-scene.h"
#include "ui/tl-selection.h"

G_BEGIN_DECLS

#define TL_TYPE_TIMELINE (tl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (TlTimeline, tl_timeline, TL, TIMELINE, GtkWidget)

/* The document must have a snapshot. @scroll is kept to the height of the tracks. */
GtkWidget *tl_timeline_new (TlSelection *selection, GtkAdjustment *scroll);

const TlScene *tl_timeline_get_scene (TlTimeline *self);

G_END_DECLS
