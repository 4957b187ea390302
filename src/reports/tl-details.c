#include "reports/tl-details.h"

#include <glib/gi18n.h>

#include "base/tl-text.h"
#include "base/tl-units.h"
#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "reports/tl-file-scan.h"
#include "reports/tl-links.h"

/* A callstack or a metadata stack deeper than this is cut short. */
#define MAX_LINES 512
#define MAX_LISTED_LINKS 8

/* Details are made on the main thread, so a scope with more children goes without its self time. */
#define MAX_CHILDREN 20000

typedef struct
{
  TlDetails *details;
  const TlSnapshot *snapshot;
  const TlFrameFilter *filter;
} Builder;

static void
take_line (Builder *self, TlDetailLine line)
{
  g_array_append_val (self->details->lines, line);
}

static void
add_heading (Builder *self, const char *name)
{
  take_line (self, (TlDetailLine){ TL_LINE_HEADING, g_strdup (name) });
}

static void
take_field (Builder *self, const char *name, char *value)
{
  if (value != NULL && *value != '\0')
    take_line (self, (TlDetailLine){ TL_LINE_FIELD, g_strdup (name), value });
  else
    g_free (value);
}

static void
add_text (Builder *self, const char *name, const char *text)
{
  take_field (self, name, g_strdup (text));
}

static void
add_count (Builder *self, const char *name, guint64 count)
{
  take_field (self, name, count > 0 ? tl_format_count (count) : NULL);
}

static void
add_time (Builder *self, const char *name, TlTime time)
{
  take_field (self, name, tl_format_time (time - self->snapshot->origin, 1000));
}

static void
add_address (Builder *self, const char *name, guint64 address)
{
  take_field (self, name, tl_cell_to_string (tl_cell_uint (address), TL_UNIT_ADDRESS));
}

static void
add_thread (Builder *self, guint32 thread)
{
  add_text (self, _ ("Thread"), tl_snapshot_get_thread (self->snapshot, thread)->name);
}

static void
set_title (Builder *self, const char *title, const char *subtitle)
{
  self->details->title = g_strdup (title);
  self->details->subtitle = subtitle;
}

static void
add_fields (Builder *self, const char *heading, const TlField *fields, guint n_fields)
{
  add_heading (self, heading);
  for (guint i = 0; i < n_fields; i++)
    {
      GString *value = g_string_new (NULL);

      tl_field_append_value (&fields[i], self->snapshot->trace, value);
      take_field (self, fields[i].name, g_string_free (value, FALSE));
    }
}

static void
add_metadata_value (Builder *self, guint32 value)
{
  const TlRecord *record = tl_trace_get_metadata_value (self->snapshot->trace, value);

  add_fields (self, tl_trace_get_metadata_type (self->snapshot->trace, record->type)->name, record->fields,
              record->n_fields);
}

static void
add_metadata (Builder *self, guint32 stack)
{
  for (; stack != 0 && self->details->lines->len < MAX_LINES;
       stack = tl_trace_get_metadata_stack (self->snapshot->trace, stack)->parent)
    add_metadata_value (self, tl_trace_get_metadata_stack (self->snapshot->trace, stack)->value);
}

static void
take_frames (Builder *self, const char *heading, GArray *frames)
{
  if (frames->len > 0)
    add_heading (self, heading);
  for (guint i = 0; i < MIN (frames->len, MAX_LINES); i++)
    {
      TlCallFrame frame = g_array_index (frames, TlCallFrame, i);
      char *location = frame.source != NULL ? tl_dup_location (frame.source->file, frame.source->line) : NULL;

      take_line (self, (TlDetailLine){ TL_LINE_FRAME, tl_call_frame_dup_name (&frame, self->snapshot),
                                       location, frame });
    }
  g_array_unref (frames);
}

static void
add_callstack (Builder *self, const char *heading, guint32 callstack)
{
  take_frames (self, heading,
               tl_stack_list_frames (self->snapshot, tl_snapshot_get_innermost (self->snapshot, callstack),
                                     self->filter));
}

static const char *
get_op_title (const TlFileOp *op)
{
  static const char *const titles[] = { N_ ("Open"), N_ ("Reopen"), N_ ("Close"), N_ ("Read"), N_ ("Write") };

  return _ (titles[op->kind]);
}

char *
tl_slice_dup_name (guint32 item, TlTrackKind kind, const TlSnapshot *snapshot)
{
  const TlFileOp *op;

  if (tl_track_kind_has_labels (kind))
    return tl_text_dup_short_name (tl_trace_get_label (snapshot->trace, item)->name);
  if (kind == TL_TRACK_FRAMES)
    return g_strdup_printf (_ ("Frame %u"), item);

  if (kind == TL_TRACK_SAMPLES)
    return g_strdup (_ ("Sample"));
  if (kind == TL_TRACK_GAPS)
    return g_strdup (_ ("Lost data"));

  op = tl_snapshot_get_file_op (snapshot, item);
  return g_strjoin (" ", get_op_title (op), op->path != NULL ? tl_text_get_basename (op->path) : NULL, NULL);
}

static void
describe_file_op (Builder *self, const TlFileOp *op)
{
  TlFileOutcome outcome = tl_file_op_get_outcome (op, self->snapshot);

  add_text (self, _ ("Path"),
            op->path != NULL ? op->path : _ ("Unknown: it was opened before the recording"));
  add_text (self, _ ("Result"), outcome.failed ? _ ("Failed") : NULL);
  if (tl_file_op_transfers (op))
    {
      take_field (self, _ ("Offset"), op->offset != TL_NO_OFFSET ? tl_format_count (op->offset) : NULL);
      take_field (self, _ ("Requested"), tl_format_bytes (op->size));
      take_field (self, _ ("Transferred"), outcome.finished ? tl_format_bytes (outcome.transferred) : NULL);
    }
  if (outcome.handle != TL_NO_HANDLE)
    add_address (self, _ ("Handle"), outcome.handle);
  add_text (self, _ ("Scope"), tl_file_op_find_scope (op, self->snapshot));
  add_metadata (self, op->metadata);
  add_callstack (self, _ ("Callstack"), op->callstack);
}

static void
add_self_time (Builder *self, const TlSlice *slice, const TlLaneView *children)
{
  guint32 first = tl_lane_view_seek (children, slice->start + 1);
  gint64 time = slice->end - slice->start;
  TlLaneIter iter;

  if (tl_lane_view_seek (children, slice->end) - first + 1 > MAX_CHILDREN)
    return;

  for (tl_lane_iter_init (&iter, children, first); tl_lane_iter_get (&iter)->end <= slice->end;
       tl_lane_iter_advance (&iter))
    time -= tl_lane_iter_get (&iter)->end - tl_lane_iter_get (&iter)->start;
  if (time < slice->end - slice->start)
    take_field (self, _ ("Self"), tl_format_duration (time));
}

static void
add_arguments (Builder *self, guint32 id)
{
  g_autoptr (GPtrArray) list = tl_trace_list_arguments (self->snapshot->trace, id);

  add_text (self, _ ("Text"), tl_trace_get_argument_summary (self->snapshot->trace, id));
  if (list->len > 0)
    add_heading (self, _ ("Arguments"));
  for (guint i = 0; i < list->len; i += 2)
    add_text (self, list->pdata[i], list->pdata[i + 1]);
}

static void
add_links (Builder *self, TlSubject subject)
{
  g_autoptr (GArray) links = tl_subject_list_links (subject, self->snapshot);

  for (guint i = 0; i < MIN (links->len, MAX_LISTED_LINKS); i++)
    {
      const TlLink *link = &g_array_index (links, TlLink, i);
      gboolean is_cause = tl_instance_equal (link->to, tl_subject_get_instance (subject, self->snapshot));
      g_autofree char *name =
          tl_slice_dup_name (is_cause ? link->from.item : link->to.item, TL_TRACK_BAND, self->snapshot);
      g_autofree char *delay = tl_format_duration (link->to.start - link->from.start);

      /* Translators: a slice's name, and how long before or after another it starts. */
      take_field (self, is_cause ? _ ("Launched by") : _ ("Launches"),
                  g_strdup_printf (is_cause ? _ ("%s, %s earlier") : _ ("%s, %s later"), name, delay));
    }
}

static const char *
get_slice_kind (const TlTrackView *track, const TlSnapshot *snapshot)
{
  static const char *const kinds[] = { N_ ("Scope"), N_ ("Region"), N_ ("Game frame"), N_ ("File operation"),
                                       N_ ("Records are missing here") };

  if (track->kind == TL_TRACK_BAND)
    return tl_snapshot_get_band (snapshot, track)->is_queue ? _ ("GPU operation") : _ ("Slice");
  return track->kind == TL_TRACK_FRAMES && track->owner == TL_FRAME_RENDERING ? _ ("Rendering frame")
                                                                              : _ (kinds[track->kind]);
}

static void
describe_slice (Builder *self, TlSubject subject)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, subject.track);
  TlSlice slice = tl_subject_get_slice (subject, self->snapshot);
  guint32 arguments = tl_lane_view_get_arguments (&track->lanes[subject.lane], subject.id);
  const TlLabel *label =
      tl_track_view_has_labels (track) ? tl_snapshot_get_label (self->snapshot, &slice) : NULL;

  self->details->title = tl_slice_dup_name (tl_slice_get_item (&slice), track->kind, self->snapshot);
  self->details->subtitle = get_slice_kind (track, self->snapshot);
  if (subject.is_longest && tl_track_view_has_labels (track))
    self->details->subtitle = _ ("The longest instance");
  take_field (
      self, _ ("Start"),
      tl_format_time (slice.start - self->snapshot->origin, slice.end - slice.start < 10000 ? 1 : 1000));
  take_field (self, _ ("Duration"),
              tl_slice_is_finished (&slice) ? tl_format_duration (slice.end - slice.start)
                                            : g_strdup (_ ("Unfinished")));
  if (track->kind == TL_TRACK_THREAD && subject.lane + 1 < track->n_lanes && tl_slice_is_finished (&slice))
    add_self_time (self, &slice, &track->lanes[subject.lane + 1]);
  if (track->kind == TL_TRACK_THREAD || track->kind == TL_TRACK_FILES)
    add_thread (self, track->owner);
  else if (track->kind == TL_TRACK_BAND)
    add_text (self, _ ("Track"), tl_snapshot_get_track_name (self->snapshot, track));
  add_links (self, subject);

  if (track->kind == TL_TRACK_FILES)
    describe_file_op (self, tl_snapshot_get_file_op (self->snapshot, tl_slice_get_item (&slice)));
  else if (label != NULL)
    take_field (self, _ ("Source"), tl_dup_location (label->file, label->line));
  add_arguments (self, arguments);
  if (label == NULL || g_str_equal (label->name, self->details->title))
    return;
  add_heading (self, _ ("Whole Name"));
  add_text (self, NULL, label->name);
}

static void
name_address (Builder *self, const TlAddress *address, const TlSourceFrame *frame)
{
  self->details->title = frame != NULL && frame->function != NULL
                             ? g_strdup (frame->function)
                             : tl_address_to_string (address, self->snapshot);
}

static void
describe_sample (Builder *self, TlSubject subject)
{
  const TlSnapshot *snapshot = self->snapshot;
  const TlSample *sample = tl_snapshot_get_sample (snapshot, tl_subject_get_item (subject, snapshot));
  const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, sample->context);
  const TlSampleEvent *event = &g_array_index (snapshot->sample_events, TlSampleEvent, context->event);
  const TlAddress *address = tl_snapshot_get_address (snapshot, tl_sample_get_address (sample, snapshot));

  name_address (self, address, tl_subject_get_frame (subject, snapshot));
  self->details->subtitle = _ ("Sample");
  add_time (self, _ ("Time"), sample->time);
  add_thread (self, context->thread);
  add_text (self, _ ("Module"), tl_address_get_module_name (address, snapshot));
  add_text (self, _ ("Event"), event->name);
  take_field (self, _ ("Weight"),
              tl_cell_to_string (tl_cell_uint (sample->weight),
                                 event->weighs_time ? TL_UNIT_DURATION : TL_UNIT_COUNT));
  add_address (self, _ ("Address"), sample->pc);
  take_frames (self, sample->is_cut ? _ ("Callstack, Cut Short") : _ ("Callstack"),
               tl_stack_list_frames (snapshot, tl_sample_get_stack (sample, snapshot), NULL));
}

static void
describe_block (Builder *self, const TlBlock *block)
{
  const TlBlockContext *context = tl_snapshot_get_block_context (self->snapshot, block->context);
  guint32 free_event = tl_block_get_free_event (block, self->snapshot);

  self->details->title = tl_format_bytes (block->size);
  self->details->subtitle = _ ("Allocation");
  add_address (self, _ ("Address"), block->address);
  add_time (self, _ ("Allocated"), tl_snapshot_get_memory_time (self->snapshot, block->alloc_event));
  if (free_event != TL_NEVER_FREED)
    add_time (self, _ ("Freed"), tl_snapshot_get_memory_time (self->snapshot, free_event));
  else
    add_text (self, _ ("Freed"), _ ("Never"));
  add_thread (self, context->thread);
  add_text (self, _ ("Tag"), tl_trace_get_name (self->snapshot->trace, context->tag));
  add_text (self, _ ("Heap"), tl_trace_get_name (self->snapshot->trace, context->heap));
  add_metadata (self, context->metadata);
  add_callstack (self, _ ("Callstack"), block->callstack);
  if (free_event != TL_NEVER_FREED)
    add_callstack (self, _ ("Freed By"), block->free_callstack);
}

static void
describe_mark (Builder *self, const TlMark *mark)
{
  set_title (self, mark->text, _ ("Bookmark"));
  add_time (self, _ ("Time"), mark->time);
  add_arguments (self, mark->arguments);
  add_callstack (self, _ ("Callstack"), mark->callstack);
}

static void
describe_log (Builder *self, const TlLog *log)
{
  set_title (self, tl_trace_get_name (self->snapshot->trace, log->category), _ ("Log message"));
  add_text (self, _ ("Text"), log->text);
  add_text (self, _ ("Level"), tl_log_level_names[log->level]);
  add_time (self, _ ("Time"), log->time);
  add_thread (self, log->thread);
  if (log->source != NULL)
    take_field (self, _ ("Source"), tl_dup_location (log->source->file, log->source->line));
}

static void
describe_counter (Builder *self, const TlCounterView *counter, guint32 row)
{
  const TlCounterValue *value = tl_rows_get (counter->values, TlCounterValue, row);

  set_title (self, tl_trace_get_name (self->snapshot->trace, counter->name),
             counter->kind == TL_COUNTER_PLAIN ? _ ("Counter") : _ ("Memory"));
  add_time (self, _ ("Time"), value->time);
  take_field (self, _ ("Value"),
              tl_cell_to_string (counter->is_real ? tl_cell_real (value->real) : tl_cell_int (value->integer),
                                 counter->kind == TL_COUNTER_PLAIN ? TL_UNIT_PLAIN : TL_UNIT_BYTES));
}

static void
describe_thread (Builder *self, const TlThread *thread)
{
  set_title (self, thread->name, _ ("Thread"));
  take_field (self, _ ("Id"), tl_cell_to_string (tl_cell_uint (thread->id), TL_UNIT_PLAIN));
  take_field (self, _ ("System id"),
              thread->system_id != 0 ? tl_cell_to_string (tl_cell_uint (thread->system_id), TL_UNIT_PLAIN)
                                     : NULL);
  add_text (self, _ ("Group"), thread->group);
}

static void
describe_module (Builder *self, const TlModule *module)
{
  const TlModuleState *state = module->state;

  set_title (self, tl_module_get_title (module), _ ("Module"));
  add_address (self, _ ("Base"), module->base);
  add_text (self, _ ("Identity"), module->identity);
  add_text (self, _ ("Symbols"), state->symbol_file);
  add_text (self, _ ("Status"), state->message);
}

static void
describe_address (Builder *self, TlSubject subject)
{
  const TlAddress *address = tl_snapshot_get_address (self->snapshot, subject.id);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));

  name_address (self, address, tl_subject_get_frame (subject, self->snapshot));
  self->details->subtitle = _ ("Code");
  take_field (self, _ ("Address"), tl_address_to_string (address, self->snapshot));
  tl_address_append_frames (address, NULL, frames);
  take_frames (self, _ ("Frames"), frames);
}

static void
clear_line (gpointer data)
{
  TlDetailLine *line = data;

  g_free (line->name);
  g_free (line->value);
}

static Builder
begin (const TlSnapshot *snapshot, const TlFrameFilter *filter)
{
  Builder self = { g_new0 (TlDetails, 1), snapshot, filter };

  self.details->lines = g_array_new (FALSE, FALSE, sizeof (TlDetailLine));
  g_array_set_clear_func (self.details->lines, clear_line);
  return self;
}

TlDetails *
tl_details_new (TlSubject subject, const TlSnapshot *snapshot, const TlFrameFilter *filter)
{
  Builder self = begin (snapshot, filter);

  switch (subject.kind)
    {
    case TL_SUBJECT_SLICE:
      (tl_subject_is_on (subject, snapshot, TL_TRACK_SAMPLES) ? describe_sample : describe_slice) (&self,
                                                                                                   subject);
      break;
    case TL_SUBJECT_THREAD:
      describe_thread (&self, tl_snapshot_get_thread (snapshot, subject.id));
      break;
    case TL_SUBJECT_MARK:
      describe_mark (&self, tl_rows_get (snapshot->marks, TlMark, subject.id));
      break;
    case TL_SUBJECT_LOG:
      describe_log (&self, tl_rows_get (snapshot->logs, TlLog, subject.id));
      break;
    case TL_SUBJECT_COUNTER_VALUE:
      describe_counter (&self, tl_subject_get_counter (subject, snapshot), subject.id);
      break;
    case TL_SUBJECT_BLOCK:
      describe_block (&self, tl_snapshot_get_block (snapshot, subject.id));
      break;
    case TL_SUBJECT_MODULE:
      describe_module (&self, tl_snapshot_get_module (snapshot, subject.id));
      break;
    case TL_SUBJECT_ADDRESS:
      describe_address (&self, subject);
      break;
    case TL_SUBJECT_METADATA:
      set_title (&self, _ ("Metadata"), NULL);
      add_metadata_value (&self, subject.id);
      break;
    case TL_SUBJECT_CHANGE:
    case TL_SUBJECT_NONE:
      break;
    }
  return self.details;
}

static void
add_diagnostics (Builder *self, const char *heading, TlSeverity severity)
{
  for (guint i = 0; i < self->snapshot->diagnostics->len; i++)
    {
      const TlDiagnostic *diagnostic = &g_array_index (self->snapshot->diagnostics, TlDiagnostic, i);

      if (diagnostic->anomaly->severity != severity)
        continue;
      if (heading != NULL)
        add_heading (self, g_steal_pointer (&heading));
      take_field (self, NULL, tl_diagnostic_to_string (diagnostic));
    }
}

TlDetails *
tl_details_new_for_trace (const TlSnapshot *snapshot)
{
  Builder self = begin (snapshot, NULL);
  const char *heading = _ ("Not Recorded");

  add_diagnostics (&self, _ ("Lost Data"), TL_SEVERITY_DAMAGE);

  add_diagnostics (&self, _ ("Limits of the Recording"), TL_SEVERITY_ADVICE);
  add_heading (&self, _ ("Contents"));
  take_field (&self, _ ("Duration"), tl_format_duration (snapshot->last - snapshot->first));
  add_count (&self, _ ("Threads"), snapshot->threads->len);
  add_count (&self, _ ("Frames"), snapshot->frames[TL_FRAME_GAME].len);
  add_count (&self, _ ("Scopes"), snapshot->n_slices);
  add_count (&self, _ ("GPU operations"), snapshot->gpu_ops.len);
  add_count (&self, _ ("Samples"), snapshot->samples.len);
  add_count (&self, _ ("File operations"), snapshot->file_ops.len);
  add_count (&self, _ ("Allocations"), snapshot->blocks.len);

  for (const TlReport *const *report = tl_report_get_all (); *report != NULL; report++)
    if ((*report)->hint == NULL && !(*report)->has_data (snapshot)
        && tl_report_get_hint (*report, snapshot) != NULL)
      {
        if (heading != NULL)
          add_heading (&self, g_steal_pointer (&heading));
        add_text (&self, NULL, tl_report_get_hint (*report, snapshot));
      }

  if (snapshot->properties->len > 0)
    add_fields (&self, _ ("Session"), (const TlField *) snapshot->properties->data,
                snapshot->properties->len);
  add_diagnostics (&self, _ ("Notes"), TL_SEVERITY_NOTE);
  return self.details;
}

void
tl_details_free (TlDetails *self)
{
  g_free (self->title);
  g_array_unref (self->lines);
  g_free (self);
}
