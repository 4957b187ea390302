#include "readers/perf/tl-perf-records.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "readers/perf/tl-perf-features.h"

#define HEADER_SIZE 8
#define INFLATED_STEP (256 << 10)
#define EVENT_UPDATE_NAME 2
#define MISC_FILTERED (1 << 15)

/* Copies of a stack that hardly changes shrink a thousand times, and a run of one byte 30,000 times. */
#define MAX_RATIO 5000

/* Those that perf and simpleperf add to the kernel's. */
enum
{
  RECORD_ATTR = 64,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_FINISHED_ROUND = 68,
  RECORD_AUXTRACE_INFO = 70,
  RECORD_AUXTRACE = 71,
  RECORD_THREAD_MAP = 73,
  RECORD_STAT_CONFIG = 75,
  RECORD_EVENT_UPDATE = 78,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
  RECORD_SPLIT = 32772,
  RECORD_SPLIT_END = 32773,
};

static const char *const names[TL_PERF_N_RECORD_TYPES] = {
  "OTHER",
  "MMAP",
  "LOST",
  "COMM",
  "EXIT",
  "THROTTLE",
  "UNTHROTTLE",
  "FORK",
  "READ",
  "SAMPLE",
  "MMAP2",
  "AUX",
  "ITRACE_START",
  "LOST_SAMPLES",
  "SWITCH",
  "SWITCH_CPU_WIDE",
  "NAMESPACES",
  "KSYMBOL",
  "BPF_EVENT",
  "CGROUP",
  "TEXT_POKE",
  "AUX_OUTPUT_HW_ID",
  "CALLCHAIN_DEFERRED",
  [RECORD_ATTR] = "ATTR",
  "EVENT_TYPE",
  "TRACING_DATA",
  "BUILD_ID",
  "FINISHED_ROUND",
  "ID_INDEX",
  "AUXTRACE_INFO",
  "AUXTRACE",
  "AUXTRACE_ERROR",
  "THREAD_MAP",
  "CPU_MAP",
  "STAT_CONFIG",
  "STAT",
  "STAT_ROUND",
  "EVENT_UPDATE",
  "TIME_CONV",
  "FEATURE",
  "COMPRESSED",
  "FINISHED_INIT",
  "COMPRESSED2",
};

static const TlAnomaly cut_record = { "truncated", TL_SEVERITY_DAMAGE,
                                      N_ ("The file is cut short, so its last records are lost") };
static const TlAnomaly bad_size = { "damaged-record-size", TL_SEVERITY_DAMAGE,
                                    N_ ("A record has an impossible size, so those after it are lost") };
static const TlAnomaly bad_compression = { "damaged-zstd", TL_SEVERITY_DAMAGE,
                                           N_ ("Compressed records are damaged, and were left out") };
static const TlAnomaly hardware_trace = { "hardware-trace", TL_SEVERITY_ADVICE,
                                          N_ ("The recording has a hardware trace, such as Intel PT, which "
                                              "is not supported. Only its samples are shown") };

static const TlAnomaly throttled = { "throttled", TL_SEVERITY_NOTE,
                                     N_ ("The kernel paused sampling, because the samples came too fast") };
static const TlAnomaly unused_fields = {
  "unused-sample-fields", TL_SEVERITY_NOTE,
  N_ ("Samples have fields that are not shown, such as tracepoint arguments, branches or memory latencies")
};

static const TlRecordingHint hints[] = {
  { &tl_samples_table, N_ ("Record for longer, or more often with perf record -F.") },
  { &tl_thread_states_table, N_ ("Add --switch-events to perf record to see when threads wait, and -e "
                                 "sched:sched_switch -g to see where.") },
  { NULL },
};

void
tl_perf_records_init (TlPerfRecords *self, TlTrace *trace)
{
  *self = (TlPerfRecords){ trace,
                           { trace, TL_VECTOR_INIT (TlPerfEvent) },
                           .inflated = g_byte_array_new (),
                           .pieces = g_byte_array_new () };
  tl_perf_system_init (&self->system, trace, &self->events);
  tl_perf_queue_init (&self->queue, &self->system);
  trace->source->platform = "Linux";
  trace->source->hints = hints;
  trace->source->symbol_cache = ".debug";
}

void
tl_perf_records_clear (TlPerfRecords *self)
{
  tl_perf_queue_clear (&self->queue);
  tl_perf_system_clear (&self->system);
  tl_perf_events_clear (&self->events);
  ZSTD_freeDCtx (self->inflater);
  g_byte_array_unref (self->inflated);
  g_byte_array_unref (self->pieces);
}

typedef struct
{
  guint32 type;
  guint16 misc;
  guint16 size;
} Header;

static Header
peek_header (TlCursor bytes)
{
  guint64 word = tl_cursor_u64 (&bytes);

  return (Header){ (guint32) word, (guint16) (word >> 32), (guint16) (word >> 48) };
}

static gboolean
read_attributes (TlPerfRecords *self, TlCursor body)
{
  TlCursor size = tl_cursor_from (body, 4);
  guint32 own_size = tl_cursor_u32 (&size);
  TlCursor attributes = tl_cursor_split (&body, own_size != 0 ? own_size : PERF_ATTR_SIZE_VER0);

  if (!body.failed)
    tl_perf_events_add (&self->events, attributes, body);
  return !body.failed;
}

static void
read_event_update (TlPerfRecords *self, TlCursor body)
{
  guint64 kind = tl_cursor_u64 (&body);
  const TlPerfEvent *event = tl_perf_events_find (&self->events, tl_cursor_u64 (&body));

  if (kind == EVENT_UPDATE_NAME && event != NULL)
    tl_perf_events_name (&self->events, event->position, tl_cursor_string (&body));
}

/* Returns FALSE for a malformed one. */
static gboolean
read_plain_record (TlPerfRecords *self, Header header, TlCursor body)
{
  TlPerfSample sample;

  self->counts[header.type < TL_PERF_N_RECORD_TYPES && names[header.type] != NULL ? header.type : 0]++;
  switch (header.type)
    {
    case PERF_RECORD_SAMPLE:
      if (!tl_perf_events_parse_sample (&self->events, body, &sample))
        return FALSE;
      tl_perf_queue_add_sample (&self->queue, header.misc, &sample);
      return TRUE;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
      tl_cursor_take (&body, header.type == PERF_RECORD_LOST ? 8 : 0);
      if (header.type == PERF_RECORD_LOST_SAMPLES && header.misc & MISC_FILTERED)
        self->n_filtered += tl_cursor_u64 (&body);
      else
        self->n_lost[header.type != PERF_RECORD_LOST] += tl_cursor_u64 (&body);
      return !body.failed;
    case RECORD_ATTR:
      return read_attributes (self, body);
    case RECORD_BUILD_ID:
      tl_perf_modules_add_build_id (&self->system.modules, header.misc, body);
      return TRUE;
    case RECORD_FINISHED_ROUND:
      if (!self->holds_all)
        tl_perf_queue_end_round (&self->queue);
      return TRUE;
    case RECORD_THREAD_MAP:
      /* It has a count and then each thread's id, which is -1 for all threads. */
      self->system.is_system_wide |= tl_cursor_u64 (&body) == 1 && (gint32) tl_cursor_u32 (&body) == -1;
      return TRUE;
    case RECORD_EVENT_UPDATE:
      read_event_update (self, body);
      return TRUE;
    case RECORD_FEATURE:
      return tl_perf_feature_read (tl_cursor_u64 ((TlCursor[]){ body }), tl_cursor_from (body, 8),
                                   &self->events, &self->system);
    default:
      if (tl_perf_system_follows (header.type))
        tl_perf_queue_add (&self->queue, header.type, header.misc, body);
      return TRUE;
    }
}

static void
read_record (TlPerfRecords *self, Header header, TlCursor body)
{
  TlCursor joined = tl_cursor (self->pieces->data, self->pieces->len);

  if (header.type == RECORD_SPLIT && self->pieces->len < TL_FEED_LIMIT)
    g_byte_array_append (self->pieces, body.at, tl_cursor_left (&body));
  else if (header.type == RECORD_SPLIT_END
               ? !read_plain_record (self, peek_header (joined), tl_cursor_from (joined, HEADER_SIZE))
               : !read_plain_record (self, header, body))
    tl_trace_report (self->trace, &tl_perf_bad_record);
  if (header.type == RECORD_SPLIT_END)
    g_byte_array_set_size (self->pieces, 0);
}

static gboolean
read_inflated (TlPerfRecords *self)
{
  TlCursor bytes = tl_cursor (self->inflated->data, self->inflated->len);
  Header header = { .size = HEADER_SIZE };

  while (tl_cursor_left (&bytes) >= HEADER_SIZE && (header = peek_header (bytes)).size >= HEADER_SIZE
         && header.size <= tl_cursor_left (&bytes))
    read_record (self, header, tl_cursor_from (tl_cursor_split (&bytes, header.size), HEADER_SIZE));
  g_byte_array_remove_range (self->inflated, 0, self->inflated->len - tl_cursor_left (&bytes));
  return header.size >= HEADER_SIZE;
}

/* All payloads of a file are one stream, which is never finished. Returns what ends it early, if anything. */
static const TlAnomaly *
inflate (TlPerfRecords *self, TlCursor payload, GCancellable *cancellable)
{
  ZSTD_inBuffer input = { payload.at, tl_cursor_left (&payload) };
  ZSTD_outBuffer output;

  if (self->inflater == NULL)
    self->inflater = ZSTD_createDCtx ();
  self->n_compressed += input.size;
  do
    {
      guint n_kept = self->inflated->len;
      gsize result;

      output =
          (ZSTD_outBuffer){ g_byte_array_set_size (self->inflated, n_kept + INFLATED_STEP)->data + n_kept,
                            INFLATED_STEP };
      result = ZSTD_decompressStream (self->inflater, &output, &input);
      g_byte_array_set_size (self->inflated, n_kept + output.pos);
      if (ZSTD_isError (result) || !read_inflated (self))
        return &bad_compression;
      if (tl_inflation_is_excessive (self->n_compressed, self->n_inflated += output.pos, MAX_RATIO))
        return &tl_excessive_inflation;
    }
  while ((input.pos < input.size || output.pos == output.size) && !g_cancellable_is_cancelled (cancellable));
  return payload.failed ? &bad_compression : NULL;
}

static gboolean
read_tracing_data (TlPerfRecords *self, TlFeed *feed, guint64 size)
{
  if (tl_feed_need (feed, size))
    tl_perf_tracepoints_read_formats (&self->system.tracepoints, tl_cursor_slice (feed->unread, 0, size));
  return tl_feed_skip (feed, size);
}

/* Returns what ends the reading early, if anything. */
static const TlAnomaly *
read_next (TlPerfRecords *self, TlFeed *feed)
{
  Header header = { 0 };
  TlCursor body;

  if (!tl_feed_need (feed, HEADER_SIZE) || !tl_feed_need (feed, (header = peek_header (feed->unread)).size))
    return &cut_record;
  if (header.size < HEADER_SIZE)
    return &bad_size;
  body = tl_cursor_from (tl_cursor_split (&feed->unread, header.size), HEADER_SIZE);
  read_record (self, header, body);

  switch (header.type)
    {
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
      return inflate (
          self, header.type == RECORD_COMPRESSED ? body : tl_cursor_split (&body, tl_cursor_u64 (&body)),
          feed->reading->cancellable);
    /* These have more after them than their size says. */
    case RECORD_TRACING_DATA:
      return read_tracing_data (self, feed, ((guint64) tl_cursor_u32 (&body) + 7) / 8 * 8) ? NULL
                                                                                           : &cut_record;
    case RECORD_AUXTRACE:
      return tl_feed_skip (feed, tl_cursor_u64 (&body)) ? NULL : &cut_record;
    default:
      return NULL;
    }
}

gboolean
tl_perf_records_read (TlPerfRecords *self, TlReading *reading, guint64 size, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (reading);
  const TlAnomaly *trouble = NULL;

  while (trouble == NULL && tl_feed_tell (&feed) < size && (size != G_MAXUINT64 || tl_feed_need (&feed, 1)))
    {
      trouble = read_next (self, &feed);
      tl_reading_offer_snapshot (reading);
    }
  if (trouble == NULL && self->inflated->len > 0)
    trouble = &cut_record;
  if (trouble != NULL)
    tl_trace_report (self->trace, trouble);
  g_clear_pointer (&self->inflater, ZSTD_freeDCtx);
  g_byte_array_set_size (self->inflated, 0);
  return tl_feed_finish (&feed, error);
}

static gboolean
is_used (guint32 type)
{
  switch (type)
    {
    case PERF_RECORD_SAMPLE:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case PERF_RECORD_THROTTLE:
    case RECORD_ATTR:
    case RECORD_BUILD_ID:
    case RECORD_FINISHED_ROUND:
    case RECORD_EVENT_UPDATE:
    case RECORD_FEATURE:
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2:
    case RECORD_TRACING_DATA:
      return TRUE;
    default:
      return tl_perf_system_follows (type);
    }
}

static void
account_for_records (TlPerfRecords *self)
{
  TlTrace *trace = self->trace;

  for (guint i = 0; i < TL_PERF_N_RECORD_TYPES; i++)
    if (self->counts[i] > 0)
      *tl_trace_get_event_count (trace, names[i]) = (TlEventCount){ names[i], self->counts[i], !is_used (i) };
  for (guint32 i = 0; i < self->events.events.len; i++)
    {
      const TlPerfEvent *event = tl_vector_at (&self->events.events, i);

      if (tl_perf_event_has_unused_fields (event)
          && !tl_perf_tracepoints_know (&self->system.tracepoints, event))
        tl_diagnostics_add (&trace->diagnostics, &unused_fields,
                            tl_trace_edit_sample_event (trace, event->index)->n_samples);
    }
  tl_diagnostics_add (&trace->diagnostics, &throttled, self->counts[PERF_RECORD_THROTTLE]);
  tl_trace_set_lost_samples (trace, MAX (self->n_lost[0], self->n_lost[1]));
  if (self->n_filtered > 0)
    tl_trace_set_property (trace,
                           (TlField){ "FilteredSamples", TL_VALUE_UNSIGNED, .natural = self->n_filtered });
}

gboolean
tl_perf_records_finish (TlPerfRecords *self, GError **error)
{
  gboolean has_hardware_trace = self->counts[RECORD_AUXTRACE_INFO] + self->counts[RECORD_AUXTRACE] > 0;

  tl_perf_queue_end_round (&self->queue);
  tl_perf_queue_end_round (&self->queue);
  tl_scheduler_finish (&self->system.scheduler);
  account_for_records (self);
  tl_diagnostics_add (&self->trace->diagnostics, &hardware_trace, has_hardware_trace);

  if (self->trace->samples.len == 0 && has_hardware_trace)
    return tl_reading_refuse (error, _ ("it is a hardware trace, such as Intel PT, which is not supported. "
                                        "“perf inject --itrace=i100us --strip” makes samples of it"));
  if (self->trace->samples.len == 0 && self->counts[RECORD_STAT_CONFIG] > 0)
    return tl_reading_refuse (
        error, _ ("it is from “perf stat record”, which is not supported since it has no samples"));
  if (self->events.events.len == 0)
    return tl_reading_refuse (error, _ ("it is cut short inside its header"));
  return tl_pages_check (error);
}
