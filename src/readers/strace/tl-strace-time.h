/* The time of each line, from whichever of strace's clocks the log has. */

#pragma once

#include "readers/strace/tl-strace-line.h"
#include "readers/tl-reader.h"

G_BEGIN_DECLS

typedef struct
{
  TlTime now;
  TlTime day; /* the last midnight, for times of day */
} TlStraceTime;

void tl_strace_time_advance (TlStraceTime *self, const TlReading *reading, const TlStraceLine *line);

G_END_DECLS
