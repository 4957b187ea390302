/* Pictures that the traced program took of itself. */

#pragma once

#include "model/tl-subject.h"

G_BEGIN_DECLS

typedef struct
{
  TlTime time;
  TlText name;
  guint32 thread;
  guint32 width; /* these two are what the program says, which the image may contradict */
  guint32 height;
  TlCursor image; /* a whole file, which nothing has checked */
} TlScreenshot;

extern const TlTrackType tl_screenshot_track_type;

/* Whether the image is a PNG file whose header asks for a moderate amount of memory. */
gboolean tl_screenshot_can_be_shown (const TlScreenshot *self);

G_END_DECLS
