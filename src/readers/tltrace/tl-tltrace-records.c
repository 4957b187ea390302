#include "readers/tltrace/tl-tltrace-records.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-samples.h"

#define MAX_CALL_NAMES 1024
#define MAX_PROPERTIES 256

/* Each fork copies its descriptors, which a small file must not be able to ask for without end. */
#define MAX_COPIED_DESCRIPTORS (8 << 20)
#define COST_OF_FORK 16

static const TlAnomaly too_many_threads = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Records were left out, because there are more than 65535 threads")
};
static const TlAnomaly too_many_forks = {
  "too-many-descriptors", TL_SEVERITY_DAMAGE,
  N_ ("Processes inherit millions of descriptors in all, so the paths of the later ones are unknown")
};

typedef struct
{
  guint32 row; /* of the model's stack nodes */
  guint32 depth;
} Node;

/* What a child starts with. */
typedef struct
{
  TlFileContext files; /* its descriptors are NULL once the child has them */
  TlProcess parent;
  guint32 metadata;
} Fork;

void
tl_tltrace_init (TlTltrace *self, TlTrace *trace)
{
  *self = (TlTltrace){ .trace = trace,
                       .processes = TL_VECTOR_INIT (TlTltraceProcess),
                       .threads = TL_VECTOR_INIT (TlTltraceThread),
                       .forks = TL_VECTOR_INIT (Fork),
                       .stack_nodes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Node)), 1),
                       .call_counts = g_ptr_array_new (),
                       .memory_time = TL_TIME_MIN,
                       .heap = { .kind = TL_COUNTER_ROOT_HEAP },
                       .changed = g_ptr_array_new (),
                       .frame_time = TL_TIME_MIN };
  g_ptr_array_set_size (self->call_counts, MAX_CALL_NAMES);
  tl_file_system_init (&self->files, trace, NULL);
  tl_scheduler_init (&self->scheduler, trace);
  tl_source_link_clock (trace->source, TL_CLOCK_MONOTONIC, 0);
}

void
tl_tltrace_clear (TlTltrace *self)
{
  for (guint32 i = 0; i < self->processes.len; i++)
    {
      tl_descriptor_table_unref (tl_vector_row (&self->processes, TlTltraceProcess, i)->files.descriptors);
      tl_id_map_clear (&tl_vector_row (&self->processes, TlTltraceProcess, i)->blocks);
    }
  for (guint32 i = 0; i < self->threads.len; i++)
    g_clear_pointer (&tl_vector_row (&self->threads, TlTltraceThread, i)->outer_metadata, g_array_unref);
  for (guint32 i = 0; i < self->forks.len; i++)
    g_clear_pointer (&tl_vector_row (&self->forks, Fork, i)->files.descriptors, tl_descriptor_table_unref);
  tl_vector_clear (&self->processes);
  tl_vector_clear (&self->threads);
  tl_vector_clear (&self->forks);
  tl_id_map_clear (&self->forks_by_id);
  tl_id_map_clear (&self->addresses);
  tl_id_map_clear (&self->labels);
  tl_id_map_clear (&self->counters);
  tl_id_map_clear (&self->metadata_types);
  tl_id_map_clear (&self->saved_metadata);
  g_array_unref (self->stack_nodes);
  g_ptr_array_unref (self->call_counts);
  g_ptr_array_unref (self->changed);
  tl_file_system_clear (&self->files);
  tl_scheduler_clear (&self->scheduler);
}

void
tl_tltrace_settle (TlTltrace *self)
{
  self->trace->origin = self->trace->first;
  self->trace->source->has_file_callstacks = self->trace->addresses.len > 0;
  tl_gauges_end_tick (self->changed, self->trace);
}

TlTime
tl_tltrace_read_time (TlTltrace *self, TlCursor *record)
{
  self->time = (TlTime) ((guint64) self->time + tl_tltrace_read_signed (record));
  if (record->failed || !tl_trace_can_reach (self->trace, self->time))
    tl_cursor_fail (record);
  else
    tl_trace_reach (self->trace, self->time);
  return self->time;
}

/* Reads a number that must be below @limit. */
static guint32
read_below (TlCursor *record, guint64 limit)
{
  guint64 number = tl_cursor_leb (record);

  if (number < limit)
    return number;
  tl_cursor_fail (record);
  return 0;
}

guint32
tl_tltrace_read_stack (TlTltrace *self, TlCursor *record)
{
  return g_array_index (self->stack_nodes, Node, read_below (record, self->stack_nodes->len)).row;
}

static const char *
read_string (TlTltrace *self, TlCursor *record)
{
  return tl_trace_intern_span (self->trace, tl_tltrace_read_text (record));
}

static void
read_clock (TlTltrace *self, TlCursor *record)
{
  TlTime time = tl_tltrace_read_time (self, record);

  if (record->failed)
    return;
  self->memory_time = MAX (self->memory_time, time);
  if (self->trace->blocks.len > 0)
    tl_tltrace_tick (self);
}

static void
read_end (TlTltrace *self, TlCursor *record)
{
  self->has_ended = TRUE;
}

static void
read_property (TlTltrace *self, TlCursor *record)
{
  const char *name = read_string (self, record), *value = read_string (self, record);

  if (record->failed || self->trace->properties->len > MAX_PROPERTIES)
    return;
  tl_trace_set_property (self->trace, (TlField){ name, TL_VALUE_TEXT, .text = value });
  if (g_str_equal (name, "Host"))
    self->trace->source->host = value;
  else if (g_str_equal (name, "Kernel"))
    self->trace->source->kernel_release = value;
}

static void
read_date (TlTltrace *self, TlCursor *record)
{
  tl_source_link_clock (self->trace->source, TL_CLOCK_REALTIME, tl_tltrace_read_signed (record));
}

static void
read_notice (TlTltrace *self, TlCursor *record)
{
  TlNotice notice = read_below (record, TL_N_NOTICES);
  guint64 count = read_below (record, G_MAXUINT32);
  const char *subject = read_string (self, record);

  if (notice == TL_NOTICE_NONE)
    tl_cursor_fail (record);
  else if (notice == TL_NOTICE_LOST_SAMPLES)
    self->n_lost_samples += count;
  else
    tl_diagnostics_add_about (&self->trace->diagnostics, &tl_notices[notice], count,
                              *subject != '\0' ? subject : NULL);
}

static void
read_process (TlTltrace *self, TlCursor *record)
{
  guint32 pid = tl_cursor_leb (record);
  TlTime time = tl_tltrace_read_time (self, record);
  TlTltraceProcess *process;

  if (record->failed || self->processes.len == TL_MAX_THREADS)
    return;
  process = tl_vector_append (&self->processes);
  *process = (TlTltraceProcess){ tl_trace_add_process (self->trace, pid),
                                 tl_file_context_copy (NULL, &self->files) };
  tl_trace_edit_process (self->trace, process->row)->start = time;
}

/* Reads the number of a process or a thread. Returns NULL for one that was left out, past the limit. */
static gpointer
read_row (const TlVector *rows, TlCursor *record)
{
  guint32 number = read_below (record, rows->len < TL_MAX_THREADS ? rows->len : G_MAXUINT32);

  return number < rows->len && !record->failed ? tl_vector_at (rows, number) : NULL;
}

static void
read_exit (TlTltrace *self, TlCursor *record)
{
  TlTltraceProcess *process = read_row (&self->processes, record);
  TlTime time = tl_tltrace_read_time (self, record);
  TlExitKind kind = tl_cursor_leb (record) ? TL_EXIT_BY_SIGNAL : TL_EXIT_WITH_STATUS;
  guint32 code = read_below (record, 256);
  TlProcess *row;

  if (process == NULL || record->failed)
    return;
  row = tl_trace_edit_process (self->trace, process->row);
  row->exit_kind = kind;
  row->exit_code = code;
  if (process->has_exited)
    return;

  row->end = MAX (time, row->start);
  process->has_exited = TRUE;
  /* Its blocks stay unfreed, for they are its leaks, but they take no memory any more. */
  if (process->live_bytes > 0)
    {
      self->memory_time = MAX (self->memory_time, time + 1);
      tl_tltrace_tick (self);
      tl_gauge_release (&self->heap, self->changed, process->live_bytes);
    }
  for (TlTltraceThread *thread = process->latest_thread; thread != NULL; thread = thread->earlier)
    tl_tltrace_abandon_scopes (thread, time);
}

static void
read_thread (TlTltrace *self, TlCursor *record)
{
  guint32 tid = tl_cursor_leb (record);
  TlTltraceProcess *process = read_row (&self->processes, record);
  TlTltraceThread *thread;
  TlProcess *owner;
  TlThread *row;

  if (record->failed)
    return;
  if (process == NULL || self->threads.len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      return;
    }
  thread = tl_vector_append (&self->threads);
  *thread = (TlTltraceThread){ { tl_trace_add_thread (self->trace, tid), process->row },
                               process,
                               process->latest_thread,
                               .scope_time = TL_TIME_MIN };
  process->latest_thread = thread;

  owner = tl_trace_edit_process (self->trace, process->row);
  owner->is_group = thread->earlier != NULL;
  row = tl_trace_edit_thread (self->trace, thread->user.thread);
  row->process = process->row;
  row->system_id = tid;
  row->name = owner->name != NULL ? owner->name : row->name;
}

static void
read_selection (TlTltrace *self, TlCursor *record)
{
  self->thread = read_row (&self->threads, record);
}

static void
read_module (TlTltrace *self, TlCursor *record)
{
  const char *path = read_string (self, record), *build_id = read_string (self, record);

  /* A build id becomes part of a path when symbols are looked for. */
  if (build_id[strspn (build_id, "0123456789abcdef")] != '\0')
    tl_cursor_fail (record);
  if (!record->failed)
    tl_trace_add_module (self->trace, &(TlModule){ path, .kind = TL_IMAGE_ELF,
                                                   .identity = *build_id != '\0' ? build_id : NULL,
                                                   .offsets = TL_OFFSETS_IN_FILE });
}

static guint32
intern_address (TlTltrace *self, guint32 module, guint64 offset, gboolean is_return)
{
  guint64 key[] = { offset, (guint64) module << 1 | is_return }, hash = tl_hash_bytes (key, sizeof key);

  for (guint32 number; (number = tl_id_map_lookup (&self->addresses, hash)) != 0; hash++)
    {
      const TlAddress *address = tl_vector_at (&self->trace->addresses, number - 1);

      if (address->offset == offset && address->module == module && address->is_return == is_return)
        return number - 1;
    }
  tl_id_map_insert (&self->addresses, hash, self->trace->addresses.len + 1);
  return tl_trace_add_address (self->trace, module, offset, is_return);
}

static void
read_stack_node (TlTltrace *self, TlCursor *record)
{
  guint32 distance = read_below (record, (guint64) self->stack_nodes->len + 1);
  guint32 module = read_below (record, (guint64) self->trace->modules.len + 1);
  guint64 offset = tl_cursor_leb (record);
  gboolean is_return = read_below (record, 2);
  const Node *caller =
      distance > 0 ? &g_array_index (self->stack_nodes, Node, self->stack_nodes->len - distance) : NULL;
  Node node;

  if (caller == NULL || caller->depth == TL_MAX_FRAMES || record->failed)
    {
      tl_cursor_fail (record);
      return;
    }
  node = (Node){ tl_trace_add_stack_node (
                     self->trace, caller->row,
                     intern_address (self, module != 0 ? module - 1 : TL_NO_MODULE, offset, is_return)),
                 caller->depth + 1 };
  g_array_append_val (self->stack_nodes, node);
}

static void
read_call_name (TlTltrace *self, TlCursor *record)
{
  guint32 number = read_below (record, MAX_CALL_NAMES);
  const char *name = read_string (self, record);
  TlEventCount *count;

  if (record->failed || self->call_counts->pdata[number] != NULL)
    return;
  self->call_counts->pdata[number] = count = tl_trace_get_event_count (self->trace, name);
  count->is_skipped = TRUE;
}

static void
read_sampling (TlTltrace *self, TlCursor *record)
{
  const char *name = read_string (self, record);
  guint32 interval = read_below (record, G_MAXUINT32);

  if (record->failed || interval == 0 || self->trace->source->sample_interval > 0)
    return;
  tl_trace_add_row (self->trace, &tl_sample_events_table,
                    &(TlSampleEvent){ .name = name, .weighs_time = TRUE });
  self->trace->source->sample_interval = interval;
}

static void
read_thread_name (TlTltrace *self, TlCursor *record)
{
  const char *name = read_string (self, record);
  TlProcess *process;

  if (!tl_tltrace_takes (self, record))
    return;
  tl_trace_edit_thread (self->trace, self->thread->user.thread)->name = name;
  process = tl_trace_edit_process (self->trace, self->thread->user.process);
  if (process->name == NULL)
    tl_trace_name_process (self->trace, self->thread->user.process, process->id, name);
}

static void
read_fork (TlTltrace *self, TlCursor *record)
{
  guint64 id = tl_cursor_leb (record);
  const TlTltraceProcess *parent;

  if (!tl_tltrace_takes (self, record))
    return;
  parent = self->thread->process;
  if ((self->n_copied_descriptors += COST_OF_FORK + tl_descriptor_table_get_cost (parent->files.descriptors))
      > MAX_COPIED_DESCRIPTORS)
    {
      tl_trace_report (self->trace, &too_many_forks);
      return;
    }
  *tl_vector_add (&self->forks, Fork) =
      (Fork){ tl_file_context_copy (&parent->files, &self->files),
              *tl_trace_edit_process (self->trace, parent->row), self->thread->metadata };
  tl_id_map_insert (&self->forks_by_id, id, self->forks.len);
}

/* A new process runs its parent's command until it calls exec. */
static void
read_inheritance (TlTltrace *self, TlCursor *record)
{
  guint32 number = tl_id_map_remove (&self->forks_by_id, tl_cursor_leb (record));
  TlTltraceProcess *process;
  TlProcess *row;
  Fork *fork;

  if (!tl_tltrace_takes (self, record) || number == 0)
    return;
  fork = tl_vector_at (&self->forks, number - 1);
  process = self->thread->process;
  tl_descriptor_table_unref (process->files.descriptors);
  process->files = (TlFileContext){ g_steal_pointer (&fork->files.descriptors), fork->files.folder };
  process->has_parents_blocks = TRUE;
  self->thread->metadata = fork->metadata;
  self->thread->block_context = 0;

  row = tl_trace_edit_process (self->trace, process->row);
  row->parent_id = fork->parent.id;
  row->command = fork->parent.command;
  tl_trace_name_process (self->trace, process->row, row->id, fork->parent.name);
  if (fork->parent.name != NULL)
    tl_trace_edit_thread (self->trace, self->thread->user.thread)->name = fork->parent.name;
}

static void
follow (TlTltrace *self, const TlFileCall *call)
{
  self->thread->user.context = self->thread->process->files;
  tl_file_user_follow (&self->thread->user, &self->files, call);
}

static void
read_program (TlTltrace *self, TlCursor *record)
{
  TlTime time = tl_tltrace_read_time (self, record);
  const char *name = read_string (self, record);
  g_autoptr (GString) command = g_string_new (NULL);
  TlTltraceThread *thread = self->thread;
  TlProcess *row;

  for (guint64 n_left = tl_cursor_leb (record); n_left > 0 && !record->failed; n_left--)
    {
      TlCursor text = tl_tltrace_read_text (record);
      g_autofree char *argument = g_strndup ((const char *) text.at, tl_cursor_left (&text));

      tl_command_append_argument (command, argument);
    }
  if (!tl_tltrace_takes (self, record))
    return;

  if (thread->exec.kind == TL_CALL_EXEC)
    {
      thread->exec.span.to = MAX (time, thread->exec.span.from);
      follow (self, &thread->exec);
      thread->exec.kind = TL_CALL_OTHER;
    }
  self->memory_time = MAX (self->memory_time, time);
  tl_tltrace_free_all (self, thread);
  tl_tltrace_abandon_scopes (thread, time);

  row = tl_trace_edit_process (self->trace, thread->user.process);
  row->command = tl_trace_intern (self->trace, command->str);
  tl_trace_name_process (self->trace, thread->user.process, row->id, name);
  tl_trace_edit_thread (self->trace, thread->user.thread)->name = name;
  if (self->trace->source->application == NULL)
    {
      self->trace->source->application = name;
      tl_trace_set_property (self->trace, (TlField){ "CommandLine", TL_VALUE_TEXT, .text = row->command });
    }
}

static void
name_and_count_call (TlTltrace *self, guint32 number, TlFileCall *call)
{
  TlEventCount *count = self->call_counts->pdata[number];
  gboolean is_second_half = call->kind == TL_CALL_EXEC && self->thread->exec.kind == TL_CALL_EXEC
                            && !(call->flags & TL_CALL_HAS_NO_RESULT);

  if (count == NULL || call->kind == TL_CALL_RELEASE || is_second_half)
    return;
  call->name = count->name;
  count->count++;
  count->is_skipped &= call->kind == TL_CALL_OTHER;
}

static void
read_call (TlTltrace *self, TlCursor *record)
{
  guint32 number = read_below (record, MAX_CALL_NAMES), stack;
  g_autofree char *first_path = NULL;
  g_autofree char *second_path = NULL;
  TlFileCall call = { read_below (record, TL_N_CALL_KINDS) };

  call.flags = read_below (record, G_MAXUINT32);
  call.span.from = tl_tltrace_read_time (self, record);
  call.span.to = tl_tltrace_read_time (self, record);
  call.result = tl_tltrace_read_signed (record);
  call.size = tl_tltrace_read_signed (record);
  stack = tl_tltrace_read_stack (self, record);
  for (guint i = 0; i < 2; i++)
    {
      TlCursor path;

      call.ends[i].descriptor =
          (TlDescriptor){ (gint32) tl_tltrace_read_signed (record), tl_cursor (NULL, 0) };
      call.ends[i].offset = tl_tltrace_read_signed (record);
      path = tl_tltrace_read_text (record);
      if (tl_cursor_more (&path))
        call.ends[i].path = *(i == 0 ? &first_path : &second_path) =
            g_strndup ((const char *) path.at, tl_cursor_left (&path));
    }
  call.target = tl_tltrace_read_text (record);
  if (!tl_tltrace_takes (self, record))
    return;

  tl_cursor_skip_suffix (&call.target, " (deleted)");
  call.span.to = MAX (call.span.to, call.span.from);
  call.error = call.result < 0 && call.result >= -G_MAXUINT8 ? -call.result : 0;
  call.callstack = tl_trace_intern_callstack (self->trace, stack);
  call.metadata = self->thread->metadata;
  self->memory_time = MAX (self->memory_time, call.span.to);
  name_and_count_call (self, number, &call);
  if (call.kind == TL_CALL_EXEC)
    self->thread->exec.kind = TL_CALL_OTHER;
  if (call.kind != TL_CALL_EXEC || !(call.flags & TL_CALL_HAS_NO_RESULT))
    {
      follow (self, &call);
      return;
    }

  /* It is finished by the record of the new program, or by a second call with its error. */
  self->thread->exec = (TlFileCall){
    TL_CALL_EXEC, .span = call.span, .callstack = call.callstack, .metadata = call.metadata,
    .ends = { { call.ends[0].descriptor, .path = tl_trace_intern (self->trace, first_path) } }
  };
}

/* Returns whether the record is to be applied. */
static gboolean
read_sampled_stack (TlTltrace *self, TlCursor *record, TlSampleContext *context, TlSample *sample)
{
  const TlTrace *trace = self->trace;

  sample->time = tl_tltrace_read_time (self, record);
  sample->recorded = tl_tltrace_read_stack (self, record);
  sample->is_cut = read_below (record, 2);
  if (sample->recorded == 0 || self->trace->source->sample_interval == 0)
    tl_cursor_fail (record);
  if (!tl_tltrace_takes (self, record))
    return FALSE;

  context->thread = self->thread->user.thread;
  context->command =
      tl_trace_add_text (self->trace, tl_trace_edit_thread (self->trace, context->thread)->name);
  sample->pc = tl_vector_row (&trace->addresses, TlAddress,
                              tl_vector_row (&trace->stack_nodes, TlStackNode, sample->recorded)->address)
                   ->offset;
  return TRUE;
}

static void
read_sample (TlTltrace *self, TlCursor *record)
{
  TlSampleContext context = { 0 };
  TlSample read = { 0 }, *sample;

  if (!read_sampled_stack (self, record, &context, &read))
    return;

  sample = tl_trace_add_sample (self->trace, &context, read.time, self->trace->source->sample_interval);
  sample->recorded = read.recorded;
  sample->is_cut = read.is_cut;
  sample->pc = read.pc;
}

static void
read_switch_stack (TlTltrace *self, TlCursor *record)
{
  TlSampleContext context = { 0 };
  TlSample sample = { 0 };

  if (read_sampled_stack (self, record, &context, &sample))
    tl_scheduler_note_stack (&self->scheduler, &context, &sample, TL_NO_ROW);
}

static void
read_switch (TlTltrace *self, TlCursor *record)
{
  static const TlThreadStateKind states[TL_N_SWITCH_KINDS] = { [TL_SWITCH_SLEEPS] = TL_THREAD_SLEEPING,
                                                               [TL_SWITCH_IS_PREEMPTED] = TL_THREAD_RUNNABLE,
                                                               [TL_SWITCH_EXITS] = TL_THREAD_GONE };
  TlTime time = tl_tltrace_read_time (self, record);
  guint32 number = read_below (record, G_MAXUINT32), cpu = number / TL_N_SWITCH_KINDS;
  TlSwitchKind kind = number % TL_N_SWITCH_KINDS;

  if (!tl_tltrace_takes (self, record))
    return;

  if (kind == TL_SWITCH_RUNS)
    tl_scheduler_run (&self->scheduler, time, self->thread->user.thread, cpu > 0 ? cpu - 1 : TL_NO_CPU);
  else
    tl_scheduler_stop (&self->scheduler, time, self->thread->user.thread, states[kind]);
}

gboolean
tl_tltrace_read_records (TlTltrace *self, TlCursor records)
{
  static const struct
  {
    void (*read) (TlTltrace *self, TlCursor *record);
    const char *counted_as; /* in the report of events, or NULL */
  } kinds[TL_N_RECORD_KINDS] = {
    [TL_RECORD_TIME] = { read_clock },
    [TL_RECORD_END] = { read_end },
    [TL_RECORD_PROPERTY] = { read_property },
    [TL_RECORD_DATE] = { read_date },
    [TL_RECORD_NOTICE] = { read_notice },
    [TL_RECORD_PROCESS] = { read_process, "Process" },
    [TL_RECORD_EXIT] = { read_exit },
    [TL_RECORD_THREAD] = { read_thread, "Thread" },
    [TL_RECORD_SELECT_THREAD] = { read_selection },
    [TL_RECORD_MODULE] = { read_module, "Module" },
    [TL_RECORD_STACK_NODE] = { read_stack_node },
    [TL_RECORD_CALL_NAME] = { read_call_name },
    [TL_RECORD_SAMPLING] = { read_sampling },
    [TL_RECORD_THREAD_NAME] = { read_thread_name },
    [TL_RECORD_FORK] = { read_fork },
    [TL_RECORD_INHERIT] = { read_inheritance },
    [TL_RECORD_PROGRAM] = { read_program },
    [TL_RECORD_CALL] = { read_call },
    [TL_RECORD_ALLOCATION] = { tl_tltrace_read_allocation, "Allocation" },
    [TL_RECORD_FREE] = { tl_tltrace_read_free, "Free" },
    [TL_RECORD_ANNOTATION] = { tl_tltrace_read_annotation, "Annotation" },
    [TL_RECORD_SAMPLE] = { read_sample, "Sample" },
    [TL_RECORD_SWITCH] = { read_switch, "Context switch" },
    [TL_RECORD_SWITCH_STACK] = { read_switch_stack, "Stack at a switch" },
  };

  while (tl_cursor_more (&records) && !self->has_ended)
    {
      TlRecordKind kind = tl_cursor_u8 (&records);

      if (kind >= TL_N_RECORD_KINDS || kinds[kind].read == NULL)
        return FALSE;
      kinds[kind].read (self, &records);
      if (kinds[kind].counted_as == NULL || records.failed)
        continue;
      if (G_UNLIKELY (self->record_counts[kind] == NULL))
        self->record_counts[kind] = tl_trace_get_event_count (self->trace, kinds[kind].counted_as);
      self->record_counts[kind]->count++;
    }
  return !records.failed;
}
