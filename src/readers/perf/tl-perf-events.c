#include "readers/perf/tl-perf-events.h"

#define DEFAULT_MAX_STACK 127

/* Bits of an attr's flags. */
#define USES_FREQUENCY (1 << 10)
#define HAS_TRAILERS (1 << 18)

/* Older kernel headers lack these. */
#define FORMAT_LOST (1 << 4)
#define BRANCH_HW_INDEX (1 << 17)
#define BRANCH_COUNTERS (1 << 19)

void
tl_perf_events_clear (TlPerfEvents *self)
{
  tl_column_clear (&self->events);
  tl_id_map_clear (&self->by_id);
}

static char *
dup_default_name (guint32 type, guint64 config)
{
  static const char *const names[][10] = {
    [PERF_TYPE_HARDWARE] = { "cycles", "instructions", "cache-references", "cache-misses", "branches",
                             "branch-misses", "bus-cycles", "stalled-cycles-frontend",
                             "stalled-cycles-backend", "ref-cycles" },
    [PERF_TYPE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                             "minor-faults", "major-faults", "alignment-faults", "emulation-faults",
                             "dummy" },
  };

  return type < G_N_ELEMENTS (names) && config < G_N_ELEMENTS (names[0])
             ? g_strdup (names[type][config])
             : g_strdup_printf ("%u:0x%" G_GINT64_MODIFIER "x", type, config);
}

/* What a short attr lacks reads as 0. */
#define READ_FIELD(attributes, field)                                                                        \
  tl_cursor_uint ((TlCursor[]){ tl_cursor_from (attributes, offsetof (struct perf_event_attr, field)) },     \
                  sizeof ((struct perf_event_attr *) NULL)->field)

void
tl_perf_events_add (TlPerfEvents *self, TlCursor attributes, TlCursor ids)
{
  TlTrace *trace = self->trace;
  guint32 type = READ_FIELD (attributes, type);
  guint64 config = READ_FIELD (attributes, config), period = READ_FIELD (attributes, sample_period);
  TlCursor after_format = tl_cursor_from (attributes, offsetof (struct perf_event_attr, read_format) + 8);
  guint64 flags = tl_cursor_u64 (&after_format);
  guint16 max_stack = READ_FIELD (attributes, sample_max_stack);
  TlSampleEvent event = { .weighs_time = type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK };

  if (self->events.len == TL_PERF_MAX_EVENTS)
    return;
  *tl_column_add (&self->events, TlPerfEvent) = (TlPerfEvent){
    trace->sample_events->len,
    period,
    READ_FIELD (attributes, sample_type),
    READ_FIELD (attributes, read_format),
    READ_FIELD (attributes, branch_sample_type),
    READ_FIELD (attributes, sample_regs_user),
    max_stack != 0 ? max_stack : DEFAULT_MAX_STACK,
    (flags & HAS_TRAILERS) != 0,
  };
  while (tl_cursor_left (&ids) >= 8)
    tl_id_map_insert (&self->by_id, tl_cursor_u64 (&ids), self->events.len);

  event.name = tl_trace_take_text (trace, dup_default_name (type, config));
  g_array_append_val (trace->sample_events, event);
  if (trace->traits.sample_interval == 0 && period > 0)
    trace->traits.sample_interval = flags & USES_FREQUENCY ? (gint64) (1000000000 / period)
                                    : event.weighs_time    ? (gint64) MIN (period, G_MAXINT32)
                                                           : 0;
}

void
tl_perf_events_name (TlPerfEvents *self, guint32 index, const char *name)
{
  if (index < self->events.len && *name != '\0')
    g_array_index (self->trace->sample_events, TlSampleEvent, index).name =
        tl_trace_intern (self->trace, name);
}

/* The records that perf makes up at the start have no id of their own. */
const TlPerfEvent *
tl_perf_events_find (const TlPerfEvents *self, guint64 id)
{
  guint32 number =
      self->events.len == 1 || id == 0 ? MIN (self->events.len, 1) : tl_id_map_lookup (&self->by_id, id);

  return number != 0 ? tl_column_at (&self->events, number - 1) : NULL;
}

static guint
count_bits (guint64 bits)
{
  return __builtin_popcountll (bits);
}

static guint64
read_word (TlCursor body, gsize index)
{
  tl_cursor_take (&body, 8 * index);
  return tl_cursor_u64 (&body);
}

static guint64
read_if (TlCursor *body, const TlPerfEvent *event, guint64 field, guint64 otherwise)
{
  return event->sample_type & field ? tl_cursor_u64 (body) : otherwise;
}

static TlCursor
split_array (TlCursor *body, guint64 count, gsize size)
{
  return tl_cursor_split (body, MIN (count, G_MAXUINT32) * size);
}

static void
skip_counts (TlCursor *body, guint64 format)
{
  guint64 n_values = format & PERF_FORMAT_GROUP ? tl_cursor_u64 (body) : 1;

  split_array (body, count_bits (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)),
               8);
  split_array (body, n_values, (gsize) 8 * (1 + count_bits (format & (PERF_FORMAT_ID | FORMAT_LOST))));
}

static void
read_stacks (TlCursor *body, const TlPerfEvent *event, TlPerfSample *sample)
{
  sample->chain = split_array (body, read_if (body, event, PERF_SAMPLE_CALLCHAIN, 0), 8);
  if (event->sample_type & PERF_SAMPLE_RAW)
    tl_cursor_take (body, tl_cursor_u32 (body));
  if (event->sample_type & PERF_SAMPLE_BRANCH_STACK)
    {
      split_array (body, tl_cursor_u64 (body), event->branch_type & BRANCH_COUNTERS ? 32 : 24);
      tl_cursor_take (body, event->branch_type & BRANCH_HW_INDEX ? 8 : 0);
    }
  sample->abi = read_if (body, event, PERF_SAMPLE_REGS_USER, 0);
  sample->registers = split_array (body, sample->abi != 0 ? count_bits (event->user_registers) : 0, 8);
  sample->stack = split_array (body, read_if (body, event, PERF_SAMPLE_STACK_USER, 0), 1);
  if (tl_cursor_more (&sample->stack))
    {
      guint64 n_valid = tl_cursor_u64 (body);

      sample->stack = tl_cursor_slice (sample->stack, 0, MIN (n_valid, tl_cursor_left (&sample->stack)));
    }
}

gboolean
tl_perf_events_parse_sample (const TlPerfEvents *self, TlCursor body, TlPerfSample *sample)
{
  const TlPerfEvent *event = tl_perf_events_find (self, 0);
  guint64 ids;

  if (event != NULL && event->sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID))
    event = tl_perf_events_find (
        self, read_word (body, event->sample_type & PERF_SAMPLE_IDENTIFIER
                                   ? 0
                                   : count_bits (event->sample_type
                                                 & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME
                                                    | PERF_SAMPLE_ADDR))));
  if ((sample->event = event) == NULL)
    return FALSE;

  read_if (&body, event, PERF_SAMPLE_IDENTIFIER, 0);
  sample->pc = read_if (&body, event, PERF_SAMPLE_IP, 0);
  ids = read_if (&body, event, PERF_SAMPLE_TID, G_MAXUINT64);
  sample->pid = (guint32) ids;
  sample->tid = ids >> 32;
  sample->time = read_if (&body, event, PERF_SAMPLE_TIME, 0);
  split_array (&body,
               count_bits (event->sample_type
                           & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)),
               8);
  sample->period = read_if (&body, event, PERF_SAMPLE_PERIOD, event->period);
  if (event->sample_type & PERF_SAMPLE_READ)
    skip_counts (&body, event->read_format);
  read_stacks (&body, event, sample);
  return !body.failed;
}

static guint64
read_from_end (TlCursor body, gsize n_after)
{
  gsize distance = 8 * (n_after + 1);

  return distance <= tl_cursor_left (&body)
             ? read_word (tl_cursor_from (body, tl_cursor_left (&body) - distance), 0)
             : 0;
}

guint64
tl_perf_events_read_time (const TlPerfEvents *self, TlCursor body)
{
  const TlPerfEvent *event = tl_perf_events_find (self, 0), *own;

  if (event == NULL || !event->has_trailers)
    return 0;
  if (event->sample_type & PERF_SAMPLE_IDENTIFIER
      && (own = tl_perf_events_find (self, read_from_end (body, 0))) != NULL)
    event = own;
  if (!(event->sample_type & PERF_SAMPLE_TIME))
    return 0;
  return read_from_end (body, count_bits (event->sample_type
                                          & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU
                                             | PERF_SAMPLE_IDENTIFIER)));
}
