/* Binds each event type to the analyzer that wants it, and counts the events. */

#include "model/tl-track.h"
#include "readers/utrace/analyze/tl-utrace-analyzer.h"
#include "readers/utrace/tl-utrace.h"
#include "readers/utrace/wire/tl-utrace-decoder.h"

static const TlUtraceAnalyzer *const analyzers[] = {
  &tl_utrace_process_analyzer,  &tl_utrace_cpu_analyzer,      &tl_utrace_frames_analyzer,
  &tl_utrace_logs_analyzer,     &tl_utrace_counters_analyzer, &tl_utrace_gpu_analyzer,
  &tl_utrace_files_analyzer,    &tl_utrace_metadata_analyzer, &tl_utrace_modules_analyzer,
  &tl_utrace_memory_analyzer,   &tl_utrace_llm_analyzer,      &tl_utrace_tasks_analyzer,
  &tl_utrace_loading_analyzer,  &tl_utrace_io_store_analyzer, &tl_utrace_screenshots_analyzer,
  &tl_utrace_platform_analyzer,
};

#define N_ANALYZERS G_N_ELEMENTS (analyzers)

static const TlRecordingHint hints[] = {
  { &tl_labels_table, N_ ("Add “cpu” to -trace= to record CPU scopes.") },
  { &tl_game_frames_table, N_ ("Add “frame” to -trace= to record frames.") },
  { &tl_marks_table, N_ ("Add “bookmark” to -trace= to record bookmarks.") },
  { &tl_logs_table, N_ ("Add “log” to -trace= to record log messages.") },
  { &tl_gpu_ops_table, N_ ("Add “gpu” to -trace= to record GPU work.") },
  { &tl_counter_values_info, N_ ("Add “counters” or “stats” to -trace= to record counters.") },
  { &tl_file_ops_table,
    N_ ("Add “file” to -trace= to record file activity. The engine reports it on Windows and macOS only.") },
  { &tl_blocks_table, N_ ("Launch with “memory” in -trace= to record allocations.") },
  { &tl_metadata_types_table,
    N_ ("Add “metadata,assetmetadata” to -trace= to record which asset each thread works for.") },
  { &tl_tasks_table, N_ ("Add “task” to -trace= to record tasks, and what each wait is for.") },
  { &tl_packages_table, N_ ("Add “loadtime” to -trace= to record the loading of packages.") },
  { &tl_io_requests_table,
    N_ ("Add “iostore,metadata,assetmetadata” to -trace= to record IoStore requests.") },
  { &tl_screenshots_table,
    N_ ("Add “screenshot” to -trace=, and take screenshots with the command Trace.Screenshot.") },
  { &tl_thread_states_table,
    N_ ("On Windows, run as administrator with “contextswitch” in -trace= to record context switches.") },
  { &tl_samples_table,
    N_ ("On Windows, run as administrator with “stacksampling,module” in -trace= to record stack samples.") },
  { &tl_modules_table, N_ ("Launch with “memory” in -trace= to record modules and callstacks.") },
  { NULL },
};

/* Shared by all types of one name. */
typedef struct
{
  const char *name;
  guint64 count;
  gboolean is_timed;
  gboolean is_used;
  TlUtraceRoute route;
  gpointer state;
} Binding;

typedef struct
{
  TlUtraceSink sink;
  TlReading *reading;
  TlUtraceSession session;
  gpointer states[N_ANALYZERS];
  GHashTable *bindings;
  TlTime now; /* of the latest event that had a time */
  TlGaps gaps;
} Router;

static Binding *
binding_new (Router *self, const char *name)
{
  Binding *binding = g_new0 (Binding, 1);

  binding->name = name;
  /* The writer's own statistics count their cycles from the start, and say nothing of the program. */
  binding->is_timed = !g_str_has_prefix (name, "$Trace.");

  for (gsize i = 0; i < N_ANALYZERS; i++)
    for (const TlUtraceRoute *route = analyzers[i]->routes; route->pattern != NULL; route++)
      if (binding->state == NULL && g_pattern_match_simple (route->pattern, name))
        {
          binding->route = *route;
          binding->state = self->states[i];
        }

  /* The decoder itself takes the clock from these. */
  binding->is_used =
      binding->state != NULL
      || g_strv_contains ((const char *[]){ "$Trace.NewTrace", "$Trace.Timing", "$Trace.ThreadTiming", NULL },
                          name);
  return binding;
}

static void
on_declare (TlUtraceSink *sink, TlUtraceType *type)
{
  Router *self = (Router *) sink;
  const char *name = tl_trace_intern (self->session.trace, type->name);

  if (!g_hash_table_contains (self->bindings, name))
    g_hash_table_insert (self->bindings, (gpointer) name, binding_new (self, name));
  type->binding = g_hash_table_lookup (self->bindings, name);
  ((Binding *) type->binding)->is_used |= type->is_definition;
}

/* Any time in any event shows that the trace lasted that long. */
static inline void
note_cycle (Router *self, guint64 cycle)
{
  TlUtraceSession *session = &self->session;

  if (cycle == 0)
    return;

  tl_utrace_session_start_clock (session, cycle);
  if (!tl_utrace_session_reaches (session, cycle))
    return;

  self->now = tl_utrace_session_convert (session, cycle);
  tl_utrace_session_reach (session, self->now);
  if (G_UNLIKELY (self->gaps.open != NULL))
    tl_gaps_close (&self->gaps, self->now);
}

static void
on_event (TlUtraceSink *sink, const TlUtraceEvent *event)
{
  Router *self = (Router *) sink;
  Binding *binding = event->type->binding;

  binding->count++;
  if (binding->is_timed)
    note_cycle (self, tl_utrace_uint (event, KEY_Cycle));
  if (event->has_scope_cycle)
    note_cycle (self, event->scope_cycle);

  if (G_UNLIKELY (event->type->is_definition))
    tl_utrace_session_define (&self->session, event);
  if (binding->route.event != NULL)
    binding->route.event (binding->state, event);
}

static void
on_leave (TlUtraceSink *sink, const TlUtraceLeave *leave)
{
  Binding *binding = leave->type->binding;

  if (leave->has_cycle)
    note_cycle ((Router *) sink, leave->cycle);
  if (binding->route.leave != NULL && leave->thread != TL_UTRACE_NO_THREAD)
    binding->route.leave (binding->state, leave);
}

static void
on_loss (TlUtraceSink *sink, guint32 thread)
{
  Router *self = (Router *) sink;

  for (gsize i = 0; i < N_ANALYZERS; i++)
    if (analyzers[i]->loss != NULL)
      analyzers[i]->loss (self->states[i], tl_utrace_session_find_thread (&self->session, thread));
}

static void
on_hole (TlUtraceSink *sink)
{
  Router *self = (Router *) sink;

  if (self->now != TL_TIME_MIN)
    tl_gaps_open (&self->gaps, self->session.trace, TL_ANY_THREAD, self->now);
}

static void
flush (Router *self, gboolean is_final)
{
  GHashTableIter iter;
  Binding *binding;

  if (self->sink.cycle_frequency != 0)
    tl_utrace_session_start_clock (&self->session, 0);

  for (gsize i = 0; i < N_ANALYZERS; i++)
    if (analyzers[i]->flush != NULL)
      analyzers[i]->flush (self->states[i], is_final);

  g_hash_table_iter_init (&iter, self->bindings);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &binding))
    if (binding->count > 0)
      *tl_trace_get_event_count (self->session.trace, binding->name) =
          (TlEventCount){ binding->name, binding->count, !binding->is_used };
}

static void
on_finish (TlUtraceSink *sink)
{
  flush ((Router *) sink, TRUE);
}

static gboolean
between_reads (TlUtraceSink *sink, GError **error)
{
  Router *self = (Router *) sink;

  if (tl_reading_wants_snapshot (self->reading))
    {
      flush (self, FALSE);
      self->reading->publish (self->reading);
    }

  return TRUE;
}

gboolean
tl_utrace_read (TlReading *reading, GError **error)
{
  g_autoptr (GHashTable) bindings = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  Router self = { .sink = { on_declare, on_event, on_leave, on_loss, on_hole, on_finish },
                  .reading = reading,
                  .bindings = bindings,
                  .now = TL_TIME_MIN };
  gboolean done;

  reading->trace->source->hints = hints;
  tl_utrace_session_init (&self.session, reading->trace, &self.sink);

  for (gsize i = 0; i < N_ANALYZERS; i++)
    {
      self.states[i] = g_malloc0 (analyzers[i]->state_size);
      *(TlUtraceSession **) self.states[i] = &self.session;
      if (analyzers[i]->init != NULL)
        analyzers[i]->init (self.states[i]);
    }

  done = tl_utrace_decode (reading, &self.sink, between_reads, error);

  for (gsize i = 0; i < N_ANALYZERS; i++)
    {
      if (analyzers[i]->clear != NULL)
        analyzers[i]->clear (self.states[i]);
      g_free (self.states[i]);
    }
  tl_utrace_session_clear (&self.session);

  return done;
}
