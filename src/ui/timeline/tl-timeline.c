/* The timeline widget: it turns input into changes of the scene and the selection. */

#include "ui/timeline/tl-timeline.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/tl-text.h"
#include "base/tl-units.h"
#include "reports/tl-details.h"
#include "ui/timeline/tl-painter.h"
#include "ui/tl-widgets.h"

#define ZOOM_STEP 1.3
#define PAN_STEP 80
#define DRAG_THRESHOLD 4
#define LONGEST_TOOLTIP 400

struct _TlTimeline
{
  GtkWidget parent_instance;

  TlSelection *selection;
  GtkAdjustment *scroll;
  TlPainter *painter;
  TlScene scene;
  gboolean follows_trace; /* the view widens as the trace loads, until the user moves it */
  double pointer_x;       /* negative when outside */

  /* At the start of a drag or a pinch. */
  TlRange grabbed_view;
  double grabbed_scroll;
  gboolean has_dragged;
};

G_DEFINE_FINAL_TYPE (TlTimeline, tl_timeline, GTK_TYPE_WIDGET)

const TlScene *
tl_timeline_get_scene (TlTimeline *self)
{
  return &self->scene;
}

static char *
describe (TlTimeline *self, TlSubject subject)
{
  g_autoptr (TlDetails) details = tl_details_new (subject, self->scene.snapshot, NULL);
  g_autofree char *title = tl_text_dup_excerpt (details->title, LONGEST_TOOLTIP);
  g_autofree char *duration = NULL;
  TlRange span;

  if (subject.kind == TL_SUBJECT_SLICE && tl_subject_get_span (subject, self->scene.snapshot, &span))
    duration = tl_format_duration (span.to - span.from);
  return g_strjoin ("\n", title, duration, NULL);
}

static void
refresh (TlTimeline *self)
{
  const TlScene *scene = &self->scene;
  gint64 step = (scene->view.to - scene->view.from) / 100 + 1;
  g_autofree char *from = tl_format_time (scene->view.from - scene->snapshot->origin, step);
  g_autofree char *to = tl_format_time (scene->view.to - scene->snapshot->origin, step);
  g_autofree char *subject = describe (self, tl_selection_get_subject (self->selection));
  /* Translators: the times in view, then what is selected. */
  g_autofree char *spoken = g_strdup_printf (_ ("From %s to %s. %s"), from, to, subject);

  self->scene.scroll = (int) gtk_adjustment_get_value (self->scroll);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, spoken, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
lay_out (TlTimeline *self)
{
  TlScene *scene = &self->scene;
  int page;

  scene->lane_height = tl_painter_get_lane_height (self->painter);
  tl_scene_set_snapshot (scene, tl_selection_get_snapshot (self->selection));
  if (self->follows_trace)
    tl_scene_fit (scene, (TlRange){ scene->snapshot->first, scene->snapshot->last });

  page = MAX (scene->height - tl_scene_get_top (scene), 1);
  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0,
                            MAX (scene->content_height, page), scene->lane_height, page * 0.9, page);
  refresh (self);
}

static void
show_range (TlTimeline *self, TlRange view)
{
  self->follows_trace = FALSE;
  tl_scene_set_view (&self->scene, view);
  refresh (self);
}

static void
pan (TlTimeline *self, TlRange from, double pixels)
{
  gint64 shift = llround (pixels * tl_scene_get_ns_per_pixel (&self->scene));

  show_range (self, (TlRange){ from.from + shift, from.to + shift });
}

/* The moment under the pointer stays where it is. */
static void
zoom (TlTimeline *self, double factor)
{
  TlRange view = self->scene.view;
  TlTime anchor = self->pointer_x >= tl_scene_get_left (&self->scene)
                      ? tl_scene_x_to_time (&self->scene, self->pointer_x)
                      : view.from + (view.to - view.from) / 2;

  factor = CLAMP (factor, 0.1, 10);
  show_range (self, (TlRange){ anchor - llround ((double) (anchor - view.from) / factor),
                               anchor + llround ((double) (view.to - anchor) / factor) });
}

static void
scroll_by (TlTimeline *self, double pixels)
{
  gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + pixels);
}

static void
toggle_fold (TlTimeline *self, guint track)
{
  if (!g_hash_table_remove (self->scene.unfolded, GUINT_TO_POINTER (track)))
    g_hash_table_add (self->scene.unfolded, GUINT_TO_POINTER (track));
  lay_out (self);
}

/* Scrolls and pans no more than it takes to see the subject. */
static void
keep_in_view (TlTimeline *self)
{
  TlScene *scene = &self->scene;
  TlSubject subject = tl_selection_get_subject (self->selection);
  const TlSceneRow *row = subject.kind == TL_SUBJECT_SLICE ? tl_scene_find_row (scene, subject.track) : NULL;
  gint64 width = scene->view.to - scene->view.from;
  TlRange span;

  if (row != NULL && subject.lane >= row->n_lanes)
    {
      toggle_fold (self, subject.track);
      row = tl_scene_find_row (scene, subject.track);
    }
  if (row != NULL)
    gtk_adjustment_clamp_page (self->scroll, row->y + (int) subject.lane * scene->lane_height,
                               row->y + (int) (subject.lane + 2) * scene->lane_height);
  if (tl_subject_get_span (subject, scene->snapshot, &span)
      && !tl_range_overlaps (scene->view, span.from, span.to))
    show_range (self, (TlRange){ span.from - width / 2, span.from + width / 2 });
}

static void
reveal (TlTimeline *self)
{
  TlRange span = tl_selection_get_range (self->selection);
  gint64 margin;

  tl_subject_get_span (tl_selection_get_subject (self->selection), self->scene.snapshot, &span);
  if (!tl_range_is_all (span) && span.to > span.from)
    {
      margin = (span.to - span.from) / 4;
      show_range (self, (TlRange){ span.from - margin, span.to + margin });
    }
  keep_in_view (self);
}

static void
step (TlTimeline *self, int across, int down)
{
  tl_selection_set_subject (
      self->selection,
      tl_scene_step (&self->scene, tl_selection_get_subject (self->selection), across, down));
  keep_in_view (self);
}

static void
select_span_of_subject (TlTimeline *self)
{
  TlRange span;

  if (tl_subject_get_span (tl_selection_get_subject (self->selection), self->scene.snapshot, &span)
      && span.to > span.from)
    tl_selection_set_range (self->selection, span);
}

static gboolean
on_key (TlTimeline *self, guint key, guint code, GdkModifierType modifiers)
{
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;

  switch (gdk_keyval_to_lower (key))
    {
    case GDK_KEY_w:
    case GDK_KEY_plus:
    case GDK_KEY_equal:
    case GDK_KEY_KP_Add:
      zoom (self, ZOOM_STEP);
      break;
    case GDK_KEY_s:
    case GDK_KEY_minus:
    case GDK_KEY_KP_Subtract:
      zoom (self, 1 / ZOOM_STEP);
      break;
    case GDK_KEY_a:
      pan (self, self->scene.view, -PAN_STEP);
      break;
    case GDK_KEY_d:
      pan (self, self->scene.view, PAN_STEP);
      break;
    case GDK_KEY_f:
      reveal (self);
      break;
    case GDK_KEY_Left:
      step (self, -1, 0);
      break;
    case GDK_KEY_Right:
      step (self, 1, 0);
      break;
    case GDK_KEY_Up:
      step (self, 0, -1);
      break;
    case GDK_KEY_Down:
      step (self, 0, 1);
      break;
    case GDK_KEY_Page_Up:
      scroll_by (self, -gtk_adjustment_get_page_increment (self->scroll));
      break;
    case GDK_KEY_Page_Down:
      scroll_by (self, gtk_adjustment_get_page_increment (self->scroll));
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      select_span_of_subject (self);
      break;
    case GDK_KEY_Home:
      self->follows_trace = TRUE;
      lay_out (self);
      break;
    case GDK_KEY_Escape:
      tl_selection_set_range (self->selection, TL_RANGE_ALL);
      tl_selection_set_subject (self->selection, TL_NO_SUBJECT);
      break;
    default:
      return FALSE;
    }
  return TRUE;
}

static gboolean
on_scroll (TlTimeline *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));

  if (gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE)
    {
      pan (self, self->scene.view, dx);
      scroll_by (self, dy);
    }
  else if (modifiers & GDK_SHIFT_MASK || self->pointer_x < tl_scene_get_left (&self->scene))
    scroll_by (self, (dx + dy) * 3 * self->scene.lane_height);
  else if (modifiers & GDK_CONTROL_MASK || dx != 0)
    pan (self, self->scene.view, (dx + dy) * PAN_STEP);
  else
    zoom (self, pow (ZOOM_STEP, -dy));
  return TRUE;
}

static void
on_grab (TlTimeline *self)
{
  self->grabbed_view = self->scene.view;
  self->grabbed_scroll = gtk_adjustment_get_value (self->scroll);
  self->has_dragged = FALSE;
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
on_pinch (TlTimeline *self, double scale)
{
  self->scene.view = self->grabbed_view;
  zoom (self, scale);
}

static void
on_drag (TlTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  self->has_dragged |= hypot (dx, dy) >= DRAG_THRESHOLD;
  if (!self->has_dragged)
    return;

  if (y < tl_scene_get_top (&self->scene))
    tl_selection_set_range (self->selection,
                            (TlRange){ tl_scene_x_to_time (&self->scene, MIN (x, x + dx)),
                                       tl_scene_x_to_time (&self->scene, MAX (x, x + dx)) + 1 });
  else
    {
      pan (self, self->grabbed_view, -dx);
      gtk_adjustment_set_value (self->scroll, self->grabbed_scroll - dy);
    }
}

static void
on_release (TlTimeline *self, double dx, double dy, GtkGestureDrag *gesture)
{
  const TlSceneRow *row;
  TlSubject picked;
  double x, y;

  if (self->has_dragged)
    return;
  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  picked = tl_scene_pick (&self->scene, x, y);

  if (x < tl_scene_get_left (&self->scene) && (row = tl_scene_pick_row (&self->scene, y)) != NULL)
    toggle_fold (self, row->track);
  else if (y < tl_scene_get_top (&self->scene) && picked.kind == TL_SUBJECT_NONE)
    tl_selection_set_range (self->selection, TL_RANGE_ALL);
  else
    tl_selection_set_subject (self->selection, picked);
}

static void
on_motion (TlTimeline *self, double x, double y)
{
  self->pointer_x = x;
}

static void
on_leave (TlTimeline *self)
{
  self->pointer_x = -1;
}

static gboolean
tl_timeline_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  TlTimeline *self = TL_TIMELINE (widget);
  const TlSceneRow *row = x < tl_scene_get_left (&self->scene) ? tl_scene_pick_row (&self->scene, y) : NULL;
  g_autofree char *text = row != NULL ? tl_scene_dup_track_name (&self->scene, row->track)
                                      : describe (self, tl_scene_pick (&self->scene, x, y));

  gtk_tooltip_set_text (tooltip, text);
  return *text != '\0';
}

static void
tl_timeline_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  TlTimeline *self = TL_TIMELINE (widget);
  TlPaintState state = { tl_widget_get_foreground (widget),
                         adw_style_manager_get_dark (adw_style_manager_get_default ()),
                         tl_selection_get_subject (self->selection),
                         tl_selection_get_range (self->selection) };
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (0, 0, (float) self->scene.width, (float) self->scene.height));

  tl_painter_paint (self->painter, cr, &self->scene, &state);
  cairo_destroy (cr);
}

static void
tl_timeline_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TlTimeline *self = TL_TIMELINE (widget);

  self->scene.width = width;
  self->scene.height = height;
  lay_out (self);
}

static void
tl_timeline_finalize (GObject *object)
{
  TlTimeline *self = TL_TIMELINE (object);

  tl_scene_clear (&self->scene);
  tl_painter_free (self->painter);
  g_object_unref (self->selection);
  g_object_unref (self->scroll);
  G_OBJECT_CLASS (tl_timeline_parent_class)->finalize (object);
}

static void
tl_timeline_class_init (TlTimelineClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = tl_timeline_finalize;
  widget_class->snapshot = tl_timeline_snapshot;
  widget_class->size_allocate = tl_timeline_size_allocate;
  widget_class->query_tooltip = tl_timeline_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static gpointer
add_controller (TlTimeline *self, gpointer controller, const char *signal, GCallback callback)
{
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

static void
tl_timeline_init (TlTimeline *self)
{
  gpointer motion =
      add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  gpointer drag = add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_grab));
  gpointer pinch = add_controller (self, gtk_gesture_zoom_new (), "begin", G_CALLBACK (on_grab));

  add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                  G_CALLBACK (on_scroll));
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_release), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);

  tl_scene_init (&self->scene);
  self->painter = tl_painter_new (gtk_widget_get_pango_context (GTK_WIDGET (self)));
  self->follows_trace = TRUE;
  self->pointer_x = -1;
  tl_widget_set_accessible_name (self, _ ("Timeline"));
}

GtkWidget *
tl_timeline_new (TlSelection *selection, GtkAdjustment *scroll)
{
  TlTimeline *self = g_object_new (TL_TYPE_TIMELINE, "focusable", TRUE, "has-tooltip", TRUE, "hexpand", TRUE,
                                   "vexpand", TRUE, "height-request", 120, "width-request", 320, NULL);

  self->selection = g_object_ref (selection);
  self->scroll = g_object_ref (scroll);
  g_signal_connect_object (scroll, "value-changed", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "subject-changed", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "range-changed", G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (selection, "reveal", G_CALLBACK (reveal), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (tl_selection_get_document (selection), "changed", G_CALLBACK (lay_out), self,
                           G_CONNECT_SWAPPED);
  lay_out (self);
  return GTK_WIDGET (self);
}
