#include "readers/symbian/tl-symbian.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "model/tl-address-space.h"
#include "model/tl-samples.h"
#include "readers/tl-feed.h"

#define MAGIC "\007profile"
#define VERSION 2
#define SAMPLE_INTERVAL 1000000
#define LONGEST_RECORD 600
/* A day of samples. One record can claim billions, so there has to be a limit. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define MAX_SAMPLES 10000
#else
#define MAX_SAMPLES 86400000
#endif
#define FLAG_NO_DEBUG_SUPPORT 2

static const TlAnomaly cut_record = { "truncated", TL_SEVERITY_DAMAGE,
                                      N_ ("The file is cut short in the middle of a record") };
static const TlAnomaly too_many_samples = {
  "too-many-samples", TL_SEVERITY_DAMAGE,
  N_ ("The file claims more than a day of samples, so the rest of it is lost")
};
static const TlAnomaly no_thread = {
  "sample-without-thread", TL_SEVERITY_DAMAGE,
  N_ ("Samples were left out, because they have no thread or there are more than 65535")
};
static const TlAnomaly no_report = {
  "no-error-report", TL_SEVERITY_NOTE,
  N_ ("The profiler’s last record is missing, so it is unknown whether samples were lost")
};
static const TlAnomaly lost_segments = { "lost-segments", TL_SEVERITY_NOTE,
                                         N_ ("The profiler lost records of code being loaded") };
static const TlAnomaly unseen_loads = {
  "no-debug-support", TL_SEVERITY_NOTE,
  N_ ("The kernel has no debug support, so code that was loaded later is unknown")
};

enum
{
  EVENT_SAMPLE,
  EVENT_LOAD,
  EVENT_UNLOAD,
  N_EVENTS
};

typedef struct
{
  TlTrace *trace;
  guint32 pc;
  guint32 space;
  TlTime now;
  const TlSampleContext *context; /* or NULL */
  TlVector contexts;
  TlIdMap contexts_by_thread; /* to a row plus one */
  TlIdMap processes;          /* by id, to their rows */
  TlIdMap modules;            /* by interned path, to the module plus one */
  TlIdMap segments;           /* by address, to the space that loaded it */
  guint64 counts[N_EVENTS];
  gboolean has_report;
} Reader;

/* Seven bits a byte, of which the last has its high bit set. */
static guint32
read_number (TlCursor *bytes, gboolean is_signed)
{
  guint64 value = 0;
  guint n_bits = 0;

  for (guint8 byte = 0; byte < 0x80 && n_bits < 35; n_bits += 7)
    value |= (guint64) ((byte = tl_cursor_u8 (bytes)) & 0x7f) << n_bits;
  return is_signed ? (guint32) tl_sign_extend (value, n_bits) : (guint32) value;
}

static const char *
read_text (Reader *self, TlCursor *bytes)
{
  TlCursor text = tl_cursor_split (bytes, tl_cursor_u8 (bytes));

  return tl_trace_take_text (self->trace, g_convert ((const char *) text.at, (gssize) tl_cursor_left (&text),
                                                     "UTF-8", "ISO-8859-1", NULL, NULL, NULL));
}

static void
add_thread (Reader *self, guint32 id, guint32 process, const char *name)
{
  TlSampleContext *context = tl_vector_append (&self->contexts);
  TlThread *thread;

  tl_id_map_insert (&self->contexts_by_thread, id, self->contexts.len);
  if (self->trace->threads.len == TL_MAX_THREADS)
    return;
  *context =
      (TlSampleContext){ tl_trace_add_text (self->trace, name), tl_trace_add_thread (self->trace, id) };
  thread = tl_trace_edit_thread (self->trace, context->thread);
  thread->process = process;
  thread->name = tl_trace_take_text (
      self->trace, g_strconcat (tl_trace_edit_process (self->trace, process)->name, "::", name, NULL));
  thread->is_idle = g_ascii_strcasecmp (name, "Null") == 0;
}

static guint32
add_process (Reader *self, guint32 pid, const char *name)
{
  guint32 row = tl_trace_add_process (self->trace, pid);
  TlProcess *process = tl_trace_edit_process (self->trace, row);

  process->name = process->title = process->label = name;
  return row;
}

/* Nothing marks the first use of an id, which has names after it. */
static void
read_thread (Reader *self, TlCursor *bytes)
{
  guint32 id = read_number (bytes, FALSE);

  if (tl_id_map_lookup (&self->contexts_by_thread, id) == 0)
    {
      guint32 pid = read_number (bytes, FALSE);
      const char *name;

      if (tl_id_map_lookup (&self->processes, pid) == 0)
        tl_id_map_insert (&self->processes, pid, add_process (self, pid, read_text (self, bytes)));
      name = read_text (self, bytes);
      if (bytes->failed)
        return;
      add_thread (self, id, tl_id_map_lookup (&self->processes, pid), name);
    }
  self->context = tl_vector_at (&self->contexts, tl_id_map_lookup (&self->contexts_by_thread, id) - 1);
}

static void
add_samples (Reader *self, guint32 count)
{
  guint32 stack;

  self->counts[EVENT_SAMPLE] += count;
  if (self->context == NULL || self->context->command == 0)
    {
      tl_diagnostics_add (&self->trace->diagnostics, &no_thread, count);
      return;
    }
  stack = tl_trace_add_stack_node (self->trace, 0,
                                   tl_trace_intern_address (self->trace, self->space, 0, self->pc, FALSE));
  for (; count > 0; count--, self->now += SAMPLE_INTERVAL)
    {
      TlSample *sample = tl_trace_add_sample (self->trace, self->context, self->now, 1);

      sample->pc = self->pc;
      sample->recorded = stack;
    }
}

static void
read_load (Reader *self, TlCursor *bytes, guint32 address)
{
  guint32 size = read_number (bytes, FALSE);
  const char *path = read_text (self, bytes);

  if (bytes->failed)
    return;
  if (tl_id_map_lookup (&self->modules, (guintptr) path) == 0)
    tl_id_map_insert (
        &self->modules, (guintptr) path,
        tl_trace_add_module (self->trace, &(TlModule){ path, address, size, TL_IMAGE_COMPOSITE }) + 1);
  self->space = tl_trace_map (
      self->trace,
      &(TlMapping){ address, size, 0, tl_id_map_lookup (&self->modules, (guintptr) path) - 1, self->space });
  if (size > 0)
    tl_id_map_insert (&self->segments, address, self->space);
  self->counts[EVENT_LOAD]++;
}

static void
unload (Reader *self, guint32 address)
{
  guint32 loaded = tl_id_map_remove (&self->segments, address);

  if (loaded != 0)
    self->space = tl_trace_map (
        self->trace, &(TlMapping){ address, tl_vector_row (&self->trace->mappings, TlMapping, loaded)->size,
                                   0, TL_NO_MODULE, self->space });
  self->counts[EVENT_UNLOAD]++;
}

static void
read_report (Reader *self, TlCursor *bytes)
{
  guint32 n_samples = read_number (bytes, FALSE), n_segments = read_number (bytes, FALSE),
          flags = read_number (bytes, FALSE);

  if (bytes->failed)
    return;
  self->has_report = TRUE;
  tl_trace_set_lost_samples (self->trace, n_samples);
  tl_diagnostics_add (&self->trace->diagnostics, &lost_segments, n_segments);
  tl_diagnostics_add (&self->trace->diagnostics, &unseen_loads, (flags & FLAG_NO_DEBUG_SUPPORT) != 0);
}

/* Returns what ends the reading early, if anything. */
static const TlAnomaly *
read_record (Reader *self, TlCursor *bytes)
{
  guint32 step = read_number (bytes, TRUE);
  guint32 count = step != 0 ? 1 : read_number (bytes, FALSE);
  guint32 address = count == 0 ? read_number (bytes, FALSE) : 0;

  self->pc += step & ~1u;
  if (step & 1)
    read_thread (self, bytes);
  if (bytes->failed)
    return &cut_record;
  if (self->counts[EVENT_SAMPLE] + count > MAX_SAMPLES)
    return &too_many_samples;

  if (count > 0)
    add_samples (self, count);
  else if (address == 0)
    read_report (self, bytes);
  else if (address & 1)
    unload (self, address - 1);
  else
    read_load (self, bytes, address);
  return bytes->failed ? &cut_record : NULL;
}

static void
read_records (Reader *self, TlFeed *feed)
{
  static const char *const names[] = { "Sample", "Load", "Unload" };
  const TlAnomaly *trouble = NULL;

  while (trouble == NULL
         && (tl_feed_need (feed, LONGEST_RECORD) || (tl_cursor_more (&feed->unread) && feed->error == NULL)))
    {
      trouble = read_record (self, &feed->unread);
      tl_reading_offer_snapshot (feed->reading);
    }
  if (trouble != NULL || !self->has_report)
    tl_trace_report (self->trace, trouble != NULL ? trouble : &no_report);
  for (guint i = 0; i < N_EVENTS; i++)
    if (self->counts[i] > 0)
      tl_trace_get_event_count (self->trace, names[i])->count = self->counts[i];
}

static gboolean
read_profile (TlReading *reading, GError **error)
{
  g_auto (TlFeed) feed = tl_feed_make (reading);
  TlTrace *trace = reading->trace;
  Reader self = { trace, .contexts = TL_VECTOR_INIT (TlSampleContext) };
  guint32 version, rom;

  tl_feed_need (&feed, LONGEST_RECORD);
  tl_cursor_skip (&feed.unread, MAGIC);
  if ((version = read_number (&feed.unread, FALSE)) != VERSION)
    return tl_feed_finish (&feed, error)
           && (feed.unread.failed
                   ? tl_reading_refuse (error, _ ("it is cut short inside its header"))
                   : tl_reading_refuse (
                       error, _ ("it is a Symbian profile of version %u, and only version 2 is supported"),
                       version));

  trace->source->platform = "Symbian";
  trace->source->sample_interval = SAMPLE_INTERVAL;
  tl_trace_add_row (trace, &tl_sample_events_table, &(TlSampleEvent){ "timer" });
  /* Only its symbol file says which binaries the ROM has, and where. */
  rom = tl_trace_add_module (
      trace, &(TlModule){ "[ROM]", .kind = TL_IMAGE_COMPOSITE, .offsets = TL_OFFSETS_ABSOLUTE });
  self.space = tl_trace_map (trace, &(TlMapping){ 0, (guint64) 1 << 32, 0, rom });
  read_records (&self, &feed);

  tl_vector_clear (&self.contexts);
  tl_id_map_clear (&self.contexts_by_thread);
  tl_id_map_clear (&self.processes);
  tl_id_map_clear (&self.modules);
  tl_id_map_clear (&self.segments);
  return tl_feed_finish (&feed, error) && tl_pages_check (error);
}

static gboolean
recognise (TlCursor head)
{
  return tl_cursor_starts_with (head, MAGIC);
}

const TlReader tl_symbian_reader = { .name = "symbian", .recognise = recognise, .read = read_profile };
