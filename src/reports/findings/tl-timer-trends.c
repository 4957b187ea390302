/* Timers whose time per frame grows steadily, or spikes at regular intervals. Both go by self time, which
 * names the timer that does the work and not all those around it. */

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-units.h"
#include "model/tl-frames.h"
#include "model/tl-waits.h"
#include "query/tl-distribution.h"
#include "query/tl-phases.h"
#include "reports/calls/tl-callstack.h"
#include "reports/findings/tl-findings.h"
#include "reports/frames/tl-frame-times.h"

#include <glib/gi18n.h>

#define FEWEST_FRAMES 40
#define MOST_CANDIDATES 48

/* Beyond these, only some frames are measured: evenly spread ones, and the longest. */
#define MOST_SLICES 10000000
#define MOST_FRAMES 20000

/* Growth is judged by the medians of this many parts of the run. From the first part to the last, the time
 * must rise by a factor and by a share of the median frame, and no one step may be most of the rise. */
#define N_PARTS 8
#define GROWTH_FACTOR 1.5
#define GROWTH_SHARE 0.05
#define LARGEST_STEP 0.5
#define LARGEST_FALL 0.1

/* A spike is this many times the timer's median, and longer by a share of the median frame. */
#define SPIKE_FACTOR 3
#define SPIKE_SHARE 0.15
#define FEWEST_SPIKES 5
#define SHORTEST_PERIOD 3

/* This share of the intervals between spikes must be within a tolerance of their median. */
#define REGULAR_SHARE 0.75
#define TOLERANCE 0.08

typedef struct
{
  TlRun *run;
  GArray *frames;   /* those measured */
  guint32 n_frames; /* all of play */
  gint64 usual_frame;
  TlTimerSet timers;
  gint64 *weights;      /* by timer: its self time in the frames in which that matters */
  TlFrameTime **series; /* by timer, and NULL except for the candidates */
} Study;

static const TlChosenFrame *
get_frame (const Study *self, guint32 position)
{
  return &g_array_index (self->frames, TlChosenFrame, position);
}

static gint64
get_median (const TlDistribution *values)
{
  gint64 median;

  tl_distribution_get_percentiles (values, (guint[]){ 50 }, &median, 1);
  return median;
}

/* Of the self time, or else of the count. */
static gint64
get_median_of (const TlFrameTime *series, guint32 first, guint32 end, gboolean of_count)
{
  g_auto (TlDistribution) values = { 0 };

  for (guint32 i = first; i < end; i++)
    tl_distribution_add (&values, of_count ? (gint64) series[i].count : MAX (series[i].self, 0), NULL);

  return get_median (&values);
}

static void
add_finding (Study *self, TlFindingKind kind, guint32 timer, TlFinding finding, char *sentence)
{
  g_autofree char *detail = sentence;
  const TlLabel *label = self->timers.labels[timer];
  g_autofree char *location = tl_dup_location (label->file, label->line);

  finding.kind = tl_finding_kinds[kind];
  finding.subject = label->name;
  finding.detail = tl_pool_intern (&self->run->table->strings, detail);
  finding.location = tl_pool_intern (&self->run->table->strings, location);
  *tl_table_add (self->run->table, TlFinding) = finding;
}

static gboolean
rises_steadily (const gint64 *medians, gint64 usual_frame)
{
  double rise = (double) (medians[N_PARTS - 1] - medians[0]);
  guint n_falls = 0;

  for (guint i = 1; i < N_PARTS; i++)
    {
      double step = (double) (medians[i] - medians[i - 1]);

      if (step > LARGEST_STEP * rise || -step > LARGEST_FALL * rise)
        return FALSE;
      n_falls += step <= 0;
    }

  return n_falls <= 2 && rise >= GROWTH_SHARE * (double) usual_frame
         && (double) medians[N_PARTS - 1] >= GROWTH_FACTOR * (double) medians[0];
}

static gboolean
find_growth (Study *self, guint32 timer)
{
  const TlFrameTime *series = self->series[timer];
  guint32 length = self->frames->len, part = length / N_PARTS, last = length - 1;
  TlFinding finding = { .count = self->n_frames };
  g_autofree char *first_time = NULL, *last_time = NULL, *calls = NULL;
  gint64 medians[N_PARTS], first_count, last_count;

  for (guint64 i = 0; i < N_PARTS; i++)
    medians[i] = get_median_of (series, i * length / N_PARTS, (i + 1) * length / N_PARTS, FALSE);
  if (!rises_steadily (medians, self->usual_frame))
    return FALSE;

  for (guint i = 0; i < N_PARTS; i++)
    finding.cost += (medians[i] - medians[0]) * self->n_frames / N_PARTS;

  while (series[last].count == 0)
    last--;
  finding.evidence = series[last].longest;

  first_time = tl_format_duration (medians[0]);
  last_time = tl_format_duration (medians[N_PARTS - 1]);
  first_count = get_median_of (series, 0, part, TRUE);
  last_count = get_median_of (series, length - part, length, TRUE);
  calls = (double) last_count >= GROWTH_FACTOR * (double) first_count
              ? g_strdup_printf (_ ("Its calls per frame rise from %u to %u."), (guint) first_count,
                                 (guint) last_count)
              : g_strdup (_ (
                  "It is called about as often, so each call does more. Look for something that piles up."));

  add_finding (
      self, TL_FINDING_STEADY_GROWTH, timer, finding,
      g_strdup_printf (_ ("Grows steadily, from %s per frame around frame %u to %s around frame %u. %s"),
                       first_time, get_frame (self, part / 2)->index, last_time,
                       get_frame (self, length - 1 - part / 2)->index, calls));
  return TRUE;
}

/* Returns how many intervals are near their median. */
static guint
count_regular (const TlDistribution *intervals, gint64 *period)
{
  guint count = 0;

  *period = get_median (intervals);
  for (guint64 i = 0; i < intervals->count; i++)
    count += (double) ABS (intervals->values[i] - *period) <= TOLERANCE * (double) *period;

  return count;
}

static gboolean
runs_on_frame_thread (Study *self, TlInstance slice)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  return tl_snapshot_get_track (snapshot, slice.track)->thread
         == tl_rows_get (snapshot->frames[tl_snapshot_get_main_frame_kind (snapshot)], TlFrame, 0)->thread;
}

/* Spikes in consecutive frames are one. The period may be in frames or in time. */
static void
find_spikes (Study *self, guint32 timer)
{
  const TlFrameTime *series = self->series[timer];
  gint64 usual = get_median_of (series, 0, self->frames->len, FALSE), highest = 0, in_frames, in_time;
  gint64 least = MAX (SPIKE_FACTOR * usual, usual + (gint64) (SPIKE_SHARE * (double) self->usual_frame));
  g_auto (TlDistribution) frame_gaps = { 0 }, time_gaps = { 0 }, heights = { 0 }, frame_times = { 0 };
  g_autofree char *period = NULL, *height = NULL, *usual_text = NULL, *rest = NULL;
  const TlChosenFrame *previous = NULL;
  TlFinding finding = { 0 };
  gboolean is_on_frame_thread;
  guint64 n_on_frame_thread = 0;
  guint n_regular;

  for (guint32 i = 0; i < self->frames->len; i++)
    {
      const TlChosenFrame *frame = get_frame (self, i);

      if (series[i].self <= least)
        continue;

      finding.cost += series[i].self - usual;
      tl_distribution_add (&heights, series[i].self, NULL);
      n_on_frame_thread += runs_on_frame_thread (self, series[i].longest);
      tl_distribution_add (&frame_times, frame->span.to - frame->span.from, NULL);
      if (series[i].self > highest)
        {
          highest = series[i].self;
          finding.evidence = series[i].longest;
        }
      if (i > 0 && series[i - 1].self > least && frame[-1].index + 1 == frame->index)
        continue;

      if (previous != NULL)
        {
          tl_distribution_add (&frame_gaps, frame->index - previous->index, NULL);
          tl_distribution_add (&time_gaps, frame->span.from - previous->span.from, NULL);
        }
      previous = frame;
      finding.count++;
    }
  if (finding.count < FEWEST_SPIKES)
    return;

  n_regular = count_regular (&frame_gaps, &in_frames);
  n_regular = MAX (n_regular, count_regular (&time_gaps, &in_time));
  in_time = get_median (&time_gaps);
  if (n_regular < REGULAR_SHARE * (double) frame_gaps.count || in_frames < SHORTEST_PERIOD)
    return;

  /* Work on another thread that comes in bursts is no fault, unless the frames wait for it. */
  is_on_frame_thread = 2 * n_on_frame_thread > heights.count;
  if (!is_on_frame_thread
      && 2 * (get_median (&frame_times) - self->usual_frame) < get_median (&heights) - usual)
    return;

  period = tl_format_duration (in_time);
  height = tl_format_duration (get_median (&heights));
  usual_text = tl_format_duration (usual);
  rest = usual > 0 ? g_strdup_printf (_ ("In other frames it takes %s."), usual_text)
                   : g_strdup (is_on_frame_thread
                                   ? _ ("Spread its work over more frames, or move it to another thread.")
                                   : _ ("Those frames are longer, so they seem to wait for it."));
  add_finding (self, TL_FINDING_PERIODIC_SPIKES, timer, finding,
               /* Translators: a duration, a number of frames, their duration, a count, and a sentence. */
               g_strdup_printf (_ ("Spikes to %s about every %u frames (%s), %u times in all. %s"), height,
                                (guint) in_frames, period, (guint) finding.count, rest));
}

/* Keeps the frames of play, or as many of them as can be afforded. */
static void
choose_frames (Study *self, const TlPhases *phases)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  guint32 stride = MAX (snapshot->n_slices / MOST_SLICES, self->frames->len / MOST_FRAMES) + 1, n_kept = 0;
  guint32 n_longest = phases->n_ranked / stride / 2;
  gint64 long_frame = n_longest > 0 ? (gint64) phases->ranking[phases->n_ranked - n_longest].key : G_MAXINT64;

  for (guint32 i = 0; i < self->frames->len; i++)
    {
      TlChosenFrame frame = *get_frame (self, i);
      gint64 duration = frame.span.to - frame.span.from;

      if (tl_phases_get (phases, frame.index) == TL_PHASE_PLAY
          && (self->n_frames++ % stride == 0
              || (duration > long_frame && (double) duration > (1 + SPIKE_SHARE) * (double) phases->median)))
        g_array_index (self->frames, TlChosenFrame, n_kept++) = frame;
    }

  g_array_set_size (self->frames, n_kept);
  if (stride > 1 && n_kept >= FEWEST_FRAMES)
    tl_table_add_remark (self->run->table, _ ("Trends of timers are judged on %u of the %u frames."), n_kept,
                         self->n_frames);
}

static void
note_weight (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer data)
{
  Study *self = data;

  if ((double) time->self >= GROWTH_SHARE * (double) self->usual_frame)
    self->weights[timer] += time->self;
}

static void
note_time (guint32 timer, guint32 frame, const TlFrameTime *time, gpointer data)
{
  ((Study *) data)->series[timer][frame] = *time;
}

/* The timers that take the most time in frames in which they matter at all. A wait only follows other work.
 */
static guint8 *
choose_candidates (Study *self)
{
  guint8 *wanted = tl_pages_new (guint8, self->timers.n_timers);
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, self->timers.n_timers);
  guint32 count = 0;

  tl_run_measure_frames (self->run, self->frames, &self->timers, NULL, note_weight, self);
  for (guint32 i = 0; i < self->timers.n_timers; i++)
    if (self->weights[i] > 0 && !tl_name_is_wait (self->timers.labels[i]->name))
      order[count++] = (TlSortItem){ self->weights[i], i };

  tl_sort (order, count);
  for (guint32 i = count - MIN (count, MOST_CANDIDATES); i < count; i++)
    {
      wanted[order[i].row] = TRUE;
      self->series[order[i].row] = tl_pages_new (TlFrameTime, self->frames->len);
    }

  return wanted;
}

void
tl_find_timer_trends (TlRun *run)
{
  g_auto (TlPhases) phases = tl_phases_find (run->snapshot, tl_snapshot_get_main_frame_kind (run->snapshot));
  g_autoptr (GArray) frames = tl_run_list_frames (run);
  Study self = { run, frames, .usual_frame = phases.median };
  tl_autopages guint8 *wanted = NULL;

  choose_frames (&self, &phases);
  if (frames->len < FEWEST_FRAMES || self.usual_frame == 0)
    return;

  self.timers = tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME);
  self.weights = tl_pages_new (gint64, self.timers.n_timers);
  self.series = tl_pages_new (TlFrameTime *, self.timers.n_timers);
  wanted = choose_candidates (&self);
  tl_run_measure_frames (run, frames, &self.timers, wanted, note_time, &self);

  for (guint32 i = 0; i < self.timers.n_timers; i++)
    if (wanted[i])
      {
        if (!find_growth (&self, i))
          find_spikes (&self, i);
        tl_pages_free (self.series[i]);
      }

  tl_pages_free (self.series);
  tl_pages_free (self.weights);
  tl_timer_set_clear (&self.timers);
}
