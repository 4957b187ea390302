#include "readers/utrace/analyze/tl-utrace-batch.h"

#include <glib/gi18n.h>

static const TlAnomaly bad_batch = { "damaged-cpu-batch", TL_SEVERITY_DAMAGE,
                                     N_ ("A batch of CPU scopes ends in the middle of a record") };

typedef struct
{
  guint64 cycles;
  gboolean is_begin;
  gboolean is_coroutine;
  gboolean has_metadata;
  guint64 id;
  guint64 depth;
} Record;

static inline guint
count_flags (guint version)
{
  return version == 1 ? 1 : 2;
}

guint64
tl_utrace_batch_peek_cycle (TlUtraceBatch self)
{
  return tl_cursor_leb (&self.unread) >> count_flags (self.version);
}

static inline Record
parse_record (TlCursor *data, guint version)
{
  guint64 head = tl_cursor_leb (data);
  Record record = { head >> count_flags (version), (head & 1) != 0, version > 1 && (head & 2) };

  record.id = record.is_begin ? tl_cursor_leb (data) : 0;
  if (record.is_coroutine)
    record.depth = tl_cursor_leb (data);
  else if (version == 3)
    {
      record.has_metadata = (record.id & 1) != 0;
      record.id >>= 1;
    }
  return record;
}

/* The timer of a record that begins something. Only the loader gets one that is new. */
static inline TlUtraceTimer
find_timer (TlUtraceTimers *timers, const Record *record, gboolean is_loader)
{
  TlUtraceTimer timer = { TL_UTRACE_NO_LABEL };

  if (G_LIKELY (!record->is_coroutine))
    timer = record->has_metadata ? tl_utrace_timers_find_metadata (timers, record->id)
                                 : (TlUtraceTimer){ tl_utrace_timers_find_spec (timers, record->id) };
  if (G_LIKELY (timer.label != TL_UTRACE_NO_LABEL) || !is_loader)
    return timer;

  if (record->is_coroutine)
    return (TlUtraceTimer){ tl_utrace_timers_get_by_name (timers, "Coroutine"),
                            tl_trace_add_arguments (
                                timers->session->trace,
                                &(TlField){ "Id", TL_VALUE_UNSIGNED, .natural = record->id }, 1) };
  return record->has_metadata ? tl_utrace_timers_get_by_metadata (timers, record->id)
                              : (TlUtraceTimer){ tl_utrace_timers_get_by_spec (timers, record->id) };
}

/* A resume reopens the scopes that were open when the coroutine was suspended, but does not name them. */
static inline void
apply_record (const Record *record, TlUtraceTimers *timers, TlUtraceScopes *scopes, TlTime time,
              TlUtraceTimer timer)
{
  if (!record->is_begin)
    tl_utrace_scopes_end (scopes, time);
  else if (G_UNLIKELY (timer.arguments != 0))
    tl_utrace_scopes_merge_begin (scopes, time, timer);
  else
    tl_utrace_scopes_begin (scopes, time, timer.label);

  for (guint i = 0; i < MIN (record->depth, TL_MAX_DEPTH); i++)
    if (record->is_begin)
      tl_utrace_scopes_begin (scopes, time, tl_utrace_timers_get_by_name (timers, "<unknown>"));
    else
      tl_utrace_scopes_end (scopes, time);
}

/* Writers give a whole cycle count at the start of a batch and differences after it, but not all restart
 * each batch, so the size of the value decides. */
static inline guint64
advance_cycle (const TlUtraceSession *session, TlUtraceScopes *scopes, guint64 last, guint64 value)
{
  guint64 cycle = value < last ? value + last : value;

  if (G_LIKELY (cycle - session->start_cycle <= session->max_cycles))
    return cycle;
  if (cycle < session->start_cycle && cycle <= session->max_cycles)
    return cycle + session->start_cycle;

  tl_track_report (scopes->track, &tl_utrace_bad_time);
  return MAX (last, session->start_cycle);
}

/* Takes records for as long as each is a plain begin or end, which nearly all are. This is where a load
 * spends its time, so all of its state is in locals that no store to a lane can alias. */
G_ALWAYS_INLINE static inline void
read_plain_records (const TlUtraceTimers *timers, TlUtraceScopes *scopes, TlCursor *data, guint version,
                    guint64 *last_cycle, TlTime *last_time)
{
  const TlUtraceSession *session = timers->session;
  const guint64 ns_per_cycle = session->ns_per_cycle;
  const TlTime limit =
      MIN (scopes->next_marker_time, session->origin + (gint64) (session->max_cycles * ns_per_cycle));
  TlTrackStack stack = tl_track_stack_take (scopes->track);
  guint64 n_cycles = 0;
  TlCursor rest = *data;
  TlTime time = *last_time;

  if (ns_per_cycle == 0 || scopes->hidden->len > 0 || *last_cycle <= G_MAXUINT32
      || time != tl_utrace_session_convert (session, *last_cycle))
    return;

  for (TlCursor next = rest;; rest = next)
    {
      guint64 head = tl_cursor_leb (&next);
      guint64 step = head >> count_flags (version);
      TlTime now = time + (gint64) ((guint32) step * ns_per_cycle);

      if (G_UNLIKELY (next.failed || step > G_MAXUINT32 || now >= limit || (version > 1 && (head & 2))))
        break;

      if (head & 1)
        {
          guint64 id = tl_cursor_leb (&next);
          guint32 label = tl_utrace_timers_find_spec (timers, version == 3 ? id >> 1 : id);

          if (G_UNLIKELY (next.failed || stack.depth == stack.n_lanes || (version == 3 && (id & 1))
                          || label == TL_UTRACE_NO_LABEL))
            break;
          tl_track_stack_push (&stack, now, label);
        }
      else
        {
          if (G_UNLIKELY (stack.depth == 0 || stack.lanes[stack.depth - 1]->open_tag != TL_UTRACE_FROM_BATCH))
            break;
          tl_track_stack_pop (&stack, now);
        }
      n_cycles += step;
      time = now;
    }

  tl_track_stack_put_back (&stack, scopes->track);
  *last_cycle += n_cycles;
  *last_time = time;
  *data = rest;
}

/* Always inlined, so that each version gets a loop of its own. */
G_ALWAYS_INLINE static inline void
read_records (TlCursor *data, guint version, TlUtraceTimers *timers, TlUtraceScopes *scopes,
              gboolean is_loader)
{
  guint64 cycle = scopes->cycle;
  TlTime time = scopes->time;

  while (tl_cursor_more (data))
    {
      TlCursor rest = *data;
      Record record = parse_record (&rest, version);
      TlUtraceTimer timer =
          record.is_begin && !rest.failed ? find_timer (timers, &record, is_loader) : (TlUtraceTimer){ 0 };

      if (G_UNLIKELY (timer.label == TL_UTRACE_NO_LABEL || (scopes->gaps.open != NULL && !is_loader)))
        break;
      *data = rest;
      if (G_UNLIKELY (rest.failed))
        {
          tl_track_report (scopes->track, &bad_batch);
          break;
        }

      cycle = advance_cycle (timers->session, scopes, cycle, record.cycles);
      time = MAX (time, tl_utrace_session_convert (timers->session, cycle));
      if (G_UNLIKELY (scopes->first_time == TL_TIME_MIN))
        scopes->first_time = time;
      if (G_UNLIKELY (scopes->gaps.open != NULL))
        tl_gaps_close (&scopes->gaps, time);

      apply_record (&record, timers, scopes, time, timer);
      read_plain_records (timers, scopes, data, version, &cycle, &time);
    }

  scopes->cycle = cycle;
  scopes->time = time;
}

gboolean
tl_utrace_batch_read (TlUtraceBatch *self, TlUtraceTimers *timers, TlUtraceScopes *scopes, gboolean is_loader)
{
  guint64 first = tl_utrace_batch_peek_cycle (*self);

  /* A whole count that is slightly behind is a clock that stepped back, not an enormous difference. */
  if (!self->has_begun && first >= timers->session->start_cycle && first < scopes->cycle
      && scopes->cycle - first < first / 1024)
    scopes->cycle = first;
  self->has_begun = TRUE;

  if (self->version == 1)
    read_records (&self->unread, 1, timers, scopes, is_loader);
  else if (self->version == 2)
    read_records (&self->unread, 2, timers, scopes, is_loader);
  else
    read_records (&self->unread, 3, timers, scopes, is_loader);
  return !tl_cursor_more (&self->unread);
}
