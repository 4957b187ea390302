#include "readers/utrace/analyze/tl-utrace-scopes.h"

#include <glib/gi18n.h>

static const TlAnomaly stray_end = { "scope-without-begin", TL_SEVERITY_NOTE,
                                     N_ ("CPU scopes end that did not begin in the trace") };
static const TlAnomaly crossing = {
  "crossing-scopes", TL_SEVERITY_NOTE,
  N_ ("CPU scopes outlast the scope around them, and are shown as unfinished")
};
static const TlAnomaly too_late = {
  "misplaced-scope", TL_SEVERITY_NOTE,
  N_ ("Scopes of the Cpu logger were left out because they are older than their thread's other scopes")
};

typedef struct
{
  TlTime time;
  TlUtraceTimer timer;
  gboolean is_enter;
  gboolean is_unfinished;
} Marker;

typedef struct
{
  TlUtraceSource source;
  guint depth; /* how many scopes on the track are outside it */
} Hidden;

TlUtraceScopes *
tl_utrace_scopes_new (TlTrack *track)
{
  TlUtraceScopes *self = g_new0 (TlUtraceScopes, 1);

  self->track = track;
  track->diagnostics = &self->diagnostics;
  self->time = TL_TIME_MIN;
  self->first_time = TL_TIME_MIN;
  tl_diagnostics_init (&self->diagnostics);
  self->markers = g_array_new (FALSE, FALSE, sizeof (Marker));
  self->next_marker_time = TL_TIME_MAX;
  self->hidden = g_array_new (FALSE, FALSE, sizeof (Hidden));
  return self;
}

void
tl_utrace_scopes_free (TlUtraceScopes *self)
{
  g_array_unref (self->markers);
  g_array_unref (self->hidden);
  self->track->diagnostics = &self->track->trace->diagnostics;
  tl_diagnostics_clear (&self->diagnostics);
  g_free (self);
}

void
tl_utrace_scopes_update_trace (TlUtraceScopes *self)
{
  TlTrace *trace = self->track->trace;

  tl_diagnostics_absorb (&trace->diagnostics, &self->diagnostics);
  if (self->first_time != TL_TIME_MIN)
    tl_trace_reach (trace, self->first_time);
  if (self->time != TL_TIME_MIN)
    tl_trace_reach (trace, self->time);
}

static TlLane *
get_top (TlUtraceScopes *self)
{
  return tl_track_get_lane (self->track, self->track->depth - 1);
}

static void
push (TlUtraceScopes *self, TlUtraceSource source, TlTime time, TlUtraceTimer timer)
{
  TlLane *lane = tl_track_push (self->track, time, timer.label);

  if (lane != NULL)
    {
      lane->open_arguments = timer.arguments;
      lane->open_tag = source;
    }
  else
    g_array_append_vals (self->hidden, &(Hidden){ source, self->track->depth }, 1);
}

static void
pop (TlUtraceScopes *self, TlTime time, gboolean finished)
{
  if (!finished)
    tl_lane_get_open (get_top (self))->item |= TL_SLICE_UNFINISHED;
  get_top (self)->open_tag = TL_UTRACE_FROM_BATCH;
  tl_track_pop (self->track, time);
}

/* The depth of the innermost open scope from @source, counted from 1, or 0. */
static guint
find_innermost (TlUtraceScopes *self, TlUtraceSource source)
{
  guint depth = self->track->depth;

  while (depth > 0 && tl_track_get_lane (self->track, depth - 1)->open_tag != source)
    depth--;
  return depth;
}

/* Scopes that began at the same moment may have been pushed in either order. */
static gboolean
can_end_now (TlUtraceScopes *self, TlUtraceSource source)
{
  guint depth = find_innermost (self, source);

  return depth == 0
         || tl_lane_get_open (tl_track_get_lane (self->track, depth - 1))->start
                == tl_lane_get_open (get_top (self))->start;
}

static void
swap_open (TlLane *a, TlLane *b)
{
  guint32 item = tl_lane_get_open (a)->item, arguments = a->open_arguments, tag = a->open_tag;

  tl_lane_get_open (a)->item = tl_lane_get_open (b)->item;
  a->open_arguments = b->open_arguments;
  a->open_tag = b->open_tag;
  tl_lane_get_open (b)->item = item;
  b->open_arguments = arguments;
  b->open_tag = tag;
}

static gboolean
end_hidden (TlUtraceScopes *self, TlUtraceSource source, guint depth)
{
  /* Bounded, so that a trace of nothing but crossings still loads in linear time. */
  for (guint i = self->hidden->len; i-- > 0 && self->hidden->len - i <= TL_MAX_DEPTH;)
    {
      const Hidden *hidden = &g_array_index (self->hidden, Hidden, i);

      if (hidden->source == source)
        {
          if (hidden->depth < depth)
            return FALSE;
          g_array_remove_index (self->hidden, i);
          return TRUE;
        }
    }

  return FALSE;
}

static void
end (TlUtraceScopes *self, TlUtraceSource source, TlTime time, gboolean finished)
{
  TlTrack *track = self->track;
  guint depth = find_innermost (self, source);
  guint n_hidden;

  if (end_hidden (self, source, depth))
    return;

  if (depth == 0)
    {
      tl_track_report (track, &stray_end);
      return;
    }

  for (; depth < track->depth
         && tl_lane_get_open (tl_track_get_lane (track, depth))->start
                == tl_lane_get_open (tl_track_get_lane (track, depth - 1))->start;
       depth++)
    swap_open (tl_track_get_lane (track, depth - 1), tl_track_get_lane (track, depth));

  /* What is still inside began later and has not ended, usually because the last batch was never sent. */
  for (n_hidden = self->hidden->len; track->depth > depth; pop (self, time, FALSE))
    {
      g_array_insert_vals (self->hidden, n_hidden, &(Hidden){ get_top (self)->open_tag, depth - 1 }, 1);
      tl_track_report (track, &crossing);
    }

  pop (self, time, finished);

  for (guint i = self->hidden->len; i-- > 0 && g_array_index (self->hidden, Hidden, i).depth > track->depth;)
    g_array_index (self->hidden, Hidden, i).depth = track->depth;
}

static const Marker *
peek_marker (TlUtraceScopes *self)
{
  return &g_array_index (self->markers, Marker, self->next_marker);
}

static void
place_marker (TlUtraceScopes *self)
{
  Marker marker = *peek_marker (self);

  if (++self->next_marker == self->markers->len)
    {
      g_array_set_size (self->markers, 0);
      self->next_marker = 0;
    }
  self->next_marker_time = self->markers->len > 0 ? peek_marker (self)->time : TL_TIME_MAX;
  self->time = MAX (self->time, marker.time);

  if (marker.is_enter)
    push (self, TL_UTRACE_FROM_MARKER, marker.time, marker.timer);
  else
    end (self, TL_UTRACE_FROM_MARKER, marker.time, !marker.is_unfinished);
}

static TlTime
get_latest (TlUtraceScopes *self)
{
  return self->markers->len > 0 ? g_array_index (self->markers, Marker, self->markers->len - 1).time
                                : self->time;
}

static void
queue_marker (TlUtraceScopes *self, Marker marker)
{
  marker.time = MAX (marker.time, get_latest (self));
  g_array_append_val (self->markers, marker);
  self->next_marker_time = peek_marker (self)->time;
}

void
tl_utrace_scopes_enter_marker (TlUtraceScopes *self, TlTime time, TlUtraceTimer timer)
{
  if (self->n_dropped_markers > 0 || time < self->time)
    {
      tl_track_report (self->track, &too_late);
      self->n_dropped_markers++;
    }
  else
    queue_marker (self, (Marker){ time, timer, .is_enter = TRUE });
}

void
tl_utrace_scopes_leave_marker (TlUtraceScopes *self, TlTime time)
{
  if (self->n_dropped_markers > 0)
    self->n_dropped_markers--;
  else
    queue_marker (
        self, (Marker){ time != TL_TIME_OPEN ? time : TL_TIME_MIN, .is_unfinished = time == TL_TIME_OPEN });
}

/* Whether the next marker goes before a batch record at the same moment. */
static gboolean
marker_wins_tie (TlUtraceScopes *self, gboolean record_is_begin)
{
  if (!peek_marker (self)->is_enter)
    return can_end_now (self, TL_UTRACE_FROM_MARKER);

  return record_is_begin || !can_end_now (self, TL_UTRACE_FROM_BATCH);
}

static void
place_markers_before (TlUtraceScopes *self, TlTime time, gboolean record_is_begin)
{
  while (self->next_marker_time < time
         || (self->next_marker_time == time && marker_wins_tie (self, record_is_begin)))
    place_marker (self);
}

void
tl_utrace_scopes_merge_begin (TlUtraceScopes *self, TlTime time, TlUtraceTimer timer)
{
  place_markers_before (self, time, TRUE);
  push (self, TL_UTRACE_FROM_BATCH, time, timer);
}

void
tl_utrace_scopes_merge_end (TlUtraceScopes *self, TlTime time)
{
  place_markers_before (self, time, FALSE);
  end (self, TL_UTRACE_FROM_BATCH, time, TRUE);
}

void
tl_utrace_scopes_drain (TlUtraceScopes *self)
{
  while (self->markers->len > 0)
    place_marker (self);
}

void
tl_utrace_scopes_close_all (TlUtraceScopes *self, TlTime time, gboolean finished)
{
  /* Markers from before @time nest in the scopes that are being closed. */
  while (self->markers->len > 0 && (self->next_marker_time <= time || !finished))
    place_marker (self);

  self->time = MAX (self->time, time);
  while (self->track->depth > 0)
    pop (self, self->time, finished);
  g_array_set_size (self->hidden, 0);
}
