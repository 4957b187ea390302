/* The kernel's events: context switches, wake-ups, and the atrace markers that programs write there as text.
 */

#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-scan.h"
#include "readers/perfetto/tl-perfetto-private.h"

enum
{
  BUNDLE_CPU = 1,
  BUNDLE_EVENT,
  BUNDLE_HAS_LOST,
  BUNDLE_COMPACT,
  BUNDLE_CLOCK,
  N_BUNDLE_FIELDS
};
enum
{
  BUNDLE_CLOCK_MONOTONIC_RAW = 4
};
enum
{
  EVENT_TIME = 1,
  EVENT_THREAD,
  EVENT_PRINT,
  EVENT_SWITCH,
  EVENT_WAKEUP = 17,
  EVENT_WAKING = 20,
  EVENT_WAKEUP_NEW = 114
};
enum
{
  PRINT_TEXT = 2,
  N_PRINT_FIELDS
};
enum
{
  SWITCH_FROM_NAME = 1,
  SWITCH_FROM,
  SWITCH_STATE = 4,
  SWITCH_TO_NAME,
  SWITCH_TO,
  N_SWITCH_FIELDS
};
enum
{
  WAKING_NAME = 1,
  WAKING_THREAD,
  N_WAKING_FIELDS
};

enum
{
  COMPACT_SWITCH_TIME = 1,
  COMPACT_SWITCH_STATE,
  COMPACT_SWITCH_THREAD,
  COMPACT_NAME = 5,
  COMPACT_SWITCH_NAME,
  COMPACT_WAKING_TIME,
  COMPACT_WAKING_THREAD,
  COMPACT_WAKING_NAME = 11,
  N_COMPACT_FIELDS
};

static const TlAnomaly lost_events = {
  "lost-ftrace-events", TL_SEVERITY_ADVICE,
  N_ ("The kernel lost events because its buffer was full. Record with a larger buffer_size_kb")
};
static const TlAnomaly unread = {
  "unread-ftrace-events", TL_SEVERITY_NOTE,
  N_ ("The kernel’s events are not read, other than context switches, wake-ups and atrace markers")
};

typedef struct
{
  TlPerfetto *perfetto;
  guint16 cpu;
  guint64 clock;
} Bundle;

static TlTime
convert_time (const Bundle *self, guint64 reading)
{
  return tl_perfetto_convert_time (self->perfetto, 0, self->clock, reading);
}

/* The idle task has no stage. */
static TlStage
get_thread (const Bundle *self, guint64 id, TlCursor name)
{
  TlStage stage = id != 0 ? tl_perfetto_get_thread (self->perfetto, TL_UNKNOWN_ID, id) : 0;

  tl_perfetto_name_thread (self->perfetto, stage, name);
  return stage;
}

static void
add_async_edge (TlPerfetto *self, char kind, guint64 process, TlCursor rest, TlTime time)
{
  TlCursor cookie = tl_cursor (NULL, 0), track;
  guint64 parts[3] = { process };
  TlStage stage;
  guint32 key;

  /* "S|pid|name|cookie" is on a track of its own name, and "G|pid|track|name|cookie" on the one that it
   * gives. */
  tl_cursor_split_last (&rest, '|', &cookie);
  track = kind == 'G' || kind == 'H' ? tl_cursor_split_at (&rest, '|') : rest;
  parts[1] = tl_trace_add_text_span (self->trace, track);
  parts[2] = tl_trace_add_text_span (self->trace, cookie);
  key = tl_pool_add (&self->keys, parts, sizeof parts);
  stage = tl_intervals_get_async_track (self->intervals, process,
                                        kind == 'G' || kind == 'H' ? tl_trace_get_text (self->trace, parts[1])
                                                                   : "Async");

  if (kind == 'S' || kind == 'G')
    tl_intervals_begin (self->intervals, stage, key, time,
                        tl_perfetto_get_label (self, tl_trace_add_text_span (self->trace, rest), 0), 0);
  else
    tl_intervals_end (self->intervals, stage, key, time, 0);
}

static void
add_marker_value (TlPerfetto *self, guint64 process, TlCursor rest, TlTime time)
{
  const char *name = tl_trace_intern_span (self->trace, tl_cursor_split_at (&rest, '|'));
  g_autofree char *number = tl_cursor_dup_text (tl_cursor_split_at (&rest, '|'));
  char *end;
  double value = g_ascii_strtod (number, &end);

  tl_intervals_add_value (self->intervals, tl_perfetto_get_counter (self, name, process, 0), time,
                          end != number ? value : NAN);
}

/* Returns whether @text is an atrace marker. */
static gboolean
read_marker (TlPerfetto *self, TlCursor text, guint64 thread, TlTime time)
{
  guint64 process;
  TlStage stage;
  char kind;

  while (tl_cursor_more (&text) && (text.end[-1] == '\n' || text.end[-1] == '\0'))
    text.end--;

  kind = (char) tl_cursor_u8 (&text);
  if (kind == '\0' || strchr ("BECSFGHIN", kind) == NULL
      || (!tl_cursor_skip (&text, "|") && (kind != 'E' || tl_cursor_more (&text))))
    return FALSE;

  process = tl_cursor_to_number (tl_cursor_split_at (&text, '|'), TL_UNKNOWN_ID);
  if (kind == 'B')
    tl_perfetto_suggest_process (self, process, thread);
  stage = tl_perfetto_get_thread (self, TL_UNKNOWN_ID, thread);

  if (kind == 'B')
    tl_intervals_begin (self->intervals, stage, 0, time,
                        tl_perfetto_get_label (self, tl_trace_add_text_span (self->trace, text), 0), 0);
  else if (kind == 'E')
    tl_intervals_end (self->intervals, stage, 0, time, 0);
  else if (kind == 'C')
    add_marker_value (self, process, text, time);
  else if (kind == 'I' || kind == 'N')
    {
      if (kind == 'N')
        tl_cursor_split_at (&text, '|');
      tl_intervals_add_mark (self->intervals, stage, time, tl_trace_intern_span (self->trace, text), 0);
    }
  else
    add_async_edge (self, kind, process, text, time);
  return TRUE;
}

/* Returns the kind of the event, or NULL if it is not read. */
static const char *
read_payload (const Bundle *self, const TlProtoField *payload, guint64 thread, TlTime time)
{
  TlProtoField fields[N_SWITCH_FIELDS];
  TlStagedSwitch event = { time, .cpu = self->cpu };

  switch (payload->number)
    {
    case EVENT_PRINT:
      tl_proto_read (payload->bytes, fields, N_PRINT_FIELDS);
      return read_marker (self->perfetto, fields[PRINT_TEXT].bytes, thread, time) ? "atrace marker" : NULL;
    case EVENT_SWITCH:
      tl_proto_read (payload->bytes, fields, N_SWITCH_FIELDS);
      event.from = get_thread (self, fields[SWITCH_FROM].value, fields[SWITCH_FROM_NAME].bytes);
      event.to = get_thread (self, fields[SWITCH_TO].value, fields[SWITCH_TO_NAME].bytes);
      event.state = tl_thread_state_from_linux (fields[SWITCH_STATE].value);
      tl_intervals_add_switch (self->perfetto->intervals, event);
      return "sched_switch";
    case EVENT_WAKING:
    case EVENT_WAKEUP:
    case EVENT_WAKEUP_NEW:
      tl_proto_read (payload->bytes, fields, N_WAKING_FIELDS);
      event.from = get_thread (self, thread, tl_cursor (NULL, 0));
      event.to = get_thread (self, fields[WAKING_THREAD].value, fields[WAKING_NAME].bytes);
      event.is_wake_up = TRUE;
      tl_intervals_add_switch (self->perfetto->intervals, event);
      return payload->number == EVENT_WAKING ? "sched_waking" : "sched_wakeup";
    default:
      return NULL;
    }
}

static void
read_event (const Bundle *self, TlCursor message)
{
  TlPerfetto *perfetto = self->perfetto;
  TlProtoField payload = { 0 };
  guint64 time = 0, thread = 0;
  const char *kind;

  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number == EVENT_TIME)
      time = field.value;
    else if (field.number == EVENT_THREAD)
      thread = field.value;
    else if (field.type == TL_WIRE_BYTES)
      payload = field;

  if (message.failed)
    tl_trace_report (perfetto->trace, &tl_perfetto_bad_packet);
  else if ((kind = read_payload (self, &payload, thread, convert_time (self, time))) != NULL)
    tl_intervals_count (perfetto->intervals, kind, 1);
  else
    {
      tl_intervals_count_skipped (perfetto->intervals, "Other ftrace event", 1);
      tl_trace_report (perfetto->trace, &unread);
    }
}

/* The events are in parallel arrays. A time is the difference from the one before. */
static void
read_columns (const Bundle *self, TlCursor *columns, const GArray *names, gboolean is_wake_up)
{
  TlCursor *times = &columns[is_wake_up ? COMPACT_WAKING_TIME : COMPACT_SWITCH_TIME];
  TlCursor *threads = &columns[is_wake_up ? COMPACT_WAKING_THREAD : COMPACT_SWITCH_THREAD];
  TlCursor *indexes = &columns[is_wake_up ? COMPACT_WAKING_NAME : COMPACT_SWITCH_NAME];
  guint64 time = 0, count = 0;

  for (; tl_cursor_more (times) && tl_cursor_more (threads); count++)
    {
      guint64 index = tl_cursor_more (indexes) ? tl_cursor_leb (indexes) : G_MAXUINT64;
      TlStagedSwitch event = { .from = TL_RUNNING_STAGE, .cpu = self->cpu, .is_wake_up = is_wake_up };

      time += tl_cursor_leb (times);
      event.time = convert_time (self, time);
      event.to =
          get_thread (self, tl_cursor_leb (threads),
                      index < names->len ? g_array_index (names, TlCursor, index) : tl_cursor (NULL, 0));
      if (!is_wake_up)
        event.state = tl_thread_state_from_linux (tl_cursor_leb (&columns[COMPACT_SWITCH_STATE]));
      tl_intervals_add_switch (self->perfetto->intervals, event);
    }

  if (count > 0)
    tl_intervals_count (self->perfetto->intervals, is_wake_up ? "sched_waking" : "sched_switch", count);
  if (tl_cursor_more (times) || tl_cursor_more (threads))
    tl_trace_report (self->perfetto->trace, &tl_perfetto_bad_packet);
}

/* The numbers of a column are packed or come singly, so each column is gathered first. */
static void
read_compact (const Bundle *self, TlCursor message)
{
  g_autoptr (GArray) names = g_array_new (FALSE, FALSE, sizeof (TlCursor));
  g_autoptr (GPtrArray) gathered = g_ptr_array_new_with_free_func ((GDestroyNotify) g_byte_array_unref);
  TlCursor columns[N_COMPACT_FIELDS];

  for (guint i = 0; i < N_COMPACT_FIELDS; i++)
    g_ptr_array_add (gathered, g_byte_array_new ());

  for (TlProtoField field; tl_proto_next (&message, &field);)
    if (field.number == COMPACT_NAME)
      g_array_append_val (names, field.bytes);
    else if (field.number < N_COMPACT_FIELDS)
      g_byte_array_append (gathered->pdata[field.number], field.bytes.at, tl_cursor_left (&field.bytes));

  for (guint i = 0; i < N_COMPACT_FIELDS; i++)
    columns[i] =
        tl_cursor (((GByteArray *) gathered->pdata[i])->data, ((GByteArray *) gathered->pdata[i])->len);
  read_columns (self, columns, names, FALSE);
  read_columns (self, columns, names, TRUE);
}

void
tl_perfetto_read_ftrace (TlPerfetto *perfetto, TlCursor bundle)
{
  TlProtoField fields[N_BUNDLE_FIELDS];
  gboolean is_whole = tl_proto_read (bundle, fields, N_BUNDLE_FIELDS);
  Bundle self = { perfetto, fields[BUNDLE_CPU].value,
                  fields[BUNDLE_CLOCK].value == BUNDLE_CLOCK_MONOTONIC_RAW ? TL_PERFETTO_MONOTONIC_RAW
                                                                           : TL_PERFETTO_BOOTTIME };

  if (!is_whole || fields[BUNDLE_CPU].value >= TL_MAX_CPUS)
    {
      tl_trace_report (perfetto->trace, &tl_perfetto_bad_packet);
      return;
    }

  tl_diagnostics_add (&perfetto->trace->diagnostics, &lost_events, fields[BUNDLE_HAS_LOST].value != 0);
  if (tl_proto_has (&fields[BUNDLE_COMPACT]))
    read_compact (&self, fields[BUNDLE_COMPACT].bytes);
  for (TlProtoField field; tl_proto_next (&bundle, &field);)
    if (field.number == BUNDLE_EVENT)
      read_event (&self, field.bytes);
}
