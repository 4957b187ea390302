/* The overview's input: picking frames, and zooming. */

#include <glib/gi18n.h>
#include <math.h>

#include "ui/timeline/tl-overview-private.h"
#include "ui/timeline/tl-picking.h"
#include "ui/widgets/tl-widgets.h"

#define PICK_SLACK 3
#define ZOOM_STEP 1.5
#define FEWEST_FRAMES 32

G_DEFINE_FINAL_TYPE (TlOverview, tl_overview, TL_TYPE_DRAWING)

static TlSubject
get_frame_subject (TlOverview *self, guint32 frame)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;

  return tl_subject_for_frame (snapshot, tl_snapshot_get_main_frame_kind (snapshot), frame);
}

gboolean
tl_overview_get_selected_frame (TlOverview *self, guint32 *frame)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;
  TlSubject subject = tl_selection_get_subject (self->selection);
  TlFrameKind kind;

  if (!tl_subject_is_frame (subject, snapshot, &kind) || kind != tl_snapshot_get_main_frame_kind (snapshot))
    return FALSE;

  *frame = tl_subject_get_item (subject, snapshot);
  return TRUE;
}

static void
show_frames (TlOverview *self, double first, double count)
{
  guint32 n_frames = tl_overview_get_frames (self).len;

  self->n_frames = (guint32) MIN (MAX (round (count), FEWEST_FRAMES), n_frames);
  self->first_frame = (guint32) CLAMP (round (first), 0, n_frames - self->n_frames);
  self->is_zoomed = self->n_frames < n_frames;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The frame under the pointer stays where it is. */
static void
zoom (TlOverview *self, double factor)
{
  double share = self->pointer_x >= 0 ? MIN (self->pointer_x / MAX (self->plot_width, 1), 1) : 0.5;
  double count = MAX (self->n_frames / factor, FEWEST_FRAMES);

  show_frames (self, self->first_frame + (self->n_frames - count) * share, count);
}

static void
on_subject_changed (TlOverview *self)
{
  guint32 frame;

  if (self->is_zoomed && tl_overview_get_selected_frame (self, &frame)
      && frame - self->first_frame >= self->n_frames)
    show_frames (self, frame - self->n_frames / 2.0, self->n_frames);
}

/* Narrow bars are hard to hit, and it is the tall one that is meant. */
static TlSubject
pick (TlOverview *self, double x)
{
  int slack = self->plot_width < (int) self->bars->len * 2 * PICK_SLACK ? PICK_SLACK : 0;
  const TlOverviewBar *tallest = NULL;

  for (guint i = 0; tl_overview_get_frames (self).len > 0 && i < self->bars->len; i++)
    if (tl_overview_get_left (self, i) <= x + slack && tl_overview_get_left (self, i + 1) > x - slack
        && (tallest == NULL || tl_overview_get_bar (self, i)->value > tallest->value))
      tallest = tl_overview_get_bar (self, i);

  return tallest != NULL ? get_frame_subject (self, tallest->frame) : TL_NO_SUBJECT;
}

static char *
tl_overview_describe (TlDrawing *drawing, int x, int y)
{
  TlOverview *self = TL_OVERVIEW (drawing);

  return tl_overview_get_frames (self).len > 0
             ? tl_scene_describe_subject (tl_overview_get_scene (self), pick (self, x))
             : g_strdup (_ ("How many events each stretch of the trace has"));
}

static void
on_dragged (TlOverview *self, double dx, double dy, GtkGestureDrag *gesture)
{
  const TlSnapshot *snapshot = tl_overview_get_scene (self)->snapshot;
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (tl_overview_get_frames (self).len > 0)
    tl_selection_go_to (self->selection, pick (self, x + dx), dx == 0 ? TL_REVEAL_FIT : TL_REVEAL_NUDGE);
  else
    tl_timeline_center (self->timeline, snapshot->first
                                            + (gint64) ((x + dx) / MAX (self->plot_width, 1)
                                                        * (double) (snapshot->last - snapshot->first)));
}

static void
on_grabbed (TlOverview *self, double x, double y, GtkGestureDrag *gesture)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  on_dragged (self, 0, 0, gesture);
}

static gboolean
on_scroll (TlOverview *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  double steps =
      gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE ? (dx + dy) / 40 : dx + dy;

  if (fabs (dx) > fabs (dy)
      || gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller))
             & (GDK_CONTROL_MASK | GDK_SHIFT_MASK))
    show_frames (self, self->first_frame + steps * self->n_frames / 10, self->n_frames);
  else
    zoom (self, pow (ZOOM_STEP, -steps));
  return TRUE;
}

static gboolean
on_key (TlOverview *self, guint key, guint code, GdkModifierType modifiers)
{
  int step = key == GDK_KEY_Left ? -1 : 1;
  TlRange view = tl_overview_get_scene (self)->view;
  guint32 frame = self->first_frame;

  if ((key != GDK_KEY_Left && key != GDK_KEY_Right) || modifiers & GDK_ALT_MASK)
    return FALSE;

  if (tl_overview_get_selected_frame (self, &frame))
    frame += step;
  if (tl_overview_get_frames (self).len == 0)
    tl_timeline_center (self->timeline, step < 0 ? view.from : view.to);
  else if (frame < tl_overview_get_frames (self).len)
    tl_selection_go_to (self->selection, get_frame_subject (self, frame), TL_REVEAL_FIT);
  return TRUE;
}

static void
on_motion (TlOverview *self, double x)
{
  self->pointer_x = x;
}

static void
on_leave (TlOverview *self)
{
  self->pointer_x = -1;
}

static void
on_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  TlOverview *self = TL_OVERVIEW (widget);

  if (g_str_equal (name, "overview.clear"))
    tl_graphs_clear_slot (tl_selection_get_graphs (self->selection), TL_OVERVIEW_SLOT);
  else if (g_str_equal (name, "overview.fit"))
    show_frames (self, 0, G_MAXUINT32);
  else
    zoom (self, g_str_equal (name, "overview.zoom-in") ? ZOOM_STEP : 1 / ZOOM_STEP);
}

static GMenuModel *
make_menu (gpointer data)
{
  TlOverview *self = data;
  const TlGraph *graphs[TL_MAX_OVERLAID];

  gtk_widget_action_set_enabled (
      data, "overview.clear",
      tl_graphs_find (tl_overview_get_scene (self)->graphs, TL_OVERVIEW_SLOT, graphs) > 0);
  return tl_overview_get_frames (self).len > 0 ? tl_menu_load ("overview_menu") : NULL;
}

static void
tl_overview_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                     int *minimum_baseline, int *natural_baseline)
{
  gboolean has_frames = tl_overview_get_frames (TL_OVERVIEW (widget)).len > 0;

  *minimum = *natural = tl_drawing_get_line_height (widget)
                        * (orientation == GTK_ORIENTATION_HORIZONTAL ? 12
                           : has_frames                              ? 7
                                                                     : 4)
                        / 2;
}

static void
tl_overview_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  tl_widget_place_popover (widget);
}

static void
tl_overview_finalize (GObject *object)
{
  TlOverview *self = TL_OVERVIEW (object);

  g_object_unref (self->selection);
  g_object_unref (self->timeline);
  g_array_unref (self->bars);

  G_OBJECT_CLASS (tl_overview_parent_class)->finalize (object);
}

static void
tl_overview_class_init (TlOverviewClass *class)
{
  static const struct
  {
    const char *name;
    guint key;
  } actions[] = { { "overview.zoom-in", GDK_KEY_plus },
                  { "overview.zoom-out", GDK_KEY_minus },
                  { "overview.fit", GDK_KEY_0 },
                  { "overview.clear", GDK_KEY_Delete } };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_overview_finalize;
  widget_class->measure = tl_overview_measure;
  widget_class->size_allocate = tl_overview_size_allocate;
  TL_DRAWING_CLASS (class)->paint = tl_overview_paint;
  TL_DRAWING_CLASS (class)->describe = tl_overview_describe;

  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      gtk_widget_class_install_action (widget_class, actions[i].name, NULL, on_action);
      gtk_widget_class_add_binding_action (widget_class, actions[i].key, 0, actions[i].name, NULL);
    }
}

static void
tl_overview_init (TlOverview *self)
{
  gpointer drag =
      tl_drawing_add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_grabbed));
  gpointer motion =
      tl_drawing_add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_dragged), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  tl_drawing_add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                             "scroll", G_CALLBACK (on_scroll));
  tl_widget_add_context_menu (self, make_menu);
  self->bars = g_array_new (FALSE, TRUE, sizeof (TlOverviewBar));
  self->pointer_x = -1;
  tl_widget_set_accessible_name (self, _ ("Overview"));
}

GtkWidget *
tl_overview_new (TlSelection *selection, TlTimeline *timeline)
{
  TlOverview *self = g_object_new (TL_TYPE_OVERVIEW, "hexpand", TRUE, NULL);

  self->selection = g_object_ref (selection);
  self->timeline = g_object_ref (timeline);
  g_signal_connect_object (timeline, "view-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (on_subject_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed",
                           G_CALLBACK (gtk_widget_queue_resize), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET (self);
}
