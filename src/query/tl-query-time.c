#include "query/tl-query-time.h"

#include <glib/gi18n.h>

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "base/text/tl-units.h"
#include "model/tl-walk.h"
#include "query/tl-phases.h"
#include "query/tl-timer-set.h"

enum
{
  PER_RUN,
  PER_FRAME,
  PER_SECOND
};

const char *const tl_per_choices[] = { "run", "frame", "second", NULL };

static const char *const phase_choices[] = { "play", NULL };

static gboolean
find_mark (const TlOptionValue *value, const TlSnapshot *snapshot, TlTime after, TlTime *time, GError **error)
{
  g_autoptr (GPatternSpec) pattern = tl_pattern_new (value->time.mark);
  tl_autopages TlSortItem *found = tl_pages_new (TlSortItem, snapshot->marks.len);
  g_autofree char *text = value->time.nth > 1 ? g_strdup_printf ("%s#%u", value->time.mark, value->time.nth)
                                              : g_strdup (value->time.mark);
  guint32 nth = value->time.nth, n_found = 0;

  for (guint32 i = 0; i < snapshot->marks.len; i++)
    {
      const TlMark *mark = tl_rows_get (snapshot->marks, TlMark, i);

      if (mark->time > after && tl_pattern_match (pattern, tl_snapshot_get_text (snapshot, mark->text)))
        found[n_found++] = (TlSortItem){ tl_sort_key_from_int (mark->time), i };
    }

  if (n_found < nth)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
                   after == TL_TIME_MIN ? _ ("no mark matches “%s”")
                                        : _ ("no mark after the start of the range matches “%s”"),
                   text);
      return FALSE;
    }

  tl_sort (found, n_found);
  *time = tl_rows_get (snapshot->marks, TlMark, found[nth - 1].row)->time;
  return TRUE;
}

gboolean
tl_resolve_time (const TlOptionValue *value, const TlSnapshot *snapshot, TlTime after, TlTime *time,
                 GError **error)
{
  switch (value->time.anchor)
    {
    case TL_TIME_AT_MARK:
      return snapshot == NULL || find_mark (value, snapshot, after, time, error);
    case TL_TIME_AT_END:
      *time = snapshot != NULL ? snapshot->last + 1 : *time;
      break;
    case TL_TIME_FROM_ORIGIN:
      *time = value->time.offset + (snapshot != NULL ? snapshot->origin : 0);
      break;
    }
  return TRUE;
}

static gboolean
find_region (const char *name, const TlSnapshot *snapshot, TlRange *range, GError **error)
{
  g_autoptr (GPatternSpec) pattern = tl_pattern_new (name);

  range->from = TL_TIME_MAX;
  for (guint i = 0; i < snapshot->tracks->len; i++)
    if (tl_snapshot_get_track (snapshot, i)->type == &tl_region_track_type)
      {
        g_auto (TlWalk) walk = tl_walk_begin (tl_snapshot_get_track (snapshot, i), TL_RANGE_ALL);
        TlSlice slice;
        guint depth;

        while (tl_walk_next (&walk, &slice, &depth))
          if (slice.start < range->from
              && tl_pattern_match (pattern, tl_snapshot_get_label (snapshot, &slice)->name))
            *range = (TlRange){ slice.start, tl_slice_is_finished (&slice) ? slice.end : TL_TIME_MAX };
      }

  if (range->from == TL_TIME_MAX)
    g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA, _ ("no region matches “%s”"), name);
  return range->from != TL_TIME_MAX;
}

static gboolean
find_frame (guint32 index, const TlSnapshot *snapshot, TlRange *range, GError **error)
{
  TlRows frames = snapshot->frames[TL_FRAME_GAME];

  if (index >= frames.len)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_NO_DATA,
                   _ ("there is no game frame %u; the trace has %u, counted from 0"), index, frames.len);
      return FALSE;
    }

  *range = tl_snapshot_get_frame_span (snapshot, TL_FRAME_GAME, index);
  return TRUE;
}

static void
narrow (TlRange *range, TlRange other)
{
  range->from = MAX (range->from, other.from);
  range->to = MAX (range->from, MIN (range->to, other.to));
}

gboolean
tl_query_resolve_range (const TlQuery *query, const TlSnapshot *snapshot, TlRange *range, GError **error)
{
  const TlOptionValue *from = tl_query_get_value (query, TL_OPTION_FROM),
                      *to = tl_query_get_value (query, TL_OPTION_TO);
  const char *region = tl_query_get (query, TL_OPTION_REGION);
  TlRange given = TL_RANGE_ALL, of_region = TL_RANGE_ALL, of_frame = TL_RANGE_ALL;
  guint32 frame = tl_query_get_number (query, TL_OPTION_FRAME, 0);

  if (!tl_query_get_choice (query, TL_OPTION_PHASE, phase_choices, &(guint){ 0 }, error)
      || !tl_query_get_choice (query, TL_OPTION_PER, tl_per_choices, &(guint){ 0 }, error)
      || (from != NULL && !tl_resolve_time (from, snapshot, TL_TIME_MIN, &given.from, error))
      || (to != NULL && !tl_resolve_time (to, snapshot, given.from, &given.to, error)))
    return FALSE;

  if (from != NULL && to != NULL && given.to < given.from)
    {
      g_set_error (error, TL_ERROR, TL_ERROR_USAGE, _ ("The range ends (%s) before it starts (%s)."),
                   to->text, from->text);
      return FALSE;
    }

  if (snapshot != NULL
      && ((region != NULL && !find_region (region, snapshot, &of_region, error))
          || (tl_query_has (query, TL_OPTION_FRAME) && !find_frame (frame, snapshot, &of_frame, error))))
    return FALSE;

  *range = query->range;
  narrow (range, given);
  narrow (range, of_region);
  narrow (range, of_frame);
  if (snapshot != NULL)
    narrow (range, snapshot->cut);
  return TRUE;
}

static guint
get_per (const TlQuery *query)
{
  guint per;

  return tl_query_get_choice (query, TL_OPTION_PER, tl_per_choices, &per, NULL) ? per : PER_RUN;
}

/* Adds the span of each slice with one of the @labels to @spans, and returns their order by start. */
static GArray *
list_instances (const TlSnapshot *snapshot, const guint8 *labels, TlRange range, GArray *spans)
{
  GArray *starts = g_array_new (FALSE, FALSE, sizeof (TlSortItem));

  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackView *track = tl_snapshot_get_track (snapshot, i);

      for (guint lane = 0; lane < track->n_lanes && tl_track_view_has_labels (track); lane++)
        {
          TlLaneIter iter;

          tl_lane_iter_init (&iter, &track->lanes[lane], tl_lane_view_seek (&track->lanes[lane], range.from));
          for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->start < range.to;
               tl_lane_iter_advance (&iter))
            if (labels[tl_slice_get_item (slice)])
              {
                g_array_append_vals (starts, &(TlSortItem){ tl_sort_key_from_int (slice->start), spans->len },
                                     1);
                g_array_append_vals (spans, &(TlRange){ slice->start, slice->end }, 1);
              }
        }
    }

  tl_sort ((TlSortItem *) (gpointer) starts->data, starts->len);
  return starts;
}

/* Narrows @when to the time in which any slice called @name runs. */
static gboolean
keep_timer (const char *name, const TlSnapshot *snapshot, TlWhen *when, GError **error)
{
  g_auto (TlTimerSet) timers = tl_timer_set_make (snapshot, TL_TIMERS_BY_NAME);
  tl_autopages guint8 *labels = tl_pages_new (guint8, timers.n_labels);
  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (TlRange));
  g_autoptr (GArray) order = NULL;
  g_auto (TlWhen) running = tl_when_make_empty ();
  guint32 timer;

  if (!tl_timer_set_find_name (&timers, name, &timer, error))
    return FALSE;

  for (guint32 i = 0; i < timers.n_labels; i++)
    labels[i] = timers.by_label[i] == timer;

  order = list_instances (snapshot, labels, when->range, spans);
  for (guint i = 0; i < order->len; i++)
    tl_when_add (&running, g_array_index (spans, TlRange, g_array_index (order, TlSortItem, i).row));

  tl_when_intersect (when, &running);
  return TRUE;
}

static gboolean
resolve_frames (const TlQuery *query, const TlSnapshot *snapshot, TlWhen *when, GError **error)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (snapshot);
  gboolean takes_play = tl_query_has (query, TL_OPTION_PHASE);
  g_auto (TlPhases) phases = { .end_play = snapshot->frames[kind].len };
  TlRange range;

  if (!tl_query_resolve_range (query, snapshot, &range, error))
    return FALSE;
  *when = (TlWhen){ range };
  if (!takes_play && get_per (query) != PER_FRAME)
    return TRUE;
  if (!tl_snapshot_has_frames (snapshot))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                           takes_play ? _ ("there are no frames, so there is no phase of play")
                                      : _ ("there are no frames to divide by"));
      return FALSE;
    }

  if (takes_play)
    phases = tl_phases_find (snapshot, kind);
  *when = tl_when_make_empty ();
  for (guint32 i = phases.first_play; i < phases.end_play; i++)
    {
      TlRange frame = tl_snapshot_get_frame_span (snapshot, kind, i);

      if (frame.to != TL_TIME_OPEN)
        tl_when_add (when, (TlRange){ MAX (frame.from, range.from), MIN (frame.to, range.to) });
    }
  return TRUE;
}

gboolean
tl_query_resolve_when (const TlQuery *query, const TlSnapshot *snapshot, TlWhen *when, GError **error)
{
  const char *timer = tl_query_get (query, TL_OPTION_DURING);

  if (!snapshot->has_times && (tl_query_has (query, TL_OPTION_FROM) || tl_query_has (query, TL_OPTION_TO)))
    {
      g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                           _ ("the profile has no times, so it cannot be cut to a range"));
      return FALSE;
    }

  return resolve_frames (query, snapshot, when, error)
         && (timer == NULL || keep_timer (timer, snapshot, when, error));
}

gboolean
tl_query_get_divisor (const TlQuery *query, const TlSnapshot *snapshot, double *divisor, GError **error)
{
  guint per = get_per (query);
  g_auto (TlWhen) when = { 0 };

  if (!tl_query_resolve_when (query, snapshot, &when, error))
    return FALSE;
  *divisor = per == PER_RUN     ? 1
             : per == PER_FRAME ? tl_snapshot_count_frames (snapshot, when.range, &(guint32){ 0 })
                                : (double) tl_when_clip (&when, snapshot->first, snapshot->last) / 1e9;
  if (*divisor <= 0)
    g_set_error_literal (error, TL_ERROR, TL_ERROR_NO_DATA,
                         per == PER_FRAME ? _ ("there are no frames to divide by")
                                          : _ ("there is no time to divide by"));
  return *divisor > 0;
}
