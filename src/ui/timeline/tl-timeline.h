/* The tracks against time. It emits "view-changed", and "instances-requested" with a name. */

#pragma once

#include "inspect/tl-search.h"
#include "ui/draw/tl-drawing.h"
#include "ui/state/tl-selection.h"
#include "ui/timeline/tl-scene.h"

G_BEGIN_DECLS

#define TL_TYPE_TIMELINE (tl_timeline_get_type ())
G_DECLARE_FINAL_TYPE (TlTimeline, tl_timeline, TL, TIMELINE, TlDrawing)

/* The document must have a snapshot. @scroll is kept to the height of the tracks. */
GtkWidget *tl_timeline_new (TlSelection *selection, GtkAdjustment *scroll);

const TlScene *tl_timeline_get_scene (TlTimeline *self);

/* Its keys and menus need these, under the prefix "timeline". */
GActionGroup *tl_timeline_get_actions (TlTimeline *self);

/* Moves the view, without zooming, so that @time is in the middle. */
void tl_timeline_center (TlTimeline *self, TlTime time);

/* Shows only the rows whose names contain @text. */
void tl_timeline_set_filter (TlTimeline *self, const char *text);

/* @matches may be NULL. Unless it @marks_only_samples, all that does not match is muted. */
void tl_timeline_set_matches (TlTimeline *self, TlMatches *matches, gboolean marks_only_samples);

/* Whether the tracks have been worked out for all that the document has read. It emits "view-changed" then.
 */
gboolean tl_timeline_is_current (TlTimeline *self);

/* The view, and what the user has done to the tracks. */
void tl_timeline_save (TlTimeline *self, GKeyFile *keys);
void tl_timeline_restore (TlTimeline *self, GKeyFile *keys);

G_END_DECLS
