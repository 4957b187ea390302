#include "base/system/tl-parallel.h"

#include <stdatomic.h>

#include "base/system/tl-pages.h"

typedef struct
{
  guint n_jobs;
  TlJobFunc func;
  gpointer user_data;
  _Atomic guint next_job;
  _Atomic guint next_worker;
} Batch;

/* Returns a GError, or NULL. */
static gpointer
work (gpointer data)
{
  Batch *batch = data;
  guint worker = batch->next_worker++;
  GError *failure = NULL;

  for (guint job; (job = batch->next_job++) < batch->n_jobs;)
    batch->func (job, worker, batch->user_data);

  tl_pages_check (&failure);
  return failure;
}

void
tl_parallel_run (guint n_jobs, TlJobFunc func, gpointer user_data)
{
  guint n_workers = MIN (MIN (g_get_num_processors (), TL_MAX_WORKERS), n_jobs);
  GThread *threads[TL_MAX_WORKERS] = { NULL };
  Batch batch = { n_jobs, func, user_data };

  /* The calling thread works too, so the jobs get done even if no other can start. */
  for (guint i = 1; i < n_workers; i++)
    threads[i] = g_thread_try_new ("tl-worker", work, &batch, NULL);

  for (guint i = 0; i < n_workers; i++)
    {
      GError *failure = i == 0 ? work (&batch) : threads[i] != NULL ? g_thread_join (threads[i]) : NULL;

      if (failure != NULL)
        tl_pages_take_failure (failure);
    }
}
