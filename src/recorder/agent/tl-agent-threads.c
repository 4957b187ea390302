/* Tells threads and processes apart. Ids come from the ring, because the kernel's are reused, and repeat in
 * each namespace. */

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>

#include "recorder/agent/tl-agent.h"

/* The kernel also counts what it reads on a thread's behalf. */
#define TOLERATED_TRANSFERS 2

/* More than one, since a signal handler may make calls just before the fork. */
#define DOUBTS_AFTER_FORK 32

__thread TlAgentThread tl_thread;

static guint32 process_id;
static _Atomic gboolean has_threads;

static void
announce (guint32 id, guint32 process, guint32 tid)
{
  tl_agent_send (TL_RING_THREAD, id, process,
                 &(TlRingThread){ tl_agent_get_time (), tl_syscall (SYS_getpid), tid }, sizeof (TlRingThread),
                 NULL, 0);
}

void
tl_agent_adopt_thread (guint32 id)
{
  tl_thread = (TlAgentThread){ id, tl_syscall (SYS_gettid) };
  process_id = id;
  tl_agent_reset_transfers ();
}

guint32
tl_agent_identify_thread (void)
{
  TlAgentThread *self = &tl_thread;
  guint32 tid;

  if (G_LIKELY (self->id != 0 && self->n_doubts == 0))
    return self->id;
  tid = tl_syscall (SYS_gettid);
  if (tid == self->tid)
    {
      self->n_doubts -= self->n_doubts > 0;
      return self->id;
    }

  /* The struct is the parent's, which sleeps until this child has called exec. */
  if (self->id != 0 && self->child_shares_memory)
    {
      if (self->child_tid != tid)
        announce (self->child_id, self->child_id, self->child_tid = tid);
      return self->child_id;
    }

  if (self->child_id != 0)
    {
      process_id = self->child_id;
      has_threads = FALSE;
    }
  *self = (TlAgentThread){ self->child_id != 0 ? self->child_id : tl_ring_new_id (tl_ring), tid };
  /* Before glibc 2.35, the loader clears this struct once more in the first thread. */
  self->n_transfers = self->id != process_id && !has_threads ? G_MAXINT32 : 0;
  announce (self->id, process_id, tid);
  return self->id;
}

void
tl_agent_prepare_child (guint64 flags)
{
  guint32 id = tl_agent_identify_thread ();

  if (flags & CLONE_THREAD)
    {
      has_threads = TRUE;
      return;
    }
  tl_thread.child_id = tl_ring_new_id (tl_ring);
  tl_thread.child_tid = 0;
  tl_thread.child_shares_memory = (flags & CLONE_VM) != 0;
  tl_thread.n_doubts = DOUBTS_AFTER_FORK;
  tl_agent_send (TL_RING_FORK, id, tl_thread.child_id, "", 0, NULL, 0);
}

gboolean
tl_agent_has_threads (void)
{
  return has_threads;
}

/* How many times this thread has read or written, by the kernel's count; or a negative number. Reading that
 * counts too, from the next call on. */
static gint64
ask_for_transfers (void)
{
  long file = tl_ring->records_files
                  ? tl_syscall (SYS_openat, AT_FDCWD, "/proc/thread-self/io", O_RDONLY | O_CLOEXEC)
                  : -1;
  char text[256] = { 0 };
  gint64 sum = 0;

  if (file < 0)
    return -1;
  tl_syscall (SYS_read, file, text, sizeof text - 1);
  tl_syscall (SYS_close, file);
  for (const char *at = text; *at != '\0'; at++)
    if (tl_has_prefix (at, "syscr: ") || tl_has_prefix (at, "syscw: "))
      {
        gint64 count = 0;

        for (const char *digit = at + strlen ("syscr: "); *digit >= '0' && *digit <= '9'; digit++)
          count = count * 10 + (*digit - '0');
        sum += count;
      }
  return sum;
}

void
tl_agent_reset_transfers (void)
{
  if (tl_syscall (SYS_gettid) == tl_thread.tid)
    tl_thread.n_transfers = ask_for_transfers () + 1;
}

void
tl_agent_end_thread (guint32 id)
{
  gint64 n_missed = id == tl_thread.id ? ask_for_transfers () - tl_thread.n_transfers : 0;
  char name[16] = { 0 };

  tl_syscall (SYS_prctl, PR_GET_NAME, name);
  tl_agent_send (TL_RING_THREAD_END, id, n_missed > TOLERATED_TRANSFERS ? MIN (n_missed, G_MAXINT32) : 0, "",
                 0, (const char *[]){ name }, 1);
}
