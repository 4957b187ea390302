#include "recorder/tl-sampler.h"

#include <errno.h>
#include <gio/gio.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Not a round millisecond, which could keep step with a program's own timers. */
#define INTERVAL_NS 997000
#define STACK_COPY_SIZE (16 << 10)
#define SWITCH_COPY_SIZE (8 << 10)
#define LARGEST_BUFFER (2 << 20)
#define SMALLEST_BUFFER (128 << 10)

/* Each processor has a buffer of its own. A record waits this long for earlier ones in the others. */
#define SORTING_DELAY_NS 2000000

typedef struct
{
  int descriptor;
  struct perf_event_mmap_page *page; /* or NULL */
  gboolean has_switches; /* it has the stacks of threads that leave a processor, and nothing else */
} Buffer;

typedef struct
{
  gint64 time;
  guint32 pid;
  guint32 tid;
  guint32 cpu;
  gboolean is_at_switch;
  guint64 order;
  struct perf_event_header header;
  guint8 body[];
} Record;

struct _TlSampler
{
  TlSession *session;
  TlRemoteStacks *stacks;
  GArray *buffers;
  gsize buffer_size;
  GPtrArray *waiting;
  guint64 n_records;
  GHashTable *maps; /* by process */
};

static void
buffer_close (Buffer *buffer, gsize size)
{
  if (buffer->page != NULL)
    munmap (buffer->page, getpagesize () + size);
  close (buffer->descriptor);
}

static void
close_buffers (TlSampler *self, guint n_kept)
{
  for (guint i = n_kept; i < self->buffers->len; i++)
    buffer_close (&g_array_index (self->buffers, Buffer, i), self->buffer_size);
  g_array_set_size (self->buffers, n_kept);
}

/* An event that children inherit can be mapped only if it is for one processor. Returns an error number. */
static int
open_buffers (TlSampler *self, guint32 pid, gboolean includes_kernel, gboolean of_switches,
              gboolean *was_opened)
{
  guint n_before = self->buffers->len;
  struct perf_event_attr attributes = {
    .type = PERF_TYPE_SOFTWARE,
    .size = sizeof attributes,
    .config = of_switches ? PERF_COUNT_SW_CONTEXT_SWITCHES : PERF_COUNT_SW_CPU_CLOCK,
    .sample_period = of_switches ? 1 : INTERVAL_NS,
    .sample_type =
        PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
    .sample_regs_user = tl_register_mask,
    .sample_stack_user = of_switches ? SWITCH_COPY_SIZE : STACK_COPY_SIZE,
    .disabled = TRUE,
    .enable_on_exec = TRUE,
    .inherit = TRUE,
    .exclude_kernel = !includes_kernel,
    .exclude_callchain_kernel = TRUE,
    .exclude_hv = TRUE,
    .mmap = !of_switches,
    .mmap2 = !of_switches,
    .comm = !of_switches,
    .comm_exec = !of_switches,
    .task = !of_switches,
    .context_switch = !of_switches,
    .sample_id_all = TRUE,
    .use_clockid = TRUE,
    .clockid = CLOCK_MONOTONIC,
  };

  for (long cpu = 0; cpu < sysconf (_SC_NPROCESSORS_CONF); cpu++)
    {
      Buffer buffer = { (int) syscall (SYS_perf_event_open, &attributes, pid, cpu, -1,
                                       PERF_FLAG_FD_CLOEXEC) };
      int cause = errno;

      buffer.has_switches = of_switches;

      if (buffer.descriptor < 0 && cause == ENODEV)
        continue;
      if ((*was_opened = buffer.descriptor >= 0))
        {
          buffer.page = mmap (NULL, getpagesize () + self->buffer_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                              buffer.descriptor, 0);
          cause = errno;
          buffer.page = buffer.page != MAP_FAILED ? buffer.page : NULL;
          g_array_append_val (self->buffers, buffer);
        }
      if (buffer.page == NULL)
        {
          close_buffers (self, n_before);
          return cause;
        }
    }
  return self->buffers->len > n_before ? 0 : ENODEV;
}

static void
explain_refusal (int cause, gboolean was_opened, GError **error)
{
  g_autofree char *setting = NULL;
  gint64 level = g_file_get_contents ("/proc/sys/kernel/perf_event_paranoid", &setting, NULL, NULL)
                     ? g_ascii_strtoll (setting, NULL, 10)
                     : 0;
  g_autofree char *reason =
      was_opened ? g_strdup ("too little memory may be locked. Raise kernel.perf_event_mlock_kb with sysctl, "
                             "or the limit of “ulimit -l”")
      : (cause == EACCES || cause == EPERM) && level > 2 ? g_strdup_printf (
            "kernel.perf_event_paranoid is %d. Allow it with “sudo sysctl kernel.perf_event_paranoid=2”",
            (int) level)
      : cause == EACCES || cause == EPERM
          ? g_strdup ("a seccomp profile or a security module forbids perf_event_open, although "
                      "kernel.perf_event_paranoid allows it. A container needs the capability PERFMON")
          : g_strdup_printf ("perf_event_open failed: %s", g_strerror (cause));

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "--cpu cannot take samples, because %s", reason);
}

TlSampler *
tl_sampler_new (TlSession *session, TlRemoteStacks *stacks, guint32 pid, GError **error)
{
  g_autoptr (TlSampler) self = g_new (TlSampler, 1);
  gboolean includes_kernel = TRUE, was_opened = FALSE;
  int cause;

  *self = (TlSampler){ .session = session,
                       .stacks = stacks,
                       .buffers = g_array_new (FALSE, FALSE, sizeof (Buffer)),
                       .buffer_size = LARGEST_BUFFER,
                       .waiting = g_ptr_array_new_with_free_func (g_free),
                       .maps = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref) };
  while ((cause = open_buffers (self, pid, includes_kernel, FALSE, &was_opened)) != 0)
    if (was_opened && self->buffer_size > SMALLEST_BUFFER)
      self->buffer_size /= 2;
    else if (!was_opened && includes_kernel)
      includes_kernel = FALSE;
    else
      {
        explain_refusal (cause, was_opened, error);
        return NULL;
      }

  /* A switch happens in the kernel, so its stack needs the right to see that. These stacks have buffers of
   * their own, where a flood of them cannot crowd out the samples. The reader counts the switches that have
   * none. */
  if (includes_kernel)
    open_buffers (self, pid, TRUE, TRUE, &was_opened);

  tl_trace_writer_begin (&session->writer, TL_RECORD_SAMPLING);
  tl_trace_writer_add_text (&session->writer, includes_kernel ? "cpu-clock" : "cpu-clock:u");
  tl_trace_writer_add (&session->writer, INTERVAL_NS);
  return g_steal_pointer (&self);
}

void
tl_sampler_free (TlSampler *self)
{
  close_buffers (self, 0);
  g_array_unref (self->buffers);
  g_ptr_array_unref (self->waiting);
  g_hash_table_unref (self->maps);
  g_free (self);
}

static void
copy_out (const TlSampler *self, const Buffer *buffer, guint64 position, gpointer out, gsize size)
{
  const guint8 *data = (const guint8 *) buffer->page + getpagesize ();
  gsize start = position % self->buffer_size, first = MIN (size, self->buffer_size - start);

  memcpy (mempcpy (out, data + start, first), data, size - first);
}

/* The ids, the time and the processor start a sample, and end any other record. */
static void
collect (TlSampler *self, const Buffer *buffer)
{
  guint64 head = __atomic_load_n (&buffer->page->data_head, __ATOMIC_ACQUIRE);
  struct perf_event_header header;

  for (guint64 position = buffer->page->data_tail; position < head; position += header.size)
    {
      const gsize ids_size = 3 * sizeof (guint64);
      Record *record;
      TlCursor ids;

      copy_out (self, buffer, position, &header, sizeof header);
      g_assert (header.size >= sizeof header + ids_size);
      record = g_malloc (sizeof *record + header.size);
      record->header = header;
      record->order = self->n_records++;
      copy_out (self, buffer, position + sizeof header, record->body, header.size - sizeof header);
      ids = tl_cursor (record->body
                           + (header.type == PERF_RECORD_SAMPLE ? 0 : header.size - sizeof header - ids_size),
                       ids_size);
      record->pid = tl_cursor_u32 (&ids);
      record->tid = tl_cursor_u32 (&ids);
      record->time = (gint64) tl_cursor_u64 (&ids);
      record->cpu = tl_cursor_u32 (&ids);
      record->is_at_switch = buffer->has_switches;
      g_ptr_array_add (self->waiting, record);
    }
  __atomic_store_n (&buffer->page->data_tail, head, __ATOMIC_RELEASE);
}

static TlCodeMap *
get_map (TlSampler *self, guint32 pid)
{
  if (!g_hash_table_contains (self->maps, GUINT_TO_POINTER (pid)))
    g_hash_table_insert (self->maps, GUINT_TO_POINTER (pid), tl_code_map_new ());
  return g_hash_table_lookup (self->maps, GUINT_TO_POINTER (pid));
}

static TlTraceWriter *
begin_timed (TlSampler *self, const Record *record, TlRecordKind kind)
{
  TlTraceWriter *writer = tl_session_begin (
      self->session, tl_session_find_thread (self->session, record->pid, record->tid, record->time), kind);

  tl_trace_writer_add_time (writer, record->time);
  return writer;
}

/* A sample in the kernel has the registers with which its thread left the program. */
static void
read_sample (TlSampler *self, const Record *record, TlCursor body)
{
  TlRegisters registers;
  TlTraceWriter *writer;
  gboolean is_cut;
  guint32 stack;
  TlCursor copy;

  tl_cursor_take (&body, 3 * sizeof (guint64));
  if (tl_cursor_u64 (&body) == PERF_SAMPLE_REGS_ABI_NONE || tl_cursor_left (&body) < sizeof registers)
    return;
  memcpy (&registers, tl_cursor_take (&body, sizeof registers), sizeof registers);
  copy = tl_cursor_split (&body, tl_cursor_u64 (&body));
  copy = tl_cursor_slice (copy, 0, tl_cursor_u64 (&body));

  stack = tl_remote_stacks_unwind (self->stacks, get_map (self, record->pid), &registers, copy, &is_cut);
  writer = begin_timed (self, record, record->is_at_switch ? TL_RECORD_SWITCH_STACK : TL_RECORD_SAMPLE);
  tl_trace_writer_add (writer, stack);
  tl_trace_writer_add (writer, is_cut);
}

static void
read_mapping (TlSampler *self, TlCursor body)
{
  struct
  {
    guint32 pid, tid;
    guint64 start, size, file_offset;
    guint32 major, minor;
    guint64 inode, generation;
    guint32 protection, flags;
  } fixed;

  if (tl_cursor_left (&body) < sizeof fixed)
    return;
  memcpy (&fixed, tl_cursor_take (&body, sizeof fixed), sizeof fixed);
  tl_remote_stacks_add_mapping (self->stacks, get_map (self, fixed.pid), fixed.start,
                                fixed.start + fixed.size, fixed.file_offset, fixed.inode,
                                tl_cursor_string (&body));
}

static void
add_switch (TlSampler *self, const Record *record, TlSwitchKind kind)
{
  /* A thread that has exited has no ids left for its last switch. */
  if ((gint32) record->tid > 0)
    tl_trace_writer_add (begin_timed (self, record, TL_RECORD_SWITCH),
                         kind + (guint64) TL_N_SWITCH_KINDS * (record->cpu + 1));
}

static void
read_record (TlSampler *self, const Record *record)
{
  TlCursor body = tl_cursor (record->body, record->header.size - sizeof record->header), ids = body;
  guint32 first = tl_cursor_u32 (&ids), second = tl_cursor_u32 (&ids);
  gboolean is_exec = record->header.misc & PERF_RECORD_MISC_COMM_EXEC;

  switch (record->header.type)
    {
    case PERF_RECORD_SAMPLE:
      read_sample (self, record, body);
      break;
    case PERF_RECORD_MMAP2:
      read_mapping (self, body);
      break;
    case PERF_RECORD_COMM:
      tl_session_name_thread (self->session,
                              tl_session_find_thread (self->session, first, second, record->time),
                              tl_cursor_string (&ids));
      if (is_exec)
        {
          g_array_set_size (get_map (self, first), 0);
          add_switch (self, record, TL_SWITCH_RUNS);
        }
      break;
    case PERF_RECORD_FORK:
      if (first != second)
        g_hash_table_insert (self->maps, GUINT_TO_POINTER (first), g_array_copy (get_map (self, second)));
      break;
    case PERF_RECORD_EXIT:
      add_switch (self, record, TL_SWITCH_EXITS);
      break;
    case PERF_RECORD_SWITCH:
      if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
        add_switch (self, record,
                    record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? TL_SWITCH_IS_PREEMPTED
                                                                              : TL_SWITCH_SLEEPS);
      else
        add_switch (self, record, TL_SWITCH_RUNS);
      break;
    case PERF_RECORD_LOST:
      if (!record->is_at_switch)
        tl_session_add_notice (self->session, TL_NOTICE_LOST_SAMPLES, tl_cursor_u64 (&ids), "");
      break;
    default:
      break;
    }
}

static int
compare_times (gconstpointer first, gconstpointer second)
{
  const Record *a = *(const Record *const *) first, *b = *(const Record *const *) second;

  return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                            : (a->order > b->order) - (a->order < b->order);
}

void
tl_sampler_drain (TlSampler *self, gboolean is_last)
{
  gint64 settled = is_last ? G_MAXINT64 : tl_get_monotonic_time () - SORTING_DELAY_NS;
  guint n_read = 0;

  for (guint i = 0; i < self->buffers->len; i++)
    collect (self, &g_array_index (self->buffers, Buffer, i));
  g_ptr_array_sort (self->waiting, compare_times);
  while (n_read < self->waiting->len && ((const Record *) self->waiting->pdata[n_read])->time < settled)
    read_record (self, self->waiting->pdata[n_read++]);
  g_ptr_array_remove_range (self->waiting, 0, n_read);
}
