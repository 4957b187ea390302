#include "base/system/tl-parallel.h"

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
}

static guint
count_cores (void)
{
  return MIN (g_get_num_processors (), TL_MAX_WORKERS);
}

/* The pool is exclusive, because a thread cannot get its priority back to serve GLib's other pools. */
static void
push_work (void (*run) (gpointer data), gpointer data)
{
  static GThreadPool *pool;

  if (g_once_init_enter (&pool))
    g_once_init_leave (&pool,
                       g_thread_pool_new (do_work, NULL, (int) count_cores () + SPARE_THREADS, TRUE, NULL));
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
typedef struct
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
} Batch;

static void
batch_clear (gpointer data)
{
  Batch *batch = data;

  g_mutex_clear (&batch->lock);
  g_cond_clear (&batch->all_done);
  g_clear_error (&batch->failure);
}

static void
take_jobs (Batch *batch)
{
  guint worker = batch->next_worker++, n_done = 0;

  for (guint job; (job = batch->next_job++) < batch->n_jobs; n_done++)
    batch->func (job, worker, batch->user_data);

  g_mutex_lock (&batch->lock);
  tl_pages_check (batch->failure == NULL ? &batch->failure : NULL);
  if ((batch->n_done += n_done) == batch->n_jobs)
    g_cond_signal (&batch->all_done);
  g_mutex_unlock (&batch->lock);
}

static void
help (gpointer batch)
{
  take_jobs (batch);
  g_atomic_rc_box_release_full (batch, batch_clear);
}

void
tl_parallel_run (guint n_jobs, TlJobFunc func, gpointer user_data)
{
  Batch *batch = g_atomic_rc_box_new (Batch);

  *batch = (Batch){ n_jobs, func, user_data };
  g_mutex_init (&batch->lock);
  g_cond_init (&batch->all_done);
  for (guint i = 1; i < MIN (count_cores (), n_jobs); i++)
    push_work (help, g_atomic_rc_box_acquire (batch));
  /* The calling thread works too, so the jobs get done even if the pool is busy. */
  take_jobs (batch);

  g_mutex_lock (&batch->lock);
  while (batch->n_done < n_jobs)
    g_cond_wait (&batch->all_done, &batch->lock);
  if (batch->failure != NULL)
    tl_pages_take_failure (g_steal_pointer (&batch->failure));
  g_mutex_unlock (&batch->lock);
  g_atomic_rc_box_release_full (batch, batch_clear);
}
