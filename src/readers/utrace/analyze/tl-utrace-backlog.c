#include "readers/utrace/analyze/tl-utrace-backlog.h"

#define ROUND_SIZE (2 << 20)

/* Less is done sooner than another core wakes up. */
#define SMALLEST_SHARED_ROUND (32 << 10)

#define NO_STEP G_MAXUINT32

typedef enum
{
  STEP_BATCH,
  STEP_ENTER,
  STEP_LEAVE
} StepKind;

/* A batch's bytes follow its step. */
typedef struct
{
  StepKind kind;
  guint32 next;     /* the offset of the same thread's next step */
  guint64 position; /* in the file */
  union
  {
    struct
    {
      guint version;
      guint32 size;
    };
    struct
    {
      TlTime time;
      TlUtraceTimer timer;
    };
  };
} Step;

typedef struct
{
  TlUtraceScopes *scopes;
  guint32 first;
  guint32 last;
  gsize size;
  TlUtraceBatch batch; /* what is left of the first step, if a job stopped in it */
} Queue;

typedef struct
{
  GByteArray *steps;
  GArray *queues;
} Round;

struct _TlUtraceBacklog
{
  TlUtraceTimers *timers;
  Round running;
  TlParallelJobs *jobs;
  Round filling;
  TlIdMap queues_by_scopes; /* those of `filling`, counted from 1 */
};

static Round
round_make (void)
{
  return (Round){ g_byte_array_new (), g_array_new (FALSE, FALSE, sizeof (Queue)) };
}

static void
round_clear (Round *round)
{
  g_byte_array_unref (round->steps);
  g_array_unref (round->queues);
}

static Step *
round_get_step (const Round *round, guint32 offset)
{
  return (Step *) (round->steps->data + offset);
}

TlUtraceBacklog *
tl_utrace_backlog_new (TlUtraceTimers *timers)
{
  TlUtraceBacklog *self = g_new (TlUtraceBacklog, 1);

  *self = (TlUtraceBacklog){ timers, .running = round_make (), .filling = round_make () };
  return self;
}

void
tl_utrace_backlog_free (TlUtraceBacklog *self)
{
  g_clear_pointer (&self->jobs, tl_parallel_finish);
  round_clear (&self->running);
  round_clear (&self->filling);
  tl_id_map_clear (&self->queues_by_scopes);
  g_free (self);
}

static void
take_steps (const Round *round, Queue *queue, TlUtraceTimers *timers, gboolean is_loader)
{
  for (const Step *step; queue->first != NO_STEP; queue->first = step->next)
    {
      step = round_get_step (round, queue->first);
      queue->scopes->diagnostics.position = step->position;

      if (step->kind == STEP_ENTER)
        tl_utrace_scopes_enter_marker (queue->scopes, step->time, step->timer);
      else if (step->kind == STEP_LEAVE)
        tl_utrace_scopes_leave_marker (queue->scopes, step->time);
      else
        {
          if (!tl_cursor_more (&queue->batch.unread))
            queue->batch = (TlUtraceBatch){ tl_cursor (step + 1, step->size), step->version };
          if (!tl_utrace_batch_read (&queue->batch, timers, queue->scopes, is_loader))
            return;
        }
    }
}

static void
run_job (guint job, guint worker, gpointer data)
{
  TlUtraceBacklog *self = data;
  /* The originals share cache lines with what other cores write. */
  Round round = self->running;
  Queue queue = g_array_index (round.queues, Queue, job);

  tl_track_lend (queue.scopes->track, worker);
  take_steps (&round, &queue, self->timers, FALSE);
  g_array_index (round.queues, Queue, job) = queue;
}

void
tl_utrace_backlog_finish_round (TlUtraceBacklog *self)
{
  g_clear_pointer (&self->jobs, tl_parallel_finish);
  for (guint i = 0; i < self->running.queues->len; i++)
    {
      Queue *queue = &g_array_index (self->running.queues, Queue, i);

      take_steps (&self->running, queue, self->timers, TRUE);
      g_assert (queue->first == NO_STEP);
      tl_utrace_scopes_update_trace (queue->scopes);
    }
  g_array_set_size (self->running.queues, 0);
  g_byte_array_set_size (self->running.steps, 0);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return TL_COMPARE (((const Queue *) b)->size, ((const Queue *) a)->size);
}

static void
start_round (TlUtraceBacklog *self)
{
  Round filled = self->filling;

  tl_utrace_backlog_finish_round (self);
  self->filling = self->running;
  self->running = filled;
  tl_id_map_clear (&self->queues_by_scopes);

  /* With the longest first, the cores end together. */
  g_array_sort (filled.queues, compare_sizes);
  if (filled.steps->len >= SMALLEST_SHARED_ROUND)
    self->jobs = tl_parallel_start (filled.queues->len, run_job, self);
}

void
tl_utrace_backlog_finish (TlUtraceBacklog *self)
{
  start_round (self);
  tl_utrace_backlog_finish_round (self);
}

static void
add_step (TlUtraceBacklog *self, TlUtraceScopes *scopes, Step step, TlCursor bytes)
{
  Round *round = &self->filling;
  guint32 offset = round->steps->len, number = tl_id_map_lookup (&self->queues_by_scopes, (guintptr) scopes);
  gsize size = sizeof step + (tl_cursor_left (&bytes) + 7) / 8 * 8;
  Queue *queue;

  step.next = NO_STEP;
  step.position = self->timers->session->trace->diagnostics.position;
  g_byte_array_set_size (round->steps, offset + size);
  *round_get_step (round, offset) = step;
  if (tl_cursor_more (&bytes))
    memcpy (round_get_step (round, offset) + 1, bytes.at, tl_cursor_left (&bytes));

  if (number == 0)
    {
      number = g_array_append_vals (round->queues, &(Queue){ scopes, offset }, 1)->len;
      tl_id_map_insert (&self->queues_by_scopes, (guintptr) scopes, number);
    }
  queue = &g_array_index (round->queues, Queue, number - 1);
  if (queue->size > 0)
    round_get_step (round, queue->last)->next = offset;
  queue->last = offset;
  queue->size += size;

  if (round->steps->len >= ROUND_SIZE)
    start_round (self);
}

void
tl_utrace_backlog_add_batch (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlUtraceBatch batch)
{
  add_step (self, scopes,
            (Step){ STEP_BATCH, .version = batch.version, .size = tl_cursor_left (&batch.unread) },
            batch.unread);
}

void
tl_utrace_backlog_enter_marker (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlTime time,
                                TlUtraceTimer timer)
{
  add_step (self, scopes, (Step){ STEP_ENTER, .time = time, .timer = timer }, tl_cursor (NULL, 0));
}

void
tl_utrace_backlog_leave_marker (TlUtraceBacklog *self, TlUtraceScopes *scopes, TlTime time)
{
  add_step (self, scopes, (Step){ STEP_LEAVE, .time = time }, tl_cursor (NULL, 0));
}
