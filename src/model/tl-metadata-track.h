/* When each metadata value was in force on a thread. A slice's item is a value, and the lanes are the levels
 * of the stack. */

#pragma once

#include "model/tl-metadata.h"
#include "model/tl-track.h"

extern const TlTrackType tl_metadata_track_type;

/* Writes the track of one thread. Unreal's metadata events have no times, so a value is shown from the first
 * to the last moment at which it is known to have been in force. It starts as all zeros. */
typedef struct
{
  TlTrack *track;
  guint32 stack; /* the one whose slices are open */
  TlTime time;
} TlMetadataWriter;

/* Ends the values that are not on @stack, at the last time that was noted. Call it after each change. */
void tl_metadata_writer_leave (TlMetadataWriter *self, TlTrace *trace, guint32 stack);

void tl_metadata_writer_enter (TlMetadataWriter *self, TlTrace *trace, guint32 thread, guint32 stack);

/* Notes that @stack was in force at @time. */
static inline void
tl_metadata_writer_note (TlMetadataWriter *self, TlTrace *trace, guint32 thread, guint32 stack, TlTime time)
{
  self->time = self->track != NULL ? MAX (self->time, time) : time;
  if (stack != self->stack)
    tl_metadata_writer_enter (self, trace, thread, stack);
}
