/* What lies at a point of the timeline, and where the arrow keys lead. */

#pragma once

#include "ui/timeline/tl-scene.h"

G_BEGIN_DECLS

TlSubject tl_scene_pick (const TlScene *self, double x, double y);

/* The row of the sample that a flame chart shows at @x, or TL_NO_ROW. */
guint32 tl_scene_find_sample (const TlScene *self, const TlSceneRow *row, double x, gboolean *is_waiting);
const TlUserMark *tl_scene_pick_user_mark (const TlScene *self, double x, double y);

/* Each returns a few lines of text, or NULL. */
char *tl_scene_describe_point (const TlScene *self, double x, double y);
char *tl_scene_describe_subject (const TlScene *self, TlSubject subject);

/* The subject that an arrow key leads to, or @from. Without one, it starts in the row @start. */
TlSubject tl_scene_step (const TlScene *self, TlSubject from, TlRowKey start, int across, int down);

G_END_DECLS
