#include "recorder/tl-tracer.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "recorder/common/tl-exec.h"
#include "recorder/tl-proc.h"

#define TRACELATHE_DISABLE
#include "tracelathe.h"

#define STACK_COPY_SIZE (64 << 10)
#define SYSCALL_STOP (SIGTRAP | 0x80)

/* The kernel's own results for a call that it is about to make again. */
#define IS_RESTART(result) ((result) <= -512 && (result) >= -516)

typedef struct
{
  guint32 tid;
  guint32 pid;
  guint32 id; /* or 0 for a new thread whose maker has not reported it */
  guint32 process_id;
  gboolean is_held; /* such a thread waits at its first stop */
  gboolean must_answer;
  gboolean awaits_exec; /* the agent has recorded that call, and has all before it */

  gboolean is_in_call;
  guint64 arguments[6];
  TlCall call;
} Tracee;

struct _TlTracer
{
  TlSession *session;
  TlRing *ring;
  TlRemoteStacks *stacks;
  GHashTable *tracees;
  GHashTable *maps; /* by process; one is dropped when it may have changed */
  guint8 stack[STACK_COPY_SIZE];
};

TlTracer *
tl_tracer_new (TlSession *session, TlRing *ring, TlRemoteStacks *stacks)
{
  TlTracer *self = g_new (TlTracer, 1);

  self->session = session;
  self->ring = ring;
  self->stacks = stacks;
  self->tracees = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->maps = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  return self;
}

void
tl_tracer_free (TlTracer *self)
{
  g_hash_table_unref (self->tracees);
  g_hash_table_unref (self->maps);
  g_free (self);
}

static Tracee *
get_tracee (TlTracer *self, guint32 tid)
{
  Tracee *tracee = g_hash_table_lookup (self->tracees, GUINT_TO_POINTER (tid));

  if (tracee == NULL)
    g_hash_table_insert (self->tracees, GUINT_TO_POINTER (tid),
                         tracee = g_memdup2 (&(Tracee){ tid }, sizeof (Tracee)));
  return tracee;
}

static TlRecordedThread *
get_thread (TlTracer *self, const Tracee *tracee)
{
  return tl_session_get_thread (self->session, tracee->id);
}

static void
answer (TlTracer *self, guint32 id)
{
  self->ring->answers[id % TL_RING_N_ANSWERS] = TRUE;
}

gboolean
tl_tracer_attach (TlTracer *self, guint32 id, const TlRingAttach *request)
{
  const long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK
                       | PTRACE_O_TRACEVFORK;

  errno = ESRCH;
  if (!tl_proc_is_descendant (request->tid) || ptrace (PTRACE_SEIZE, request->tid, 0, options) != 0)
    {
      answer (self, id);
      return FALSE;
    }
  *get_tracee (self, request->tid) = (Tracee){ .tid = request->tid,
                                               .pid = tl_proc_get_status (request->tid, "Tgid"),
                                               .id = id,
                                               .process_id = id,
                                               .must_answer = TRUE,
                                               .awaits_exec = request->awaits_exec };
  ptrace (PTRACE_INTERRUPT, request->tid, 0, 0);
  return TRUE;
}

/* Returns how much could be read. */
static gsize
read_some (const Tracee *tracee, gpointer buffer, guint64 address, gsize size)
{
  gssize n_read = process_vm_readv ((pid_t) tracee->tid, &(struct iovec){ buffer, size }, 1,
                                    &(struct iovec){ (gpointer) address, size }, 1, 0);

  return MAX (n_read, 0);
}

static gboolean
read_memory (gpointer tracee, gpointer buffer, guint64 address, gsize size)
{
  return read_some (tracee, buffer, address, size) == size;
}

static char *
dup_text (const Tracee *tracee, guint64 address)
{
  char text[PATH_MAX];

  return g_strndup (text, address != 0 ? strnlen (text, read_some (tracee, text, address, sizeof text)) : 0);
}

static const TlCodeMap *
get_map (TlTracer *self, const Tracee *tracee)
{
  TlCodeMap *map = g_hash_table_lookup (self->maps, GUINT_TO_POINTER (tracee->pid));
  g_autofree char *text = map == NULL ? tl_proc_read (tracee->tid, "maps", NULL) : NULL;
  g_auto (GStrv) lines = text != NULL ? g_strsplit (text, "\n", -1) : NULL;

  if (map == NULL)
    g_hash_table_insert (self->maps, GUINT_TO_POINTER (tracee->pid), map = tl_code_map_new ());
  for (char **line = lines; line != NULL && *line != NULL; line++)
    {
      unsigned long start, end, offset, inode;
      char rights[5];
      int length = 0;

      if (sscanf (*line, "%lx-%lx %4s %lx %*s %lu %n", &start, &end, rights, &offset, &inode, &length) == 5
          && rights[2] == 'x')
        tl_remote_stacks_add_mapping (self->stacks, map, start, end, offset, inode, *line + length);
    }
  return map;
}

static guint32
take_stack (TlTracer *self, const Tracee *tracee)
{
  struct user_regs_struct all;
  TlRegisters registers;

  if (ptrace (PTRACE_GETREGSET, tracee->tid, NT_PRSTATUS, &(struct iovec){ &all, sizeof all }) != 0)
    return 0;
#if defined(__x86_64__)
  registers = (TlRegisters){ { all.rbx, all.rbp }, all.rsp, all.rip };
#elif defined(__aarch64__)
  registers = (TlRegisters){ { all.regs[29], all.regs[30] }, all.sp, all.pc };
#else
  return 0;
#endif
  return tl_remote_stacks_unwind (
      self->stacks, get_map (self, tracee), &registers,
      tl_cursor (self->stack, read_some (tracee, self->stack, registers.sp, sizeof self->stack)), NULL);
}

/* Returns the call's first path. */
static char *
record_call (TlTracer *self, Tracee *tracee)
{
  TlCall call = tracee->call;
  g_autofree char *second = NULL;
  g_autofree char *target = NULL;
  guint64 paths[2];
  char *first;

  tl_call_decode (&call, tracee->arguments, paths, read_memory, tracee);
  first = dup_text (tracee, paths[0]);
  second = dup_text (tracee, paths[1]);
  target = call.kind == TL_CALL_OPEN && call.result >= 0 ? tl_proc_dup_target (tracee->tid, (int) call.result)
                                                         : g_strdup ("");
  tl_session_add_call (self->session, get_thread (self, tracee), &call,
                       tl_call_needs_stack (&call) ? take_stack (self, tracee) : 0,
                       (const char *[]){ first, second, target });
  return first;
}

static void
poke (const Tracee *tracee, guint64 address, guint64 value)
{
  ptrace (PTRACE_POKEDATA, tracee->tid, address, value);
}

static void
answer_header (TlTracer *self, Tracee *tracee, guint32 request, guint64 argument)
{
  g_autofree char *name = NULL;
  g_autofree char *text = NULL;
  TracelatheConnection connection;
  TracelatheEvent event;

  if (request == TRACELATHE_CONNECT && read_memory (tracee, &connection, argument, sizeof connection))
    poke (tracee, argument + offsetof (TracelatheConnection, send),
          (guintptr) connection.send_by_system_call);
  if (request != TRACELATHE_SEND || !read_memory (tracee, &event, argument, sizeof event))
    return;

  if (event.kind == TRACELATHE_EVENT_METADATA_SAVE)
    poke (tracee, argument + offsetof (TracelatheEvent, metadata),
          event.metadata = tl_ring_new_id (self->ring));
  else if (event.kind == TRACELATHE_EVENT_COUNTER)
    memcpy (&event.metadata, &event.value, sizeof event.metadata);
  name = dup_text (tracee, (guintptr) event.name);
  text = dup_text (tracee, (guintptr) event.text);
  tl_session_add_annotation (self->session, get_thread (self, tracee), event.kind, tracee->call.start,
                             event.metadata, name, text);
}

static gboolean
is_exec (guint64 number)
{
  return number == SYS_execve || number == SYS_execveat;
}

static void
name_thread (TlTracer *self, const Tracee *tracee)
{
  g_autofree char *name = tl_proc_dup_name (tracee->tid);

  tl_session_name_thread (self->session, get_thread (self, tracee), name != NULL ? name : "");
}

/* Returns FALSE if the thread must not be traced any further. */
static gboolean
enter_call (TlTracer *self, Tracee *tracee, const struct __ptrace_syscall_info *info)
{
  guint64 number = info->entry.nr;
  g_autofree char *program = NULL;
  g_autofree char *path = NULL;

  memcpy (tracee->arguments, info->entry.args, sizeof tracee->arguments);
  tracee->call = (TlCall){ .start = tl_get_monotonic_time (), .number = MIN (number, TL_MAX_SYSCALL) };
  tracee->is_in_call = TRUE;
  if (tracee->awaits_exec)
    return TRUE;
  if (!(info->arch & __AUDIT_ARCH_64BIT))
    {
      tl_session_add_notice (self->session, TL_NOTICE_UNRECORDED_PROGRAM, 1,
                             get_thread (self, tracee)->process->name);
      return FALSE;
    }

  if (number == SYS_ioctl && (gint32) tracee->arguments[0] == -1)
    answer_header (self, tracee, tracee->arguments[1], tracee->arguments[2]);
  else if (number == SYS_exit)
    name_thread (self, tracee);
  else if (number == SYS_close && self->ring->records_files)
    tl_session_add_call (self->session, get_thread (self, tracee),
                         &(TlCall){ tracee->call.start, tracee->call.start,
                                    .descriptors = { (gint32) tracee->arguments[0] }, .number = SYS_close,
                                    .kind = TL_CALL_RELEASE },
                         0, (const char *[]){ "", "", "" });
  if (!is_exec (number))
    return TRUE;

  tracee->call.end = tracee->call.start;
  tracee->call.flags = TL_CALL_HAS_NO_RESULT;
  program = record_call (self, tracee);
  tracee->call.flags = 0;
  path = g_strdup_printf ("/proc/%u/%s/%s", tracee->tid, program[0] == '/' ? "root" : "cwd", program);
  tracee->call.start = tl_get_monotonic_time ();
  return tl_exec_find_obstacle (self->ring, AT_FDCWD, path) != TL_NOTICE_UNRECORDED_PROGRAM;
}

static gboolean
leave_call (TlTracer *self, Tracee *tracee, gint64 result)
{
  guint64 number = tracee->call.number;

  if (!tracee->is_in_call || IS_RESTART (result))
    return TRUE;
  tracee->is_in_call = FALSE;
  /* If that exec fails, the agent goes on. */
  if (tracee->awaits_exec)
    return !is_exec (number);

  tracee->call.end = tl_get_monotonic_time ();
  tracee->call.result = result;
  if (is_exec (number) || (self->ring->records_files && tl_call_is_wanted (number, tracee->arguments)))
    g_free (record_call (self, tracee));
  if ((number == SYS_mmap || number == SYS_mprotect) && tracee->arguments[2] & PROT_EXEC)
    g_hash_table_remove (self->maps, GUINT_TO_POINTER (tracee->pid));
  if (number == SYS_prctl && (gint32) tracee->arguments[0] == PR_SET_NAME)
    name_thread (self, tracee);
  return TRUE;
}

static gboolean
handle_call (TlTracer *self, Tracee *tracee)
{
  struct __ptrace_syscall_info info = { 0 };

  ptrace (PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof info, &info);
  if (info.op == PTRACE_SYSCALL_INFO_ENTRY)
    return enter_call (self, tracee, &info);
  return info.op != PTRACE_SYSCALL_INFO_EXIT || leave_call (self, tracee, info.exit.rval);
}

static guint32
get_event_tid (const Tracee *tracee)
{
  unsigned long tid = 0;

  ptrace (PTRACE_GETEVENTMSG, tracee->tid, 0, &tid);
  return tid;
}

/* A thread that calls exec takes over the id of its process's first thread. */
static void
handle_exec (TlTracer *self, Tracee *tracee)
{
  guint32 tid = tracee->tid, former = get_event_tid (tracee);
  g_autofree char *name = tl_proc_dup_name (tid);
  g_auto (GStrv) arguments = tl_proc_dup_arguments (tid);

  if (former != tid && g_hash_table_contains (self->tracees, GUINT_TO_POINTER (former)))
    {
      *tracee = *get_tracee (self, former);
      tracee->tid = tid;
      g_hash_table_remove (self->tracees, GUINT_TO_POINTER (former));
    }
  tracee->awaits_exec = tracee->is_in_call = FALSE;
  g_hash_table_remove (self->maps, GUINT_TO_POINTER (tracee->pid));
  if (tracee->id == 0)
    return;
  tl_session_add_program (self->session, get_thread (self, tracee), tl_get_monotonic_time (),
                          name != NULL ? name : "", (const char *const *) arguments);
  tl_session_add_notice (self->session, TL_NOTICE_NO_ALLOCATIONS, self->ring->records_memory,
                         name != NULL ? name : "");
}

static void
resume (TlTracer *self, const Tracee *tracee, int signal)
{
  ptrace (tl_ring_is_open (self->ring) ? PTRACE_SYSCALL : PTRACE_DETACH, tracee->tid, 0, signal);
}

static void
handle_birth (TlTracer *self, const Tracee *maker)
{
  Tracee *child = get_tracee (self, get_event_tid (maker));

  child->pid = tl_proc_get_status (child->tid, "Tgid");
  child->id = tl_ring_new_id (self->ring);
  child->process_id = child->pid == maker->pid ? maker->process_id : child->id;
  if (child->process_id == child->id)
    tl_session_add_fork (self->session, get_thread (self, maker), child->id);
  tl_session_announce_thread (self->session, child->id, child->process_id, child->pid, child->tid,
                              tl_get_monotonic_time ());
  if (child->is_held)
    resume (self, child, 0);
}

static void
handle_end (TlTracer *self, guint32 tid, int status)
{
  const Tracee *tracee = g_hash_table_lookup (self->tracees, GUINT_TO_POINTER (tid));

  if (tracee != NULL && tracee->id != 0)
    get_thread (self, tracee)->has_ended = TRUE;
  if (tracee != NULL && tracee->id != 0 && tracee->pid == tid)
    tl_session_add_exit (self->session, get_thread (self, tracee), 0, tl_get_monotonic_time (), status);
  g_hash_table_remove (self->maps, GUINT_TO_POINTER (tid));
  g_hash_table_remove (self->tracees, GUINT_TO_POINTER (tid));
}

void
tl_tracer_handle_status (TlTracer *self, guint32 tid, int status)
{
  int signal = WSTOPSIG (status), event = status >> 16;
  Tracee *tracee;

  if (!WIFSTOPPED (status))
    {
      handle_end (self, tid, status);
      return;
    }

  tracee = get_tracee (self, tid);
  if (event == PTRACE_EVENT_EXEC)
    handle_exec (self, tracee);
  if (tracee->id == 0 && event != PTRACE_EVENT_EXEC)
    {
      tracee->is_held = TRUE;
      return;
    }
  if (tracee->must_answer)
    answer (self, tracee->id);
  tracee->must_answer = FALSE;

  if (event == PTRACE_EVENT_CLONE || event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK)
    handle_birth (self, tracee);
  if (signal == SYSCALL_STOP && !handle_call (self, tracee))
    {
      ptrace (PTRACE_DETACH, tid, 0, 0);
      g_hash_table_remove (self->tracees, GUINT_TO_POINTER (tid));
    }
  /* The whole process is being stopped, and stays so until it gets SIGCONT. */
  else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
    ptrace (PTRACE_LISTEN, tid, 0, 0);
  else
    resume (self, tracee, event == 0 && signal != SYSCALL_STOP ? signal : 0);
}
