/* Spans of time that belong to no thread: frames and regions. */

#include "model/tl-track.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

static const TlAnomaly stray_frame_end = { "frame-without-begin", TL_SEVERITY_NOTE,
                                           N_ ("Frames end that did not begin in the trace") };
static const TlAnomaly stray_region_end = {
  "region-without-begin", TL_SEVERITY_NOTE,
  N_ ("Regions end that did not begin in the trace, and are shown with no length")
};

typedef struct
{
  TlFrameWriter writer;
  guint64 ue4_cycle;
} FrameSeries;

typedef struct
{
  TlUtraceSession *session;
  FrameSeries series[TL_N_FRAME_KINDS];
  TlTrack *regions;
  GHashTable *labels;       /* by interned name */
  GHashTable *open_by_name; /* to lanes */
  GHashTable *open_by_id;
} Frames;

static void
on_frame (gpointer state, const TlUtraceEvent *event)
{
  Frames *self = state;
  const char *name = event->type->event_name;
  guint64 kind = tl_utrace_has (event, KEY_FrameType) ? tl_utrace_uint (event, KEY_FrameType)
                                                      : strstr (name, "Render") != NULL;
  guint64 cycle = tl_utrace_uint (event, KEY_Cycle);
  TlCursor attachment = event->attachment;
  TlUtraceSession *session = self->session;
  TlTime time;

  if (kind >= TL_N_FRAME_KINDS)
    return;
  if (!tl_utrace_has (event, KEY_Cycle))
    cycle = self->series[kind].ue4_cycle += tl_cursor_leb (&attachment);

  time = tl_utrace_session_time (session, cycle);
  if (g_str_has_prefix (name, "Begin"))
    tl_frame_writer_begin (
        &self->series[kind].writer, session->trace, kind, time,
        tl_utrace_session_show_thread (session, tl_utrace_session_get_thread (session, event)));
  else if (!tl_frame_writer_end (&self->series[kind].writer, time))
    tl_trace_report (session->trace, &stray_frame_end);
}

static TlLane *
open_region (Frames *self, const char *name, TlTime time)
{
  TlTrace *trace = self->session->trace;

  if (self->regions == NULL)
    self->regions = tl_trace_add_track (trace, &tl_region_track_type, TL_ANY_THREAD);
  if (!g_hash_table_contains (self->labels, name))
    g_hash_table_insert (self->labels, (gpointer) name,
                         GUINT_TO_POINTER (tl_trace_add_label (trace, &(TlLabel){ name, "region" })));

  return tl_track_open (self->regions, time, GPOINTER_TO_UINT (g_hash_table_lookup (self->labels, name)));
}

static void
begin_region (Frames *self, const TlUtraceEvent *event, GHashTable *open, gconstpointer key, TlTime time)
{
  TlTrace *trace = self->session->trace;
  TlField category = { .name = "Category",
                       .kind = TL_VALUE_TEXT,
                       .text = tl_utrace_session_get_text (self->session, event, KEY_Category, 0) };
  TlLane *lane;

  tl_track_close (g_hash_table_lookup (open, key), time, TRUE);
  lane = open_region (self, tl_utrace_session_get_text (self->session, event, KEY_RegionName, 0), time);
  g_hash_table_insert (open, (gpointer) key, lane);

  if (lane != NULL && *category.text != '\0')
    lane->open_arguments = tl_trace_add_arguments (trace, &category, 1);
}

static void
end_region (Frames *self, const TlUtraceEvent *event, GHashTable *open, gconstpointer key, const char *name)
{
  TlTime time = tl_utrace_session_event_time (self->session, event);
  gpointer lane;

  if (!g_hash_table_steal_extended (open, key, NULL, &lane))
    {
      tl_trace_report (self->session->trace, &stray_region_end);
      lane = open_region (self, name, time);
    }

  tl_track_close (lane, time, TRUE);
}

static void
on_region_begin (gpointer state, const TlUtraceEvent *event)
{
  Frames *self = state;

  begin_region (self, event, self->open_by_name,
                tl_utrace_session_get_text (self->session, event, KEY_RegionName, 0),
                tl_utrace_session_event_time (self->session, event));
}

static void
on_region_end (gpointer state, const TlUtraceEvent *event)
{
  Frames *self = state;
  const char *name = tl_utrace_session_get_text (self->session, event, KEY_RegionName, 0);

  end_region (self, event, self->open_by_name, name, name);
}

static void
on_region_begin_with_id (gpointer state, const TlUtraceEvent *event)
{
  Frames *self = state;
  guint64 id = tl_utrace_uint (event, KEY_CycleAndId);

  begin_region (self, event, self->open_by_id, GSIZE_TO_POINTER (id),
                tl_utrace_session_time (self->session, id));
}

static void
on_region_end_with_id (gpointer state, const TlUtraceEvent *event)
{
  Frames *self = state;
  guint64 id = tl_utrace_uint (event, KEY_RegionId);

  if (id != 0)
    end_region (self, event, self->open_by_id, GSIZE_TO_POINTER (id), "<unknown>");
}

static void
frames_init (gpointer state)
{
  Frames *self = state;

  self->labels = g_hash_table_new (NULL, NULL);
  self->open_by_name = g_hash_table_new (NULL, NULL);
  self->open_by_id = g_hash_table_new (NULL, NULL);
}

static void
frames_clear (gpointer state)
{
  Frames *self = state;

  g_hash_table_unref (self->labels);
  g_hash_table_unref (self->open_by_name);
  g_hash_table_unref (self->open_by_id);
}

static const TlUtraceRoute routes[] = {
  { "Misc.Begin*Frame", on_frame },
  { "Misc.End*Frame", on_frame },
  { "Misc.RegionBegin", on_region_begin },
  { "Misc.RegionEnd", on_region_end },
  { "Misc.RegionBeginWithId", on_region_begin_with_id },
  { "Misc.RegionEndWithId", on_region_end_with_id },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_frames_analyzer = { sizeof (Frames), routes, .init = frames_init,
                                                     .clear = frames_clear };
