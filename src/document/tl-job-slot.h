/* Room for one background job, for an owner whose input keeps changing. The owner starts a job only while the
 * slot is free, and looks at its input again when the job ends. So the latest input wins, and jobs never pile
 * up. A slot starts as all zeros. */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

typedef struct
{
  GCancellable *running;
  gint64 started;
  gint64 ended;
} TlJobSlot;

static inline gboolean
tl_job_slot_is_busy (const TlJobSlot *self)
{
  return self->running != NULL;
}

/* Returns the cancellable for the job. */
static inline GCancellable *
tl_job_slot_begin (TlJobSlot *self)
{
  g_assert (!tl_job_slot_is_busy (self));
  self->started = g_get_monotonic_time ();
  return self->running = g_cancellable_new ();
}

/* The job's callback calls this, even after cancelling. */
static inline void
tl_job_slot_end (TlJobSlot *self)
{
  g_assert (tl_job_slot_is_busy (self));
  self->ended = g_get_monotonic_time ();
  g_clear_object (&self->running);
}

static inline void
tl_job_slot_cancel (TlJobSlot *self)
{
  g_cancellable_cancel (self->running);
}

/* When to start again, so that the slot is free for @factor times as long as the last job took. */
static inline gint64
tl_job_slot_get_next_start (const TlJobSlot *self, guint factor)
{
  return self->ended + (self->ended - self->started) * factor;
}

G_END_DECLS
