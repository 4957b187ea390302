/* The one pool of threads that compute. Work that mostly waits, on a file or on a worker process, uses
 * g_task_run_in_thread() instead, so that it cannot hold up the reports. */

#pragma once

#include <gio/gio.h>

/* The most threads that one call of tl_parallel_run() uses. */
#define TL_MAX_WORKERS 32

/* No two calls that run at once have the same @worker. */
typedef void (*TlJobFunc) (guint job, guint worker, gpointer user_data);

/* Does jobs 0 to @n_jobs - 1 on all cores, and waits for them. Failures of pages pass to the caller. */
void tl_parallel_run (guint n_jobs, TlJobFunc func, gpointer user_data);

typedef struct _TlParallelJobs TlParallelJobs;

/* The same in two steps, so that the caller can do other work while the other cores begin. Finishing does the
 * jobs that nobody has taken, waits for the rest, and frees @self. */
TlParallelJobs *tl_parallel_start (guint n_jobs, TlJobFunc func, gpointer user_data);
void tl_parallel_finish (TlParallelJobs *self);

/* How many cores the process may use, up to TL_MAX_WORKERS. */
guint tl_parallel_count_cores (void);

/* Like g_task_run_in_thread(). From the first call on, the pool runs at a lower priority than the main loop.
 */
void tl_task_run_in_pool (GTask *task, GTaskThreadFunc func);
