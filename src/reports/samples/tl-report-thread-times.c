/* How long each thread ran and waited, and which threads ended its sleeps. */

#include <glib/gi18n.h>

#include "model/tl-scheduling.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *name;
  guint64 id;
  gint64 running, off_cpu, runnable, sleeping, blocked;
  guint64 n_switches;
  guint32 thread;
} Times;

typedef struct
{
  const char *name, *waker;
  guint64 id, waker_id, count;
  gint64 slept, longest;
  TlInstance example;
} Wakeups;

#define TOTAL (TL_COLUMN_METRIC | TL_COLUMN_SUMMED)

static const TlColumnSpec time_columns[] = {
  { "name", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Times, name) },
  { "running_ns", N_ ("Running"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Times, running) },
  { "off_cpu_ns", N_ ("Off CPU"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Times, off_cpu) },
  { "runnable_ns", N_ ("Runnable"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Times, runnable) },
  { "sleeping_ns", N_ ("Sleeping"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Times, sleeping) },
  { "blocked_ns", N_ ("Blocked"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Times, blocked) },
  { "switches", N_ ("Switches"), TL_UNIT_COUNT, TOTAL, TL_MEMBER (Times, n_switches) },
  { "id", N_ ("ID"), TL_UNIT_PLAIN, TL_MEMBER (Times, id) },
  { NULL },
};

static const TlColumnSpec waker_columns[] = {
  { "name", N_ ("Thread"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Wakeups, name) },
  { "woken_by", N_ ("Woken By"), TL_UNIT_TEXT, TL_COLUMN_KEY, TL_MEMBER (Wakeups, waker) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TOTAL, TL_MEMBER (Wakeups, count) },
  { "slept_ns", N_ ("Slept"), TL_UNIT_DURATION, TOTAL, TL_MEMBER (Wakeups, slept) },
  { "max_ns", N_ ("Longest"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM,
    TL_MEMBER (Wakeups, longest) },
  { "id", N_ ("ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Wakeups, id) },
  { "waker_id", N_ ("Waker ID"), TL_UNIT_PLAIN, TL_COLUMN_MINOR, TL_MEMBER (Wakeups, waker_id) },
  { NULL },
};

typedef void StateFunc (TlRun *run, guint32 thread, const TlSlice *slice, gint64 time, gpointer data);

static void
visit_states (TlRun *run, StateFunc *visit, gpointer data)
{
  for (guint32 thread = 0; thread < run->snapshot->threads.len; thread++)
    {
      guint32 track = run->snapshot->thread_tracks[thread].states;
      const TlLaneView *lane;
      TlLaneIter iter;

      if (track == TL_NO_TRACK || !run->threads[thread]
          || tl_snapshot_get_track (run->snapshot, track)->n_lanes == 0)
        continue;

      lane = tl_snapshot_get_track (run->snapshot, track)->lanes;
      tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, run->when.range.from));
      for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->start < run->when.range.to
                                 && !tl_run_should_stop (run, iter.ordinal);
           tl_lane_iter_advance (&iter))
        if (tl_when_overlaps (&run->when, slice->start, slice->end))
          visit (run, thread, slice, tl_when_clip (&run->when, slice->start, slice->end), data);
    }
}

static void
add_time (TlRun *run, guint32 thread, const TlSlice *slice, gint64 time, gpointer data)
{
  TlThreadStateKind kind = tl_snapshot_get_thread_state (run->snapshot, slice)->kind;
  Times **latest = data, *times = *latest;

  if (times == NULL || times->thread != thread)
    {
      times = *latest = tl_table_add (run->table, Times);
      *times = (Times){ tl_snapshot_get_thread (run->snapshot, thread)->name,
                        tl_snapshot_get_thread (run->snapshot, thread)->id, .thread = thread };
    }

  times->n_switches += kind == TL_THREAD_RUNNING;
  times->running += kind == TL_THREAD_RUNNING ? time : 0;
  times->off_cpu += kind != TL_THREAD_RUNNING ? time : 0;
  times->runnable += kind == TL_THREAD_RUNNABLE ? time : 0;
  times->sleeping += kind == TL_THREAD_SLEEPING ? time : 0;
  times->blocked += kind == TL_THREAD_BLOCKED ? time : 0;
}

static gboolean
has_state (const TlSnapshot *snapshot, TlThreadStateKind kind)
{
  for (guint32 i = 1; i < snapshot->thread_states.len; i++)
    if (tl_rows_get (snapshot->thread_states, TlThreadState, i)->kind == kind)
      return TRUE;

  return FALSE;
}

static gboolean
has_wakers (const TlSnapshot *snapshot)
{
  for (guint32 i = 1; i < snapshot->thread_states.len; i++)
    if (tl_rows_get (snapshot->thread_states, TlThreadState, i)->waker != TL_ANY_THREAD)
      return TRUE;

  return FALSE;
}

static gboolean
collect_times (TlRun *run, GError **error)
{
  gboolean has_reasons =
      has_state (run->snapshot, TL_THREAD_SLEEPING) || has_state (run->snapshot, TL_THREAD_RUNNABLE);

  visit_states (run, add_time, &(Times *){ NULL });
  if (!has_state (run->snapshot, TL_THREAD_BLOCKED))
    tl_table_omit_column (run->table, "blocked_ns");

  if (!has_reasons)
    {
      tl_table_omit_column (run->table, "runnable_ns");
      tl_table_omit_column (run->table, "sleeping_ns");
    }
  else if (!has_wakers (run->snapshot))
    tl_table_add_remark (
        run->table, "%s",
        _ ("The recording has no wake-ups, so a sleep includes the wait for a processor that follows it."));

  return TRUE;
}

static void
add_wakeup (TlRun *run, guint32 thread, const TlSlice *slice, gint64 time, gpointer rows)
{
  guint32 waker = tl_snapshot_get_thread_state (run->snapshot, slice)->waker;
  Wakeups *wakeups;

  if (waker == TL_ANY_THREAD)
    return;

  wakeups = tl_vector_find_or_add (&run->table->items, rows, (guint64) thread << 32 | waker, NULL);
  wakeups->name = tl_snapshot_get_thread (run->snapshot, thread)->name;
  wakeups->id = tl_snapshot_get_thread (run->snapshot, thread)->id;
  wakeups->waker = tl_snapshot_get_thread (run->snapshot, waker)->name;
  wakeups->waker_id = tl_snapshot_get_thread (run->snapshot, waker)->id;
  wakeups->count++;
  wakeups->slept += time;
  if (time >= wakeups->longest)
    {
      wakeups->longest = time;
      wakeups->example = tl_instance_of (slice, run->snapshot->thread_tracks[thread].states);
    }
}

static gboolean
collect_wakers (TlRun *run, GError **error)
{
  g_auto (TlIdMap) rows = { 0 };

  visit_states (run, add_wakeup, &rows);
  return TRUE;
}

static TlSubject
get_thread (const TlTable *table, gconstpointer item)
{
  return (TlSubject){ TL_SUBJECT_THREAD, ((const Times *) item)->thread };
}

static TlSubject
get_longest_sleep (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot, ((const Wakeups *) item)->example);
}

const TlReport tl_thread_times_report = {
  .name = "thread-times",
  .title = N_ ("Thread Times"),
  .summary = N_ ("How long each thread ran, and how long it was off the CPU"),
  .schema = { time_columns, sizeof (Times), get_thread },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .default_sort = "running_ns",
  .is_noisy = TRUE,
  .data = &tl_thread_states_table,
  .run = collect_times,
};

const TlReport tl_wakers_report = {
  .name = "wakers",
  .title = N_ ("Wakers"),
  .summary = N_ ("How often each thread woke each other thread"),
  .schema = { waker_columns, sizeof (Wakeups), get_longest_sleep },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .default_sort = "slept_ns",
  .data = &tl_thread_states_table,
  .has_data = has_wakers,
  .run = collect_wakers,
};
