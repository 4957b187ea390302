#include "readers/json/tl-chrome.h"

#include <glib/gi18n.h>
#include <math.h>

#include "readers/intervals/tl-intervals.h"
#include "readers/json/tl-chrome-event.h"
#include "readers/json/tl-chrome-gpu.h"
#include "readers/v8/tl-v8-profile.h"

/* An id that is text becomes a number from here on. */
#define FIRST_NAMED_ID ((guint64) 1 << 48)

#define N_PHASES 128
#define MICROSECOND_SLACK 999

static const TlAnomaly no_time = {
  "bad-event", TL_SEVERITY_DAMAGE, N_ ("Events were left out, because their times are missing or no numbers")
};

static const TlAnomaly other_data = {
  "unread-json-sections", TL_SEVERITY_ADVICE,
  N_ ("Beside its events the file has a system trace or CPU samples, which are not read")
};

/* The phases that are read. */
#define KNOWN_PHASES "MXBEbeSFiIRnstfCP"

/* What has one pid and one tid. */
typedef struct
{
  guint64 process;
  guint64 thread;
  const char *name;
  gint32 sort_hint;
  gboolean is_on_gpu;
  TlStage stage;
  TlStage queue; /* that of its latest GPU operation */
} Row;

typedef struct
{
  const char *name;
  const char *labels;
  guint64 device; /* plus one, where the process stands for a GPU */
} Process;

typedef struct
{
  TlTime time;
  guint32 row;
  guint32 key;
  TlFlowPhase phase;
} Flow;

/* For one file. */
typedef struct
{
  TlTrace *trace;
  TlIntervals *intervals;
  TlPacker packer;
  TlPool keys; /* of ids that are text, of rows, and of pairs and flows */
  TlVector rows;
  TlIdMap rows_by_key;
  Row *last_row;
  guint32 last_row_number;
  GHashTable *processes;
  TlVector flows;
  TlV8Profiles profiles;
  gboolean has_exact_times; /* in arguments, beside whole microseconds */
  gboolean has_other_data;
  gboolean has_several; /* it is one file of a folder */
  guint64 n_nodes;      /* of ONNX Runtime, each of which is followed by the kernels that it launched */
  guint64 counts[N_PHASES];
} Chrome;

static guint64
parse_id (Chrome *self, TlCursor text)
{
  guint64 id = tl_cursor_to_number (text, FIRST_NAMED_ID);

  return !tl_cursor_more (&text) ? 0
         : id < FIRST_NAMED_ID   ? id
                               : FIRST_NAMED_ID + tl_pool_add (&self->keys, text.at, tl_cursor_left (&text));
}

static const char *
get_id_text (Chrome *self, guint64 id)
{
  return id >= FIRST_NAMED_ID ? tl_trace_intern (self->trace, tl_pool_get (&self->keys, id - FIRST_NAMED_ID))
                              : NULL;
}

static Row *
get_row (Chrome *self, const TlChromeEvent *event)
{
  guint64 ids[] = { parse_id (self, event->process), parse_id (self, event->thread) };
  guint32 key;

  if (self->last_row != NULL && self->last_row->process == ids[0] && self->last_row->thread == ids[1])
    return self->last_row;
  key = tl_pool_add (&self->keys, ids, sizeof ids);
  if ((self->last_row_number = tl_id_map_lookup (&self->rows_by_key, key)) == 0)
    {
      *tl_vector_add (&self->rows, Row) = (Row){ ids[0], ids[1], get_id_text (self, ids[1]) };
      tl_id_map_insert (&self->rows_by_key, key, self->last_row_number = self->rows.len);
    }
  return self->last_row = tl_vector_at (&self->rows, self->last_row_number - 1);
}

static Process *
get_process (Chrome *self, const Row *row)
{
  Process *process = g_hash_table_lookup (self->processes, &row->process);

  if (process == NULL)
    g_hash_table_insert (self->processes, (gpointer) &row->process, process = g_new0 (Process, 1));
  return process;
}

static TlStage
get_thread (Chrome *self, Row *row)
{
  if (row->stage == 0)
    row->stage = tl_intervals_get_thread (self->intervals, row->process, row->thread);
  return row->stage;
}

static guint32
pack_arguments (Chrome *self, const TlChromeEvent *event)
{
  TlCursor name;

  for (const TlJsonField *field = event->fields; field < event->fields + event->n_fields; field++)
    if (tl_chrome_get_argument_name (field, &name))
      tl_packer_add_text (&self->packer, tl_trace_add_text_span (self->packer.trace, name), field->value);
  return tl_packer_finish (&self->packer);
}

/* PyTorch on Windows does not escape the path in "app\net\fit.py(4): relu", which JSON takes for a line break
 * and a form feed. Returns the name as it was written, or NULL if it is not such a name. */
static char *
dup_restored_path (TlCursor name)
{
  static const char controls[] = "\b\f\n\r\t", letters[] = "bfnrt";
  GString *restored;

  if (strpbrk ((const char *) name.at, controls) == NULL)
    return NULL;
  restored = g_string_new (NULL);
  while (tl_cursor_more (&name))
    {
      char byte = (char) tl_cursor_u8 (&name);
      const char *control = byte != '\0' ? strchr (controls, byte) : NULL;

      if (control != NULL)
        g_string_append_c (g_string_append_c (restored, '\\'), letters[control - controls]);
      else
        g_string_append_c (restored, byte);
    }
  return g_string_free (restored, FALSE);
}

static guint32
get_label (Chrome *self, const TlChromeEvent *event)
{
  g_autofree char *restored =
      tl_cursor_is (event->category, "python_function") ? dup_restored_path (event->name) : NULL;

  if (restored != NULL)
    return tl_intervals_get_label (self->intervals, tl_cursor_for_text (restored), event->category);
  return tl_intervals_get_label (self->intervals, event->name, event->category);
}

static void
add_gpu_op (Chrome *self, const TlChromeEvent *event, Row *row, TlInterval interval, const TlChromeGpuOp *op)
{
  row->queue =
      tl_intervals_get_queue (self->intervals, tl_chrome_event_get_number (event, "pid", TL_UNKNOWN_ID),
                              op->device, op->queue != TL_UNKNOWN_ID ? op->queue : row->thread);
  tl_intervals_add_gpu_op (self->intervals,
                           &(TlStagedOp){ interval, row->queue, op->kind,
                                          op->follows_launch ? self->n_nodes : op->correlation, op->bytes });
}

/* rocprof and rpd write no categories. rocprof's pid is a section, and the truth is in the arguments. */
static void
add_uncategorised (Chrome *self, TlChromeEvent *event, Row *row, TlInterval interval)
{
  guint64 start = tl_chrome_event_get_number (event, "BeginNs", G_MAXINT64),
          end = tl_chrome_event_get_number (event, "EndNs", G_MAXINT64);
  guint64 device = tl_chrome_event_get_number (
      event, "dev-id", tl_chrome_event_get_number (event, "gpu-id", get_process (self, row)->device - 1));
  TlGpuOpKind kind = tl_gpu_op_kind_from_name (event->name);

  if (start < G_MAXINT64 && end < G_MAXINT64)
    {
      interval.start = (TlTime) start;
      interval.end = (TlTime) end;
      self->has_exact_times = TRUE;
    }
  if (interval.start == 0 && tl_cursor_starts_with (event->name, "Total ")
      && tl_chrome_event_get_number (event, "count", 0) > 0 && get_thread (self, row) != 0)
    {
      event->category = tl_cursor_for_text ("summary");
      row->name = tl_trace_intern_span (self->trace, event->name);
      tl_intervals_edit_thread (self->intervals, row->stage)->is_summary = TRUE;
    }
  else if (device != TL_UNKNOWN_ID)
    event->category = tl_cursor_for_text (tl_gpu_op_kind_get_name (kind));
  else if (row->stage == 0 && start < G_MAXINT64)
    row->stage = tl_intervals_get_thread (
        self->intervals, tl_chrome_event_get_number (event, "pid", row->process), row->thread);

  interval.label = get_label (self, event);
  if (device != TL_UNKNOWN_ID)
    add_gpu_op (self, event, row, interval,
                &(TlChromeGpuOp){ kind, device, tl_chrome_event_get_number (event, "queue-id", TL_UNKNOWN_ID),
                                  tl_chrome_event_get_number (event, "bytes", TL_UNKNOWN_ID),
                                  tl_chrome_event_get_number (event, "correlation", 0) });
  else
    tl_intervals_add_call (self->intervals, get_thread (self, row), interval,
                           tl_chrome_event_get_number (event, "correlation_id", 0), TL_NO_LABEL);
}

static void
on_complete (Chrome *self, TlChromeEvent *event, Row *row, TlTime start)
{
  TlInterval interval = { start, TL_TIME_OPEN, .arguments = pack_arguments (self, event) };
  TlChromeGpuOp op;
  gboolean is_gpu_op = tl_chrome_read_gpu_op (event, self->trace->source, &op);
  gint64 duration;

  if (tl_chrome_parse_time (event->duration, &duration) && duration >= 0)
    interval.end = start + duration;
  if (!tl_cursor_more (&event->category) && !is_gpu_op)
    {
      add_uncategorised (self, event, row, interval);
      return;
    }

  if (!tl_cursor_more (&event->category))
    event->category = tl_cursor_for_text (tl_gpu_op_kind_get_name (op.kind));
  row->is_on_gpu |= tl_cursor_is (event->category, "gpu_user_annotation");
  interval.label = get_label (self, event);

  if (is_gpu_op)
    add_gpu_op (self, event, row, interval, &op);
  else if (tl_cursor_starts_with (event->category, "cuda_") || tl_cursor_is (event->category, "Runtime"))
    tl_intervals_add_call (self->intervals, get_thread (self, row), interval,
                           tl_chrome_event_get_number (event, "correlation", 0), TL_NO_LABEL);
  else if (tl_cursor_is (event->category, "Node"))
    tl_intervals_add_call (self->intervals, get_thread (self, row), interval, ++self->n_nodes, TL_NO_LABEL);
  else
    tl_intervals_add (self->intervals, get_thread (self, row), interval);
}

/* PyTorch writes one of these for each allocation and each free, with its allocator's totals. Device type 0
 * is the host. */
static void
on_memory (Chrome *self, const TlChromeEvent *event, TlTime time)
{
  static const char *const totals[][2] = { { "Total Allocated", "allocated" },
                                           { "Total Reserved", "reserved" } };
  const char *part = self->trace->source->part;
  g_autofree char *device =
      tl_chrome_event_get_number (event, "Device Type", 0) == 0
          ? g_strdup ("CPU")
          : g_strdup_printf ("GPU %" G_GUINT64_FORMAT, tl_chrome_event_get_number (event, "Device Id", 0));

  for (gsize i = 0; i < G_N_ELEMENTS (totals); i++)
    {
      guint64 bytes = tl_chrome_event_get_number (event, totals[i][0], TL_UNKNOWN_ID);

      if (bytes != TL_UNKNOWN_ID)
        tl_intervals_add_memory_value (
            self->intervals,
            tl_trace_take_text (self->trace,
                                g_strjoin (" ", device, totals[i][1], self->has_several ? part : NULL, NULL)),
            time, bytes);
    }
}

static void
on_instant (Chrome *self, const TlChromeEvent *event, Row *row, TlTime time)
{
  if (tl_cursor_is (event->name, "[memory]"))
    on_memory (self, event, time);

  tl_intervals_add_mark (self->intervals, get_thread (self, row), time,
                         tl_trace_intern_span (self->trace, event->name), pack_arguments (self, event));
}

static guint32
make_key (Chrome *self, const TlChromeEvent *event, const Row *row, gboolean has_name)
{
  gboolean is_local = tl_cursor_more (&event->local_id);
  guint64 parts[] = { parse_id (self, event->category),
                      parse_id (self, is_local ? event->local_id : event->id), is_local ? row->process : 0,
                      has_name ? parse_id (self, event->name) : 0 };

  return tl_pool_add (&self->keys, parts, sizeof parts);
}

/* A pair may begin in one process and end in another, so only those with local ids are kept apart. */
static void
on_async (Chrome *self, const TlChromeEvent *event, const Row *row, TlTime time)
{
  TlStage stage = tl_intervals_get_async_track (
      self->intervals, tl_cursor_more (&event->local_id) ? row->process : TL_UNKNOWN_ID, "Async");
  guint32 key = make_key (self, event, row, FALSE);

  if (event->phase == 'b' || event->phase == 'S')
    tl_intervals_begin (self->intervals, stage, key, time, get_label (self, event),
                        pack_arguments (self, event));
  else
    tl_intervals_end (self->intervals, stage, key, time, pack_arguments (self, event));
}

/* PyTorch's flows to the GPU repeat what the correlation ids say. */
static void
on_flow (Chrome *self, const TlChromeEvent *event, const Row *row, TlTime time)
{
  TlFlowPhase phase = event->phase == 's'                  ? TL_FLOW_START
                      : event->phase == 't'                ? TL_FLOW_STEP
                      : tl_cursor_is (event->binding, "e") ? TL_FLOW_END
                                                           : TL_FLOW_END_AT_NEXT;

  if (!tl_cursor_is (event->category, "ac2g"))
    *tl_vector_add (&self->flows, Flow) =
        (Flow){ time, self->last_row_number - 1, make_key (self, event, row, TRUE), phase };
}

static void
on_counter (Chrome *self, const TlChromeEvent *event, const Row *row, TlTime time)
{
  TlCursor series;

  for (const TlJsonField *field = event->fields; field < event->fields + event->n_fields; field++)
    {
      char *end;
      double value = g_ascii_strtod ((const char *) field->value.at, &end);

      if (tl_chrome_get_argument_name (field, &series))
        tl_intervals_add_value (
            self->intervals,
            tl_trace_take_text (self->trace, g_strdup_printf ("%s%s: %s (%s)", event->name.at, event->id.at,
                                                              series.at, event->process.at)),
            time, *end == '\0' && tl_cursor_more (&field->value) ? value : NAN);
    }
}

/* The event "Profile" comes from the sampled thread, and the chunks from another. */
static void
on_profile (Chrome *self, const TlChromeEvent *event, Row *row)
{
  static const char *const keys[] = { "startTime", "nodes", "samples", "timeDeltas" };
  TlV8Profile *profile =
      tl_v8_profiles_get (&self->profiles, self->trace, row->process,
                          parse_id (self, tl_cursor_more (&event->id) ? event->id : event->local_id),
                          tl_cursor_is (event->name, "Profile") ? get_thread (self, row) : 0);

  for (const TlJsonField *field = event->fields; field < event->fields + event->n_fields; field++)
    {
      TlCursor name;

      if (!tl_chrome_get_argument_name (field, &name) || !tl_cursor_skip (&name, "data."))
        continue;

      tl_cursor_skip (&name, "cpuProfile.");
      for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
        if (tl_cursor_is (name, keys[i]))
          {
            tl_v8_profile_begin (profile, keys[i]);
            tl_v8_profile_parse (profile, field->value);
            tl_v8_profile_end (profile);
          }
    }
}

static void
on_metadata (Chrome *self, const TlChromeEvent *event, Row *row)
{
  TlCursor name = tl_chrome_event_get_argument (event, "name");

  if (tl_cursor_is (event->name, "thread_name") && tl_cursor_more (&name))
    row->name = tl_trace_take_text (self->trace, g_strchomp (tl_cursor_dup_text (name)));
  else if (tl_cursor_is (event->name, "thread_sort_index"))
    row->sort_hint = (gint32) fmin (
        fmax (g_ascii_strtod ((const char *) tl_chrome_event_get_argument (event, "sort_index").at, NULL),
              G_MININT32),
        G_MAXINT32);
  else if (tl_cursor_is (event->name, "process_labels"))
    get_process (self, row)->labels =
        tl_trace_intern_span (self->trace, tl_chrome_event_get_argument (event, "labels"));
  else if (tl_cursor_is (event->name, "process_name"))
    {
      get_process (self, row)->name = tl_trace_intern_span (self->trace, name);
      get_process (self, row)->device =
          tl_cursor_skip (&name, "GPU") ? tl_cursor_to_number (name, TL_UNKNOWN_ID) + 1 : 0;
    }
}

static void
on_record (gpointer data, const TlJsonField *fields, guint n_fields)
{
  Chrome *self = data;
  TlChromeEvent event;
  TlTime time;
  Row *row;

  tl_chrome_event_init (&event, fields, n_fields);
  self->counts[g_ascii_isalpha (event.phase) ? event.phase : '?']++;
  if (event.phase == '\0' || strchr (KNOWN_PHASES, event.phase) == NULL)
    return;
  row = get_row (self, &event);
  if (event.phase == 'M')
    on_metadata (self, &event, row);
  else if (!tl_chrome_parse_time (event.time, &time))
    tl_trace_report (self->trace, &no_time);
  else if (event.phase == 'X')
    on_complete (self, &event, row, time);
  else if (event.phase == 'B')
    tl_intervals_begin (self->intervals, get_thread (self, row), 0, time, get_label (self, &event),
                        pack_arguments (self, &event));
  else if (event.phase == 'E')
    tl_intervals_end (self->intervals, get_thread (self, row), 0, time, pack_arguments (self, &event));
  else if (strchr ("beSF", event.phase) != NULL)
    on_async (self, &event, row, time);
  else if (strchr ("stf", event.phase) != NULL)
    on_flow (self, &event, row, time);
  else if (event.phase == 'P')
    on_profile (self, &event, row);
  else if (event.phase == 'C')
    on_counter (self, &event, row, time);
  else
    on_instant (self, &event, row, time);
}

static gboolean
has_events (gpointer data, const char *path)
{
  return *path == '\0' || g_str_equal (path, "traceEvents");
}

static gboolean
is_event (TlCursor line)
{
  return tl_cursor_contains (line, "\"ph\"") && !tl_cursor_contains (line, "\"traceEvents\"");
}

static void
on_value (gpointer data, const char *path, TlCursor value)
{
  Chrome *self = data;
  guint64 number = tl_cursor_to_number (value, G_MAXUINT64);

  if (g_str_equal (path, "host_name"))
    tl_intervals_note_host (self->intervals, value);
  else if (g_str_equal (path, "distributedInfo.rank") && number != G_MAXUINT64)
    {
      self->trace->source->part =
          tl_trace_take_text (self->trace, g_strdup_printf ("rank %" G_GUINT64_FORMAT, number));
      tl_intervals_set_scope_title (self->intervals, self->trace->source->part);
    }
  else if (g_str_equal (path, "metadata.clock-domain") && tl_cursor_is (value, "LINUX_CLOCK_MONOTONIC"))
    tl_source_link_clock (self->trace->source, TL_CLOCK_MONOTONIC, 0);
  /* PyTorch's epoch is in nanoseconds, and clang's in microseconds. */
  else if (g_str_equal (path, "baseTimeNanoseconds") && number <= TL_TIME_MAX / 2)
    tl_intervals_set_scope_epoch (self->intervals, (TlTime) number);
  else if (g_str_equal (path, "beginningOfTime") && number <= TL_TIME_MAX / 2000)
    tl_intervals_set_scope_epoch (self->intervals, (TlTime) number * 1000);
  else if (g_str_equal (path, "systemTraceEvents") || g_str_has_prefix (path, "samples."))
    self->has_other_data |= tl_cursor_more (&value);
}

/* Names may come last. */
static void
apply_names (Chrome *self, const Row *row)
{
  TlThread *thread = tl_intervals_edit_thread (self->intervals, row->stage);
  const Process *process = get_process (self, row);
  const char *name = process->name != NULL ? process->name : get_id_text (self, row->process);

  TlProcess *shown;

  if (thread == NULL)
    return;
  thread->name = row->name != NULL ? row->name : thread->name;
  thread->id = row->thread < FIRST_NAMED_ID ? row->thread : 0;
  thread->sort_hint = row->sort_hint;
  thread->is_on_gpu = row->is_on_gpu;
  if (name == NULL)
    return;

  shown = tl_intervals_edit_process (self->intervals, row->process);
  shown->name = shown->title = name;
  if (row->process >= FIRST_NAMED_ID)
    shown->id = TL_UNKNOWN_ID;
  else
    shown->title =
        tl_trace_take_text (self->trace, g_strdup_printf ("%s %" G_GUINT64_FORMAT "%s%s", name, row->process,
                                                          process->labels != NULL ? ", " : "",
                                                          process->labels != NULL ? process->labels : ""));
  shown->label = shown->title;
}

static void
finish_file (Chrome *self)
{
  tl_v8_profiles_finish (&self->profiles, self->intervals);
  for (guint32 i = 0; i < self->rows.len; i++)
    apply_names (self, tl_vector_at (&self->rows, i));
  for (guint32 i = 0; i < self->flows.len; i++)
    {
      const Flow *flow = tl_vector_at (&self->flows, i);
      const Row *row = tl_vector_at (&self->rows, flow->row);

      tl_intervals_add_flow (self->intervals, row->queue != 0 ? row->queue : row->stage, flow->key,
                             flow->time, self->has_exact_times ? MICROSECOND_SLACK : 0, flow->phase);
    }
  for (int phase = 0; phase < N_PHASES; phase++)
    if (self->counts[phase] > 0)
      (strchr (KNOWN_PHASES, phase) != NULL ? tl_intervals_count : tl_intervals_count_skipped) (
          self->intervals, tl_trace_intern (self->trace, (char[]){ (char) phase, '\0' }),
          self->counts[phase]);
  tl_diagnostics_add (&self->trace->diagnostics, &other_data, self->has_other_data);
}

static gboolean
read_file (TlReading *reading, TlIntervals *intervals, GError **error)
{
  static const TlJsonHandler handler = { has_events, on_record, on_value, is_event };
  g_autoptr (GHashTable) processes = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  Chrome self = { reading->trace,
                  intervals,
                  { reading->trace },
                  .rows = TL_VECTOR_INIT (Row),
                  .processes = processes,
                  .has_several = reading->has_several,
                  .flows = TL_VECTOR_INIT (Flow) };
  gboolean is_read;

  tl_pool_init (&self.keys);
  is_read = tl_json_read (reading, &handler, &self, error);
  finish_file (&self);
  tl_pool_clear (&self.keys);
  tl_vector_clear (&self.rows);
  tl_vector_clear (&self.flows);
  tl_id_map_clear (&self.rows_by_key);
  return is_read;
}

static gboolean
read_chrome (TlReading *reading, GError **error)
{
  return tl_intervals_read_files (reading, read_file, _ ("it is JSON, but has no trace events"), error);
}

static gboolean
recognise (TlCursor head)
{
  gboolean is_array;

  tl_json_skip_blanks (&head);
  if (!(is_array = tl_cursor_skip (&head, "[")) && !tl_cursor_skip (&head, "{"))
    return FALSE;
  tl_json_skip_blanks (&head);
  return strchr (is_array ? "{[]\"0123456789" : "\"}", tl_cursor_peek (head)) != NULL;
}

static gboolean
is_sure (TlCursor head)
{
  return tl_cursor_contains (head, "\"traceEvents\"") || tl_cursor_contains (head, "\"ph\"")
         || tl_cursor_contains (head, "\"deviceProperties\"");
}

/* JAX writes its trace a second time, without the metadata that Perfetto's viewer refuses. */
static const char *
get_original_pattern (const char *name)
{
  return g_str_has_prefix (name, "perfetto_trace.json") ? "*.trace.json*" : NULL;
}

const TlReader tl_chrome_reader = {
  .name = "chrome-json",
  .recognise = recognise,
  .read = read_chrome,
  .joins = tl_reader_joins_all,
  .is_sure = is_sure,
  .original_pattern = get_original_pattern,
};
