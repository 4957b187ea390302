/* Track events, and the legacy events among them, which have the phases of Chrome's JSON. */

#include "config.h"

#include <glib/gi18n.h>
#include <math.h>

#include "readers/perfetto/tl-perfetto-private.h"

enum
{
  EVENT_DELTA_TIME = 1,
  EVENT_CATEGORY_ID = 3,
  EVENT_ANNOTATION,
  EVENT_LEGACY = 6,
  EVENT_TYPE = 9,
  EVENT_NAME_ID,
  EVENT_TRACK,
  EVENT_EXTRA_VALUE,
  EVENT_ABSOLUTE_TIME = 16,
  EVENT_CATEGORY = 22,
  EVENT_NAME,
  EVENT_VALUE = 30,
  EVENT_EXTRA_COUNTER,
  EVENT_OLD_FLOW = 36,
  EVENT_OLD_LAST_FLOW = 42,
  EVENT_DOUBLE_VALUE = 44,
  EVENT_EXTRA_DOUBLE_COUNTER,
  EVENT_EXTRA_DOUBLE_VALUE,
  EVENT_FLOW,
  EVENT_LAST_FLOW,
};

enum
{
  TYPE_BEGIN = 1,
  TYPE_END,
  TYPE_INSTANT,
  TYPE_COUNTER
};

enum
{
  LEGACY_NAME_ID = 1,
  LEGACY_PHASE,
  LEGACY_DURATION,
  LEGACY_ID = 6,
  LEGACY_ID_SCOPE,
  LEGACY_FLOW,
  LEGACY_LOCAL_ID = 10,
  LEGACY_GLOBAL_ID,
  LEGACY_BINDS_TO_ENCLOSING,
  LEGACY_FLOW_DIRECTION,
  LEGACY_PROCESS = 18,
  LEGACY_THREAD,
  N_LEGACY_FIELDS
};

enum
{
  FLOW_IN = 1,
  FLOW_OUT,
  FLOW_IN_AND_OUT
};

static const TlAnomaly no_time = {
  "bad-event", TL_SEVERITY_DAMAGE, N_ ("Events were left out, because their times are missing or no numbers")
};

typedef struct
{
  TlPerfetto *perfetto;
  TlPerfettoSequence *sequence;
  TlCursor bytes, legacy;
  TlTime time;
  guint64 type, track;
  TlText name, category;
  double value;
  gboolean has_annotations, has_flows, has_extra_values, has_own_counters;
} Event;

static void
add_category (Event *self, TlText category)
{
  TlTrace *trace = self->perfetto->trace;

  if (G_UNLIKELY (self->category != 0 && category != 0))
    {
      g_autofree char *joined = g_strdup_printf ("%.1000s,%s", tl_trace_get_text (trace, self->category),
                                                 tl_trace_get_text (trace, category));

      category = tl_trace_add_text (trace, joined);
    }
  self->category = category;
}

static gboolean
parse (Event *self)
{
  TlPerfetto *perfetto = self->perfetto;
  TlPerfettoSequence *sequence = self->sequence;
  TlCursor bytes = self->bytes;

  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    switch (field.number)
      {
      case EVENT_TYPE:
        self->type = field.value;
        break;
      case EVENT_TRACK:
        self->track = field.value;
        break;
      case EVENT_NAME_ID:
        self->name = tl_perfetto_get_interned (perfetto, sequence, TL_INTERNED_EVENT_NAME, field.value);
        break;
      case EVENT_NAME:
        self->name = tl_trace_add_text_span (perfetto->trace, field.bytes);
        break;
      case EVENT_CATEGORY:
        add_category (self, tl_trace_add_text_span (perfetto->trace, field.bytes));
        break;
      case EVENT_CATEGORY_ID:
        while (tl_cursor_more (&field.bytes))
          add_category (self, tl_perfetto_get_interned (perfetto, sequence, TL_INTERNED_CATEGORY,
                                                        tl_cursor_leb (&field.bytes)));
        break;
      case EVENT_VALUE:
        self->value = (double) (gint64) field.value;
        break;
      case EVENT_DOUBLE_VALUE:
        self->value = tl_float_from_bits (field.value, 8);
        break;
      case EVENT_LEGACY:
        self->legacy = field.bytes;
        break;
      case EVENT_ANNOTATION:
        self->has_annotations = TRUE;
        break;
      case EVENT_FLOW:
      case EVENT_LAST_FLOW:
      case EVENT_OLD_FLOW:
      case EVENT_OLD_LAST_FLOW:
        self->has_flows = TRUE;
        break;
      case EVENT_EXTRA_VALUE:
      case EVENT_EXTRA_DOUBLE_VALUE:
        self->has_extra_values = TRUE;
        break;
      case EVENT_EXTRA_COUNTER:
      case EVENT_EXTRA_DOUBLE_COUNTER:
        self->has_own_counters = TRUE;
        break;
      case EVENT_DELTA_TIME:
        sequence->legacy_time = (TlTime) ((guint64) sequence->legacy_time + field.value * 1000);
        self->time = tl_perfetto_convert_time (perfetto, 0, TL_PERFETTO_MONOTONIC, sequence->legacy_time);
        break;
      case EVENT_ABSOLUTE_TIME:
        self->time = tl_perfetto_convert_time (perfetto, 0, TL_PERFETTO_MONOTONIC, field.value * 1000);
        break;
      default:
        break;
      }

  return !bytes.failed;
}

static TlArguments
pack_annotations (const Event *self)
{
  TlCursor bytes = self->bytes;

  if (!self->has_annotations)
    return 0;

  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    if (field.number == EVENT_ANNOTATION)
      tl_perfetto_pack_annotation (self->perfetto, self->sequence, field.bytes);
  return tl_packer_finish (&self->perfetto->packer);
}

static guint32
get_label (const Event *self)
{
  return tl_perfetto_get_label (self->perfetto, self->name, self->category);
}

static void
add_value (const Event *self, guint64 uuid, double value)
{
  tl_perfetto_take_step (self->perfetto,
                         &(TlPerfettoStep){ TL_STEP_VALUE, tl_perfetto_get_track (self->perfetto, uuid),
                                            self->time, .value = { value, self->sequence->generation } });
}

/* The values go with the event's own list of counters, or else with that of its sequence, by position. */
static void
add_extra_values (const Event *self)
{
  const TlExtraCounters *lists[] = { &self->sequence->extra_counters[0], &self->sequence->extra_counters[1] };
  TlExtraCounters own[2];
  TlCursor bytes = self->bytes;
  guint positions[2] = { 0 };

  own[0].count = own[1].count = 0;
  for (TlProtoField field; self->has_own_counters && tl_proto_next (&bytes, &field);)
    if (field.number == EVENT_EXTRA_COUNTER || field.number == EVENT_EXTRA_DOUBLE_COUNTER)
      {
        guint is_double = field.number == EVENT_EXTRA_DOUBLE_COUNTER;

        tl_extra_counters_append (&own[is_double], field.bytes);
        lists[is_double] = &own[is_double];
      }

  bytes = self->bytes;
  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    while ((field.number == EVENT_EXTRA_VALUE || field.number == EVENT_EXTRA_DOUBLE_VALUE)
           && tl_cursor_more (&field.bytes))
      {
        guint is_double = field.number == EVENT_EXTRA_DOUBLE_VALUE;
        double value = is_double ? tl_float_from_bits (tl_cursor_u64 (&field.bytes), 8)
                                 : (double) (gint64) tl_cursor_leb (&field.bytes);

        if (positions[is_double] < lists[is_double]->count)
          add_value (self, lists[is_double]->uuids[positions[is_double]++], value);
        else
          tl_trace_report (self->perfetto->trace, &tl_perfetto_bad_packet);
      }
}

static void
add_flow (const Event *self, guint32 track, guint64 id, TlFlowPhase phase)
{
  tl_perfetto_take_step (self->perfetto,
                         &(TlPerfettoStep){ TL_STEP_FLOW, track, self->time, .flow = { id, phase } });
}

static void
add_flows (const Event *self, guint32 track)
{
  TlCursor bytes = self->bytes;

  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    {
      gboolean is_old = field.number == EVENT_OLD_FLOW || field.number == EVENT_OLD_LAST_FLOW;
      gboolean is_last = field.number == EVENT_LAST_FLOW || field.number == EVENT_OLD_LAST_FLOW;

      while ((is_old || is_last || field.number == EVENT_FLOW) && tl_cursor_more (&field.bytes))
        add_flow (self, track, is_old ? tl_cursor_leb (&field.bytes) : tl_cursor_u64 (&field.bytes),
                  is_last ? TL_FLOW_RELEASE : TL_FLOW_PASS);
    }
}

static void
add_edge_or_mark (const Event *self, guint32 track, guint64 type)
{
  TlPerfettoStep step = { TL_STEP_END, track, self->time, .arguments = pack_annotations (self) };

  if (type == TYPE_BEGIN)
    {
      step.kind = TL_STEP_BEGIN;
      step.label = get_label (self);
    }
  else if (type == TYPE_INSTANT)
    {
      step.kind = TL_STEP_MARK;
      step.text = tl_trace_get_label (self->perfetto->trace, get_label (self))->name;
    }

  tl_perfetto_take_step (self->perfetto, &step);
}

/* What pairs the events of one async operation, flow or profile. */
static guint32
make_key (const Event *self, const TlProtoField *legacy, guint64 process, TlText name, TlText category)
{
  gboolean is_local = tl_proto_has (&legacy[LEGACY_LOCAL_ID]);
  guint64 parts[] = {
    legacy[LEGACY_ID].value | legacy[LEGACY_LOCAL_ID].value | legacy[LEGACY_GLOBAL_ID].value,
    is_local ? process : 0,
    tl_trace_add_text_span (self->perfetto->trace, legacy[LEGACY_ID_SCOPE].bytes),
    (guint64) name << 32 | category,
  };

  return tl_pool_add (&self->perfetto->keys, parts, sizeof parts);
}

static void
add_async (const Event *self, const TlProtoField *legacy, guint64 process, char phase)
{
  TlIntervals *intervals = self->perfetto->intervals;
  TlStage stage = tl_intervals_get_async_track (
      intervals, tl_proto_has (&legacy[LEGACY_LOCAL_ID]) ? process : TL_UNKNOWN_ID, "Async");
  guint32 key = g_ascii_isupper (phase) ? make_key (self, legacy, process, self->name, 0)
                                        : make_key (self, legacy, process, 0, self->category);

  if (phase == 'b' || phase == 'S')
    tl_intervals_begin (intervals, stage, key, self->time, get_label (self), pack_annotations (self));
  else
    tl_intervals_end (intervals, stage, key, self->time, pack_annotations (self));
}

/* Each number among the annotations is a value of a counter of its own. */
static void
add_legacy_values (const Event *self, guint64 process)
{
  TlTrace *trace = self->perfetto->trace;
  g_autoptr (GArray) fields = tl_trace_list_arguments (trace, pack_annotations (self));

  for (guint i = 0; i < fields->len; i++)
    {
      const TlField *field = &g_array_index (fields, TlField, i);
      const char *name = tl_trace_take_text (
          trace, g_strconcat (tl_trace_get_label (trace, get_label (self))->name, ": ", field->name, NULL));
      double value = NAN;

      if (field->kind == TL_VALUE_REAL)
        value = field->real;
      else if (field->kind == TL_VALUE_SIGNED || field->kind == TL_VALUE_UNSIGNED)
        value = field->kind == TL_VALUE_SIGNED ? (double) field->integer : (double) field->natural;
      tl_intervals_add_value (self->perfetto->intervals,
                              tl_perfetto_get_counter (self->perfetto, name, process, 0), self->time, value);
    }
}

static void
add_profile (const Event *self, const TlProtoField *legacy, guint64 process, guint64 thread)
{
  TlPerfetto *perfetto = self->perfetto;
  gboolean is_start = g_strcmp0 (tl_trace_get_text (perfetto->trace, self->name), "Profile") == 0;
  TlV8Profile *profile = tl_v8_profiles_get (
      &perfetto->profiles, perfetto->trace, process, make_key (self, legacy, process, 0, 0),
      is_start ? tl_perfetto_get_thread (perfetto, process, thread) : 0);
  g_autoptr (GString) json = g_string_new (NULL);
  TlCursor bytes = self->bytes;

  for (TlProtoField field; tl_proto_next (&bytes, &field);)
    if (field.number == EVENT_ANNOTATION)
      {
        tl_perfetto_append_json (perfetto, self->sequence, field.bytes, g_string_truncate (json, 0));
        tl_v8_profile_begin (profile, "");
        tl_v8_profile_parse (profile, tl_cursor (json->str, json->len));
        tl_v8_profile_end (profile);
      }

  /* V8's own start is on the monotonic clock, which need not be the trace's. */
  if (is_start)
    tl_v8_profile_set_start (profile, tl_perfetto_convert_time (perfetto, 0, TL_PERFETTO_MONOTONIC,
                                                                tl_v8_profile_get_start (profile)));
}

/* Returns whether the phase is one that is read. */
static gboolean
add_phase (const Event *self, const TlProtoField *legacy, guint32 track, guint64 process, guint64 thread)
{
  char phase = (char) legacy[LEGACY_PHASE].value;

  switch (phase)
    {
    case 'B':
      add_edge_or_mark (self, track, TYPE_BEGIN);
      break;
    case 'E':
      add_edge_or_mark (self, track, TYPE_END);
      break;
    case 'i':
    case 'I':
    case 'R':
    case 'n':
      add_edge_or_mark (self, track, TYPE_INSTANT);
      break;
    case 'b':
    case 'e':
    case 'S':
    case 'F':
      add_async (self, legacy, process, phase);
      break;
    case 'C':
      add_legacy_values (self, process);
      break;
    case 'P':
      add_profile (self, legacy, process, thread);
      break;
    case 'X':
      tl_intervals_add (self->perfetto->intervals, tl_perfetto_get_thread (self->perfetto, process, thread),
                        (TlInterval){ self->time,
                                      (TlTime) ((guint64) self->time + legacy[LEGACY_DURATION].value * 1000),
                                      get_label (self), pack_annotations (self) });
      break;
    case 's':
      add_flow (self, track, make_key (self, legacy, process, self->name, self->category), TL_FLOW_START);
      break;
    case 't':
      add_flow (self, track, make_key (self, legacy, process, self->name, self->category), TL_FLOW_STEP);
      break;
    case 'f':
      add_flow (self, track, make_key (self, legacy, process, self->name, self->category),
                legacy[LEGACY_BINDS_TO_ENCLOSING].value != 0 ? TL_FLOW_END : TL_FLOW_END_AT_NEXT);
      break;
    default:
      return FALSE;
    }

  return TRUE;
}

/* Returns the event's track. A legacy event may come with a typed one, and then has no phase. */
static guint32
add_legacy (Event *self)
{
  static const TlFlowPhase phases[] = {
    [FLOW_IN] = TL_FLOW_END, [FLOW_OUT] = TL_FLOW_START, [FLOW_IN_AND_OUT] = TL_FLOW_PASS
  };
  TlPerfetto *perfetto = self->perfetto;
  TlProtoField legacy[N_LEGACY_FIELDS];
  guint64 process, thread, direction;
  guint32 track;

  tl_proto_read (self->legacy, legacy, N_LEGACY_FIELDS);
  process = tl_proto_has (&legacy[LEGACY_PROCESS]) ? legacy[LEGACY_PROCESS].value : self->sequence->process;
  thread = tl_proto_has (&legacy[LEGACY_THREAD]) ? legacy[LEGACY_THREAD].value : self->sequence->thread;
  track = self->track != 0 ? tl_perfetto_get_track (perfetto, self->track)
                           : tl_perfetto_get_thread_track (perfetto, process, thread);
  if (self->name == 0 && tl_proto_has (&legacy[LEGACY_NAME_ID]))
    self->name = tl_perfetto_get_interned (perfetto, self->sequence, TL_INTERNED_EVENT_NAME,
                                           legacy[LEGACY_NAME_ID].value);

  if (self->type == 0)
    {
      gboolean is_read = add_phase (self, legacy, track, process, thread);
      char phase = (char) legacy[LEGACY_PHASE].value;
      char kind[] = "Legacy event ?";

      kind[strlen (kind) - 1] = g_ascii_isgraph (phase) ? phase : '?';
      (is_read ? tl_intervals_count : tl_intervals_count_skipped) (
          perfetto->intervals, tl_trace_intern (perfetto->trace, kind), 1);
    }

  direction = legacy[LEGACY_FLOW_DIRECTION].value;
  if (direction >= FLOW_IN && direction <= FLOW_IN_AND_OUT)
    add_flow (self, track, legacy[LEGACY_FLOW].value, phases[direction]);
  return track;
}

const char *
tl_perfetto_read_event (TlPerfetto *perfetto, TlPerfettoSequence *sequence, TlTime time, TlCursor bytes)
{
  static const char *const kinds[] = { NULL, "Slice begin", "Slice end", "Instant", "Counter" };
  Event self = { perfetto, sequence, bytes, .time = time, .track = sequence->default_track };
  guint32 track;

  if (G_UNLIKELY (!parse (&self) || self.time <= TL_TIME_MIN / 2 || self.time >= TL_TIME_MAX / 2))
    {
      tl_trace_report (perfetto->trace, self.time == TL_TIME_OPEN ? &no_time : &tl_perfetto_bad_packet);
      return NULL;
    }

  track = self.legacy.at != NULL ? add_legacy (&self) : tl_perfetto_get_track (perfetto, self.track);
  if (self.type == TYPE_COUNTER)
    add_value (&self, self.track, self.value);
  else if (self.type >= TYPE_BEGIN && self.type <= TYPE_INSTANT)
    add_edge_or_mark (&self, track, self.type);
  else if (self.type != 0 || self.legacy.at == NULL)
    tl_intervals_count_skipped (perfetto->intervals, "Other track event", 1);

  if (self.has_flows)
    add_flows (&self, track);
  if (self.has_extra_values)
    add_extra_values (&self);
  return self.type <= TYPE_COUNTER ? kinds[self.type] : NULL;
}
