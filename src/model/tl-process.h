/* Processes and their threads. */

#pragma once

#include "model/tl-trace.h"

G_BEGIN_DECLS

#define TL_MAX_THREADS 65535

/* In place of a thread, for what is no one thread's. */
#define TL_ANY_THREAD TL_NO_ROW

/* In place of a number that the recording does not give, such as a process id. */
#define TL_UNKNOWN_ID G_MAXUINT64

typedef enum
{
  TL_EXIT_UNKNOWN,
  TL_EXIT_WITH_STATUS,
  TL_EXIT_BY_SIGNAL
} TlExitKind;

/* Row 0 is no process. Text may be NULL. */
typedef struct
{
  guint64 id;
  guint64 parent_id;
  const char *name;    /* of its program */
  const char *command; /* its command line, quoted as for a shell */
  const char *title;   /* what groups of tracks and rows are called, such as "cc1 (120)" */
  const char *label;   /* what the `threads` report calls it */
  const char *part;    /* what tells it from another process with its id, such as "rank 1" */
  TlTime start;        /* these two are TL_TIME_OPEN if they were not recorded */
  TlTime end;
  TlExitKind exit_kind;
  guint32 exit_code; /* the status, or the signal */
  guint32 source;
  gboolean is_group; /* its title is the group of each of its threads that has none of its own */
} TlProcess;

typedef struct
{
  guint64 id; /* as the trace numbers it */
  const char *name;
  const char *group; /* or NULL */
  guint64 system_id; /* or 0 */
  guint32 process;
  guint32 source;
  gint32 sort_hint;
  gboolean is_summary; /* it holds a producer's own totals, which reports leave out unless asked */
  gboolean is_idle;    /* it stands for a processor that has nothing to do */
  gboolean is_on_gpu;  /* it has slices that a GPU ran, and is no thread of the host */

  /* The tracks that tl-files.h and tl-samples.h add to, or NULL. Only the trace's writer uses these. */
  TlTrack *file_track;
  TlTrack *sample_track;
} TlThread;

/* Returns the process's row. @id may be TL_UNKNOWN_ID. */
guint32 tl_trace_add_process (TlTrace *trace, guint64 id);

static inline TlProcess *
tl_trace_edit_process (TlTrace *trace, guint32 process)
{
  g_assert (process != 0 && process < trace->processes.len);
  return tl_vector_at (&trace->processes, process);
}

/* Gives a process its id and its name, and the title and the label that follow from them. */
void tl_trace_name_process (TlTrace *trace, guint32 process, guint64 id, const char *name);

/* Tells a process from another that has its id. @part is added to its title. */
void tl_trace_set_process_part (TlTrace *trace, guint32 process, const char *part);

/* Adds an argument to a command line, quoted if a shell would need that. */
void tl_command_append_argument (GString *command, const char *argument);

/* Returns the thread's row. The thread is named after @id until the reader knows better. */
guint32 tl_trace_add_thread (TlTrace *trace, guint64 id);

static inline TlThread *
tl_trace_edit_thread (TlTrace *trace, guint32 thread)
{
  g_assert (thread < trace->threads.len);
  return tl_vector_at (&trace->threads, thread);
}

G_END_DECLS
