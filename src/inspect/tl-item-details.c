#include "inspect/tl-item-details.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "model/tl-critical-path.h"
#include "model/tl-gpu-callers.h"
#include "model/tl-io-requests.h"
#include "model/tl-loading.h"
#include "model/tl-scheduling.h"
#include "model/tl-screenshots.h"

#define MOST_LISTED 12

/* Details are made on the main thread, so a search looks at no more rows than this. */
#define MOST_SEARCHED 20000

static void
add_timed_instance (TlDetailsBuilder *self, const char *name, TlInstance instance, gint64 duration)
{
  g_autofree char *time = tl_format_duration (duration);
  g_autofree char *suffix = g_strdup_printf ("(%s)", time);

  tl_details_add_instance (self, name, instance, suffix);
}

static void
add_task (TlDetailsBuilder *self, const char *name, guint32 task)
{
  if (task != TL_NO_ROW)
    add_timed_instance (self, name, tl_instance_for_task (self->snapshot, task),
                        tl_task_get_run_time (tl_snapshot_get_task (self->snapshot, task)));
}

/* The longest request that was made within @range, for the package @name or, if that is NULL, on @thread. */
static void
add_io_request (TlDetailsBuilder *self, TlRange range, const char *name, guint32 thread)
{
  const TlSnapshot *snapshot = self->snapshot;
  guint32 end = tl_rows_count_below (snapshot->io_requests, offsetof (TlIoRequest, created), range.to),
          found = TL_NO_ROW;
  gint64 longest = -1;

  for (guint32 i = end; i-- > end - MIN (end, MOST_SEARCHED)
                        && tl_snapshot_get_io_request (snapshot, i)->created >= range.from;)
    {
      const TlIoRequest *request = tl_snapshot_get_io_request (snapshot, i);
      gint64 duration = tl_io_request_get_outcome (request, snapshot).end - request->created;

      if (duration > longest
          && (name != NULL ? g_strcmp0 (name, tl_io_find_name (snapshot->trace, request->metadata)) == 0
                           : request->thread == thread))
        {
          longest = duration;
          found = i;
        }
    }

  if (found != TL_NO_ROW)
    add_timed_instance (self, _ ("IoStore request"), tl_instance_for_io_request (snapshot, found), longest);
}

/* The loading that a thread did within @range. */
static void
add_loading (TlDetailsBuilder *self, guint32 thread, TlRange range)
{
  const TlSnapshot *snapshot = self->snapshot;
  guint32 track = snapshot->thread_tracks[thread].loading;
  TlSlice step = track != TL_NO_TRACK
                     ? tl_track_view_find_longest (tl_snapshot_get_track (snapshot, track), range)
                     : (TlSlice){ 0 };

  if (step.end > step.start && step.start >= range.from)
    add_timed_instance (self, _ ("Loading"), tl_instance_of (&step, track), step.end - step.start);
  add_io_request (self, range, NULL, thread);
}

static void
add_package_causes (TlDetailsBuilder *self, guint32 id, TlTime until)
{
  const TlPackage *package = tl_snapshot_get_package (self->snapshot, id);
  const TlLoadRequest *request = tl_snapshot_get_load_request (self->snapshot, package->request);

  if (package->name != NULL)
    add_io_request (
        self, (TlRange){ package->request != 0 ? MIN (request->start, package->start) : TL_TIME_MIN, until },
        package->name, TL_ANY_THREAD);
}

static void
add_package (TlDetailsBuilder *self, const char *name, guint32 package)
{
  tl_details_take_link (self, name, g_strdup (tl_snapshot_get_package (self->snapshot, package)->name),
                        (TlReference){ .subject = tl_subject_for_package (self->snapshot, package) });
}

static void
add_gpu_callers (TlDetailsBuilder *self, const TlGpuOp *op)
{
  const char *const titles[] = { [TL_LABEL_OPERATOR] = _ ("Operator"),
                                 [TL_LABEL_MODULE] = _ ("Module"),
                                 [TL_LABEL_ANNOTATION] = _ ("Annotation") };
  g_autoptr (GArray) callers = g_array_new (FALSE, FALSE, sizeof (TlGpuCaller));

  if (op == NULL)
    return;

  tl_gpu_op_list_callers (op, self->snapshot, callers);

  for (TlLabelRole role = TL_LABEL_OPERATOR; role <= TL_LABEL_ANNOTATION; role++)
    {
      const TlGpuCaller *caller = tl_gpu_callers_find (callers, role);

      if (caller != NULL && tl_instance_equal (caller->instance, op->slice))
        tl_details_add_text (self, titles[role], caller->name);
      else if (caller != NULL)
        tl_details_add_instance (self, titles[role], caller->instance, NULL);
    }
}

void
tl_details_add_causes (TlDetailsBuilder *self, TlSubject subject)
{
  const TlSnapshot *snapshot = self->snapshot;
  const TlTrackView *track = tl_snapshot_get_track (snapshot, subject.track);
  TlSlice slice = tl_subject_get_slice (subject, snapshot);
  guint32 item = tl_slice_get_item (&slice);

  if (track->type == &tl_task_track_type)
    {
      if (tl_task_was_queued (tl_snapshot_get_task (snapshot, item)))
        tl_details_add_duration (self, _ ("Queued"),
                                 tl_task_get_queue_time (tl_snapshot_get_task (snapshot, item)));
      add_loading (self, track->thread, (TlRange){ slice.start, slice.end });
      add_task (self, _ ("Started after"), tl_task_find_last (snapshot, item, TL_TASK_PREREQUISITES));
      add_task (self, _ ("Completed after"), tl_task_find_last (snapshot, item, TL_TASK_NESTED));
    }
  else if (track->type == &tl_queue_track_type)
    add_gpu_callers (self, tl_snapshot_find_gpu_op (snapshot, tl_instance_of (&slice, subject.track)));
  else if (track->type == &tl_load_step_track_type)
    add_package_causes (self, tl_snapshot_get_load_step (snapshot, item)->package, slice.end);
  else if (track->type == &tl_load_request_track_type)
    {
      add_package (self, _ ("Package"), tl_snapshot_get_load_request (snapshot, item)->package);
      add_package_causes (self, tl_snapshot_get_load_request (snapshot, item)->package, slice.end);
    }
  else if (track->type == &tl_thread_state_track_type
           && tl_snapshot_get_thread_state (snapshot, &slice)->waker != TL_ANY_THREAD)
    tl_details_add_subject (
        self, _ ("Woken by"),
        (TlSubject){ TL_SUBJECT_THREAD, tl_snapshot_get_thread_state (snapshot, &slice)->waker });
}

static void
describe_task (TlDetailsBuilder *self, const TlSlice *slice)
{
  const TlTask *task = tl_snapshot_get_task (self->snapshot, tl_slice_get_item (slice));

  tl_details_take_field (self, _ ("Id"), g_strdup_printf ("%" G_GUINT64_FORMAT, task->id));
  if (task->launched != TL_TIME_OPEN)
    tl_details_add_instance (self, _ ("Launched by"),
                             tl_instance_for_scope_at (self->snapshot,
                                                       tl_task_get_context (task, self->snapshot)->launcher,
                                                       task->launched),
                             NULL);
}

static void
describe_load_step (TlDetailsBuilder *self, const TlSlice *slice)
{
  const TlSnapshot *snapshot = self->snapshot;
  const TlLoadStep *step = tl_snapshot_get_load_step (snapshot, tl_slice_get_item (slice));
  const TlPackage *package = tl_snapshot_get_package (snapshot, step->package);

  tl_details_add_text (self, _ ("Package"), package->name);
  if (tl_load_step_has_ended (step, snapshot))
    tl_details_add_text (self, _ ("Class"), tl_trace_get_name (snapshot->trace, step->class));
  tl_details_take_field (self, _ ("Size"), step->size > 0 ? tl_format_bytes (step->size) : NULL);
  add_package (self, _ ("Imported by"), package->importer);
  if (package->request != 0)
    tl_details_add_instance (self, _ ("Load request"),
                             tl_instance_for_load_request (snapshot, package->request), NULL);
}

static void
describe_load_request (TlDetailsBuilder *self, const TlSlice *slice)
{
  const TlLoadRequest *request = tl_snapshot_get_load_request (self->snapshot, tl_slice_get_item (slice));

  tl_details_add_text (self, _ ("Group"), request->group);
  tl_details_add_subject (self, _ ("Thread"), (TlSubject){ TL_SUBJECT_THREAD, request->thread });
  tl_details_add_instance (self, _ ("Scope"),
                           tl_instance_for_scope_at (self->snapshot, request->thread, request->start), NULL);
}

static void
describe_io_request (TlDetailsBuilder *self, const TlSlice *slice)
{
  const TlIoRequest *request = tl_snapshot_get_io_request (self->snapshot, tl_slice_get_item (slice));
  TlIoOutcome outcome = tl_io_request_get_outcome (request, self->snapshot);

  if (outcome.has_failed)
    tl_details_add_text (self, _ ("Result"),
                         request->result == TL_IO_UNRESOLVED ? _ ("No backend has the chunk") : _ ("Failed"));
  if (outcome.has_started)
    tl_details_add_duration (self, _ ("Queued"), outcome.queue_time);
  if (outcome.has_started && outcome.has_ended)
    tl_details_add_duration (self, _ ("Read Time"), outcome.read_time);
  tl_details_take_field (self, _ ("Size"),
                         outcome.transferred > 0 ? tl_format_bytes (outcome.transferred) : NULL);
  tl_details_take_field (self, _ ("Offset"), request->offset > 0 ? tl_format_count (request->offset) : NULL);
  tl_details_take_field (self, _ ("Chunk Type"), tl_io_chunk_type_dup_name (request->chunk_type));
  tl_details_add_text (self, _ ("Backend"), tl_trace_get_name (self->snapshot->trace, outcome.backend));
  tl_details_add_subject (self, _ ("Thread"), (TlSubject){ TL_SUBJECT_THREAD, request->thread });
  tl_details_add_metadata (self, request->metadata);
  tl_details_add_callstack (self, _ ("Callstack"), request->callstack);
}

static void
describe_screenshot (TlDetailsBuilder *self, const TlSlice *slice)
{
  const TlScreenshot *screenshot =
      tl_rows_get (self->snapshot->screenshots, TlScreenshot, tl_slice_get_item (slice));

  tl_details_take_field (self, _ ("Size"),
                         g_strdup_printf ("%u × %u", screenshot->width, screenshot->height));
  if (tl_screenshot_can_be_shown (screenshot))
    self->details->image =
        g_bytes_new_with_free_func (screenshot->image.at, tl_cursor_left (&screenshot->image),
                                    (GDestroyNotify) tl_trace_unref, tl_trace_ref (self->snapshot->trace));
  else
    tl_details_add_text (self, NULL,
                         _ ("The picture is not shown, because it is no PNG file or is larger than 8K."));
}

static void
describe_state (TlDetailsBuilder *self, guint32 thread, const TlSlice *slice)
{
  const TlSnapshot *snapshot = self->snapshot;
  const TlThreadState *state = tl_snapshot_get_thread_state (snapshot, slice);
  guint32 sample = tl_snapshot_find_absence (snapshot, thread, slice->start);

  tl_details_take_field (self, _ ("CPU"), state->cpu != TL_NO_CPU ? tl_format_count (state->cpu) : NULL);
  tl_details_add_instance (self, _ ("Scope"), tl_instance_for_scope_at (snapshot, thread, slice->start),
                           NULL);
  if (state->kind == TL_THREAD_RUNNING)
    return;

  if (sample != TL_NO_ROW)
    tl_details_take_frames (
        self, _ ("Waiting In"),
        tl_stack_list_frames (
            snapshot, tl_sample_get_stack (tl_snapshot_get_sample (snapshot, sample), snapshot), NULL));
  else
    tl_details_add_text (self, _ ("Callstack"), _ ("Not recorded at this switch"));
}

gboolean
tl_details_describe_item (TlDetailsBuilder *self, const TlTrackView *track, const TlSlice *slice)
{
  if (track->type == &tl_task_track_type)
    describe_task (self, slice);
  else if (track->type == &tl_load_step_track_type)
    describe_load_step (self, slice);
  else if (track->type == &tl_load_request_track_type)
    describe_load_request (self, slice);
  else if (track->type == &tl_io_request_track_type)
    describe_io_request (self, slice);
  else if (track->type == &tl_screenshot_track_type)
    describe_screenshot (self, slice);
  else if (track->type == &tl_thread_state_track_type)
    describe_state (self, track->thread, slice);
  else if (track->type == &tl_cpu_track_type)
    tl_details_add_subject (self, _ ("Thread"), (TlSubject){ TL_SUBJECT_THREAD, tl_slice_get_item (slice) });
  else
    return track->type == &tl_task_wait_track_type;

  return TRUE;
}

static guint32
find_task (TlSubject subject, const TlSnapshot *snapshot)
{
  TlSlice slice = tl_subject_get_slice (subject, snapshot);
  TlFrameKind kind;

  if (tl_subject_is_frame (subject, snapshot, &kind))
    return tl_task_find_most_awaited (
        snapshot, tl_rows_get (snapshot->frames[kind], TlFrame, tl_slice_get_item (&slice))->thread,
        (TlRange){ slice.start, slice.end });

  return tl_subject_is_on (subject, snapshot, &tl_task_track_type) ? tl_slice_get_item (&slice) : TL_NO_ROW;
}

void
tl_details_add_critical_path (TlDetailsBuilder *self, TlSubject subject)
{
  guint32 task = self->snapshot->tasks.len > 0 ? find_task (subject, self->snapshot) : TL_NO_ROW;
  g_auto (TlCriticalPath) path = { 0 };
  g_autofree char *time = NULL, *heading = NULL;
  guint first;

  if (task == TL_NO_ROW)
    return;

  path = tl_critical_path_find (self->snapshot, task, TL_CRITICAL_PATH_QUICKLY, NULL);
  if (path.tasks->len < 2)
    return;

  time = tl_format_duration (path.run_time);
  heading = g_strdup_printf (path.is_cut ? _ ("Critical Path, at Least %s") : _ ("Critical Path, %s"), time);
  tl_details_add_heading (self, heading);

  first = path.position - MIN (path.position, MOST_LISTED / 2);
  for (guint i = first; i < MIN (path.tasks->len, first + MOST_LISTED); i++)
    add_task (self, NULL, g_array_index (path.tasks, guint32, i));
  if (path.tasks->len > MOST_LISTED)
    tl_details_take_field (
        self, NULL,
        g_strdup_printf (ngettext ("It has %u task in all.", "It has %u tasks in all.", path.tasks->len),
                         path.tasks->len));
}
