/* The timeline's state, and the ways in which its view moves. */

#include <glib/gi18n.h>
#include <math.h>

#include "base/text/tl-pattern.h"
#include "base/text/tl-units.h"
#include "document/tl-jobs.h"
#include "model/tl-waits.h"
#include "ui/timeline/tl-painter.h"
#include "ui/timeline/tl-picking.h"
#include "ui/timeline/tl-timeline-private.h"
#include "ui/widgets/tl-widgets.h"

/* What a search finds is enlarged if it is narrower than this, in pixels. */
#define NARROWEST_FOUND 6

/* While a trace loads, deriving tracks takes at most one part in this many of the time. */
#define LOADING_REST_FACTOR 10

G_DEFINE_FINAL_TYPE (TlTimeline, tl_timeline, TL_TYPE_DRAWING)

static guint view_changed;

const TlScene *
tl_timeline_get_scene (TlTimeline *self)
{
  return &self->scene;
}

gboolean
tl_timeline_is_current (TlTimeline *self)
{
  return self->scene.derived_tracks != NULL
         && self->scene.derived_tracks->snapshot == tl_selection_get_snapshot (self->selection);
}

GActionGroup *
tl_timeline_get_actions (TlTimeline *self)
{
  return G_ACTION_GROUP (self->actions);
}

static void
update_description (TlTimeline *self)
{
  const TlScene *scene = &self->scene;
  const TlSceneRow *row = tl_scene_find_row (scene, self->current_row);
  gint64 step = (scene->view.to - scene->view.from) / 100 + 1;
  g_autofree char *from = tl_format_time (scene->view.from - scene->snapshot->origin, step);
  g_autofree char *to = tl_format_time (scene->view.to - scene->snapshot->origin, step);
  g_autofree char *subject = tl_scene_describe_subject (scene, tl_selection_get_subject (self->selection));
  TlRange range = tl_selection_get_range (self->selection);
  g_autoptr (GString) spoken = g_string_new (NULL);

  /* Translators: the times in view, then what is selected. */
  g_string_printf (spoken, _ ("From %s to %s. %s"), from, to,
                   subject != NULL ? subject
                   : row != NULL   ? row->name
                                   : "");
  if (!tl_range_is_all (range))
    {
      g_autofree char *start = tl_format_time (range.from - scene->snapshot->origin, step);
      g_autofree char *length = tl_format_duration (range.to - range.from);

      g_string_append_printf (g_string_append_c (spoken, '\n'), _ ("The panels cover %s from %s."), length,
                              start);
    }
  tl_drawing_set_description (self, spoken->str);
}

void
tl_timeline_refresh (TlTimeline *self)
{
  self->scene.scroll = (int) gtk_adjustment_get_value (self->scroll);
  update_description (self);
  tl_timeline_update_actions (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, view_changed, 0);
}

static void on_document_changed (TlTimeline *self);

static void
on_derived_tracks (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (TlTimeline) self = data;
  g_autoptr (TlDerivedTracks) previous = NULL;
  TlDerivedTracks *derived_tracks = tl_derived_tracks_new_finish (result, NULL);

  tl_job_slot_end (&self->deriving_tracks);
  if (derived_tracks == NULL)
    return;

  previous = self->scene.derived_tracks;
  self->scene.derived_tracks = derived_tracks;
  tl_timeline_lay_out (self);
  on_document_changed (self);
}

static void
on_document_changed (TlTimeline *self)
{
  TlScene *scene = &self->scene;
  TlTime last = scene->snapshot->last;

  tl_timeline_refit (self, TRUE);

  /* A view that shows the end of a growing trace stays there. */
  if (!self->follows_trace && scene->view.to >= last && scene->snapshot->last > last
      && tl_document_is_live (tl_selection_get_document (self->selection)))
    {
      tl_scene_set_view (scene, (TlRange){ scene->view.from + scene->snapshot->last - last,
                                           scene->view.to + scene->snapshot->last - last });
      tl_timeline_refresh (self);
    }
  if (tl_job_slot_is_busy (&self->deriving_tracks)
      || (scene->derived_tracks != NULL && scene->derived_tracks->snapshot == scene->snapshot))
    return;
  if (tl_document_is_loading (tl_selection_get_document (self->selection))
      && g_get_monotonic_time () < tl_job_slot_get_next_start (&self->deriving_tracks, LOADING_REST_FACTOR))
    return;

  tl_derived_tracks_new_async (scene->snapshot, tl_job_slot_begin (&self->deriving_tracks), on_derived_tracks,
                               g_object_ref (self));
}

void
tl_timeline_show (TlTimeline *self, TlRange view, gboolean is_glide)
{
  TlViewpoint before = { self->scene.view, self->scene.scroll };

  tl_scene_set_view (&self->scene, view);
  if (self->scene.view.from == before.view.from && self->scene.view.to == before.view.to)
    return;

  self->follows_trace = FALSE;
  tl_history_leave (&self->history, before, is_glide);
  if (is_glide)
    tl_timeline_refit_soon (self);
  else
    tl_timeline_refit (self, FALSE);
  tl_timeline_refresh (self);
}

void
tl_timeline_travel (TlTimeline *self, gboolean forward)
{
  TlViewpoint viewpoint = { self->scene.view, self->scene.scroll };

  if (!tl_history_go (&self->history, forward, &viewpoint))
    return;

  self->follows_trace = FALSE;
  tl_scene_set_view (&self->scene, viewpoint.view);
  tl_timeline_refit (self, FALSE);
  gtk_adjustment_set_value (self->scroll, viewpoint.scroll);
  tl_timeline_refresh (self);
}

static void
show_around (TlTimeline *self, TlTime middle, gint64 width, gboolean is_glide)
{
  tl_timeline_show (self, (TlRange){ middle - width / 2, middle - width / 2 + width }, is_glide);
}

void
tl_timeline_center (TlTimeline *self, TlTime time)
{
  show_around (self, time, self->scene.view.to - self->scene.view.from, TRUE);
}

void
tl_timeline_pan (TlTimeline *self, TlRange from, double pixels)
{
  gint64 shift = llround (pixels * tl_scene_get_ns_per_pixel (&self->scene));

  tl_timeline_show (self, (TlRange){ from.from + shift, from.to + shift }, TRUE);
}

/* The moment under the pointer stays where it is. */
void
tl_timeline_zoom (TlTimeline *self, TlRange from, double factor)
{
  double share =
      (self->pointer_x - tl_scene_get_left (&self->scene)) / tl_scene_get_lane_width (&self->scene);
  gint64 width = from.to - from.from;
  gint64 new_width = llround ((double) width / CLAMP (factor, 0.1, 10));
  TlTime start;

  new_width = tl_scene_limit_span (&self->scene, new_width);
  start = from.from + llround ((double) (width - new_width) * (share >= 0 ? share : 0.5));
  tl_timeline_show (self, (TlRange){ start, start + new_width }, TRUE);
}

void
tl_timeline_scroll_by (TlTimeline *self, double pixels)
{
  gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + pixels);
}

/* A frame is worth seeing for what its thread did. */
static void
focus_thread_of (TlTimeline *self, TlSubject subject)
{
  const TlSnapshot *snapshot = self->scene.snapshot;
  const TlFrame *frame =
      tl_snapshot_get_row (snapshot, tl_snapshot_get_track (snapshot, subject.track)->type->items,
                           tl_subject_get_item (subject, snapshot));
  const TlSceneRow *row =
      frame->thread != TL_ANY_THREAD ? tl_scene_find_thread_row (&self->scene, frame->thread) : NULL;
  TlSubject wait = tl_frame_find_wait (subject, snapshot);

  if (row != NULL)
    tl_timeline_focus_row (self, row->key, wait.lane);
}

void
tl_timeline_reveal (TlTimeline *self, TlReveal how)
{
  TlScene *scene = &self->scene;
  TlSubject subject = tl_selection_get_subject (self->selection);
  TlRange span = tl_selection_get_span (self->selection);
  gint64 width = scene->view.to - scene->view.from;
  const TlSceneRow *row;
  guint lane;

  if (!tl_range_is_all (span))
    {
      gint64 duration = span.to - span.from;

      if (duration > 0 && how == TL_REVEAL_FIT)
        show_around (self, span.from + duration / 2, duration + duration / 4, FALSE);
      else if (duration > 0 && how == TL_REVEAL_ENLARGE
               && (double) duration < NARROWEST_FOUND * tl_scene_get_ns_per_pixel (scene))
        show_around (self, span.from + duration / 2, duration * 8, FALSE);
      else if (!tl_range_overlaps (scene->view, span.from, span.to))
        show_around (self, span.from + MIN (duration, width * 3 / 4) / 2, width, how == TL_REVEAL_NUDGE);
    }

  if (how == TL_REVEAL_FIT)
    scene->host = scene->companion = 0;
  self->is_revealing = TRUE;
  tl_timeline_invite_guests (self);
  self->is_revealing = FALSE;
  if (how == TL_REVEAL_FIT)
    tl_timeline_lay_out (self);

  if ((row = tl_scene_find_subject (scene, subject, &lane)) != NULL)
    tl_timeline_focus_row (self, row->key, lane);
  if (how == TL_REVEAL_FIT && tl_subject_is_frame (subject, scene->snapshot, NULL))
    focus_thread_of (self, subject);
}

void
tl_timeline_set_filter (TlTimeline *self, const char *text)
{
  g_clear_pointer (&self->scene.filter, g_pattern_spec_free);
  g_array_set_size (self->scene.guests, 0);
  self->scene.host = self->scene.companion = 0;
  self->scene.filter = tl_pattern_new_anywhere (*text != '\0' ? text : NULL);
  tl_timeline_lay_out (self);
  gtk_adjustment_set_value (self->scroll, 0);
}

void
tl_timeline_set_matches (TlTimeline *self, TlMatches *matches, gboolean marks_only_samples)
{
  self->marks_only_samples = marks_only_samples;
  g_clear_pointer (&self->matches, tl_matches_unref);
  self->matches = matches != NULL ? tl_matches_ref (matches) : NULL;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
tl_timeline_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlTimeline *self = TL_TIMELINE (drawing);

  tl_paint_scene (canvas, &self->scene,
                  &(TlEmphasis){ tl_selection_get_subject (self->selection),
                                 tl_selection_get_range (self->selection), self->matches, self->current_row,
                                 self->drop_target, *tl_selection_get_markers (self->selection),
                                 tl_selection_get_links (self->selection), self->marks_only_samples });
}

static char *
tl_timeline_describe (TlDrawing *drawing, int x, int y)
{
  TlTimeline *self = TL_TIMELINE (drawing);

  return !tl_widget_has_popover (self) ? tl_scene_describe_point (&self->scene, x, y) : NULL;
}

static void
tl_timeline_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TlTimeline *self = TL_TIMELINE (widget);

  tl_widget_place_popover (self);
  if (self->scene.width == width && self->scene.height == height
      && self->scene.lane_height == tl_drawing_get_line_height (self))
    return;

  self->scene.width = width;
  self->scene.height = height;
  tl_timeline_refit (self, TRUE);
}

static void
on_unrealized (TlTimeline *self)
{
  g_signal_handlers_disconnect_by_data (tl_selection_get_document (self->selection), self);
  tl_job_slot_cancel (&self->deriving_tracks);
  g_clear_handle_id (&self->refit_source, g_source_remove);
}

static void
tl_timeline_finalize (GObject *object)
{
  TlTimeline *self = TL_TIMELINE (object);

  g_clear_handle_id (&self->refit_source, g_source_remove);
  tl_scene_clear (&self->scene);
  tl_history_clear (&self->history);
  g_clear_pointer (&self->matches, tl_matches_unref);
  g_object_unref (self->actions);
  g_object_unref (self->selection);
  g_object_unref (self->scroll);
  G_OBJECT_CLASS (tl_timeline_parent_class)->finalize (object);
}

static void
tl_timeline_class_init (TlTimelineClass *class)
{
  G_OBJECT_CLASS (class)->finalize = tl_timeline_finalize;
  GTK_WIDGET_CLASS (class)->size_allocate = tl_timeline_size_allocate;
  TL_DRAWING_CLASS (class)->paint = tl_timeline_paint;
  TL_DRAWING_CLASS (class)->describe = tl_timeline_describe;
  view_changed =
      g_signal_new ("view-changed", TL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("instances-requested", TL_TYPE_TIMELINE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
}

static void
tl_timeline_init (TlTimeline *self)
{
  tl_scene_init (&self->scene);
  self->follows_trace = self->shows_play = TRUE;
  self->current_mark = TL_RANGE_ALL;
  self->pointer_x = -1;
  tl_timeline_init_input (self);
  tl_timeline_init_actions (self);
  tl_widget_set_accessible_name (self, _ ("Timeline"));
  g_signal_connect (self, "unrealize", G_CALLBACK (on_unrealized), NULL);
}

GtkWidget *
tl_timeline_new (TlSelection *selection, GtkAdjustment *scroll)
{
  TlTimeline *self = g_object_new (TL_TYPE_TIMELINE, "hexpand", TRUE, "vexpand", TRUE, "height-request", 100,
                                   "width-request", 320, NULL);

  self->selection = g_object_ref (selection);
  self->scroll = g_object_ref (scroll);
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (tl_timeline_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (tl_timeline_invite_guests), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "range-changed", G_CALLBACK (tl_timeline_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "options-changed", G_CALLBACK (tl_timeline_refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "symbols-changed",
                           G_CALLBACK (tl_timeline_refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "reveal", G_CALLBACK (tl_timeline_reveal), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (on_document_changed),
                           self, G_CONNECT_SWAPPED);
  tl_timeline_init_layout (self);
  on_document_changed (self);
  return GTK_WIDGET (self);
}
