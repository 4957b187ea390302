/* Samples and context switches, which the model takes only in time order. */

#include "config.h"

#include "readers/intervals/tl-intervals-private.h"

#include "base/system/tl-pages.h"

typedef struct
{
  TlStage running;
  guint32 last_switch; /* its position in time order */
} Cpu;

void
tl_intervals_add_sample (TlIntervals *self, TlStage thread, guint32 event, TlText command,
                         const TlSample *sample)
{
  g_assert (sample->recorded != 0);

  if (thread != 0 && tl_intervals_reach (self, sample->time, sample->time))
    *tl_vector_add (&self->samples, TlStagedSample) = (TlStagedSample){
      .time = sample->time,
      .weight = sample->weight,
      .pc = sample->pc,
      .context = { command, tl_intervals_get_state (self, thread)->thread, event },
      .stack = sample->recorded,
      .scope = self->scope,
    };
}

void
tl_intervals_build_samples (TlIntervals *self)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&self->samples);

  for (guint32 i = 0; i < self->samples.len; i++)
    {
      TlStagedSample *staged = tl_vector_at (&self->samples, order[i].row);
      TlSample *sample;

      if (staged->context.command == 0)
        staged->context.command =
            tl_trace_add_text (self->trace, tl_trace_edit_thread (self->trace, staged->context.thread)->name);

      sample = tl_trace_add_sample (self->trace, &staged->context, staged->time, staged->weight);
      sample->pc = staged->pc;
      sample->recorded = staged->stack;
    }

  tl_vector_clear (&self->samples);
}

void
tl_intervals_add_switch (TlIntervals *self, TlStagedSwitch event)
{
  g_assert (event.cpu < TL_MAX_CPUS);

  event.scope = self->scope;
  if (tl_intervals_reach (self, event.time, event.time))
    *tl_vector_add (&self->switches, TlStagedSwitch) = event;
}

static guint32
get_thread (const TlIntervals *self, TlStage stage)
{
  return stage != 0 ? tl_intervals_get_state (self, stage)->thread : TL_ANY_THREAD;
}

/* A processor's last switch starts no run, since nothing says for how long the processor was traced after it.
 */
void
tl_intervals_build_schedule (TlIntervals *self)
{
  tl_autopages TlSortItem *order = tl_intervals_order_by_time (&self->switches);
  g_autofree Cpu *cpus = g_new0 (Cpu, TL_MAX_CPUS);
  TlScheduler scheduler;

  for (guint32 i = 0; i < self->switches.len; i++)
    {
      const TlStagedSwitch *event = tl_vector_at (&self->switches, order[i].row);

      if (!event->is_wake_up)
        cpus[event->cpu].last_switch = i;
    }

  tl_scheduler_init (&scheduler, self->trace);
  for (guint32 i = 0; i < self->switches.len; i++)
    {
      const TlStagedSwitch *event = tl_vector_at (&self->switches, order[i].row);
      Cpu *cpu = &cpus[event->cpu];
      guint32 from = get_thread (self, event->from != TL_RUNNING_STAGE ? event->from : cpu->running);
      guint32 to = get_thread (self, event->to);

      if (event->is_wake_up)
        {
          if (to != TL_ANY_THREAD)
            tl_scheduler_wake (&scheduler, event->time, to, from);
          continue;
        }

      if (from != TL_ANY_THREAD)
        tl_scheduler_stop (&scheduler, event->time, from, event->state);
      if (to != TL_ANY_THREAD && i == cpu->last_switch)
        tl_scheduler_stop (&scheduler, event->time, to, TL_THREAD_GONE);
      else if (to != TL_ANY_THREAD)
        tl_scheduler_run (&scheduler, event->time, to, event->cpu);
      cpu->running = event->to;
    }

  tl_scheduler_finish (&scheduler);
  tl_scheduler_clear (&scheduler);
  tl_vector_clear (&self->switches);
}
