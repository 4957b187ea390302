/* The agent is the part of the recorder that runs inside a recorded program. The loader brings it in through
 * LD_AUDIT, before any other library. It has no C library, takes no lock, keeps no descriptor and leaves the
 * vector registers alone, so that it can run in the middle of any system call. */

#pragma once

#include <link.h>

#include "recorder/common/tl-exec.h"

#define TL_PAGE_SIZE ((guint64) 4096)
#define TL_EXPORT __attribute__ ((visibility ("default")))

/* NULL if this process has never been recorded. */
extern TlRing *tl_ring;
/* The agent no longer records this process. */
extern _Atomic gboolean tl_agent_has_left;

typedef struct
{
  guint32 id; /* or 0 until the thread is announced */
  guint32 tid;

  /* A child starts with a copy of this struct, or after vfork() with the struct itself. */
  guint32 child_id;
  guint32 child_tid;
  gboolean child_shares_memory;
  guint8 n_doubts; /* for so many calls after a fork, the kernel is asked which thread this is */

  gint64 n_transfers;     /* what the kernel's count of reads and writes should be */
  guint64 readable_stack; /* see tl-agent-stack.c */
} TlAgentThread;

extern __thread TlAgentThread tl_thread __attribute__ ((tls_model ("initial-exec")));

/* Where the program was when it entered the agent. */
typedef struct
{
  guint64 pc;
  guint64 sp;
  guint64 bp;
} TlCaller;

static inline TlCaller
tl_caller_from_frame (void *const *frame)
{
  return (TlCaller){ (guintptr) frame[1], (guintptr) (frame + 2), (guintptr) frame[0] };
}

static inline gboolean
tl_agent_is_recording (void)
{
  return tl_ring != NULL && !tl_agent_has_left && tl_ring_is_open (tl_ring);
}

/* tl-agent-support.c */

void tl_agent_find_clock (const Elf64_Ehdr *vdso);
gint64 tl_agent_get_time (void);
void tl_agent_pause (void);

/* Whether the word at @address can be read. */
gboolean tl_agent_can_read (guint64 address);

/* tl-agent-restart.c */

typedef struct
{
  char **arguments;
  char **environment;
  const char *path; /* as it was given to exec */
  guint64 extra_tls;
} TlAgentStart;

/* Takes each library that the program starts with. It does not return if the program must start again. */
void tl_agent_make_room_for_tls (const TlAgentStart *start, const struct link_map *library,
                                 const Elf64_Phdr *segments, guint n_segments);

/* tl-agent-records.c */

/* A record that has its place in the ring, and is being filled. */
typedef struct
{
  TlRingRecord *record; /* NULL if the recording has ended */
  guint64 seal;
} TlDraft;

gboolean tl_agent_await_room (guint64 end);

static inline TlDraft
tl_draft_begin (TlRingKind kind, guint32 thread, guint32 number, gsize body_size)
{
  guint64 size = sizeof (TlRingRecord) + (body_size + 7) / 8 * 8;
  guint64 position = atomic_fetch_add_explicit (&tl_ring->head, size, memory_order_relaxed);
  TlRingRecord *record = tl_ring_get_record (tl_ring, position);

  if (G_UNLIKELY (position + size
                  > atomic_load_explicit (&tl_ring->tail, memory_order_acquire) + TL_RING_SIZE)
      && !tl_agent_await_room (position + size))
    return (TlDraft){ NULL };
  record->thread = thread;
  record->number = number;
  return (TlDraft){ record, tl_ring_make_seal (position, size, kind) };
}

static inline void
tl_draft_finish (TlDraft self)
{
  atomic_store_explicit (&self.record->seal, self.seal, memory_order_release);
}

/* Sends @size bytes and then some texts, each of at most PATH_MAX bytes. Those that do not fit are left out.
 */
void tl_agent_send (TlRingKind kind, guint32 thread, guint32 number, gconstpointer body, gsize size,
                    const char *const *texts, guint n_texts);
void tl_agent_send_notice (TlNotice notice, const char *subject);

/* Asks the recorder to trace this thread with ptrace, and waits for its answer. */
void tl_agent_ask_for_ptrace (TlNotice reason, gboolean awaits_exec, const char *program);

/* tl-agent-threads.c */

/* Takes over the id that the thread had before exec. */
void tl_agent_adopt_thread (guint32 id);

/* The id of the calling thread, which is announced if it is new. */
guint32 tl_agent_identify_thread (void);

/* Comes before a call of clone() with these flags. */
void tl_agent_prepare_child (guint64 flags);
gboolean tl_agent_has_threads (void);

/* Comes before the thread exits or calls exec. It reports the reads and writes that went past the agent. */
void tl_agent_end_thread (guint32 id);

/* Makes the kernel's count the starting point again, after the agent has read files itself. */
void tl_agent_reset_transfers (void);

/* tl-agent-modules.c */

/* One executable segment of a loaded file. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint64 file_offset;
  const guint8 *frame_header; /* its .eh_frame_hdr, or NULL */
  const guint8 *frames_start; /* these two bound the segment that has the call frame information */
  const guint8 *frames_end;
  guint32 id;
} TlAgentModule;

/* Returns the module's first executable segment, or NULL. */
const TlAgentModule *tl_agent_add_module (const char *path, guint64 bias, const Elf64_Phdr *segments,
                                          guint n_segments);
const TlAgentModule *tl_agent_find_module (guint64 address);

/* tl-agent-stack.c */

/* Returns the hash by which the recorder knows the callstack. */
guint64 tl_agent_take_stack (TlCaller caller);

/* Each module makes addresses mean something new. @replaces is whether it lies where another did. */
void tl_agent_note_module (guint32 id, gboolean replaces);

/* tl-agent-hooks.c */

/* A bit for each system call that the patched code hands to the agent. */
extern guint32 tl_hooked_calls[TL_MAX_SYSCALL / 32];

void tl_agent_hook_calls (void);

/* The function through which glibc 2.41 and later make each call that a thread can be cancelled in. */
typedef long (*TlCancellableCall) (volatile int *state, long number, long a, long b, long c, long d, long e,
                                   long f);

/* Patched code calls this in place of that function, which it then finds in tl_cancellable_call. */
long tl_agent_make_cancellable_call (volatile int *state, long number, long a, long b, long c, long d, long e,
                                     long f);
extern TlCancellableCall tl_cancellable_call;

/* tl-agent-annotations.c */

/* Answers tracelathe.h and the allocator library. Returns FALSE for any other request. */
gboolean tl_agent_answer (guint32 request, gpointer argument);

/* tl-agent-patch.c */

/* Redirects the system calls of a C library or a loader. Returns FALSE if one that matters is left. */
gboolean tl_agent_patch (const TlAgentModule *module);
