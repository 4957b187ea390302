/* Which rows the timeline shows, how tall they are, and how far it is scrolled. */

#include "document/tl-settings.h"
#include "model/tl-frames.h"
#include "model/tl-waits.h"
#include "ui/timeline/tl-timeline-private.h"

/* Rows are fitted once the view has rested for this long. */
#define REST_MS 200

#define MOST_GUESTS 16

static int
get_page (const TlScene *scene)
{
  return MAX (scene->height - tl_scene_get_top (scene) - scene->pinned_height, 1);
}

/* Start-up can be most of a game's trace, and is not what most people came for. */
static TlRange
get_first_view (const TlScene *scene)
{
  TlRange whole = tl_scene_get_whole (scene);
  TlRange play = scene->derived_tracks != NULL && scene->derived_tracks->snapshot->is_complete
                     ? scene->derived_tracks->play
                     : (TlRange){ 0 };
  gint64 length = play.to - play.from;

  return length > 0 && length < (whole.to - whole.from) / 2
             ? (TlRange){ play.from - length / 100, play.to + length / 100 }
             : whole;
}

/* Keeps the row @anchor where it is on the screen, if there is one. */
static void
lay_out_around (TlTimeline *self, TlRowKey anchor)
{
  TlScene *scene = &self->scene;
  const TlSceneRow *row = tl_scene_find_row (scene, anchor);
  gboolean holds = row != NULL && row->height > 0 && tl_scene_row_scrolls (scene, row);
  int y = holds ? tl_scene_get_row_y (scene, row) : 0, scroll = (int) gtk_adjustment_get_value (self->scroll),
      page;

  scene->lane_height = tl_drawing_get_line_height (self);
  tl_scene_lay_out (scene, tl_selection_get_snapshot (self->selection));

  row = tl_scene_find_row (scene, anchor);
  if ((holds &= row != NULL && row->height > 0))
    scroll = MAX (tl_scene_get_top (scene) + row->y - y, 0);
  page = get_page (scene);
  gtk_adjustment_configure (self->scroll, scroll, 0,
                            MAX (scene->content_height - scene->pinned_height, page + (holds ? scroll : 0)),
                            scene->lane_height, page * 0.9, page);
  tl_timeline_refresh (self);
}

void
tl_timeline_lay_out (TlTimeline *self)
{
  lay_out_around (self, 0);
}

static TlRowKey
find_row_under_pointer (TlTimeline *self)
{
  const TlSceneRow *row = self->pointer_x >= 0 ? tl_scene_pick_row (&self->scene, self->pointer_y) : NULL;

  return row != NULL ? row->key : 0;
}

void
tl_timeline_refit (TlTimeline *self, gboolean is_steady)
{
  TlScene *scene = &self->scene;
  TlRowKey under_pointer = is_steady ? find_row_under_pointer (self) : 0;
  const TlSceneRow *topmost =
      scene->scroll > 0 ? tl_scene_pick_row (scene, tl_scene_get_top (scene) + scene->pinned_height) : NULL;

  g_clear_handle_id (&self->refit_source, g_source_remove);
  tl_scene_forget_fits (scene, under_pointer);
  if (self->follows_trace)
    {
      /* The view depends on the snapshot, and the rows on the view. */
      if (scene->snapshot != tl_selection_get_snapshot (self->selection))
        {
          tl_scene_lay_out (scene, tl_selection_get_snapshot (self->selection));
          tl_scene_forget_fits (scene, under_pointer);
          topmost = NULL;
        }
      tl_scene_set_view (scene, self->shows_play ? get_first_view (scene) : tl_scene_get_whole (scene));
    }
  lay_out_around (self, under_pointer != 0 ? under_pointer : topmost != NULL ? topmost->key : 0);
}

static gboolean
on_rested (gpointer data)
{
  TlTimeline *self = data;

  if (self->is_dragging)
    return G_SOURCE_CONTINUE;

  self->refit_source = 0;
  tl_timeline_refit (self, TRUE);
  return G_SOURCE_REMOVE;
}

void
tl_timeline_refit_soon (TlTimeline *self)
{
  g_clear_handle_id (&self->refit_source, g_source_remove);
  self->refit_source = g_timeout_add (REST_MS, on_rested, self);
}

/* Returns the subject's row, or NULL. */
static const TlSceneRow *
invite (TlScene *scene, TlSubject subject, gboolean *needs_room)
{
  TlGuest guest;
  const TlSceneRow *row = tl_scene_find_subject (scene, subject, &guest.lane);

  if (row == NULL)
    return NULL;

  guest.row = row->key;
  g_array_append_val (scene->guests, guest);
  *needs_room |= row->height == 0 || guest.lane >= row->n_lanes;
  return row;
}

/* A wait means little without the work that it waited for, so that work's row is drawn right below it. */
static void
bring_cause_near (TlScene *scene, TlSubject wait, gboolean *needs_room)
{
  TlWaitCause cause = tl_wait_find_cause (wait, scene->snapshot);
  const TlSceneRow *host, *companion;

  if (cause.basis == TL_WAIT_UNEXPLAINED)
    return;

  host = invite (scene, wait, needs_room);
  companion = invite (scene, tl_subject_for_instance (scene->snapshot, cause.work), needs_room);
  if (host == NULL || companion == NULL || host == companion || host->key == scene->companion
      || companion->is_pinned)
    return;

  *needs_room |= host->key != scene->host || companion->key != scene->companion;
  scene->host = host->key;
  scene->companion = companion->key;
}

void
tl_timeline_invite_guests (TlTimeline *self)
{
  TlScene *scene = &self->scene;
  TlSubject subject = tl_selection_get_subject (self->selection), wait = subject;
  const GArray *links = tl_selection_get_links (self->selection);
  gboolean needs_room = FALSE;

  g_array_set_size (scene->guests, 0);

  /* A table's row is selected without being shown, and its subject may be far out of view. */
  if (!self->is_revealing && (subject.is_longest || tl_selection_get_row (self->selection) != NULL))
    {
      tl_timeline_refresh (self);
      return;
    }

  invite (scene, subject, &needs_room);
  for (guint i = 0; i < MIN (links->len, MOST_GUESTS); i++)
    {
      invite (scene, tl_subject_for_instance (scene->snapshot, g_array_index (links, TlLink, i).from),
              &needs_room);
      invite (scene, tl_subject_for_instance (scene->snapshot, g_array_index (links, TlLink, i).to),
              &needs_room);
    }
  if (tl_subject_is_frame (subject, scene->snapshot, NULL))
    wait = tl_frame_find_wait (subject, scene->snapshot);
  if (tl_subject_is_wait (wait, scene->snapshot))
    bring_cause_near (scene, wait, &needs_room);

  if (needs_room)
    lay_out_around (self, find_row_under_pointer (self));
  else
    tl_timeline_refresh (self);
}

void
tl_timeline_focus_row (TlTimeline *self, TlRowKey key, guint lane)
{
  TlScene *scene = &self->scene;
  const TlSceneRow *row = tl_scene_find_row (scene, key);
  const TlSceneRow *companion = key == scene->host ? tl_scene_find_row (scene, scene->companion) : NULL;
  int top = row->y - scene->pinned_height, y = top + (int) lane * row->lane_height;

  self->current_row = key;
  if (row->height > 0 && tl_scene_row_scrolls (scene, row))
    {
      /* Each of these outranks the one before, if they do not all fit. */
      gtk_adjustment_clamp_page (self->scroll, top, top + row->height);
      if (companion != NULL && companion->y > row->y)
        gtk_adjustment_clamp_page (self->scroll, companion->y - scene->pinned_height,
                                   companion->y - scene->pinned_height + companion->height);
      gtk_adjustment_clamp_page (self->scroll, MAX (y - scene->lane_height, top),
                                 MIN (y + 3 * scene->lane_height, top + row->height));
    }
  tl_timeline_refresh (self);
}

void
tl_timeline_resize_graph (TlTimeline *self, TlRowKey key, int n_lanes)
{
  tl_scene_edit_choices (&self->scene, key)->graph_height = CLAMP (n_lanes, 1, TL_TALLEST_GRAPH);
  tl_scene_edit_choices (&self->scene, key)->collapsed = TL_CHOICE_NO;
  lay_out_around (self, key);
}

static void
on_settings_changed (TlTimeline *self)
{
  self->scene.is_compact = g_settings_get_boolean (tl_settings_get (), TL_KEY_COMPACT_TRACKS);
  self->scene.frame_budget = tl_settings_get_frame_budget ();
  tl_timeline_refit (self, FALSE);
}

static void
on_graph_added (TlTimeline *self, guint slot)
{
  const TlSceneRow *row = tl_scene_find_graph_row (&self->scene, slot);

  if (row != NULL)
    tl_timeline_focus_row (self, row->key, 0);
}

void
tl_timeline_init_layout (TlTimeline *self)
{
  TlGraphs *graphs = tl_selection_get_graphs (self->selection);
  TlUserMarks *marks = tl_selection_get_user_marks (self->selection);

  self->scene.graphs = tl_graphs_get_list (graphs);
  self->scene.user_marks = tl_user_marks_get_list (marks);
  on_settings_changed (self);

  g_signal_connect_object (graphs, "changed", G_CALLBACK (tl_timeline_lay_out), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (graphs, "added", G_CALLBACK (on_graph_added), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (marks, "changed", G_CALLBACK (tl_timeline_lay_out), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (marks, "edited", G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_COMPACT_TRACKS,
                           G_CALLBACK (on_settings_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_settings_get (), "changed::" TL_KEY_TARGET_FRAME_RATE,
                           G_CALLBACK (on_settings_changed), self, G_CONNECT_SWAPPED);
}
