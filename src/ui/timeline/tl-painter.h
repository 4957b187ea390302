/* Draws a scene. The cost follows pixels, not events. */

#pragma once

#include "inspect/tl-search.h"
#include "ui/draw/tl-canvas.h"
#include "ui/state/tl-selection.h"
#include "ui/timeline/tl-scene.h"

G_BEGIN_DECLS

/* What is marked on top of the trace. */
typedef struct
{
  TlSubject subject;
  TlRange range;
  const TlMatches *matches; /* or NULL */
  TlRowKey current_row;
  TlRowKey drop_target; /* of a row that is being dragged */
  TlMarkers markers;
  const GArray *links;         /* TlLink, of the subject; or NULL */
  gboolean marks_only_samples; /* `matches` is of the selected function, and mutes nothing else */
} TlEmphasis;

void tl_paint_scene (TlCanvas *canvas, const TlScene *scene, const TlEmphasis *emphasis);

G_END_DECLS
