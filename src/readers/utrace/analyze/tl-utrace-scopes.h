/* Nests one thread's CPU scopes, which come from two sources.
 *
 * Most are records in batches. Those of the Cpu logger are markers, written at once and so ahead of the batch
 * that surrounds them. Markers queue here and are merged in by time. The clock is coarse, so the two often
 * tie; each end therefore closes a scope of its own source, never just whichever is on top. */

#pragma once

#include "model/tl-track.h"
#include "readers/utrace/analyze/tl-utrace-timers.h"

typedef enum
{
  TL_UTRACE_FROM_BATCH,
  TL_UTRACE_FROM_MARKER
} TlUtraceSource;

struct _TlUtraceScopes
{
  TlTrack *track;
  guint64 cycle;     /* of the latest batch record */
  TlTime time;       /* of the latest begin or end */
  TlTime first_time; /* of the first batch record */

  TlDiagnostics diagnostics; /* those that the trace does not have yet */
  TlGaps gaps;

  GArray *markers;
  guint next_marker;
  TlTime next_marker_time;
  guint n_dropped_markers; /* open ones whose enters came too late to be placed */
  GArray *hidden;          /* scopes that are open but not on the track, whose ends must be skipped */
};

TlUtraceScopes *tl_utrace_scopes_new (TlTrack *track);
void tl_utrace_scopes_free (TlUtraceScopes *self);

/* The other functions touch only the scopes and their track, so any thread can call them. This one gives the
 * trace the times that they reached, and their diagnostics. */
void tl_utrace_scopes_update_trace (TlUtraceScopes *self);

void tl_utrace_scopes_enter_marker (TlUtraceScopes *self, TlTime time, TlUtraceTimer timer);

/* With TL_TIME_OPEN, the marker's scope is left unfinished. */
void tl_utrace_scopes_leave_marker (TlUtraceScopes *self, TlTime time);

/* Places all queued markers. */
void tl_utrace_scopes_drain (TlUtraceScopes *self);

/* Ends every open scope at @time, or at the latest begin or end if that is later. */
void tl_utrace_scopes_close_all (TlUtraceScopes *self, TlTime time, gboolean finished);

/* For batch records, whose times must not go backwards. */
void tl_utrace_scopes_merge_begin (TlUtraceScopes *self, TlTime time, TlUtraceTimer timer);
void tl_utrace_scopes_merge_end (TlUtraceScopes *self, TlTime time);

/* These two are the same, with a short cut for the usual record that meets no marker. */

static inline void
tl_utrace_scopes_begin (TlUtraceScopes *self, TlTime time, guint32 label)
{
  if (G_LIKELY (time < self->next_marker_time && self->track->depth < self->track->lanes->len))
    tl_track_push (self->track, time, label);
  else
    tl_utrace_scopes_merge_begin (self, time, (TlUtraceTimer){ label, 0 });
}

static inline void
tl_utrace_scopes_end (TlUtraceScopes *self, TlTime time)
{
  TlTrack *track = self->track;

  if (G_LIKELY (time < self->next_marker_time && track->depth > 0 && self->hidden->len == 0
                && tl_track_get_lane (track, track->depth - 1)->open_tag == TL_UTRACE_FROM_BATCH))
    tl_track_pop (track, time);
  else
    tl_utrace_scopes_merge_end (self, time);
}
