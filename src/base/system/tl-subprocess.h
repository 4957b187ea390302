/* Worker processes, which do whatever could crash or hang on a bad file. */

#pragma once

#include <gio/gio.h>

/* Starts one of the programs that come with Tracelathe, with pipes for its standard input and output. */
GSubprocess *tl_subprocess_start (const char *name, const char *argument, GSubprocessFlags flags,
                                  GError **error);

typedef enum
{
  TL_WORKER_FAILED,     /* it crashed, exited or sent nonsense, which is the fault of the file that it read */
  TL_WORKER_KILLED,     /* by a user, or when memory ran out */
  TL_WORKER_OUT_OF_TIME /* see tl_subprocess_begin_step() */
} TlWorkerEnd;

/* Finds out why a worker stopped answering. It waits a moment for the process to end. */
TlWorkerEnd tl_subprocess_await_end (GSubprocess *process, GCancellable *cancellable);

/* A worker calls this before each request or batch. If the worker then computes for two minutes, it has met a
 * loop in a damaged file, and is ended. A crash leaves no core file. */
void tl_subprocess_begin_step (void);
