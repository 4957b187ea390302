/* What the kernel keeps for each traced thread: its descriptors and its working folder. */

#pragma once

#include "base/text/tl-scan.h"
#include "model/tl-files.h"

G_BEGIN_DECLS

/* What is known of the file at one path. */
typedef struct
{
  const char *path;
  TlText path_id;
  guint64 size; /* or TL_NO_OFFSET */
  gboolean is_special;
  gboolean is_replaced; /* since the last operation on it */
} TlStraceFile;

/* What one open led to. Duplicated and inherited descriptors share it, and so its offset. */
typedef struct
{
  TlStraceFile *file; /* NULL for a pipe, a socket or the like */
  TlCursor target;    /* as -y spells it, once seen */
  guint64 offset;
  guint32 first_op;  /* or TL_NO_ROW */
  guint32 opener;    /* the process, or 0 if it was opened unseen */
  guint32 n_renames; /* in the whole log, when the target was last checked */
  gboolean appends;
  gboolean is_loader;
  gboolean was_closed;
} TlStraceOpening;

typedef struct _TlStraceThread TlStraceThread;

struct _TlStraceThread
{
  guint32 pid;
  guint32 index;   /* in the model */
  guint32 process; /* likewise, or 0 until the thread starts */
  TlTime first_seen;

  /* Known from the parent's call, perhaps before that has been followed. */
  TlStraceThread *parent;
  guint clone_flags;

  /* NULL until the thread starts. */
  TlStraceThread *leader;
  const char **folder;
  GHashTable *descriptors;
  TlStraceOpening *closing;
  gboolean is_named;
};

typedef struct
{
  TlTrace *trace;
  TlArena arena;
  GHashTable *files; /* by interned path */
  TlIdMap threads;   /* by id, to the index in the model plus one; it is filled on demand */
  guint32 n_mapped_threads;
  guint32 n_renames;
  gboolean has_targets;
} TlStraceSystem;

void tl_strace_system_init (TlStraceSystem *self, TlTrace *trace);
void tl_strace_system_clear (TlStraceSystem *self);

/* The latest thread with this id, or NULL. */
TlThread *tl_strace_system_find_thread (TlStraceSystem *self, guint64 id);

/* @path may be NULL, for what is no file. */
TlStraceFile *tl_strace_system_get_file (TlStraceSystem *self, const char *path);
TlStraceOpening *tl_strace_system_open (TlStraceSystem *self, const char *path, TlCursor target);
/* The interned path that a descriptor's target names, or NULL if that is no file. */
const char *tl_strace_system_read_target (TlStraceSystem *self, TlCursor target);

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

/* What the argument @descriptor refers to, or NULL if that is unknown. */
TlStraceOpening *tl_strace_thread_look_up (TlStraceThread *self, TlStraceSystem *system, TlCursor descriptor);
/* A NULL @opening frees the descriptor. */
void tl_strace_thread_assign (TlStraceThread *self, gint64 descriptor, TlStraceOpening *opening,
                              gboolean closes_on_exec);

/* A value of `descriptors`. */
typedef struct
{
  TlStraceOpening *opening;
  gboolean closes_on_exec;
} TlStraceSlot;

/* The interned path that a call's arguments name. Without a @folder argument, it is the working folder. */
const char *tl_strace_thread_resolve (TlStraceThread *self, TlStraceSystem *system, const TlCursor *folder,
                                      TlCursor path);

G_END_DECLS
