#include "readers/perf/tl-perf-queue.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"

/* Of a record that is no sample, only the time, the ids, the CPU and the `chain`, its body, are used. */
typedef struct
{
  guint32 type;
  guint16 misc;
  gboolean is_done;
  TlPerfSample sample;
} Record;

void
tl_perf_queue_init (TlPerfQueue *self, TlPerfSystem *system)
{
  *self = (TlPerfQueue){ system, { TL_VECTOR_INIT (Record), TL_VECTOR_INIT (Record) } };
}

void
tl_perf_queue_clear (TlPerfQueue *self)
{
  for (guint i = 0; i < 2; i++)
    {
      tl_vector_clear (&self->records[i]);
      tl_arena_clear (&self->bodies[i]);
    }
}

static void
keep (TlArena *arena, TlCursor *bytes)
{
  *bytes = tl_cursor_more (bytes)
               ? tl_cursor (tl_arena_copy (arena, bytes->at, tl_cursor_left (bytes)), tl_cursor_left (bytes))
               : tl_cursor (NULL, 0);
}

static void
add (TlPerfQueue *self, guint32 type, guint16 misc, const TlPerfSample *sample)
{
  Record *record = tl_vector_append (&self->records[self->current]);

  *record = (Record){ type, misc, FALSE, *sample };
  keep (&self->bodies[self->current], &record->sample.counts);
  keep (&self->bodies[self->current], &record->sample.chain);
  keep (&self->bodies[self->current], &record->sample.calls);
  keep (&self->bodies[self->current], &record->sample.raw);
  keep (&self->bodies[self->current], &record->sample.registers);
  keep (&self->system->trace->arena, &record->sample.stack);
  self->latest = MAX (self->latest, sample->time);
}

void
tl_perf_queue_add (TlPerfQueue *self, guint32 type, guint16 misc, TlCursor body)
{
  TlPerfSample trailer = tl_perf_events_read_trailer (self->system->events, body);

  trailer.chain = body;
  add (self, type, misc, &trailer);
}

void
tl_perf_queue_add_sample (TlPerfQueue *self, guint16 misc, const TlPerfSample *sample)
{
  add (self, PERF_RECORD_SAMPLE, misc, sample);
}

static Record *
get_record (TlPerfQueue *self, guint32 position)
{
  const TlVector *older = &self->records[!self->current];

  return position < older->len ? tl_vector_at (older, position)
                               : tl_vector_at (&self->records[self->current], position - older->len);
}

void
tl_perf_queue_end_round (TlPerfQueue *self)
{
  guint32 n_records = self->records[0].len + self->records[1].len, n_due = 0;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, n_records);

  for (guint32 i = 0; i < n_records; i++)
    if (!get_record (self, i)->is_done && get_record (self, i)->sample.time <= self->due)
      order[n_due++] = (TlSortItem){ get_record (self, i)->sample.time, i };
  tl_sort (order, n_due);
  for (guint32 i = 0; i < n_due; i++)
    {
      Record *record = get_record (self, order[i].row);

      record->is_done = TRUE;
      if (record->type == PERF_RECORD_SAMPLE)
        tl_perf_system_add_sample (self->system, record->misc, &record->sample);
      else if (!tl_perf_system_apply (self->system, record->type, record->misc, &record->sample))
        tl_trace_report (self->system->trace, &tl_perf_bad_record);
    }

  self->due = self->latest;
  self->current = !self->current;
  tl_vector_clear (&self->records[self->current]);
  tl_arena_clear (&self->bodies[self->current]);
}
