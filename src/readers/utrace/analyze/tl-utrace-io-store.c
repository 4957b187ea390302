/* IoStore requests. Their events come from different threads, and pair by a handle that is soon used again.
 */

#include <glib/gi18n.h>

#include "model/tl-io-requests.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"

static const TlAnomaly unknown_request = {
  "unknown-io-request", TL_SEVERITY_NOTE,
  N_ ("IoStore requests start or end that were not created in the trace")
};
static const TlAnomaly displaced = {
  "io-request-without-end", TL_SEVERITY_NOTE,
  N_ ("IoStore requests stay unfinished because another took their handle before they ended")
};

typedef struct
{
  guint32 row;
  TlLane *lane;
} Pending;

typedef struct
{
  TlUtraceSession *session;
  TlTrack *track;
  GHashTable *pending; /* by handle */
} IoStore;

static gpointer
get_handle (const TlUtraceEvent *event)
{
  return GSIZE_TO_POINTER (tl_utrace_uint (event, KEY_RequestHandle));
}

static TlName
get_backend (IoStore *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_get_name (self->session, TL_UTRACE_NAMES_IO_BACKEND,
                                     tl_utrace_uint (event, KEY_BackendHandle));
}

static void
on_backend_name (gpointer state, const TlUtraceEvent *event)
{
  IoStore *self = state;

  tl_trace_set_name (self->session->trace, get_backend (self, event),
                     tl_utrace_session_get_text (self->session, event, KEY_Name, 0));
}

static void
on_create (gpointer state, const TlUtraceEvent *event)
{
  IoStore *self = state;
  TlTrace *trace = self->session->trace;
  TlUtraceThread *thread = tl_utrace_session_get_thread (self->session, event);
  Pending *pending = g_hash_table_lookup (self->pending, get_handle (event));
  TlIoRequest request = {
    .created = tl_utrace_session_event_time (self->session, event),
    .started = { TL_TIME_OPEN },
    .end = { TL_TIME_OPEN },
    .offset = tl_utrace_uint (event, KEY_Offset),
    .size = tl_utrace_uint (event, KEY_Size),
    .thread = tl_utrace_session_show_thread (self->session, thread),
    .metadata = thread->metadata,
    .callstack = tl_utrace_session_get_callstack (self->session, tl_utrace_uint (event, KEY_CallstackId)),
    .chunk = tl_utrace_uint (event, KEY_ChunkIdHash),
    .chunk_type = tl_utrace_uint (event, KEY_ChunkType),
  };

  if (self->track == NULL)
    self->track = tl_trace_add_track (trace, &tl_io_request_track_type, TL_ANY_THREAD);
  if (pending != NULL)
    {
      tl_trace_report (trace, &displaced);
      tl_track_close (pending->lane, request.created, FALSE);
    }
  else
    g_hash_table_insert (self->pending, get_handle (event), pending = g_new (Pending, 1));

  tl_metadata_writer_note (&thread->metadata_track, trace, request.thread, request.metadata, request.created);
  pending->row = tl_trace_add_row (trace, &tl_io_requests_table, &request);
  pending->lane = tl_track_open (self->track, request.created, pending->row);
}

static TlIoRequest *
find_request (IoStore *self, const TlUtraceEvent *event, const Pending **pending)
{
  if ((*pending = g_hash_table_lookup (self->pending, get_handle (event))) != NULL)
    return tl_vector_at (&self->session->trace->io_requests, (*pending)->row);

  tl_trace_report (self->session->trace, &unknown_request);
  return NULL;
}

/* A request that several backends look at keeps its first start. */
static void
on_started (gpointer state, const TlUtraceEvent *event)
{
  IoStore *self = state;
  TlTime time = tl_utrace_session_event_time (self->session, event);
  const Pending *pending;
  TlIoRequest *request = find_request (self, event, &pending);

  if (request == NULL || request->started.time != TL_TIME_OPEN)
    return;

  request->backend = get_backend (self, event);
  tl_trace_set_late_time (self->session->trace, &request->started, MAX (time, request->created));
}

static void
end (IoStore *self, const TlUtraceEvent *event, TlIoResult result)
{
  TlTime time = tl_utrace_session_event_time (self->session, event);
  const Pending *pending;
  TlIoRequest *request = find_request (self, event, &pending);

  if (request == NULL)
    return;

  time = MAX (time, request->started.time != TL_TIME_OPEN ? request->started.time : request->created);
  request->result = result;
  request->transferred = MIN (tl_utrace_uint (event, KEY_Size), G_MAXUINT64 >> 16);
  tl_trace_set_late_time (self->session->trace, &request->end, time);
  tl_track_close (pending->lane, time, TRUE);
  g_hash_table_remove (self->pending, get_handle (event));
}

static void
on_completed (gpointer state, const TlUtraceEvent *event)
{
  end (state, event, TL_IO_COMPLETED);
}

static void
on_failed (gpointer state, const TlUtraceEvent *event)
{
  end (state, event, TL_IO_FAILED);
}

static void
on_unresolved (gpointer state, const TlUtraceEvent *event)
{
  end (state, event, TL_IO_UNRESOLVED);
}

static void
io_store_init (gpointer state)
{
  ((IoStore *) state)->pending = g_hash_table_new_full (NULL, NULL, NULL, g_free);
}

static void
io_store_clear (gpointer state)
{
  g_hash_table_unref (((IoStore *) state)->pending);
}

static const TlUtraceRoute routes[] = {
  { "IoStore.BackendName", on_backend_name },
  { "IoStore.RequestCreate", on_create },
  { "IoStore.RequestStarted", on_started },
  { "IoStore.RequestCompleted", on_completed },
  { "IoStore.RequestFailed", on_failed },
  { "IoStore.RequestUnresolved", on_unresolved },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_io_store_analyzer = { sizeof (IoStore), routes, .init = io_store_init,
                                                       .clear = io_store_clear };
