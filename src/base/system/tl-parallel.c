#include "base/system/tl-parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "base/system/tl-pages.h"

#define NICENESS 7

/* With more threads than cores, a quick sort need not wait for the slow reports before it. */
#define SPARE_THREADS 4

typedef struct
{
  void (*run) (gpointer data);
  gpointer data;
} Work;

static _Atomic gboolean yields_to_main_loop;
static _Atomic guint n_unfinished;

static void
do_work (gpointer data, gpointer unused)
{
  static _Thread_local gboolean has_yielded;
  g_autofree Work *work = data;

  /* On Linux a priority belongs to one thread. */
  if (yields_to_main_loop && !has_yielded)
    {
      setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) + NICENESS);
      has_yielded = TRUE;
    }
  work->run (work->data);
  /* A failure that nobody asked for must not reach the next job. */
  tl_pages_check (NULL);
  n_unfinished--;
}

guint
tl_parallel_count_cores (void)
{
  cpu_set_t allowed;

  /* Before 2.78, GLib also counts the cores that a container or taskset forbids. */
  return MIN (sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed) : G_MAXUINT,
              TL_MAX_WORKERS);
}

/* The pool is exclusive, because a thread cannot get its priority back to serve GLib's other pools. It grows
 * only as needed, since each stack counts against a limit on memory. */
static void
push_work (void (*run) (gpointer data), gpointer data)
{
  static GThreadPool *pool;
  static GMutex lock;
  static guint n_threads;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (pool == NULL)
    pool = g_thread_pool_new (do_work, NULL, 0, TRUE, NULL);
  if (++n_unfinished > n_threads && n_threads < tl_parallel_count_cores () + SPARE_THREADS)
    g_thread_pool_set_max_threads (pool, (int) ++n_threads, NULL);
  g_thread_pool_push (pool, g_memdup2 (&(Work){ run, data }, sizeof (Work)), NULL);
}

typedef struct
{
  GTask *task;
  GTaskThreadFunc func;
} TaskCall;

static void
call_task (gpointer data)
{
  g_autofree TaskCall *call = data;
  g_autoptr (GTask) task = call->task;

  call->func (task, g_task_get_source_object (task), g_task_get_task_data (task),
              g_task_get_cancellable (task));
}

void
tl_task_run_in_pool (GTask *task, GTaskThreadFunc func)
{
  yields_to_main_loop = TRUE;
  push_work (call_task, g_memdup2 (&(TaskCall){ g_object_ref (task), func }, sizeof (TaskCall)));
}

/* A helper may get its turn in the pool after all the jobs are done, so each holds a reference. */
struct _TlParallelJobs
{
  guint n_jobs;
  TlJobFunc func;
  gpointer user_data;
  _Atomic guint next_job;
  _Atomic guint next_worker;

  GMutex lock;
  GCond all_done;
  guint n_done;
  GError *failure;
};

static void
jobs_clear (gpointer data)
{
  TlParallelJobs *self = data;

  g_mutex_clear (&self->lock);
  g_cond_clear (&self->all_done);
  g_clear_error (&self->failure);
}

static void
take_jobs (TlParallelJobs *self)
{
  guint worker = self->next_worker++, n_done = 0;

  for (guint job; (job = self->next_job++) < self->n_jobs; n_done++)
    self->func (job, worker, self->user_data);

  g_mutex_lock (&self->lock);
  tl_pages_check (self->failure == NULL ? &self->failure : NULL);
  if ((self->n_done += n_done) == self->n_jobs)
    g_cond_signal (&self->all_done);
  g_mutex_unlock (&self->lock);
}

static void
help (gpointer self)
{
  take_jobs (self);
  g_atomic_rc_box_release_full (self, jobs_clear);
}

static TlParallelJobs *
start_jobs (guint n_jobs, guint n_helpers, TlJobFunc func, gpointer user_data)
{
  TlParallelJobs *self = g_atomic_rc_box_new (TlParallelJobs);

  *self = (TlParallelJobs){ n_jobs, func, user_data };
  g_mutex_init (&self->lock);
  g_cond_init (&self->all_done);
  for (guint i = n_helpers > 0 ? MIN (n_helpers, tl_parallel_count_cores () - 1) : 0; i > 0; i--)
    push_work (help, g_atomic_rc_box_acquire (self));
  return self;
}

TlParallelJobs *
tl_parallel_start (guint n_jobs, TlJobFunc func, gpointer user_data)
{
  return start_jobs (n_jobs, n_jobs, func, user_data);
}

void
tl_parallel_finish (TlParallelJobs *self)
{
  /* The calling thread works too, so the jobs get done even if the pool is busy. */
  take_jobs (self);

  g_mutex_lock (&self->lock);
  while (self->n_done < self->n_jobs)
    g_cond_wait (&self->all_done, &self->lock);
  if (self->failure != NULL)
    tl_pages_take_failure (g_steal_pointer (&self->failure));
  g_mutex_unlock (&self->lock);
  g_atomic_rc_box_release_full (self, jobs_clear);
}

void
tl_parallel_run (guint n_jobs, TlJobFunc func, gpointer user_data)
{
  tl_parallel_finish (start_jobs (n_jobs, MAX (n_jobs, 1) - 1, func, user_data));
}
