/* The threads and processes of a log, and what they share. */

#pragma once

#include "readers/posix/tl-file-calls.h"

G_BEGIN_DECLS

typedef struct _TlStraceThread TlStraceThread;

struct _TlStraceThread
{
  guint32 pid;
  TlFileUser user; /* until the thread starts, it has only `thread` */
  TlTime first_seen;

  /* Known from the parent's call, perhaps before that has been followed. */
  TlStraceThread *parent;
  guint clone_flags;

  TlStraceThread *leader; /* NULL until the thread starts */
  gboolean is_named;
};

typedef struct
{
  TlFileSystem files;
  TlIdMap threads; /* by id, to the index in the model plus one; it is filled on demand */
  guint32 n_mapped_threads;
} TlStraceSystem;

void tl_strace_system_init (TlStraceSystem *self, TlTrace *trace);
void tl_strace_system_clear (TlStraceSystem *self);

/* The latest thread with this id, or NULL. */
TlThread *tl_strace_system_find_thread (TlStraceSystem *self, guint64 id);

/* Notes that the call with these @arguments made @child. */
void tl_strace_thread_adopt (TlStraceThread *self, TlStraceThread *child, TlCursor arguments);
/* Each does nothing if it has been done. */
void tl_strace_thread_start (TlStraceThread *self, TlStraceSystem *system);
void tl_strace_thread_end (TlStraceThread *self);
/* For a thread whose id the log gives late. */
void tl_strace_thread_set_pid (TlStraceThread *self, TlTrace *trace, guint32 pid);
/* Names the process after @program, and gives it descriptors of its own. @arguments is execve()'s list. */
void tl_strace_thread_become (TlStraceThread *self, TlStraceSystem *system, const char *program,
                              TlCursor arguments);

/* Ends the thread's process. */
void tl_strace_thread_exit (TlStraceThread *self, TlTrace *trace, TlTime time, TlExitKind kind, guint32 code);

void tl_strace_thread_rename (TlStraceThread *self, TlStraceSystem *system, const char *name);

G_END_DECLS
