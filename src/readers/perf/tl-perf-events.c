#include "readers/perf/tl-perf-events.h"

#include <glib/gi18n.h>

#include "base/text/tl-scan.h"
#include "model/tl-scheduling.h"

#define DEFAULT_MAX_STACK 127
#define OFF_CPU_NAME "offcpu-time"

/* A hardware event's config has the type of its PMU from this bit on. */
#define PMU_SHIFT 32

/* Bits of an attr's flags. */
#define IS_INHERITED (1 << 1)
#define USES_FREQUENCY (1 << 10)
#define HAS_TRAILERS (1 << 18)
#define USES_CLOCK_ID (1 << 25)
#define HAS_SWITCH_RECORDS (1 << 26)

/* Older kernel headers lack these. */
#define FORMAT_LOST (1 << 4)
#define BRANCH_HW_INDEX (1 << 17)
#define BRANCH_COUNTERS (1 << 19)

#define BRANCH_SIZE 24

static const TlAnomaly too_many_events = {
  "too-many-events", TL_SEVERITY_DAMAGE, N_ ("Samples were left out, because there are more than 1024 events")
};

void
tl_perf_events_clear (TlPerfEvents *self)
{
  tl_vector_clear (&self->events);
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

  if (type == PERF_TYPE_HARDWARE && config >> PMU_SHIFT != 0)
    {
      g_autofree char *name = dup_default_name (type, (guint32) config);

      return g_strdup_printf ("pmu%u/%s/", (guint) (config >> PMU_SHIFT), name);
    }

  return type < G_N_ELEMENTS (names) && config < G_N_ELEMENTS (names[0])
             ? g_strdup (names[type][config])
             : g_strdup_printf ("%u:0x%" G_GINT64_MODIFIER "x", type, config);
}

/* The ids are Linux's, which are the same on every architecture. */
static void
link_clock (TlSource *source, gboolean has_id, guint32 id)
{
  if (!has_id)
    tl_source_link_clock (source, TL_CLOCK_SCHEDULER, 0);
  else if (id == CLOCK_REALTIME)
    tl_source_link_clock (source, TL_CLOCK_REALTIME, 0);
  else if (id == CLOCK_MONOTONIC)
    tl_source_link_clock (source, TL_CLOCK_MONOTONIC, 0);
  else if (id == CLOCK_MONOTONIC_RAW)
    tl_source_link_clock (source, TL_CLOCK_MONOTONIC_RAW, 0);
  else if (id == CLOCK_BOOTTIME)
    tl_source_link_clock (source, TL_CLOCK_BOOTTIME, 0);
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
  gboolean is_clock = type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK;
  g_autofree char *name = dup_default_name (type, config);
  TlPerfEvent event;

  if (self->events.len == TL_PERF_MAX_EVENTS)
    {
      tl_trace_report (trace, &too_many_events);
      return;
    }
  event = (TlPerfEvent){
    .index = trace->sample_events.len,
    .position = self->events.len,
    .tracepoint = type == PERF_TYPE_TRACEPOINT ? config + 1 : 0,
    .period = period,
    .sample_type = READ_FIELD (attributes, sample_type),
    .read_format = READ_FIELD (attributes, read_format),
    .branch_type = READ_FIELD (attributes, branch_sample_type),
    .user_registers = READ_FIELD (attributes, sample_regs_user),
    .max_stack = max_stack != 0 ? max_stack : DEFAULT_MAX_STACK,
    .has_trailers = (flags & HAS_TRAILERS) != 0,
    .is_inherited = (flags & IS_INHERITED) != 0,
    .is_bpf_output = type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_BPF_OUTPUT,
    .marks_switches = type == PERF_TYPE_SOFTWARE && config == PERF_COUNT_SW_CONTEXT_SWITCHES && period == 1
                      && !(flags & USES_FREQUENCY),
  };
  *tl_vector_add (&self->events, TlPerfEvent) = event;
  self->has_switch_records |= (flags & HAS_SWITCH_RECORDS) != 0;
  while (tl_cursor_left (&ids) >= 8)
    tl_id_map_insert (&self->by_id, tl_cursor_u64 (&ids), self->events.len);

  if (self->events.len == 1 && READ_FIELD (attributes, sample_type) & PERF_SAMPLE_TIME)
    link_clock (trace->source, flags & USES_CLOCK_ID, READ_FIELD (attributes, clockid));
  tl_trace_add_row (trace, &tl_sample_events_table, &(TlSampleEvent){ .weighs_time = is_clock });
  tl_perf_events_name (self, self->events.len - 1, name);
  if (trace->source->sample_interval == 0 && period > 0)
    trace->source->sample_interval = flags & USES_FREQUENCY ? (gint64) (1000000000 / period)
                                     : is_clock             ? (gint64) MIN (period, G_MAXINT32)
                                                            : 0;
}

void
tl_perf_events_name (TlPerfEvents *self, guint32 position, const char *name)
{
  TlSampleEvent *shown;
  TlPerfEvent *event;

  if (position >= self->events.len || *name == '\0')
    return;
  event = tl_vector_at (&self->events, position);
  event->is_off_cpu = event->is_bpf_output && g_str_has_prefix (name, OFF_CPU_NAME);
  shown = tl_trace_edit_sample_event (self->trace, event->index);
  tl_trace_name_sample_event (self->trace, event->index, name);
  shown->weighs_time |= event->is_off_cpu;
}

/* The records that perf makes up at the start have no id of their own. */
const TlPerfEvent *
tl_perf_events_find (const TlPerfEvents *self, guint64 id)
{
  guint32 number =
      self->events.len == 1 || id == 0 ? MIN (self->events.len, 1) : tl_id_map_lookup (&self->by_id, id);

  return number != 0 ? tl_vector_at (&self->events, number - 1) : NULL;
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

static gsize
get_times_size (guint64 format)
{
  return (gsize) 8 * count_bits (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static gsize
get_count_size (guint64 format)
{
  return (gsize) 8 * (1 + count_bits (format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static TlCursor
split_counts (TlCursor *body, guint64 format)
{
  const guint8 *start = body->at;
  guint64 n_counts = format & PERF_FORMAT_GROUP ? tl_cursor_u64 (body) : 1;

  tl_cursor_take (body, get_times_size (format));
  split_array (body, n_counts, get_count_size (format));
  return tl_cursor (start, body->at - start);
}

guint64
tl_perf_sample_get_n_counts (const TlPerfSample *sample)
{
  if (!tl_cursor_more (&sample->counts))
    return 0;
  return sample->event->read_format & PERF_FORMAT_GROUP ? read_word (sample->counts, 0) : 1;
}

/* A group has its size and its times before the values. A lone counter has its times after the value. */
TlPerfCount
tl_perf_events_get_count (const TlPerfEvents *self, const TlPerfSample *sample, guint64 index)
{
  guint64 format = sample->event->read_format;
  gboolean is_group = (format & PERF_FORMAT_GROUP) != 0;
  TlCursor bytes = tl_cursor_from (
      sample->counts, is_group ? 8 + get_times_size (format) + index * get_count_size (format) : 0);
  TlPerfCount count = { .value = tl_cursor_u64 (&bytes) };

  tl_cursor_take (&bytes, is_group ? 0 : get_times_size (format));
  if (format & PERF_FORMAT_ID)
    {
      count.id = tl_cursor_u64 (&bytes);
      count.event = tl_perf_events_find (self, count.id);
    }
  else if (sample->event->position + index < self->events.len)
    {
      count.id = sample->event->position + index;
      count.event = tl_vector_at (&self->events, count.id);
    }
  return count;
}

gboolean
tl_perf_event_has_unused_fields (const TlPerfEvent *event)
{
  return (event->sample_type & PERF_SAMPLE_RAW && !event->is_off_cpu)
         || (event->sample_type & PERF_SAMPLE_BRANCH_STACK
             && !(event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK))
         || event->sample_type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_PHYS_ADDR);
}

/* From perf 6.16 on, a BPF program writes the waiting thread, its time and its stack as raw data. */
static void
read_off_cpu_data (TlCursor raw, TlPerfSample *sample)
{
  TlPerfSample waiter = *sample;

  waiter.pid = tl_cursor_u32 (&raw);
  waiter.tid = tl_cursor_u32 (&raw);
  waiter.period = tl_cursor_u64 (&raw);
  waiter.chain = split_array (&raw, tl_cursor_u64 (&raw), 8);
  waiter.pc = read_word (waiter.chain, 1);
  waiter.is_in_program = TRUE;
  if (!raw.failed)
    *sample = waiter;
}

static TlCursor
split_calls (TlCursor *body, const TlPerfEvent *event)
{
  guint64 n_branches = tl_cursor_u64 (body);
  TlCursor branches;

  tl_cursor_take (body, event->branch_type & BRANCH_HW_INDEX ? 8 : 0);
  branches = split_array (body, n_branches, BRANCH_SIZE);
  split_array (body, event->branch_type & BRANCH_COUNTERS ? n_branches : 0, 8);
  return event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK ? branches : tl_cursor (NULL, 0);
}

static void
read_stacks (TlCursor *body, const TlPerfEvent *event, TlPerfSample *sample)
{
  sample->chain = split_array (body, read_if (body, event, PERF_SAMPLE_CALLCHAIN, 0), 8);
  sample->raw = event->sample_type & PERF_SAMPLE_RAW ? tl_cursor_split (body, tl_cursor_u32 (body))
                                                     : tl_cursor (NULL, 0);
  if (event->is_off_cpu && tl_cursor_more (&sample->raw))
    read_off_cpu_data (sample->raw, sample);
  sample->calls =
      event->sample_type & PERF_SAMPLE_BRANCH_STACK ? split_calls (body, event) : tl_cursor (NULL, 0);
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
               count_bits (event->sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)),
               8);
  sample->cpu = (guint32) read_if (&body, event, PERF_SAMPLE_CPU, TL_NO_CPU);
  sample->period = read_if (&body, event, PERF_SAMPLE_PERIOD, event->period);
  sample->counts =
      event->sample_type & PERF_SAMPLE_READ ? split_counts (&body, event->read_format) : tl_cursor (NULL, 0);
  sample->is_in_program = FALSE;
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

TlPerfSample
tl_perf_events_read_trailer (const TlPerfEvents *self, TlCursor body)
{
  const TlPerfEvent *event = tl_perf_events_find (self, 0), *own;
  const guint64 after_cpu = PERF_SAMPLE_IDENTIFIER,
                after_time = after_cpu | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
  TlPerfSample trailer = { .pid = G_MAXUINT32, .tid = G_MAXUINT32, .cpu = TL_NO_CPU };

  if (event == NULL || !event->has_trailers)
    return trailer;
  if (event->sample_type & PERF_SAMPLE_IDENTIFIER
      && (own = tl_perf_events_find (self, read_from_end (body, 0))) != NULL)
    event = own;

  if (event->sample_type & PERF_SAMPLE_CPU)
    trailer.cpu = (guint32) read_from_end (body, count_bits (event->sample_type & after_cpu));
  if (event->sample_type & PERF_SAMPLE_TIME)
    trailer.time = read_from_end (body, count_bits (event->sample_type & after_time));
  if (event->sample_type & PERF_SAMPLE_TID)
    {
      guint64 ids = read_from_end (body, count_bits (event->sample_type & (after_time | PERF_SAMPLE_TIME)));

      trailer.pid = (guint32) ids;
      trailer.tid = ids >> 32;
    }

  return trailer;
}
