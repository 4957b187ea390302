/* What a program said of itself through tracelathe.h. */

#include <glib/gi18n.h>

#include "model/tl-arguments.h"
#include "model/tl-messages.h"
#include "model/tl-metadata.h"
#include "readers/tltrace/tl-tltrace-records.h"

#define TRACELATHE_DISABLE
#include "tracelathe.h"

#define MAX_METADATA_DEPTH 65535

static const TlAnomaly stray_end = {
  "end-without-begin", TL_SEVERITY_NOTE,
  N_ ("The program ended scopes or popped metadata that it had not begun on that thread")
};
static const TlAnomaly deep_metadata = {
  "metadata-scope", TL_SEVERITY_NOTE, N_ ("Metadata was left out, because its stack is more than 65535 deep")
};
static const TlAnomaly unsaved = { "metadata-restore", TL_SEVERITY_NOTE,
                                   N_ ("Metadata stacks are restored that were not saved in the trace") };
static const TlAnomaly unknown_kind = { "unknown-annotation", TL_SEVERITY_NOTE,
                                        N_ ("Annotations of a newer tracelathe.h were left out") };

static void
begin_scope (TlTltrace *self, TlTltraceThread *thread, TlTime time, TlText name)
{
  guint32 label = tl_id_map_lookup (&self->labels, name);

  if (label == 0)
    tl_id_map_insert (
        &self->labels, name,
        label = tl_trace_add_label (self->trace, &(TlLabel){ tl_trace_get_text (self->trace, name), "scope" })
                + 1);
  if (thread->scopes == NULL)
    thread->scopes = tl_trace_add_track (self->trace, &tl_scope_track_type, thread->user.thread);
  if (thread->n_unshown_scopes > 0 || tl_track_push (thread->scopes, time, label - 1) == NULL)
    thread->n_unshown_scopes++;
}

static void
end_scope (TlTltrace *self, TlTltraceThread *thread, TlTime time)
{
  if (thread->n_unshown_scopes > 0)
    thread->n_unshown_scopes--;
  else if (thread->scopes != NULL && thread->scopes->depth > 0)
    tl_track_pop (thread->scopes, time);
  else
    tl_trace_report (self->trace, &stray_end);
}

void
tl_tltrace_abandon_scopes (TlTltraceThread *thread, TlTime time)
{
  thread->n_unshown_scopes = 0;
  thread->scope_time = MAX (thread->scope_time, time);
  if (thread->metadata_track.track != NULL)
    tl_metadata_writer_note (&thread->metadata_track, thread->metadata_track.track->trace,
                             thread->user.thread, 0, thread->scope_time);

  while (thread->scopes != NULL && thread->scopes->depth > 0)
    {
      tl_lane_get_open (tl_track_get_lane (thread->scopes, thread->scopes->depth - 1))->item |=
          TL_SLICE_UNFINISHED;
      tl_track_pop (thread->scopes, thread->scope_time);
    }
}

static void
set_counter (TlTltrace *self, TlTime time, TlText name, guint64 bits)
{
  guint32 number = tl_id_map_lookup (&self->counters, name);

  if (number == 0)
    {
      tl_trace_add_counter (self->trace,
                            tl_trace_add_name (self->trace, tl_trace_get_text (self->trace, name)), TRUE);
      tl_id_map_insert (&self->counters, name, number = self->trace->counters->len);
    }
  tl_counter_set (self->trace->counters->pdata[number - 1],
                  (TlCounterValue){ time, .real = tl_float_from_bits (bits, sizeof bits) });
}

/* The types that Unreal has get the roles that reports group by. */
static guint32
add_value (TlTltrace *self, TlText type_name, const char *text)
{
  static const char *const roles[] = {
    [TL_ROLE_ASSET] = "Asset", [TL_ROLE_CLASS] = "Class", [TL_ROLE_PACKAGE] = "Package"
  };
  guint32 type = tl_id_map_lookup (&self->metadata_types, type_name);
  TlField field = { "Name", TL_VALUE_TEXT, .text = "text" };

  if (type == 0)
    {
      type =
          tl_trace_add_row (self->trace, &tl_metadata_types_table,
                            &(TlMetadataType){ type_name, tl_trace_add_arguments (self->trace, &field, 1) })
          + 1;
      tl_id_map_insert (&self->metadata_types, type_name, type);
    }
  for (TlRole role = TL_ROLE_ASSET; role <= TL_ROLE_PACKAGE; role++)
    if (g_ascii_strcasecmp (tl_trace_get_text (self->trace, type_name), roles[role]) == 0)
      field.role = role;
  field.text = text;
  return tl_trace_add_metadata_value (self->trace, type - 1, &field, 1);
}

static void
enter_metadata (TlTltraceThread *thread, guint32 stack)
{
  if (thread->outer_metadata == NULL)
    thread->outer_metadata = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_array_append_val (thread->outer_metadata, thread->metadata);
  thread->metadata = stack;
  thread->block_context = 0;
}

static void
push_metadata (TlTltrace *self, TlTltraceThread *thread, TlText type, TlCursor text)
{
  gboolean fits = tl_trace_get_metadata_stack (self->trace, thread->metadata)->depth < MAX_METADATA_DEPTH;

  tl_diagnostics_add (&self->trace->diagnostics, &deep_metadata, !fits);
  enter_metadata (
      thread, fits ? tl_trace_push_metadata (self->trace, thread->metadata,
                                             add_value (self, type, tl_trace_intern_span (self->trace, text)))
                   : thread->metadata);
}

static void
restore_metadata (TlTltrace *self, TlTltraceThread *thread, guint64 id)
{
  guint32 saved = tl_id_map_lookup (&self->saved_metadata, id);

  tl_diagnostics_add (&self->trace->diagnostics, &unsaved, saved == 0 && id != 0);
  enter_metadata (thread, saved != 0 ? saved - 1 : 0);
}

static void
pop_metadata (TlTltrace *self, TlTltraceThread *thread)
{
  GArray *outer = thread->outer_metadata;

  if (outer == NULL || outer->len == 0)
    {
      tl_trace_report (self->trace, &stray_end);
      return;
    }
  thread->metadata = g_array_index (outer, guint32, outer->len - 1);
  thread->block_context = 0;
  g_array_set_size (outer, outer->len - 1);
}

void
tl_tltrace_read_annotation (TlTltrace *self, TlCursor *record)
{
  guint64 kind = tl_cursor_leb (record);
  TlTime time = tl_tltrace_read_time (self, record);
  guint64 value = tl_cursor_leb (record);
  TlText name = tl_trace_add_text_span (self->trace, tl_tltrace_read_text (record));
  TlCursor text = tl_tltrace_read_text (record);
  TlTltraceThread *thread = self->thread;

  if (!tl_tltrace_takes (self, record))
    return;
  /* A signal handler may have got in between the reading of a time and its record. */
  time = thread->scope_time = MAX (thread->scope_time, time);
  /* What is allocated after a bookmark must not count as allocated by then. */
  self->memory_time = MAX (self->memory_time, time + 1);

  switch (kind)
    {
    case TRACELATHE_EVENT_SCOPE_BEGIN:
      begin_scope (self, thread, time, name);
      break;
    case TRACELATHE_EVENT_SCOPE_END:
      end_scope (self, thread, time);
      break;
    case TRACELATHE_EVENT_FRAME:
      tl_frame_writer_end (&self->frames, self->frame_time = MAX (self->frame_time, time));
      tl_frame_writer_begin (&self->frames, self->trace, TL_FRAME_GAME, self->frame_time,
                             thread->user.thread);
      break;
    case TRACELATHE_EVENT_BOOKMARK:
      tl_trace_add_row (self->trace, &tl_marks_table, &(TlMark){ time, name, thread->user.thread });
      break;
    case TRACELATHE_EVENT_COUNTER:
      set_counter (self, time, name, value);
      break;
    case TRACELATHE_EVENT_METADATA_PUSH:
      push_metadata (self, thread, name, text);
      break;
    case TRACELATHE_EVENT_METADATA_POP:
      pop_metadata (self, thread);
      break;
    case TRACELATHE_EVENT_METADATA_SAVE:
      tl_id_map_insert (&self->saved_metadata, value, thread->metadata + 1);
      break;
    case TRACELATHE_EVENT_METADATA_RESTORE:
      restore_metadata (self, thread, value);
      break;
    default:
      tl_trace_report (self->trace, &unknown_kind);
    }

  tl_metadata_writer_note (&thread->metadata_track, self->trace, thread->user.thread, thread->metadata, time);
}
