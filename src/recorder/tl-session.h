/* One recording. The agents, the tracer and the sampler report to it, and it numbers their processes,
 * threads, modules and stacks as the file does. */

#pragma once

#include "base/containers/tl-id-map.h"
#include "recorder/common/tl-calls.h"
#include "recorder/tl-trace-writer.h"

G_BEGIN_DECLS

typedef struct _TlRecordedProcess TlRecordedProcess;

struct _TlRecordedProcess
{
  guint32 number;
  guint32 pid;
  const TlRecordedProcess *parent;
  gboolean is_announced; /* the sampler may come upon a process first */
  char *name;
};

typedef struct
{
  guint32 number;
  guint32 tid;
  TlRecordedProcess *process;
  gint64 first_seen;
  gboolean has_ended;
  char *next_program; /* the path of an exec that has neither failed nor been reported done */
} TlRecordedThread;

typedef struct
{
  guint64 count;
  char *subject; /* the first */
} TlNoticeCount;

typedef struct
{
  TlTraceWriter writer;
  gboolean records_files;
  const TlRecordedThread *selected;
  guint64 last_address;

  TlVector processes;
  TlVector threads;
  TlIdMap processes_by_pid; /* these four lead to a number plus one */
  TlIdMap threads_by_tid;
  TlIdMap threads_by_id;
  TlIdMap parents_by_child_id;
  guint32 n_named_threads;

  GHashTable *modules; /* by build id and path, to a number plus one */
  TlIdMap addresses;
  TlIdMap stack_nodes;
  guint32 n_stack_nodes;

  gboolean is_call_named[TL_MAX_SYSCALL];
  TlNoticeCount notices[TL_N_NOTICES];
  gboolean has_allocations;
} TlSession;

gint64 tl_get_monotonic_time (void);

/* Takes over the descriptor @file. */
TlSession *tl_session_new (int file);

/* Ends the file. Returns the error number of a write that failed, or 0. */
int tl_session_finish (TlSession *self, gboolean has_stragglers);
void tl_session_free (TlSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlSession, tl_session_free)

void tl_session_set_property (TlSession *self, const char *name, const char *value);
void tl_session_add_notice (TlSession *self, TlNotice notice, guint64 count, const char *subject);

/* Says that all that has been reported happened by @time. Allocations have no other times. */
void tl_session_add_time (TlSession *self, gint64 time);

/* Ids are those of the ring. A process has the id of its first thread. */
TlRecordedThread *tl_session_announce_thread (TlSession *self, guint32 id, guint32 process_id, guint32 pid,
                                              guint32 tid, gint64 time);

/* NULL for an id that was not announced. */
static inline TlRecordedThread *
tl_session_get_thread (const TlSession *self, guint32 id)
{
  return tl_vector_find (&self->threads, &self->threads_by_id, id);
}

/* For the sampler, which knows only the kernel's ids. */
TlRecordedThread *tl_session_find_thread (TlSession *self, guint32 pid, guint32 tid, gint64 time);

/* Begins a record about @thread. */
static inline TlTraceWriter *
tl_session_begin (TlSession *self, const TlRecordedThread *thread, TlRecordKind kind)
{
  if (G_UNLIKELY (thread != self->selected))
    {
      tl_trace_writer_begin (&self->writer, TL_RECORD_SELECT_THREAD);
      tl_trace_writer_add (&self->writer, (self->selected = thread)->number);
    }
  tl_trace_writer_begin (&self->writer, kind);
  return &self->writer;
}

void tl_session_name_thread (TlSession *self, const TlRecordedThread *thread, const char *name);

/* Looks up the names of new threads, which another thread may have given them. */
void tl_session_name_new_threads (TlSession *self);

/* The child will start with the descriptors that @thread has now. */
void tl_session_add_fork (TlSession *self, const TlRecordedThread *thread, guint32 child_id);

/* An exec has succeeded. @arguments ends with NULL. */
void tl_session_add_program (TlSession *self, TlRecordedThread *thread, gint64 time, const char *name,
                             const char *const *arguments);

/* @status is as wait() gives it. With a @child_pid other than 0, it is a child of @thread that ended. */
void tl_session_add_exit (TlSession *self, const TlRecordedThread *thread, guint32 child_pid, gint64 time,
                          int status);

/* A @call with the number TL_MAX_SYSCALL is not one that the program made. */
void tl_session_add_call (TlSession *self, TlRecordedThread *thread, const TlCall *call, guint32 stack,
                          const char *const texts[TL_N_CALL_TEXTS]);

void tl_session_add_annotation (TlSession *self, const TlRecordedThread *thread, guint32 kind, gint64 time,
                                guint64 value, const char *name, const char *text);

static inline void
tl_session_add_address (TlSession *self, guint64 address)
{
  tl_trace_writer_add_signed (&self->writer, (gint64) (address - self->last_address));
  self->last_address = address;
}

/* Returns the module's number plus one. */
guint32 tl_session_add_module (TlSession *self, const char *path, const char *build_id);

/* Returns the stack that is @caller with one more frame. Stack 0 is empty, and module 0 is none. */
guint32 tl_session_add_frame (TlSession *self, guint32 caller, guint32 module, guint64 offset,
                              gboolean is_return);

G_END_DECLS
