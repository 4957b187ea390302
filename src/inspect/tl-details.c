#include "inspect/tl-details.h"

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "inspect/tl-details-builder.h"
#include "inspect/tl-item-details.h"
#include "inspect/tl-slice-context.h"
#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-links.h"
#include "model/tl-memory.h"
#include "model/tl-metadata-track.h"
#include "model/tl-metadata.h"
#include "model/tl-samples.h"
#include "reports/files/tl-file-scan.h"
#include "reports/samples/tl-sample-selection.h"

/* Details are made on the main thread, so a scope with more children goes without its self time. */
#define MAX_CHILDREN 20000

static void
add_time (TlDetailsBuilder *self, const char *name, TlTime time)
{
  tl_details_take_field (self, name, tl_format_time (time - self->snapshot->origin, 1000));
}

static void
add_address (TlDetailsBuilder *self, const char *name, guint64 address)
{
  tl_details_take_field (self, name, tl_cell_to_string (tl_cell_uint (address), TL_UNIT_ADDRESS));
}

static void
add_thread (TlDetailsBuilder *self, guint32 thread)
{
  tl_details_add_subject (self, _ ("Thread"), (TlSubject){ TL_SUBJECT_THREAD, thread });
}

static void
add_module (TlDetailsBuilder *self, const TlAddress *address)
{
  const char *name = tl_address_get_module_name (address, self->snapshot);

  tl_details_take_link (self, _ ("Module"), g_strdup (name),
                        (TlReference){ TL_REFERS_TO_MODULE, g_strdup (name),
                                       .subject = { TL_SUBJECT_MODULE, address->module } });
}

static void
set_title (TlDetailsBuilder *self, const char *title, const char *subtitle)
{
  self->details->title = g_strdup (title);
  self->details->subtitle = subtitle;
}

char *
tl_slice_dup_name (guint32 item, const TlTrackType *type, const TlSnapshot *snapshot)
{
  const char *name;

  if (type->dup_name != NULL)
    return type->dup_name (snapshot, item);
  if (type == &tl_gap_track_type)
    return g_strdup (_ ("Lost data"));

  name = type->items != NULL ? tl_snapshot_get_row_name (snapshot, type->items, item) : NULL;
  return name != NULL ? tl_name_shorten (name) : g_strdup (_ (type->slice_title));
}

static void
describe_file_op (TlDetailsBuilder *self, const TlFileOp *op)
{
  TlFileOutcome outcome = tl_file_op_get_outcome (op, self->snapshot);

  if (op->path != 0)
    tl_details_take_link (
        self, _ ("Path"), g_strdup (tl_file_op_get_path (op, self->snapshot)),
        (TlReference){ TL_REFERS_TO_FILE, g_strdup (tl_file_op_get_path (op, self->snapshot)) });
  else
    tl_details_add_text (self, _ ("Path"), _ ("Unknown: it was opened before the recording"));
  tl_details_add_text (self, _ ("Destination"), tl_snapshot_get_text (self->snapshot, op->destination));
  if (tl_file_op_get_error (op) != NULL)
    tl_details_take_field (self, _ ("Result"),
                           g_strdup_printf ("%s (%s)", g_strerror (op->error), tl_file_op_get_error (op)));
  else
    tl_details_add_text (self, _ ("Result"), outcome.failed ? _ ("Failed") : NULL);
  if (tl_file_op_has_extent (op))
    {
      tl_details_take_field (self, _ ("Offset"),
                             op->offset != TL_NO_OFFSET ? tl_format_count (op->offset) : NULL);
      tl_details_take_field (self, _ ("Requested"), tl_format_bytes (op->size));
      tl_details_take_field (
          self, _ ("Transferred"),
          outcome.finished && tl_file_op_transfers (op) ? tl_format_bytes (outcome.transferred) : NULL);
    }
  if (outcome.handle != TL_NO_HANDLE)
    add_address (self, _ ("Handle"), outcome.handle);
  tl_details_add_metadata (self, op->metadata);
  tl_details_add_callstack (self, _ ("Callstack"), op->callstack);
}

static void
add_self_time (TlDetailsBuilder *self, const TlSlice *slice, const TlLaneView *children)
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
    tl_details_take_field (self, _ ("Self"), tl_format_duration (time));
}

static void
add_arguments (TlDetailsBuilder *self, TlArguments set)
{
  TlField summary;

  if (tl_trace_find_argument (self->snapshot->trace, set, NULL, TL_ROLE_SUMMARY, &summary))
    tl_details_add_text (self, _ ("Text"), summary.text);
  tl_details_add_set (self, _ ("Arguments"), set, FALSE);
}

/* For an item of a table that has no details of its own. Its start and end are the slice's. */
static void
describe_row (TlDetailsBuilder *self, const TlTableInfo *table, guint32 id)
{
  gconstpointer row = tl_snapshot_get_row (self->snapshot, table, id);

  for (const TlFieldInfo *field = table->fields; field->name != NULL; field++)
    if (field->type == TL_TYPE_ARGUMENTS)
      add_arguments (self, tl_field_info_get (field, row));
    else if (!field->is_internal && tl_unit_for_field (field) != TL_UNIT_TIME
             && field->target != &tl_threads_table)
      tl_details_take_field (
          self, field->name,
          tl_cell_to_string (tl_cell_for_field (self->snapshot, field, row), tl_unit_for_field (field)));
}

static void
describe_slice (TlDetailsBuilder *self, TlSubject subject)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, subject.track);
  TlSlice slice = tl_subject_get_slice (subject, self->snapshot);
  guint32 arguments = tl_lane_view_get_arguments (&track->lanes[subject.lane], subject.id);
  const TlLabel *label =
      tl_track_view_has_labels (track) ? tl_snapshot_get_label (self->snapshot, &slice) : NULL;

  self->details->title = tl_slice_dup_name (tl_slice_get_item (&slice), track->type, self->snapshot);
  self->details->subtitle = _ (track->type->slice_title);
  if (subject.is_longest && tl_track_view_has_labels (track))
    self->details->subtitle = _ ("The longest instance");
  tl_details_take_field (
      self, _ ("Start"),
      tl_format_time (slice.start - self->snapshot->origin, slice.end - slice.start < 10000 ? 1 : 1000));
  tl_details_take_field (self, _ ("Duration"),
                         tl_slice_is_finished (&slice) ? tl_format_duration (slice.end - slice.start)
                                                       : g_strdup (_ ("Unfinished")));
  if (tl_track_view_has_lane_below (track, subject.lane) && tl_slice_is_finished (&slice))
    add_self_time (self, &slice, &track->lanes[subject.lane + 1]);
  if (label != NULL)
    tl_details_add_usual_duration (self, subject);
  tl_details_add_causes (self, subject);

  tl_details_add_links (self, subject);
  if (track->type == &tl_file_track_type)
    tl_details_add_scope_at (self, track->thread, slice.start);
  if (!tl_track_type_has_frames (track->type))
    tl_details_add_frame (self, subject);
  if (track->thread != TL_ANY_THREAD)
    add_thread (self, track->thread);
  else
    tl_details_add_text (self, _ ("Track"), track->info->name);
  if (track->type == &tl_file_track_type)
    describe_file_op (self, tl_snapshot_get_file_op (self->snapshot, tl_slice_get_item (&slice)));
  else if (label != NULL)
    tl_details_add_source (self, label->file, label->line);
  else if (track->type == &tl_metadata_track_type)
    tl_details_add_metadata_value (self, tl_slice_get_item (&slice));
  else if (!tl_details_describe_item (self, track, &slice) && track->type->items != NULL
           && !tl_subject_is_frame (subject, self->snapshot, NULL))
    describe_row (self, track->type->items, tl_slice_get_item (&slice));
  add_arguments (self, arguments);
  tl_details_add_parents (self, subject);
  tl_details_add_critical_path (self, subject);
  if (label == NULL || g_str_equal (label->name, self->details->title))
    return;
  tl_details_add_heading (self, _ ("Whole Name"));
  tl_details_take_field (self, NULL, tl_name_demangle (label->name));
  tl_details_add_text (self, NULL, label->name);
}

static void
name_address (TlDetailsBuilder *self, const TlAddress *address, const TlSourceFrame *frame)
{
  self->details->title = frame != NULL && frame->function != NULL
                             ? tl_name_shorten (frame->function)
                             : tl_address_to_string (address, self->snapshot);
}

static void
describe_sample (TlDetailsBuilder *self, TlSubject subject)
{
  const TlSnapshot *snapshot = self->snapshot;
  const TlSample *sample = tl_snapshot_get_sample (snapshot, tl_subject_get_item (subject, snapshot));
  const TlSampleContext *context = tl_snapshot_get_sample_context (snapshot, sample->context);
  const TlSampleEvent *event = tl_snapshot_get_sample_event (snapshot, context->event);
  const TlAddress *address = tl_snapshot_get_address (snapshot, tl_sample_get_address (sample, snapshot));

  name_address (self, address, tl_subject_get_frame (subject, snapshot));
  self->details->subtitle = _ ("Sample");
  add_time (self, _ ("Time"), sample->time);
  add_thread (self, context->thread);
  tl_details_add_scope_at (self, context->thread, sample->time);
  add_module (self, address);
  tl_details_add_text (self, _ ("Event"), event->name);
  tl_details_take_field (self, _ ("Weight"),
                         tl_cell_to_string (tl_cell_uint (sample->weight), tl_sample_event_get_unit (event)));
  add_address (self, _ ("Address"), sample->pc);
  tl_details_take_frames (self, sample->is_cut ? _ ("Callstack, Cut Short") : _ ("Callstack"),
                          tl_stack_list_frames (snapshot, tl_sample_get_stack (sample, snapshot), NULL));
}

static void
describe_block (TlDetailsBuilder *self, const TlBlock *block)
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
    tl_details_add_text (self, _ ("Freed"), _ ("Never"));
  add_thread (self, context->thread);
  if (free_event != TL_NEVER_FREED && block->free_thread != context->thread)
    tl_details_add_text (self, _ ("Freed On"),
                         tl_snapshot_get_thread (self->snapshot, block->free_thread)->name);
  tl_details_add_text (self, _ ("Tag"), tl_trace_get_name (self->snapshot->trace, context->tag));
  tl_details_add_text (self, _ ("Heap"), tl_trace_get_name (self->snapshot->trace, context->heap));
  tl_details_add_metadata (self, context->metadata);
  tl_details_add_callstack (self, _ ("Callstack"), block->callstack);
  if (free_event != TL_NEVER_FREED)
    tl_details_add_callstack (self, _ ("Freed By"), block->free_callstack);
}

static void
describe_mark (TlDetailsBuilder *self, const TlMark *mark)
{
  set_title (self, tl_snapshot_get_text (self->snapshot, mark->text), _ ("Bookmark"));
  add_time (self, _ ("Time"), mark->time);
  add_arguments (self, mark->arguments);
  tl_details_add_callstack (self, _ ("Callstack"), mark->callstack);
}

static void
describe_log (TlDetailsBuilder *self, const TlLog *log)
{
  set_title (self, tl_trace_get_name (self->snapshot->trace, log->category), _ ("Log message"));
  tl_details_add_text (self, _ ("Text"), tl_snapshot_get_text (self->snapshot, log->text));
  tl_details_add_text (self, _ ("Level"), tl_log_level_names[log->level]);
  add_time (self, _ ("Time"), log->time);
  add_thread (self, log->thread);
  tl_details_add_source (self, tl_snapshot_get_text (self->snapshot, log->file), log->line);
}

static void
describe_counter (TlDetailsBuilder *self, const TlCounterView *counter, guint32 row)
{
  const TlCounterValue *value = tl_rows_get (counter->values, TlCounterValue, row);

  set_title (self, tl_trace_get_name (self->snapshot->trace, counter->name),
             counter->kind == TL_COUNTER_PLAIN ? _ ("Counter") : _ ("Memory"));
  add_time (self, _ ("Time"), value->time);
  tl_details_take_field (
      self, _ ("Value"),
      tl_cell_to_string (counter->is_real ? tl_cell_real (value->real) : tl_cell_int (value->integer),
                         counter->kind == TL_COUNTER_PLAIN ? TL_UNIT_PLAIN : TL_UNIT_BYTES));
}

static void
describe_thread (TlDetailsBuilder *self, const TlThread *thread)
{
  set_title (self, thread->name, _ ("Thread"));
  tl_details_take_field (self, _ ("Id"), tl_cell_to_string (tl_cell_uint (thread->id), TL_UNIT_PLAIN));
  tl_details_take_field (
      self, _ ("System id"),
      thread->system_id != 0 ? tl_cell_to_string (tl_cell_uint (thread->system_id), TL_UNIT_PLAIN) : NULL);
  tl_details_add_text (self, _ ("Group"), thread->group);
  tl_details_add_text (self, _ ("Process"), tl_snapshot_get_process (self->snapshot, thread->process)->title);
  tl_details_add_text (self, _ ("Command"),
                       tl_snapshot_get_process (self->snapshot, thread->process)->command);
  if (self->snapshot->sources.len > 1)
    tl_details_add_text (self, _ ("Recording"),
                         tl_snapshot_get_source (self->snapshot, thread->source)->name);
}

static void
describe_process (TlDetailsBuilder *self, const TlProcess *process)
{
  set_title (self, process->title, _ ("Process"));
  tl_details_add_text (self, _ ("Command"), process->command);
  if (process->parent_id != TL_UNKNOWN_ID)
    tl_details_take_field (self, _ ("Parent"),
                           tl_cell_to_string (tl_cell_uint (process->parent_id), TL_UNIT_PLAIN));
  if (process->start != TL_TIME_OPEN)
    add_time (self, _ ("Start"), process->start);
  if (process->start <= process->end && process->end != TL_TIME_OPEN)
    tl_details_take_field (self, _ ("Duration"), tl_format_duration (process->end - process->start));
  if (process->exit_kind == TL_EXIT_WITH_STATUS)
    tl_details_take_field (self, _ ("Exit Status"), tl_format_count (process->exit_code));
  else if (process->exit_kind == TL_EXIT_BY_SIGNAL)
    tl_details_add_text (self, _ ("Signal"), g_strsignal ((int) process->exit_code));
}

static void
describe_module (TlDetailsBuilder *self, const TlModule *module)
{
  const TlModuleState *state = module->state;

  set_title (self, tl_module_get_title (module), _ ("Module"));
  add_address (self, _ ("Base"), module->base);
  tl_details_add_text (self, _ ("Identity"), module->identity);
  tl_details_add_text (self, _ ("Symbols"), state->symbol_file);
  tl_details_add_text (self, _ ("Status"), state->message);
}

static void
describe_address (TlDetailsBuilder *self, TlSubject subject)
{
  const TlAddress *address = tl_snapshot_get_address (self->snapshot, subject.id);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (TlCallFrame));

  name_address (self, address, tl_subject_get_frame (subject, self->snapshot));
  self->details->subtitle = _ ("Code");
  tl_details_take_field (self, _ ("Address"), tl_address_to_string (address, self->snapshot));
  add_module (self, address);
  tl_address_append_frames (address, NULL, frames);
  tl_details_take_frames (self, _ ("Frames"), frames);
}

TlDetails *
tl_details_new (TlSubject subject, const TlSnapshot *snapshot, const TlFrameFilter *filter)
{
  TlDetailsBuilder self = tl_details_begin (snapshot, filter);

  switch (subject.kind)
    {
    case TL_SUBJECT_SLICE:
      (tl_subject_is_sample (subject, snapshot) ? describe_sample : describe_slice) (&self, subject);
      break;
    case TL_SUBJECT_THREAD:
      describe_thread (&self, tl_snapshot_get_thread (snapshot, subject.id));
      break;
    case TL_SUBJECT_PROCESS:
      describe_process (&self, tl_snapshot_get_process (snapshot, subject.id));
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
      self.details->title = tl_trace_dup_metadata_name (snapshot->trace, subject.id);
      self.details->subtitle = _ ("Metadata");
      tl_details_add_metadata_value (&self, subject.id);
      break;
    case TL_SUBJECT_CHANGE:
    case TL_SUBJECT_NONE:
      break;
    }
  self.details->reference = tl_reference_for_subject (subject, snapshot);
  return self.details;
}

static void
prepend_figures (TlDetails *self, const TlTable *table, guint32 index, const char *heading_of_rest)
{
  g_autoptr (GArray) lines = g_array_new (FALSE, FALSE, sizeof (TlDetailLine));

  for (guint i = 0; i < table->n_columns; i++)
    {
      const TlColumnSpec *column = &table->schema->columns[i];

      if (tl_unit_is_numeric (column->unit) && column->unit != TL_UNIT_PLAIN
          && column->unit != TL_UNIT_ADDRESS && !(column->flags & TL_COLUMN_MINOR)
          && !tl_table_omits_column (table, i))
        g_array_append_vals (lines,
                             &(TlDetailLine){ TL_LINE_FIELD, g_strdup (_ (column->title)),
                                              tl_table_dup_text (table, index, i) },
                             1);
    }
  if (lines->len > 0)
    g_array_append_vals (lines, &(TlDetailLine){ TL_LINE_HEADING, g_strdup (heading_of_rest) }, 1);
  g_array_prepend_vals (self->lines, lines->data, lines->len);
}

void
tl_details_prepend_row (TlDetails *self, TlSubject subject, const TlTable *table, guint32 index)
{
  g_autofree char *name = NULL;

  if (subject.kind == TL_SUBJECT_ADDRESS)
    prepend_figures (self, table, index, _ ("Location"));
  if (subject.kind != TL_SUBJECT_BLOCK || !subject.is_longest)
    return;

  name = tl_table_dup_text (table, index, tl_schema_find_flag (table->schema, TL_COLUMN_NAME));
  g_array_prepend_vals (self->lines, &(TlDetailLine){ TL_LINE_FIELD, g_strdup (_ ("Size")), self->title }, 1);
  prepend_figures (self, table, index, _ ("Its Largest Block"));
  self->title = g_strdup (*name != '\0' ? name : _ ("No Name"));
  self->subtitle = _ ("Group of allocations");
  tl_reference_clear (&self->reference);
  self->reference = tl_reference_for_row (table, index);
}
