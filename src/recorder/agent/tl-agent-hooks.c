/* Makes each hooked system call for the program, and records it. */

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "recorder/agent/tl-agent.h"

#define RED_ZONE 128
#define SYSCALL_SIZE 2

/* The agent may be on a small signal stack. A longer path is left for the reader to work out. */
#define MAX_TARGET 512
#define SMALL_ENVIRONMENT 4096

G_STATIC_ASSERT (TL_MAX_SYSCALL == 512);

guint32 tl_hooked_calls[TL_MAX_SYSCALL / 32];
TlCancellableCall tl_cancellable_call;

typedef struct
{
  guint64 number;
  const guint64 *arguments;
  TlCaller caller;
  volatile int *cancel_state; /* if the call came through tl_cancellable_call */
} Request;

typedef struct
{
  guint64 stack;
  TlCall call;
} CallBody;

static gboolean
makes_child (guint64 number)
{
  return number == SYS_clone || number == SYS_clone3 || number == SYS_fork || number == SYS_vfork;
}

void
tl_agent_hook_calls (void)
{
  for (guint number = 0; number < TL_MAX_SYSCALL; number++)
    if ((tl_ring->records_files && tl_call_get_name (number) != NULL) || makes_child (number)
        || number == SYS_execve || number == SYS_execveat || number == SYS_exit || number == SYS_exit_group
        || number == SYS_wait4 || number == SYS_prctl || number == SYS_seccomp || number == SYS_ioctl)
      tl_hooked_calls[number / 32] |= 1u << number % 32;
}

static long
perform (const Request *request)
{
  const long *a = (const long *) request->arguments;

  if (request->cancel_state != NULL)
    return tl_cancellable_call (request->cancel_state, (long) request->number, a[0], a[1], a[2], a[3], a[4],
                                a[5]);
  return tl_syscall6 ((long) request->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static gboolean
read_own_memory (gpointer unused, gpointer buffer, guint64 address, gsize size)
{
  memcpy (buffer, (gconstpointer) address, size);
  return TRUE;
}

/* A call can fail before the kernel has looked at its path, which may then be any pointer. */
static const char *
get_path (guint64 address, gint64 result)
{
  gboolean was_read = result >= 0 || result == -ENOENT;

  return address != 0 && (was_read || tl_syscall (SYS_faccessat, AT_FDCWD, address, 0) != -EFAULT)
             ? (const char *) address
             : "";
}

static void
find_target (gint64 descriptor, char target[MAX_TARGET])
{
  char link[48];
  long length;

  tl_append_number (tl_append_text (link, "/proc/self/fd/"), descriptor);
  length = tl_syscall (SYS_readlinkat, AT_FDCWD, link, target, MAX_TARGET);
  target[length > 0 && length < MAX_TARGET ? length : 0] = '\0';
}

static void
send_call (const Request *request, guint32 thread, TlCall call)
{
  CallBody body = { .call = call };
  const char *texts[TL_N_CALL_TEXTS];
  char target[MAX_TARGET];
  guint64 paths[2];

  body.call.number = request->number;
  tl_call_decode (&body.call, request->arguments, paths, read_own_memory, NULL);
  for (guint i = 0; i < 2; i++)
    texts[i] = get_path (paths[i], call.flags & TL_CALL_HAS_NO_RESULT ? -EFAULT : call.result);
  texts[TL_CALL_TARGET] = target;
  target[0] = '\0';
  if (body.call.kind == TL_CALL_OPEN && call.result >= 0
      && tl_call_may_follow_links (request->number, request->arguments, texts[0]))
    find_target (call.result, target);

  if (body.call.kind == TL_CALL_TRANSFER && thread == tl_thread.id)
    tl_thread.n_transfers +=
        (body.call.descriptors[0] != TL_NO_DESCRIPTOR) + (body.call.descriptors[1] != TL_NO_DESCRIPTOR);
  if (tl_call_needs_stack (&body.call))
    body.stack = tl_agent_take_stack (request->caller);
  tl_agent_send (TL_RING_CALL, thread, 0, &body, sizeof body, texts, TL_N_CALL_TEXTS);
}

static long
record_call (const Request *request)
{
  guint32 thread = tl_agent_identify_thread ();
  TlCall call = { .start = tl_agent_get_time () };

  /* Another thread may be given the descriptor, and report that, before this close has returned. */
  if (request->number == SYS_close && tl_agent_has_threads ())
    {
      CallBody release = { .call = { call.start, call.start,
                                     .descriptors = { (gint32) request->arguments[0] }, .number = SYS_close,
                                     .kind = TL_CALL_RELEASE } };

      tl_agent_send (TL_RING_CALL, thread, 0, &release, sizeof release, (const char *[]){ "", "", "" },
                     TL_N_CALL_TEXTS);
    }

  call.result = perform (request);
  call.end = tl_agent_get_time ();
  send_call (request, thread, call);
  return call.result;
}

static long
exec_with_agent (const Request *request, guint32 thread, guint which)
{
  char *const *environment = (char *const *) request->arguments[which];
  gsize size = tl_exec_measure_environment (environment);
  guint64 arguments[6], small_room[SMALL_ENVIRONMENT / sizeof (guint64)];
  long room = size <= sizeof small_room ? (long) small_room
                                        : tl_syscall (SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long result;

  memcpy (arguments, request->arguments, sizeof arguments);
  if (!tl_syscall_failed (room))
    arguments[which] =
        (guintptr) tl_exec_build_environment (tl_ring, thread, environment, 0, (gpointer) room);
  result = perform (&(Request){ request->number, arguments });
  if (size > sizeof small_room && !tl_syscall_failed (room))
    tl_syscall (SYS_munmap, room, size);
  return result;
}

/* The call is sent before it is made, since it returns only if it fails. Inlined, its buffers would burden
 * the stack in every other call. */
G_GNUC_NO_INLINE static long
record_exec (const Request *request)
{
  guint first = request->number == SYS_execveat ? 1 : 0;
  int folder = first > 0 ? (gint32) request->arguments[0] : AT_FDCWD;
  const char *path = get_path (request->arguments[first], -EFAULT);
  guint32 thread = tl_agent_identify_thread ();
  TlCall call = { .start = tl_agent_get_time (), .flags = TL_CALL_HAS_NO_RESULT };
  TlNotice obstacle = TL_NOTICE_UNRECORDED_PROGRAM;
  char link[48];

  if (*path == '\0' && first > 0)
    {
      tl_append_number (tl_append_text (link, "/proc/self/fd/"), (guint32) folder);
      path = link;
    }
  /* A search along PATH tries many files that do not exist. */
  if (tl_syscall (SYS_faccessat, folder, path, 0) != -ENOENT)
    {
      tl_agent_end_thread (thread);
      obstacle = tl_exec_find_obstacle (tl_ring, folder, path);
      call.start = call.end = tl_agent_get_time ();
      send_call (request, thread, call);
    }
  if (obstacle != TL_NOTICE_NONE && obstacle != TL_NOTICE_UNRECORDED_PROGRAM)
    tl_agent_ask_for_ptrace (obstacle, TRUE, path);

  call.result = obstacle == TL_NOTICE_NONE && tl_agent_is_recording ()
                    ? exec_with_agent (request, thread, first + 2)
                    : perform (request);
  call.end = tl_agent_get_time ();
  call.flags = 0;
  send_call (request, thread, call);
  tl_agent_reset_transfers ();
  return call.result;
}

static void
send_exit (guint32 pid, int status)
{
  gint64 body[] = { tl_agent_get_time (), status };

  tl_agent_send (TL_RING_EXIT, tl_agent_identify_thread (), pid, body, sizeof body, NULL, 0);
}

/* Only its parent learns that a child was killed. */
static long
record_wait (const Request *request)
{
  const int *status = (const int *) request->arguments[1];
  long child = perform (request);

  if (child > 0 && status != NULL && WIFSIGNALED (*status))
    send_exit (child, *status);
  return child;
}

static long
record_prctl (const Request *request)
{
  long result = perform (request);
  char name[16] = { 0 };

  if (result == 0 && (gint32) request->arguments[0] == PR_SET_NAME
      && tl_syscall (SYS_prctl, PR_GET_NAME, name) == 0)
    tl_agent_send (TL_RING_THREAD_NAME, tl_agent_identify_thread (), 0, "", 0, (const char *[]){ name }, 1);
  return result;
}

/* Libraries also make these calls without a filter, to find out what the kernel supports. */
static gboolean
enters_sandbox (const Request *request)
{
  const guint64 *a = request->arguments;

  if (request->number == SYS_prctl)
    return (gint32) a[0] == PR_SET_SECCOMP && (a[1] == SECCOMP_MODE_STRICT || a[2] != 0);
  return request->number == SYS_seccomp
         && ((guint32) a[0] == SECCOMP_SET_MODE_STRICT
                 ? (guint32) a[1] == 0
                 : (guint32) a[0] == SECCOMP_SET_MODE_FILTER && a[2] != 0);
}

/* A filter may kill the process for one of the agent's own system calls, so the agent stops for good. ptrace
 * can only take over from a process's only thread. */
static void
leave_process (void)
{
  char name[16] = { 0 };

  tl_syscall (SYS_prctl, PR_GET_NAME, name);
  if (tl_ring->records_memory)
    tl_agent_send_notice (TL_NOTICE_NO_ALLOCATIONS, name);
  if (tl_agent_has_threads ())
    tl_agent_send_notice (TL_NOTICE_UNRECORDED_SANDBOX, name);
  else
    tl_agent_ask_for_ptrace (TL_NOTICE_SANDBOX, FALSE, name);
  tl_agent_has_left = TRUE;
}

static long
handle (const Request *request)
{
  const guint64 *arguments = request->arguments;

  if (tl_agent_is_recording () && enters_sandbox (request))
    leave_process ();
  if (!tl_agent_is_recording ())
    return perform (request);
  switch (request->number)
    {
    case SYS_execve:
    case SYS_execveat:
      return record_exec (request);
    case SYS_exit:
    case SYS_exit_group:
      tl_agent_end_thread (tl_agent_identify_thread ());
      if (request->number == SYS_exit_group)
        send_exit (0, W_EXITCODE (arguments[0] & 0xff, 0));
      return perform (request);
    case SYS_wait4:
      return record_wait (request);
    case SYS_prctl:
      return record_prctl (request);
    default:
      if (request->number == SYS_ioctl && (gint32) arguments[0] == -1
          && tl_agent_answer (arguments[1], (gpointer) arguments[2]))
        return 0;
      return tl_ring->records_files && tl_call_is_wanted (request->number, arguments) ? record_call (request)
                                                                                      : perform (request);
    }
}

long
tl_agent_make_cancellable_call (volatile int *state, long number, long a, long b, long c, long d, long e,
                                long f)
{
  return handle (&(Request){ number, (guint64[]){ a, b, c, d, e, f },
                             tl_caller_from_frame (__builtin_frame_address (0)), state });
}

/* What tl-agent-enter.S has pushed. */
typedef struct
{
  guint64 rax;
  guint64 arguments[6];
  guint64 bp;
  guint64 resume;
  guint64 pc;
} SavedCall;

static guint64
get_clone_flags (const SavedCall *saved)
{
  if ((guint32) saved->rax == SYS_clone3)
    return tl_agent_can_read (saved->arguments[0]) ? *(const guint64 *) saved->arguments[0] : CLONE_THREAD;
  return (guint32) saved->rax == SYS_clone   ? saved->arguments[0]
         : (guint32) saved->rax == SYS_vfork ? CLONE_VM
                                             : 0;
}

void tl_agent_handle_call (SavedCall *saved);

void
tl_agent_handle_call (SavedCall *saved)
{
  Request request = { (guint32) saved->rax,
                      saved->arguments,
                      { saved->pc, (guintptr) (saved + 1) + RED_ZONE, saved->bp } };

  if (!makes_child (request.number))
    {
      saved->rax = handle (&request);
      return;
    }

  /* A child may start on another stack, or overwrite this one. So the stub makes the call itself. */
  if (tl_agent_is_recording ())
    tl_agent_prepare_child (get_clone_flags (saved));
  saved->resume -= SYSCALL_SIZE;
}
