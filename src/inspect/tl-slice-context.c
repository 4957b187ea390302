#include "inspect/tl-slice-context.h"

#include "base/text/tl-names.h"
#include "base/text/tl-units.h"
#include "model/tl-frames.h"
#include "model/tl-tasks.h"
#include "model/tl-waits.h"
#include "query/tl-distribution.h"

#include <glib/gi18n.h>

#define MAX_LISTED_LINKS 8
#define MAX_PARENTS 24

/* Details are made on the main thread, so only this many slices on either side are looked at. */
#define NEARBY_SLICES 30000
#define FEWEST_INSTANCES 4

void
tl_details_add_usual_duration (TlDetailsBuilder *self, TlSubject subject)
{
  const TlLaneView *lane = &tl_snapshot_get_track (self->snapshot, subject.track)->lanes[subject.lane];
  TlSlice own = tl_subject_get_slice (subject, self->snapshot);
  guint32 end = MIN ((guint64) subject.id + NEARBY_SLICES, tl_lane_view_get_size (lane));
  g_auto (TlDistribution) durations = { 0 };
  g_autofree char *median = NULL, *high = NULL, *count = NULL;
  TlLaneIter iter;
  gint64 percentiles[2];

  for (tl_lane_iter_init (&iter, lane, subject.id - MIN (subject.id, NEARBY_SLICES)); iter.ordinal < end;
       tl_lane_iter_advance (&iter))
    if (tl_lane_iter_get (&iter)->item == tl_slice_get_item (&own))
      tl_distribution_add (&durations, tl_lane_iter_get (&iter)->end - tl_lane_iter_get (&iter)->start, NULL);
  if (durations.count < FEWEST_INSTANCES)
    return;

  tl_distribution_get_percentiles (&durations, (guint[]){ 50, 95 }, percentiles, G_N_ELEMENTS (percentiles));
  count = tl_format_count (durations.count);
  median = tl_format_duration (percentiles[0]);
  high = tl_format_duration (percentiles[1]);
  tl_details_take_field (self, _ ("Usually"),
                         g_strdup_printf (_ ("%s (median of %s nearby)"), median, count));
  tl_details_take_field (self, _ ("Seldom over"), g_strdup_printf (_ ("%s (95th pct.)"), high));
}

/* A frame's outermost scope begins just before the frame does, so the middle of a slice decides. A slice that
 * lasts many frames is in none. */
void
tl_details_add_frame (TlDetailsBuilder *self, TlSubject subject)
{
  TlFrameKind kind = tl_snapshot_get_main_frame_kind (self->snapshot);
  TlSlice slice = tl_subject_get_slice (subject, self->snapshot);
  TlTime middle = slice.start + (slice.end - slice.start) / 2;
  guint32 count = tl_rows_count_below (self->snapshot->frames[kind], offsetof (TlFrame, start), middle + 1);
  TlRange frame = count > 0 ? tl_snapshot_get_frame_span (self->snapshot, kind, count - 1) : (TlRange){ 0 };

  if (tl_range_contains (frame, middle)
      && 2 * tl_range_clip (frame, slice.start, slice.end) >= slice.end - slice.start)
    tl_details_take_link (self, _ ("Frame"), g_strdup_printf ("%u", count - 1),
                          (TlReference){ .subject = tl_subject_for_frame (self->snapshot, kind, count - 1) });
}

static void
add_wait_cause (TlDetailsBuilder *self, TlWaitCause cause)
{
  /* Translators: this follows the name of a slice, and names its thread. */
  g_autofree char *place = g_strdup_printf (
      _ ("on %s"),
      tl_snapshot_get_track_name (self->snapshot, tl_snapshot_get_track (self->snapshot, cause.work.track)));

  tl_details_add_instance (self, _ ("Waited for"), cause.work, place);
  tl_details_add_text (self, _ ("Basis"),
                       cause.basis == TL_WAIT_RECORDED ? _ ("Recorded") : _ ("Inferred: both end together"));
}

void
tl_details_add_links (TlDetailsBuilder *self, TlSubject subject)
{
  g_autoptr (GArray) links = tl_subject_list_links (subject, self->snapshot);
  TlSubject wait = tl_subject_is_frame (subject, self->snapshot, NULL)
                       ? tl_frame_find_wait (subject, self->snapshot)
                       : TL_NO_SUBJECT;
  TlWaitCause cause = { 0 };

  if (wait.kind != TL_SUBJECT_NONE)
    {
      TlReference reference = tl_reference_for_subject (wait, self->snapshot);

      tl_details_take_link (self, _ ("Waited in"), tl_name_shorten (reference.name), reference);
      add_wait_cause (self, tl_wait_find_cause (wait, self->snapshot));
    }
  else if (tl_subject_is_wait (subject, self->snapshot)
           && (cause = tl_wait_find_cause (subject, self->snapshot)).basis != TL_WAIT_UNEXPLAINED)
    add_wait_cause (self, cause);

  /* A task's own details tell its arrows apart. */
  if (tl_subject_is_on (subject, self->snapshot, &tl_task_track_type))
    return;

  for (guint i = 0; i < MIN (links->len, MAX_LISTED_LINKS); i++)
    {
      const TlLink *link = &g_array_index (links, TlLink, i);
      gboolean is_cause = tl_instance_equal (link->to, tl_subject_get_instance (subject, self->snapshot));
      TlInstance other = is_cause ? link->from : link->to;
      g_autofree char *name = tl_slice_dup_name (other.item, &tl_slice_track_type, self->snapshot);
      g_autofree char *delay = tl_format_duration (link->to.start - link->from.start);

      if (cause.basis != TL_WAIT_RECORDED || !tl_instance_equal (other, cause.work))
        tl_details_take_link (
            self, is_cause ? _ ("Launched by") : _ ("Launches"),
            /* Translators: a slice's name, and how long before or after another it starts. */
            g_strdup_printf (is_cause ? _ ("%s, %s earlier") : _ ("%s, %s later"), name, delay),
            tl_reference_for_subject (tl_subject_for_instance (self->snapshot, other), self->snapshot));
    }
}

/* The slice of a lane that covers [@from, @to], or nothing. */
static TlSubject
find_around (const TlSnapshot *snapshot, guint32 track, guint32 lane, TlTime from, TlTime to)
{
  const TlLaneView *view = &tl_snapshot_get_track (snapshot, track)->lanes[lane];
  guint32 ordinal = tl_lane_view_seek (view, to);

  return tl_lane_view_get (view, ordinal).start <= from
             ? (TlSubject){ TL_SUBJECT_SLICE, ordinal, track, lane }
             : TL_NO_SUBJECT;
}

void
tl_details_add_parents (TlDetailsBuilder *self, TlSubject subject)
{
  const TlTrackView *track = tl_snapshot_get_track (self->snapshot, subject.track);
  TlSlice slice = tl_subject_get_slice (subject, self->snapshot);

  for (guint n_added = 0; track->lanes[subject.lane].depth > 0 && n_added < MAX_PARENTS; n_added++)
    {
      subject = find_around (self->snapshot, subject.track, subject.lane - 1, slice.start, slice.end);
      if (subject.kind == TL_SUBJECT_NONE)
        return;
      if (n_added == 0)
        tl_details_add_heading (self, _ ("Inside"));

      tl_details_take_link (
          self, NULL,
          tl_slice_dup_name (tl_subject_get_item (subject, self->snapshot), track->type, self->snapshot),
          tl_reference_for_subject (subject, self->snapshot));
    }
}

void
tl_details_add_scope_at (TlDetailsBuilder *self, guint32 thread, TlTime time)
{
  guint32 track = self->snapshot->thread_tracks[thread].scopes;
  TlSlice scope;
  TlReference reference;

  if (track == TL_NO_TRACK
      || !tl_track_view_find_innermost (tl_snapshot_get_track (self->snapshot, track), time, &scope))
    return;

  reference = tl_reference_for_subject (
      tl_subject_for_instance (self->snapshot, tl_instance_of (&scope, track)), self->snapshot);
  tl_details_take_link (self, _ ("Scope"),
                        tl_slice_dup_name (tl_slice_get_item (&scope), &tl_scope_track_type, self->snapshot),
                        reference);
  tl_details_add_source (self, tl_snapshot_get_label (self->snapshot, &scope)->file,
                         tl_snapshot_get_label (self->snapshot, &scope)->line);
}
