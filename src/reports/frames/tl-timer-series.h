#pragma once

#include "reports/frames/tl-frame-times.h"

/* An item of the report `timer-series`, for the window's graphs. */
typedef struct
{
  guint32 index;
  TlTime start;
  TlFrameTime time;
} TlSeriesPoint;
