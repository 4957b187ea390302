#include "model/tl-critical-path.h"

typedef struct _Visit Visit;
struct _Visit
{
  TlTaskIter others;
  Visit *came_from;
  Visit *heaviest; /* of its neighbours */
  gint64 weight;   /* of the heaviest chain that starts with this task; valid once it is done */
  gboolean is_done;
};

/* Neighbours are met in reverse, so among equal ones the first recorded wins. */
static void
offer (Visit *visit, Visit *neighbour)
{
  if (visit->heaviest == NULL || neighbour->weight >= visit->heaviest->weight)
    visit->heaviest = neighbour;
}

/* Searches depth first without recursion, since a chain can be millions of tasks long. It appends the chain
 * without @task itself. */
static void
append_chain (TlCriticalPath *self, TlTaskIter start, guint64 max_steps, GCancellable *cancellable)
{
  g_auto (TlVector) visits = TL_VECTOR_INIT (Visit);
  g_auto (TlIdMap) by_task = { 0 };
  Visit *first = tl_vector_find_or_add (&visits, &by_task, start.task, NULL);
  gboolean has_stopped = FALSE;
  guint64 n_steps = 0;

  first->others = start;
  for (Visit *visit = first; visit != NULL;)
    {
      gboolean is_new;
      guint32 task;
      Visit *next;

      if (has_stopped || !tl_task_iter_next (&visit->others, &task))
        {
          gint64 run_time = tl_task_get_run_time (tl_snapshot_get_task (start.snapshot, visit->others.task));

          visit->weight =
              MIN (run_time + (visit->heaviest != NULL ? visit->heaviest->weight : 0), G_MAXINT64 / 4);
          visit->is_done = TRUE;
          if (visit->came_from != NULL)
            offer (visit->came_from, visit);
          visit = visit->came_from;
          continue;
        }

      has_stopped =
          ++n_steps == max_steps || (n_steps % 65536 == 0 && g_cancellable_is_cancelled (cancellable));
      next = tl_vector_find_or_add (&visits, &by_task, task, &is_new);
      if (is_new)
        {
          *next = (Visit){ tl_task_iter_begin (start.snapshot, task, start.relation), visit };
          visit = next;
        }
      else if (next->is_done)
        offer (visit, next);
      else
        self->has_cycle = TRUE;
    }

  for (const Visit *visit = first->heaviest; visit != NULL; visit = visit->heaviest)
    g_array_append_val (self->tasks, visit->others.task);
  self->run_time += first->heaviest != NULL ? first->heaviest->weight : 0;
  self->is_cut |= has_stopped;
}

TlCriticalPath
tl_critical_path_find (const TlSnapshot *snapshot, guint32 task, guint64 max_steps, GCancellable *cancellable)
{
  TlCriticalPath self = { g_array_new (FALSE, FALSE, sizeof (guint32)),
                          .run_time = tl_task_get_run_time (tl_snapshot_get_task (snapshot, task)) };

  append_chain (&self, tl_task_iter_begin (snapshot, task, TL_TASK_PREREQUISITES), max_steps, cancellable);
  self.position = self.tasks->len;
  for (guint i = 0; i < self.position / 2; i++)
    {
      guint32 *early = &g_array_index (self.tasks, guint32, i),
              *late = &g_array_index (self.tasks, guint32, self.position - 1 - i);
      guint32 displaced = *early;

      *early = *late;
      *late = displaced;
    }

  g_array_append_val (self.tasks, task);

  /* Round a cycle, the subsequents would be the prerequisites again. */
  if (!self.has_cycle)
    append_chain (&self, tl_task_iter_begin (snapshot, task, TL_TASK_SUBSEQUENTS), max_steps, cancellable);
  return self;
}

void
tl_critical_path_clear (TlCriticalPath *self)
{
  g_clear_pointer (&self->tasks, g_array_unref);
}
