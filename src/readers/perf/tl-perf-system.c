#include "readers/perf/tl-perf-system.h"

#include <glib/gi18n.h>

#include "base/tl-pages.h"

#define RECORD_KSYMBOL 17
#define MISC_SYNTHESIZED_FORK (1 << 13)
#define KERNEL_PROCESS G_MAXUINT32
/* What a sample takes in a recording without times. */
#define NOMINAL_STEP 1000000
#define CALL_CACHE_BITS 16

static const TlAnomaly too_many_threads = {
  "too-many-threads", TL_SEVERITY_DAMAGE,
  N_ ("Samples count for the wrong thread, because there are more than 65535")
};
static const TlAnomaly no_times = {
  "no-times", TL_SEVERITY_ADVICE,
  N_ ("The samples have no times, so the timeline shows only their order. Add -T to perf record")
};
static const TlAnomaly no_unwinding = {
  "unsupported-unwinding", TL_SEVERITY_ADVICE,
  N_ ("Stack copies can be unwound only for x86 and AArch64. Record with --call-graph fp")
};

typedef struct
{
  guint64 raw;
  guint32 space;
  guint32 is_return;
} Frame;

/* A stack node, by what a chain says of it. */
struct _TlPerfCall
{
  Frame frame;
  guint32 caller;
  guint32 node;
};

typedef struct _Thread Thread;

struct _Thread
{
  guint32 tid;
  guint32 index; /* in the model, plus one, once it has a sample */
  const char *command;
  Thread *leader;

  /* Of a leader. */
  guint32 space;
  TlName process;
  guint n_shown;
  guint32 first_shown;
};

void
tl_perf_system_init (TlPerfSystem *self, TlTrace *trace)
{
  *self = (TlPerfSystem){ trace, .threads = TL_COLUMN_INIT (Thread),
                          .frames = g_array_new (FALSE, FALSE, sizeof (Frame)),
                          .calls = tl_pages_new (TlPerfCall, 1 << CALL_CACHE_BITS) };
  tl_perf_modules_init (&self->modules, trace);
}

void
tl_perf_system_clear (TlPerfSystem *self)
{
  tl_column_clear (&self->threads);
  tl_id_map_clear (&self->threads_by_tid);
  tl_perf_modules_clear (&self->modules);
  g_array_unref (self->frames);
  tl_pages_free (self->calls);
}

static Thread *get_thread (TlPerfSystem *self, guint32 pid, guint32 tid);

static Thread *
add_thread (TlPerfSystem *self, guint32 pid, guint32 tid)
{
  Thread *thread = tl_column_append (&self->threads);

  tl_id_map_insert (&self->threads_by_tid, tid, self->threads.len);
  thread->tid = tid;
  thread->command = tid == 0 ? tl_trace_intern (self->trace, "swapper") : NULL;
  thread->leader = pid != tid ? get_thread (self, pid, pid)->leader : thread;
  return thread;
}

static Thread *
get_thread (TlPerfSystem *self, guint32 pid, guint32 tid)
{
  guint32 number = tl_id_map_lookup (&self->threads_by_tid, tid);

  return number != 0 ? tl_column_at (&self->threads, number - 1) : add_thread (self, pid, tid);
}

static const char *
get_command (TlPerfSystem *self, const Thread *thread)
{
  return thread->command != NULL
             ? thread->command
             : tl_trace_take_text (self->trace, g_strdup_printf (":%d", (gint32) thread->tid));
}

/* A thread and a process go by the last names that they had. */
static void
update_names (TlPerfSystem *self, const Thread *thread)
{
  const Thread *leader = thread->leader;

  if (thread->index != 0)
    tl_trace_edit_thread (self->trace, thread->index - 1)->name = get_command (self, thread);
  if (leader->process != 0)
    tl_trace_set_name (
        self->trace, leader->process,
        tl_trace_take_text (self->trace,
                            g_strdup_printf ("%s (%d)", get_command (self, leader), (gint32) leader->tid)));
}

static void
show_thread (TlPerfSystem *self, Thread *thread)
{
  Thread *leader = thread->leader;
  TlThread *shown;

  if (leader->process == 0)
    leader->process = tl_trace_add_name (self->trace, NULL);
  if (self->trace->threads->len == TL_MAX_THREADS)
    {
      tl_trace_report (self->trace, &too_many_threads);
      update_names (self, thread);
      thread->index = TL_MAX_THREADS;
      return;
    }
  thread->index = tl_trace_add_thread (self->trace, thread->tid) + 1;
  update_names (self, thread);
  shown = tl_trace_edit_thread (self->trace, thread->index - 1);
  shown->system_id = thread->tid;
  shown->is_idle = thread->tid == 0;
  shown->process = tl_trace_take_text (self->trace, g_strdup_printf ("%d", (gint32) leader->tid));

  /* Only a process with several threads is a group. */
  if (leader->n_shown++ == 0)
    leader->first_shown = thread->index - 1;
  else if (leader->n_shown == 2)
    tl_trace_edit_thread (self->trace, leader->first_shown)->group =
        tl_trace_get_name (self->trace, leader->process);
  shown->group = tl_trace_edit_thread (self->trace, leader->first_shown)->group;
}

static gboolean
apply_name (TlPerfSystem *self, TlCursor body)
{
  guint32 pid = tl_cursor_u32 (&body), tid = tl_cursor_u32 (&body);
  const char *command = tl_cursor_string (&body);
  Thread *thread;

  if (body.failed)
    return FALSE;
  thread = get_thread (self, pid, tid);
  thread->command = tl_trace_intern (self->trace, command);
  update_names (self, thread);
  return TRUE;
}

static gboolean
apply_fork (TlPerfSystem *self, guint16 misc, TlCursor body)
{
  guint32 pid = tl_cursor_u32 (&body), parent_pid = tl_cursor_u32 (&body);
  guint32 tid = tl_cursor_u32 (&body), parent_tid = tl_cursor_u32 (&body);
  const Thread *parent;
  Thread *child;

  if (body.failed || tid == parent_tid)
    return !body.failed;
  parent = get_thread (self, parent_pid, parent_tid);
  child = add_thread (self, pid, tid);
  child->command = parent->command;
  if (child->leader == child && !(misc & MISC_SYNTHESIZED_FORK))
    child->space = parent->leader->space;
  return TRUE;
}

static gboolean
apply_mapping (TlPerfSystem *self, guint32 type, guint16 misc, TlCursor body)
{
  gboolean is_kernels =
      type == RECORD_KSYMBOL || (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  TlMapping mapping;
  guint32 pid = 0, *space;

  if (type == RECORD_KSYMBOL
          ? !tl_perf_modules_read_kernel_symbol (&self->modules, body, &mapping)
          : !tl_perf_modules_read_mapping (&self->modules, type, misc, body, &pid, &mapping))
    return FALSE;
  space = is_kernels ? &self->kernel_space : &get_thread (self, pid, pid)->leader->space;
  mapping.previous = *space;
  *space = tl_trace_map (self->trace, &mapping);
  return TRUE;
}

gboolean
tl_perf_system_follows (guint32 type)
{
  return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == RECORD_KSYMBOL
         || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK;
}

gboolean
tl_perf_system_apply (TlPerfSystem *self, guint32 type, guint16 misc, TlCursor body)
{
  return type == PERF_RECORD_COMM   ? apply_name (self, body)
         : type == PERF_RECORD_FORK ? apply_fork (self, misc, body)
                                    : apply_mapping (self, type, misc, body);
}

/* Lists the frames innermost first. Returns whether the chain has any of the program's own. */
static gboolean
list_frames (TlPerfSystem *self, const Thread *thread, guint16 misc, const TlPerfSample *sample)
{
  guint mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
  guint32 own_space = mode == PERF_RECORD_MISC_KERNEL ? self->kernel_space
                      : mode == PERF_RECORD_MISC_USER ? thread->leader->space
                                                      : 0;
  Frame *frames = (Frame *) g_array_set_size (self->frames, tl_cursor_left (&sample->chain) / 8 + 1)->data;
  Frame frame = { sample->pc, own_space };
  gboolean is_users = mode == PERF_RECORD_MISC_USER, has_users = FALSE, is_first = TRUE;
  guint count = 0;

  frames[count++] = frame;
  for (TlCursor chain = sample->chain; tl_cursor_more (&chain) && count < TL_MAX_FRAMES;)
    {
      if ((frame.raw = tl_cursor_u64 (&chain)) >= (guint64) PERF_CONTEXT_MAX)
        {
          is_users = frame.raw == (guint64) PERF_CONTEXT_USER;
          frame = (Frame){ 0, is_users                                     ? thread->leader->space
                              : frame.raw == (guint64) PERF_CONTEXT_KERNEL ? self->kernel_space
                                                                           : 0 };
          continue;
        }
      /* A chain starts with where the sample itself was, or just after. */
      if (frame.raw != 0 && !(is_first && frame.space == own_space))
        frames[count++] = frame;
      has_users |= is_users;
      frame.is_return = TRUE;
      is_first = FALSE;
    }
  g_array_set_size (self->frames, count);
  return has_users;
}

/* The place in the cache follows from the chain alone, so that the loads of a whole stack overlap. */
static guint32
intern_stack (TlPerfSystem *self, const Thread *thread)
{
  guint32 node = 0;
  guint64 hash = 0;

  for (guint depth = self->frames->len; depth-- > 0;)
    {
      const Frame *frame = &g_array_index (self->frames, Frame, depth);
      TlPerfCall *call;

      hash = (hash + (hash >> 32) + frame->raw) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
      call = &self->calls[hash >> (64 - CALL_CACHE_BITS)];
      if (call->node == 0 || call->caller != node || memcmp (&call->frame, frame, sizeof *frame) != 0)
        {
          guint32 process = frame->space == self->kernel_space ? KERNEL_PROCESS : thread->leader->tid;
          guint32 address =
              tl_trace_intern_address (self->trace, frame->space, process, frame->raw, frame->is_return);

          *call = (TlPerfCall){ *frame, node, tl_trace_add_stack_node (self->trace, node, address) };
        }
      node = call->node;
    }
  return node;
}

static TlTime
get_time (TlPerfSystem *self, const TlPerfSample *sample)
{
  TlTrace *trace = self->trace;
  TlTime time = (TlTime) MIN (sample->time, G_MAXINT64 / 2);

  if (!(sample->event->sample_type & PERF_SAMPLE_TIME))
    {
      if (trace->samples.len == 0)
        tl_trace_report (trace, &no_times);
      time = trace->samples.len > 0 ? trace->last + NOMINAL_STEP : 0;
    }
  if (tl_trace_can_reach (trace, time))
    return time;
  tl_trace_report (trace, &tl_impossible_time);
  return trace->last;
}

static void
keep_stack_copy (TlPerfSystem *self, const Thread *thread, guint16 misc, const TlPerfSample *sample)
{
  TlStackCopy copy = { .sample = self->trace->samples.len - 1,
                       .space = thread->leader->space,
                       .process = thread->leader->tid,
                       .is_sampled = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER,
                       .stack = sample->stack };

  if (tl_perf_read_registers (self->architecture, sample, &copy))
    *tl_column_add (&self->trace->stack_copies, TlStackCopy) = copy;
  else
    tl_trace_report (self->trace, &no_unwinding);
}

void
tl_perf_system_add_sample (TlPerfSystem *self, guint16 misc, const TlPerfSample *sample)
{
  Thread *thread = get_thread (self, sample->pid, sample->tid);
  gboolean has_users = list_frames (self, thread, misc, sample);
  gboolean needs_unwinding = !has_users && sample->abi != 0 && tl_cursor_more (&sample->stack);
  TlSample *added;

  if (thread->index == 0)
    show_thread (self, thread);
  added = tl_trace_add_sample (self->trace,
                               &(TlSampleContext){ get_command (self, thread), thread->index - 1,
                                                   sample->event->index, thread->leader->process },
                               get_time (self, sample), sample->period);
  added->pc = sample->pc;
  added->recorded = intern_stack (self, thread);
  atomic_init (&added->is_cut, needs_unwinding || self->frames->len >= sample->event->max_stack);
  if (needs_unwinding)
    keep_stack_copy (self, thread, misc, sample);
}
