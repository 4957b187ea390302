#include "ui/timeline/tl-overview.h"

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "ui/timeline/tl-picking.h"
#include "ui/widgets/tl-widgets.h"

#define WIDEST_BAR 24
#define PICK_SLACK 3

/* Where frames outnumber pixels, a bar stands for the longest of several. */
typedef struct
{
  guint32 frame;
  gint64 value;
} Bar;

struct _TlOverview
{
  TlDrawing parent_instance;

  TlSelection *selection;
  TlTimeline *timeline;

  GArray *bars;
  gint64 ceiling;
  int plot_width;
  guint serial; /* grows with the snapshot and the derived tracks that the bars are of */
  int measured_width;
};

G_DEFINE_FINAL_TYPE (TlOverview, tl_overview, TL_TYPE_DRAWING)

static const TlScene *
get_scene (TlOverview *self)
{
  return tl_timeline_get_scene (self->timeline);
}

static TlFrameKind
get_kind (TlOverview *self)
{
  return tl_snapshot_get_main_frame_kind (get_scene (self)->snapshot);
}

static TlRows
get_frames (TlOverview *self)
{
  return get_scene (self)->snapshot->frames[get_kind (self)];
}

static Bar *
get_bar (TlOverview *self, guint index)
{
  return &g_array_index (self->bars, Bar, index);
}

static guint
find_bar_of_frame (TlOverview *self, guint32 frame)
{
  return (guint64) frame * self->bars->len / get_frames (self).len;
}

static guint32
get_first_frame (TlOverview *self, guint bar)
{
  return ((guint64) bar * get_frames (self).len + self->bars->len - 1) / self->bars->len;
}

static void
measure_frames (TlOverview *self, int room)
{
  const TlDerivedTracks *derived_tracks = get_scene (self)->derived_tracks;
  TlCounterView times =
      derived_tracks != NULL ? tl_counter_view (derived_tracks->frame_times) : (TlCounterView){ 0 };
  guint32 n_frames = get_frames (self).len, n_slow = 0;

  g_array_set_size (self->bars, MIN (n_frames, (guint) room));
  self->plot_width = MIN (room, (int) self->bars->len * WIDEST_BAR);

  /* The derived tracks may be of an older snapshot, so the newest frames get their bars a moment later. */
  for (guint i = 0; i < self->bars->len; i++)
    {
      guint32 first = get_first_frame (self, i),
              end = MIN (get_first_frame (self, i + 1), MIN (times.values.len, n_frames));
      guint32 longest = first < end ? tl_counter_view_find_highest (&times, first, end) : first;

      *get_bar (self, i) = (Bar){ longest, first < end ? (gint64) tl_counter_view_get (&times, longest) : 0 };
    }

  /* A few giants are cut off, since they would flatten all the others. */
  for (self->ceiling = TL_30_FPS * 3 / 2;; self->ceiling *= 2, n_slow = 0)
    {
      for (guint i = 0; i < self->bars->len; i++)
        n_slow += get_bar (self, i)->value > self->ceiling;
      if (n_slow <= self->bars->len / 5)
        break;
    }
}

static void
measure_activity (TlOverview *self, int room)
{
  const TlDerivedTracks *derived_tracks = get_scene (self)->derived_tracks;

  self->plot_width = room;
  self->ceiling = 1;
  for (guint i = 0; derived_tracks != NULL && i < TL_ACTIVITY_BINS; i++)
    {
      g_array_append_vals (self->bars, &(Bar){ 0, (gint64) derived_tracks->activity[i] }, 1);
      self->ceiling = MAX (self->ceiling, get_bar (self, i)->value);
    }
}

static void
update_bars (TlOverview *self)
{
  int room = MAX (gtk_widget_get_width (GTK_WIDGET (self)) - tl_drawing_get_line_height (self) * 3, 1);
  gboolean has_frames = get_frames (self).len > 0;

  const TlDerivedTracks *derived_tracks = get_scene (self)->derived_tracks;
  guint serial =
      get_scene (self)->snapshot->serial + (derived_tracks != NULL ? derived_tracks->snapshot->serial : 0);

  if (has_frames && self->serial == serial && self->measured_width == room)
    return;

  self->serial = serial;
  self->measured_width = room;
  g_array_set_size (self->bars, 0);
  (has_frames ? measure_frames : measure_activity) (self, room);
}

static int
get_left (TlOverview *self, guint bar)
{
  return (int) ((gint64) bar * self->plot_width / MAX (self->bars->len, 1));
}

static int
time_to_x (TlOverview *self, TlTime time, gboolean is_end)
{
  const TlSnapshot *snapshot = get_scene (self)->snapshot;
  guint32 n_started = tl_rows_count_below (get_frames (self), offsetof (TlFrame, start), time);
  double share = (double) (time - snapshot->first) / (double) (snapshot->last - snapshot->first + 1);

  if (get_frames (self).len == 0)
    return (int) (CLAMP (share, 0, 1) * self->plot_width);
  return n_started > 0 ? get_left (self, find_bar_of_frame (self, n_started - 1) + is_end) : 0;
}

static gboolean
get_selected_frame (TlOverview *self, guint32 *frame)
{
  const TlSnapshot *snapshot = get_scene (self)->snapshot;
  TlSubject subject = tl_selection_get_subject (self->selection);

  TlFrameKind kind;

  if (!tl_subject_is_frame (subject, snapshot, &kind) || kind != get_kind (self))
    return FALSE;

  *frame = tl_subject_get_item (subject, snapshot);
  return TRUE;
}

static int
value_to_y (TlOverview *self, gint64 value)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self)) - 1;

  return height - (int) ((double) MIN (value, self->ceiling) / (double) self->ceiling * (height - 2));
}

static void
paint_level (TlOverview *self, TlCanvas *canvas, int y, const char *label)
{
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  int height = tl_canvas_get_line_height (canvas);

  tl_canvas_fill (canvas, (TlBox){ 0, y, self->measured_width + 3, 1 },
                  tl_color_with_alpha (palette->foreground, 0.3));
  if (label != NULL)
    tl_canvas_draw_text (canvas, label,
                         (TlBox){ self->measured_width + 6, MAX (y - height / 2, 0), height * 3, height },
                         palette->dim, TL_TEXT_PLAIN);
}

/* The bars are spaced by frame, and must not be read against the ruler below them. */
static void
paint_frame_numbers (TlOverview *self, TlCanvas *canvas)
{
  int height = tl_canvas_get_line_height (canvas);
  guint64 step = 10;

  for (guint i = 0; step * self->plot_width / get_frames (self).len < (guint64) height * 7; i++)
    step = i % 3 == 1 ? step / 2 * 5 : step * 2;

  for (guint64 frame = 0; frame < get_frames (self).len; frame += step)
    {
      g_autofree char *text = g_strdup_printf (_ ("Frame %u"), (guint) frame);
      int x = get_left (self, find_bar_of_frame (self, frame)) + 6;

      if (x + tl_canvas_measure_text (canvas, text, TL_TEXT_PLAIN) < self->measured_width)
        tl_canvas_draw_text (canvas, text, (TlBox){ x, -1, height * 7, height },
                             tl_canvas_get_palette (canvas)->dim, TL_TEXT_PLAIN);
    }
}

static void
paint_scale (TlOverview *self, TlCanvas *canvas)
{
  int y_60 = value_to_y (self, TL_60_FPS), y_30 = value_to_y (self, TL_30_FPS);
  g_autofree char *ceiling = tl_format_count (self->ceiling);

  if (get_frames (self).len == 0)
    {
      paint_level (self, canvas, value_to_y (self, self->ceiling), self->ceiling > 1 ? ceiling : NULL);
      return;
    }

  paint_frame_numbers (self, canvas);
  paint_level (self, canvas, y_30, _ ("30 fps"));
  paint_level (self, canvas, y_60,
               y_60 - y_30 >= tl_canvas_get_line_height (canvas) * 2 / 3 ? _ ("60 fps") : NULL);
}

static void
tl_overview_paint (TlDrawing *drawing, TlCanvas *canvas)
{
  TlOverview *self = TL_OVERVIEW (drawing);
  const TlPalette *palette = tl_canvas_get_palette (canvas);
  TlColor calm = tl_color_blend (palette->background, palette->accent, 170);
  TlBox bounds = tl_canvas_get_bounds (canvas), in_view = bounds;
  guint selected = G_MAXUINT;
  guint32 frame;

  update_bars (self);
  if (get_selected_frame (self, &frame))
    selected = find_bar_of_frame (self, frame);

  in_view.x = time_to_x (self, get_scene (self)->view.from, FALSE);
  in_view.width = MAX (time_to_x (self, get_scene (self)->view.to, TRUE) - in_view.x, 3);
  tl_canvas_fill (canvas, in_view, tl_color_with_alpha (palette->accent, in_view.width < 20 ? 0.35 : 0.12));
  paint_scale (self, canvas);

  for (guint i = 0; i < self->bars->len; i++)
    {
      gint64 value = get_bar (self, i)->value;
      int y = value_to_y (self, value) - (value > 0), width = get_left (self, i + 1) - get_left (self, i);
      TlColor color = get_frames (self).len > 0
                          ? tl_color_for_frame (value, calm, palette->warning, palette->problem)
                          : calm;

      tl_canvas_fill (canvas,
                      (TlBox){ get_left (self, i), y,
                               MAX (width - (self->plot_width >= (int) self->bars->len * 4), 1),
                               bounds.height - 1 - y },
                      i == selected ? palette->foreground : color);
    }
  tl_canvas_fill (canvas, (TlBox){ 0, bounds.height - 1, bounds.width, 1 }, palette->line);
}

/* Narrow bars are hard to hit, and it is the tall one that is meant. */
static TlSubject
pick (TlOverview *self, double x)
{
  int slack = self->plot_width < (int) self->bars->len * 2 * PICK_SLACK ? PICK_SLACK : 0;
  const Bar *tallest = NULL;

  update_bars (self);
  for (guint i = 0; get_frames (self).len > 0 && i < self->bars->len; i++)
    if (get_left (self, i) <= x + slack && get_left (self, i + 1) > x - slack
        && (tallest == NULL || get_bar (self, i)->value > tallest->value))
      tallest = get_bar (self, i);

  return tallest != NULL ? tl_subject_for_frame (get_scene (self)->snapshot, get_kind (self), tallest->frame)
                         : TL_NO_SUBJECT;
}

static char *
tl_overview_describe (TlDrawing *drawing, int x, int y)
{
  TlOverview *self = TL_OVERVIEW (drawing);

  return get_frames (self).len > 0 ? tl_scene_describe_subject (get_scene (self), pick (self, x))
                                   : g_strdup (_ ("How many events each stretch of the trace has"));
}

static void
on_dragged (TlOverview *self, double dx, double dy, GtkGestureDrag *gesture)
{
  const TlSnapshot *snapshot = get_scene (self)->snapshot;
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (get_frames (self).len > 0)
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
on_key (TlOverview *self, guint key, guint code, GdkModifierType modifiers)
{
  int step = key == GDK_KEY_Left ? -1 : 1;
  TlRange view = get_scene (self)->view;
  guint32 frame = 0;

  if ((key != GDK_KEY_Left && key != GDK_KEY_Right) || modifiers & GDK_ALT_MASK)
    return FALSE;

  if (get_selected_frame (self, &frame))
    frame += step;
  if (get_frames (self).len == 0)
    tl_timeline_center (self->timeline, step < 0 ? view.from : view.to);
  else if (frame < get_frames (self).len)
    tl_selection_go_to (self->selection,
                        tl_subject_for_frame (get_scene (self)->snapshot, get_kind (self), frame),
                        TL_REVEAL_FIT);
  return TRUE;
}

static void
tl_overview_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
                     int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural =
      tl_drawing_get_line_height (widget) * (orientation == GTK_ORIENTATION_VERTICAL ? 3 : 6);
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
  G_OBJECT_CLASS (class)->finalize = tl_overview_finalize;
  GTK_WIDGET_CLASS (class)->measure = tl_overview_measure;
  TL_DRAWING_CLASS (class)->paint = tl_overview_paint;
  TL_DRAWING_CLASS (class)->describe = tl_overview_describe;
}

static void
tl_overview_init (TlOverview *self)
{
  gpointer drag =
      tl_drawing_add_controller (self, gtk_gesture_drag_new (), "drag-begin", G_CALLBACK (on_grabbed));

  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_dragged), self);
  tl_drawing_add_controller (self, gtk_event_controller_key_new (), "key-pressed", G_CALLBACK (on_key));
  self->bars = g_array_new (FALSE, TRUE, sizeof (Bar));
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
  return GTK_WIDGET (self);
}
