#include "model/tl-metadata-track.h"

#include <glib/gi18n.h>

#include "model/tl-snapshot.h"

/* While a stack is deeper than this, the track stays as it is. That bounds the cost of each change. */
#define DEEPEST_SHOWN 32

static char *
dup_value_name (const TlSnapshot *snapshot, guint32 value)
{
  return tl_trace_dup_metadata_name (snapshot->trace, value);
}

const TlTrackType tl_metadata_track_type = { N_ ("Metadata"), N_ ("Metadata in force"), TL_LAYOUT_NESTED,
                                             &tl_metadata_values_table, .dup_name = dup_value_name };

static gboolean
is_too_deep (const TlTrace *trace, guint32 stack)
{
  return tl_trace_get_metadata_stack (trace, stack)->depth > DEEPEST_SHOWN;
}

void
tl_metadata_writer_leave (TlMetadataWriter *self, TlTrace *trace, guint32 stack)
{
  while (self->stack != stack && self->stack != 0 && !is_too_deep (trace, stack))
    {
      const TlMetadataStack *shown = tl_trace_get_metadata_stack (trace, self->stack);

      if (tl_trace_get_metadata_stack (trace, stack)->depth > shown->depth)
        stack = tl_trace_get_metadata_stack (trace, stack)->parent;
      else
        {
          tl_track_pop (self->track, self->time);
          self->stack = shown->parent;
        }
    }
}

void
tl_metadata_writer_enter (TlMetadataWriter *self, TlTrace *trace, guint32 thread, guint32 stack)
{
  guint32 missing[DEEPEST_SHOWN];
  guint n_missing = 0;

  if (is_too_deep (trace, stack))
    return;

  tl_metadata_writer_leave (self, trace, stack);
  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, &tl_metadata_track_type, thread);

  for (; stack != self->stack; stack = tl_trace_get_metadata_stack (trace, stack)->parent)
    missing[n_missing++] = stack;

  while (n_missing-- > 0
         && tl_track_push (self->track, self->time,
                           tl_trace_get_metadata_stack (trace, missing[n_missing])->value)
                != NULL)
    self->stack = missing[n_missing];
}
