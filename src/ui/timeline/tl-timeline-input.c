/* The pointer and touch. */

#include <math.h>

#include "ui/timeline/tl-picking.h"
#include "ui/timeline/tl-snapping.h"
#include "ui/timeline/tl-timeline-private.h"

#define DRAG_THRESHOLD 4
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

static gboolean
on_scroll (TlTimeline *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));

  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    {
      tl_timeline_pan (self, self->scene.view, dx);
      tl_timeline_scroll_by (self, dy);
    }
  else if (modifiers & GDK_SHIFT_MASK || self->pointer_x < tl_scene_get_left (&self->scene))
    tl_timeline_scroll_by (self, (dx + dy) * 3 * self->scene.lane_height);
  else if (modifiers & GDK_CONTROL_MASK || dx != 0)
    tl_timeline_pan (self, self->scene.view, (dx + dy) * TL_PAN_STEP);
  else
    tl_timeline_zoom (self, self->scene.view, pow (TL_ZOOM_STEP, -dy));
  return TRUE;
}

static void
on_grab (TlTimeline *self)
{
  self->grabbed = (TlViewpoint){ self->scene.view, self->scene.scroll };
  self->has_dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static int
pick_marker (TlTimeline *self, double x, double y)
{
  const TlMarkers *markers = tl_selection_get_markers (self->selection);

  for (guint i = 0; i < markers->count && y < tl_scene_get_ruler_height (&self->scene); i++)
    {
      int left = tl_scene_get_flag_x (&self->scene, markers->times, i);

      if (x >= left - 1 && x < left + self->scene.lane_height && markers->times[i] >= self->scene.view.from
          && markers->times[i] <= self->scene.view.to)
        return (int) i;
    }
  return -1;
}

/* Alt turns snapping off. */
static TlTime
snap (TlTimeline *self, double x, gpointer gesture)
{
  return gtk_event_controller_get_current_event_state (gesture) & GDK_ALT_MASK
             ? tl_scene_x_to_time (&self->scene, x)
             : tl_scene_snap (&self->scene, x);
}

/* The graph whose lower edge is at @y, or NULL. */
static const TlSceneRow *
pick_graph_edge (TlTimeline *self, double y)
{
  const TlSceneRow *row = tl_scene_pick_row (&self->scene, y - DRAG_THRESHOLD / 2.0);

  return row != NULL && row->kind == TL_ROW_GRAPH
                 && y >= tl_scene_get_row_y (&self->scene, row) + row->height - DRAG_THRESHOLD
             ? row
             : NULL;
}

static void
on_drag_begin (TlTimeline *self, double x, double y)
{
  const TlSceneRow *graph = pick_graph_edge (self, y);
  const TlSceneRow *row = x < tl_scene_get_left (&self->scene) ? tl_scene_pick_row (&self->scene, y) : NULL;

  on_grab (self);
  self->is_dragging = TRUE;
  self->resized_row = graph != NULL ? graph->key : 0;
  self->grabbed_lanes = graph != NULL ? graph->n_lanes : 0;
  self->grabbed_row = row != NULL ? row->key : 0;
  if ((self->grabbed_marker = pick_marker (self, x, y)) >= 0)
    self->grabbed_time = tl_selection_get_markers (self->selection)->times[self->grabbed_marker];
}

static void
on_pinch (TlTimeline *self, double scale)
{
  tl_timeline_zoom (self, self->grabbed.view, scale);
}

/* A row moves only among its siblings. Any member of a group stands for the group. */
static TlRowKey
find_drop_target (TlTimeline *self, double y)
{
  const TlSceneRow *row = tl_scene_find_row (&self->scene, self->grabbed_row);
  const TlSceneRow *under = tl_scene_pick_row (&self->scene, y);

  if (row == NULL || under == NULL)
    return 0;
  return under->group == row->group ? under->key : row->group == 0 ? under->group : 0;
}

static void
on_drag (TlTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
  const TlScene *scene = &self->scene;
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  self->has_dragged |= hypot (dx, dy) >= DRAG_THRESHOLD;
  if (!self->has_dragged)
    return;

  if (self->grabbed_marker >= 0)
    tl_selection_set_marker (self->selection, self->grabbed_marker,
                             snap (self, tl_scene_time_to_x (scene, self->grabbed_time) + dx, gesture));
  else if (self->resized_row != 0)
    tl_timeline_resize_graph (self, self->resized_row,
                              (int) self->grabbed_lanes + (int) lround (dy / scene->lane_height));
  else if (y < tl_scene_get_top (scene))
    tl_selection_set_range (self->selection, (TlRange){ snap (self, MIN (x, x + dx), gesture),
                                                        snap (self, MAX (x, x + dx), gesture) });
  else if (self->grabbed_row != 0)
    {
      self->drop_target = find_drop_target (self, y + dy);
      gtk_widget_queue_draw (GTK_WIDGET (self));
    }
  else
    {
      tl_timeline_pan (self, self->grabbed.view, -dx);
      gtk_adjustment_set_value (self->scroll, self->grabbed.scroll - dy);
    }
}

static void
drop_row (TlTimeline *self)
{
  const TlSceneRow *row = tl_scene_find_row (&self->scene, self->grabbed_row);
  const TlSceneRow *target = tl_scene_find_row (&self->scene, self->drop_target);

  if (row != NULL && target != NULL && row != target)
    tl_scene_move_row (&self->scene, row, target);
  self->drop_target = 0;
  tl_timeline_lay_out (self);
}

static void
select_at (TlTimeline *self, double x, double y)
{
  const TlUserMark *mark = tl_scene_pick_user_mark (&self->scene, x, y);
  const TlSceneRow *row = tl_scene_pick_row (&self->scene, y);

  self->current_row = row != NULL ? row->key : 0;
  self->current_mark = mark != NULL ? mark->span : TL_RANGE_ALL;
  if (mark != NULL && mark->span.to > mark->span.from)
    tl_selection_set_range (self->selection, mark->span);
  if (x >= tl_scene_get_left (&self->scene))
    tl_selection_set_subject (self->selection, tl_scene_pick (&self->scene, x, y));
  tl_timeline_refresh (self);
}

/* Two bookmarks, frames or slices make the range that covers both. */
static gboolean
extend_to (TlTimeline *self, TlSubject other)
{
  TlRange first, second;

  if (!tl_subject_get_span (tl_selection_get_subject (self->selection), self->scene.snapshot, &first)
      || !tl_subject_get_span (other, self->scene.snapshot, &second))
    return FALSE;

  tl_selection_set_range (self->selection,
                          (TlRange){ MIN (first.from, second.from), MAX (first.to, second.to) });
  return TRUE;
}

static void
on_drag_end (TlTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
  const TlScene *scene = &self->scene;
  const TlSceneRow *row;
  double x, y;

  self->is_dragging = FALSE;
  if (self->drop_target != 0)
    drop_row (self);
  if (self->has_dragged)
    return;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture)) & GDK_SHIFT_MASK
      && extend_to (self, tl_scene_pick (scene, x, y)))
    return;
  if (y < tl_scene_get_top (scene) && tl_scene_pick (scene, x, y).kind == TL_SUBJECT_NONE
      && tl_scene_pick_user_mark (scene, x, y) == NULL)
    {
      tl_selection_set_range (self->selection, TL_RANGE_ALL);
      return;
    }

  select_at (self, x, y);
  row = tl_scene_pick_row (scene, y);
  if (row != NULL && (x < tl_scene_get_left (scene) || row->kind == TL_ROW_GROUP))
    g_action_group_activate_action (G_ACTION_GROUP (self->actions),
                                    tl_scene_row_count_more_lanes (row) > 0
                                            && row->lane_height == scene->lane_height
                                            && y >= tl_scene_get_lane_y (scene, row, row->n_lanes - 1)
                                        ? "show-all-levels"
                                        : "collapse",
                                    NULL);
}

static void
on_pressed (TlTimeline *self, int n_presses, double x, double y, GtkGestureSingle *gesture)
{
  guint button = gtk_gesture_single_get_current_button (gesture);

  if (button == BUTTON_BACK || button == BUTTON_FORWARD)
    tl_timeline_travel (self, button == BUTTON_FORWARD);
  else if (button == GDK_BUTTON_SECONDARY)
    {
      gtk_widget_grab_focus (GTK_WIDGET (self));
      select_at (self, x, y);
      tl_timeline_show_menu (self, x, y);
    }
  else if (button == GDK_BUTTON_PRIMARY && n_presses == 2 && x >= tl_scene_get_left (&self->scene))
    g_action_group_activate_action (
        G_ACTION_GROUP (self->actions),
        tl_scene_pick_user_mark (&self->scene, x, y) != NULL ? "edit-mark" : "highlight", NULL);
}

static void
on_motion (TlTimeline *self, double x, double y)
{
  self->pointer_x = x;
  self->pointer_y = y;
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), pick_marker (self, x, y) >= 0       ? "col-resize"
                                                      : pick_graph_edge (self, y) != NULL ? "row-resize"
                                                                                          : NULL);
}

static void
on_leave (TlTimeline *self)
{
  self->pointer_x = -1;
}

void
tl_timeline_init_input (TlTimeline *self)
{
  gpointer motion =
      tl_drawing_add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag =
      tl_drawing_add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_drag_begin));
  gpointer pinch = tl_drawing_add_controller (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (on_grab));

  gtk_gesture_single_set_button (
      tl_drawing_add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed)), 0);
  tl_drawing_add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                             "scroll", G_CALLBACK (on_scroll));
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
}
