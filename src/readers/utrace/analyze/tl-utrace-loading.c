/* The LoadTime logger: each thread's stack of loading steps, and its groups of requests. */

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/analyze/tl-utrace-format.h"
#include "readers/utrace/analyze/tl-utrace-packages.h"

static const TlAnomaly stray_end = {
  "load-step-without-begin", TL_SEVERITY_NOTE,
  N_ ("Loading steps end that are not the innermost open step of their thread")
};

typedef struct
{
  guint32 row;
  gint64 inner_time;
  gboolean is_on_track;
} OpenStep;

typedef struct
{
  TlTrack *track;
  GArray *steps;
  TlTime time;
  guint n_post_loads;
  guint n_groups;
  const char *group; /* the outermost that is open */
} Thread;

typedef struct
{
  TlUtraceSession *session;
  TlUtracePackages packages;
  TlVector threads; /* by row */
  TlIdMap exports;  /* by object, to the step that created it plus one */
} Loading;

static Thread *
get_thread (Loading *self, const TlUtraceEvent *event)
{
  guint32 index = tl_utrace_session_show_logger (self->session, event);

  while (self->threads.len <= index)
    tl_vector_add (&self->threads, Thread)->time = TL_TIME_MIN;
  return tl_vector_at (&self->threads, index);
}

static TlTime
advance (Loading *self, Thread *thread, const TlUtraceEvent *event)
{
  TlTime time = tl_utrace_session_event_time (self->session, event);

  return thread->time = MAX (thread->time, time);
}

static TlName
get_class (Loading *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_get_name (self->session, TL_UTRACE_NAMES_CLASS, tl_utrace_uint (event, KEY_Class));
}

static void
begin (Loading *self, const TlUtraceEvent *event, TlLoadStep step)
{
  TlTrace *trace = self->session->trace;
  Thread *thread = get_thread (self, event);
  TlPackage *package = tl_vector_at (&trace->packages, step.package);
  OpenStep open = { 0 };

  step.start = advance (self, thread, event);
  step.end.time = TL_TIME_OPEN;
  step.size = MIN (tl_utrace_uint (event, KEY_SerialSize), G_MAXUINT64 >> 16);
  step.thread = tl_utrace_session_show_logger (self->session, event);
  if (thread->track == NULL)
    {
      thread->track = tl_trace_add_track (trace, &tl_load_step_track_type, step.thread);
      thread->steps = g_array_new (FALSE, FALSE, sizeof (OpenStep));
    }
  if (step.package != 0)
    package->start = MIN (package->start, step.start);

  open.row = tl_trace_add_row (trace, &tl_load_steps_table, &step);
  open.is_on_track = tl_track_push (thread->track, step.start, open.row) != NULL;
  g_array_append_val (thread->steps, open);
}

static void
end (Loading *self, const TlUtraceEvent *event, TlLoadStepKind kind)
{
  TlTrace *trace = self->session->trace;
  Thread *thread = get_thread (self, event);
  OpenStep *open = thread->steps != NULL && thread->steps->len > 0
                       ? &g_array_index (thread->steps, OpenStep, thread->steps->len - 1)
                       : NULL;
  TlLoadStep *step = open != NULL ? tl_vector_at (&trace->load_steps, open->row) : NULL;
  TlTime time = advance (self, thread, event);

  if (step == NULL || step->kind != kind)
    {
      tl_trace_report (trace, &stray_end);
      return;
    }

  if (kind == TL_LOAD_CREATE && tl_utrace_uint (event, KEY_Object) != 0)
    {
      step->class = get_class (self, event);
      tl_id_map_insert (&self->exports, tl_utrace_uint (event, KEY_Object), open->row + 1);
    }
  step->self_time = time - step->start - open->inner_time;
  tl_trace_set_late_time (trace, &step->end, time);
  if (open->is_on_track)
    tl_track_pop (thread->track, time);
  if (thread->steps->len > 1)
    open[-1].inner_time += time - step->start;
  g_array_set_size (thread->steps, thread->steps->len - 1);
}

static void
begin_on_export (Loading *self, const TlUtraceEvent *event, TlLoadStepKind kind)
{
  guint32 number = tl_id_map_lookup (&self->exports, tl_utrace_uint (event, KEY_Object));
  const TlLoadStep *creation =
      number != 0 ? tl_vector_at (&self->session->trace->load_steps, number - 1) : &(TlLoadStep){ 0 };

  begin (self, event, (TlLoadStep){ .class = creation->class, .package = creation->package, .kind = kind });
}

static gboolean
is_begin (const TlUtraceEvent *event)
{
  return g_str_has_prefix (event->type->event_name, "Begin");
}

static void
step_on_package (Loading *self, const TlUtraceEvent *event, TlLoadStepKind kind)
{
  if (is_begin (event))
    begin (self, event,
           (TlLoadStep){ .package = tl_utrace_packages_find (&self->packages, event), .kind = kind });
  else
    end (self, event, kind);
}

static void
on_process_summary (gpointer state, const TlUtraceEvent *event)
{
  step_on_package (state, event, TL_LOAD_SUMMARY);
}

static void
on_create_export (gpointer state, const TlUtraceEvent *event)
{
  step_on_package (state, event, TL_LOAD_CREATE);
}

static void
on_serialize_export (gpointer state, const TlUtraceEvent *event)
{
  (is_begin (event) ? begin_on_export : end) (state, event, TL_LOAD_SERIALIZE);
}

static void
on_post_load_export (gpointer state, const TlUtraceEvent *event)
{
  (is_begin (event) ? begin_on_export : end) (state, event, TL_LOAD_POST_LOAD);
}

/* The engine also post-loads objects that it did not load. */
static void
on_post_load_object (gpointer state, const TlUtraceEvent *event)
{
  if (get_thread (state, event)->n_post_loads > 0)
    on_post_load_export (state, event);
}

static void
on_post_load (gpointer state, const TlUtraceEvent *event)
{
  Thread *thread = get_thread (state, event);

  if (is_begin (event))
    thread->n_post_loads++;
  else if (thread->n_post_loads > 0)
    thread->n_post_loads--;
}

static void
on_class_info (gpointer state, const TlUtraceEvent *event)
{
  Loading *self = state;

  tl_trace_set_name (self->session->trace, get_class (self, event),
                     tl_utrace_session_get_text (self->session, event, KEY_Name, 2));
}

static void
on_begin_group (gpointer state, const TlUtraceEvent *event)
{
  Loading *self = state;
  Thread *thread = get_thread (self, event);
  TlCursor attachment = event->attachment;
  g_autofree char *format = tl_utrace_dup_text (event, KEY_Format, &attachment, 2);
  g_autoptr (GArray) args = tl_utrace_args_from_packed (
      tl_utrace_has (event, KEY_FormatArgs) ? tl_utrace_bytes (event, KEY_FormatArgs) : attachment);

  if (thread->n_groups++ == 0)
    thread->group = tl_trace_take_text (self->session->trace, tl_utrace_format (format, args));
}

static void
on_end_group (gpointer state, const TlUtraceEvent *event)
{
  Thread *thread = get_thread (state, event);

  if (thread->n_groups > 0 && --thread->n_groups == 0)
    thread->group = NULL;
}

static void
on_begin_request (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_begin_request (&((Loading *) state)->packages, event,
                                       get_thread (state, event)->group);
}

static void
on_end_request (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_end_request (&((Loading *) state)->packages, event);
}

static void
on_new (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_new (&((Loading *) state)->packages, event);
}

static void
on_destroy (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_destroy (&((Loading *) state)->packages, event);
}

static void
on_summary (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_summary (&((Loading *) state)->packages, event);
}

static void
on_linker_association (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_linker_association (&((Loading *) state)->packages, event);
}

static void
on_request_association (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_request_association (&((Loading *) state)->packages, event);
}

static void
on_import (gpointer state, const TlUtraceEvent *event)
{
  tl_utrace_packages_on_import (&((Loading *) state)->packages, event);
}

static void
loading_init (gpointer state)
{
  Loading *self = state;

  self->threads = TL_VECTOR_INIT (Thread);
  tl_utrace_packages_init (&self->packages, self->session);
}

static void
loading_clear (gpointer state)
{
  Loading *self = state;

  for (guint32 i = 0; i < self->threads.len; i++)
    g_clear_pointer (&tl_vector_row (&self->threads, Thread, i)->steps, g_array_unref);
  tl_vector_clear (&self->threads);
  tl_id_map_clear (&self->exports);
  tl_utrace_packages_clear (&self->packages);
}

static const TlUtraceRoute routes[] = {
  { "LoadTime.ClassInfo", on_class_info },
  { "LoadTime.NewAsyncPackage", on_new },
  { "LoadTime.NewLinker", on_new },
  { "LoadTime.DestroyAsyncPackage", on_destroy },
  { "LoadTime.DestroyLinker", on_destroy },
  { "LoadTime.PackageSummary", on_summary },
  { "LoadTime.AsyncPackageLinkerAssociation", on_linker_association },
  { "LoadTime.AsyncPackageRequestAssociation", on_request_association },
  { "LoadTime.AsyncPackageImportDependency", on_import },
  { "LoadTime.BeginRequest", on_begin_request },
  { "LoadTime.EndRequest", on_end_request },
  { "LoadTime.BeginRequestGroup", on_begin_group },
  { "LoadTime.EndRequestGroup", on_end_group },
  { "LoadTime.*ProcessSummary", on_process_summary },
  { "LoadTime.*CreateExport", on_create_export },
  { "LoadTime.*SerializeExport", on_serialize_export },
  { "LoadTime.*PostLoadExport", on_post_load_export },
  { "LoadTime.*PostLoadObject", on_post_load_object },
  { "LoadTime.*PostLoad", on_post_load },
  { NULL },
};

const TlUtraceAnalyzer tl_utrace_loading_analyzer = { sizeof (Loading), routes, .init = loading_init,
                                                      .clear = loading_clear };
