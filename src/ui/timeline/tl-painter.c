#include "ui/timeline/tl-painter.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/tl-text.h"
#include "base/tl-units.h"
#include "model/tl-files.h"
#include "reports/tl-details.h"

#define N_HUES 12
#define MAX_LAYOUTS 4096
#define LONGEST_LABEL 200
#define NARROWEST_LABELLED 28
#define TICK_SPACING 110
#define SLOW_FRAME 33400000

/* The first colours are hues for names. */
enum
{
  COLOR_FRAME = N_HUES,
  COLOR_PROBLEM,
  N_COLORS,
  COLOR_READ = 5,
  COLOR_WRITE = 0,
  COLOR_OPEN = 8
};

typedef struct
{
  int x, y, width;
} Box;

typedef struct
{
  Box box;
  TlSlice slice;
  const TlTrackView *track;
} Label;

struct _TlPainter
{
  PangoContext *context;
  guint context_serial;
  GHashTable *layouts;
  GArray *boxes[N_COLORS];
  GArray *labels;

  /* During a paint. */
  cairo_t *cr;
  const TlScene *scene;
  const TlPaintState *state;
  const TlTrackView *track;
  int lane_y;
  int painted_to;
};

TlPainter *
tl_painter_new (PangoContext *context)
{
  TlPainter *self = g_new0 (TlPainter, 1);

  self->context = g_object_ref (context);
  self->layouts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->labels = g_array_new (FALSE, FALSE, sizeof (Label));
  for (guint i = 0; i < N_COLORS; i++)
    self->boxes[i] = g_array_new (FALSE, FALSE, sizeof (Box));
  return self;
}

void
tl_painter_free (TlPainter *self)
{
  for (guint i = 0; i < N_COLORS; i++)
    g_array_unref (self->boxes[i]);
  g_array_unref (self->labels);
  g_hash_table_unref (self->layouts);
  g_object_unref (self->context);
  g_free (self);
}

static PangoLayout *
get_layout (TlPainter *self, const char *text)
{
  PangoLayout *layout;

  if (self->context_serial != pango_context_get_serial (self->context)
      || g_hash_table_size (self->layouts) > MAX_LAYOUTS)
    g_hash_table_remove_all (self->layouts);
  self->context_serial = pango_context_get_serial (self->context);

  if ((layout = g_hash_table_lookup (self->layouts, text)) == NULL)
    {
      g_autofree char *printable = tl_text_dup_excerpt (text, LONGEST_LABEL);

      layout = pango_layout_new (self->context);
      pango_layout_set_text (layout, printable, -1);
      g_hash_table_insert (self->layouts, g_strdup (text), layout);
    }
  return layout;
}

int
tl_painter_get_lane_height (TlPainter *self)
{
  int height;

  pango_layout_get_pixel_size (get_layout (self, "Ag"), NULL, &height);
  return height + 2;
}

static void
use_foreground (TlPainter *self, double alpha)
{
  const GdkRGBA *color = &self->state->foreground;

  cairo_set_source_rgba (self->cr, color->red, color->green, color->blue, color->alpha * alpha);
}

static void
use_accent (TlPainter *self, double alpha)
{
  cairo_set_source_rgba (self->cr, self->state->is_dark ? 0.47 : 0.11, self->state->is_dark ? 0.68 : 0.44,
                         self->state->is_dark ? 0.93 : 0.85, alpha);
}

/* Pale in the light style and deep in the dark, so that the usual text colour reads on all. Red is kept for
 * problems. */
static void
use_color (TlPainter *self, guint color)
{
  float hue = color == COLOR_PROBLEM ? 0.99f
              : color == COLOR_FRAME ? 0.6f
                                     : 0.07f + 0.8f * (float) color / N_HUES;
  float saturation = color == COLOR_PROBLEM ? 0.62f
                     : color == COLOR_FRAME ? 0.13f
                     : self->state->is_dark ? 0.52f
                                            : 0.38f;
  float value = self->state->is_dark ? (color == COLOR_PROBLEM ? 0.72f : 0.48f)
                                     : (color == COLOR_PROBLEM ? 0.98f : 0.89f);
  float red, green, blue;

  gtk_hsv_to_rgb (hue, saturation, value, &red, &green, &blue);
  cairo_set_source_rgb (self->cr, red, green, blue);
}

static void
fill (TlPainter *self, double x, double y, double width, double height)
{
  cairo_rectangle (self->cr, x, y, width, height);
  cairo_fill (self->cr);
}

/* Returns the width that the text took. */
static int
draw_text (TlPainter *self, const char *text, Box box)
{
  PangoLayout *layout = get_layout (self, text);
  int width, height;

  pango_layout_get_pixel_size (layout, &width, &height);
  cairo_save (self->cr);
  if (width > box.width)
    {
      cairo_rectangle (self->cr, box.x, box.y, MAX (box.width, 0), self->scene->lane_height);
      cairo_clip (self->cr);
    }
  cairo_move_to (self->cr, box.x, box.y + floor ((self->scene->lane_height - height) / 2.0));
  pango_cairo_show_layout (self->cr, layout);
  cairo_restore (self->cr);
  return MIN (width, box.width);
}

static int
to_x (const TlScene *scene, TlTime time)
{
  return (int) floor (
      CLAMP (tl_scene_time_to_x (scene, time), tl_scene_get_left (scene) - 2, scene->width + 2));
}

static guint
choose_color (const TlPainter *self, const TlSlice *slice)
{
  const TlSnapshot *snapshot = self->scene->snapshot;
  const TlFileOp *op;

  if (tl_track_view_has_labels (self->track))
    return g_str_hash (tl_snapshot_get_label (snapshot, slice)->name) * 2654435761u
           / (G_MAXUINT32 / N_HUES + 1);
  if (self->track->kind == TL_TRACK_FRAMES)
    {
      const TlFrame *frame =
          tl_rows_get (snapshot->frames[self->track->owner], TlFrame, tl_slice_get_item (slice));
      TlTime end = tl_snapshot_get_end (snapshot, &frame->end);

      return end != TL_TIME_OPEN && end - frame->start > SLOW_FRAME ? COLOR_PROBLEM : COLOR_FRAME;
    }

  op = tl_snapshot_get_file_op (snapshot, tl_slice_get_item (slice));
  if (tl_file_op_get_outcome (op, snapshot).failed)
    return COLOR_PROBLEM;
  return op->kind == TL_FILE_READ ? COLOR_READ : op->kind == TL_FILE_WRITE ? COLOR_WRITE : COLOR_OPEN;
}

static void
collect_slice (const TlSlice *slice, gboolean merged, gpointer data)
{
  TlPainter *self = data;
  int left = to_x (self->scene, slice->start), right = to_x (self->scene, slice->end);
  Box box = { left, self->lane_y, MAX (right - left - (right - left > 3), 1) };

  if (box.x + box.width <= self->painted_to)
    return;
  self->painted_to = box.x + box.width;
  g_array_append_val (self->boxes[choose_color (self, slice)], box);
  if (!merged && box.width >= NARROWEST_LABELLED)
    g_array_append_vals (self->labels, &(Label){ box, *slice, self->track }, 1);
}

static void
paint_slices (TlPainter *self)
{
  for (guint color = 0; color < N_COLORS; color++)
    {
      for (guint i = 0; i < self->boxes[color]->len; i++)
        {
          const Box *box = &g_array_index (self->boxes[color], Box, i);

          cairo_rectangle (self->cr, box->x, box->y, box->width, self->scene->lane_height - 1);
        }
      use_color (self, color);
      cairo_fill (self->cr);
      g_array_set_size (self->boxes[color], 0);
    }

  for (guint i = 0; i < self->labels->len; i++)
    {
      const Label *label = &g_array_index (self->labels, Label, i);
      g_autofree char *name = tl_slice_dup_name (&label->slice, label->track, self->scene->snapshot);
      Box room = { label->box.x + 5, label->box.y, label->box.width - 7 };
      int used;

      use_foreground (self, 1);
      used = draw_text (self, name, room) + 8;
      if (room.width - used > self->scene->lane_height * 3)
        {
          g_autofree char *duration = tl_slice_is_finished (&label->slice)
                                          ? tl_format_duration (label->slice.end - label->slice.start)
                                          : g_strdup (_ ("unfinished"));

          use_foreground (self, 0.7);
          draw_text (self, duration, (Box){ room.x + used, room.y, room.width - used });
        }
    }
  g_array_set_size (self->labels, 0);
}

static gboolean
is_in_view (const TlScene *scene, int y, int height)
{
  return y + height > tl_scene_get_top (scene) && y < scene->height;
}

static void
paint_row_heading (TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;
  g_autofree char *name = tl_scene_dup_track_name (scene, row->track);
  int y = tl_scene_get_lane_y (scene, row, 0);
  guint n_hidden = self->track->n_lanes - row->n_lanes;

  use_foreground (self, 0.1);
  fill (self, 0, y - 4 + row->height, scene->width, 1);
  use_foreground (self, 1);
  draw_text (self, name,
             (Box){ 10, CLAMP (tl_scene_get_top (scene), y, y + row->height - 6 - scene->lane_height),
                    tl_scene_get_left (scene) - 16 });

  if (row->is_folded)
    {
      g_autofree char *more =
          g_strdup_printf (ngettext ("Show %u more level", "Show %u more levels", n_hidden), n_hidden);

      use_accent (self, 1);
      draw_text (
          self, more,
          (Box){ 10, tl_scene_get_lane_y (scene, row, row->n_lanes - 1), tl_scene_get_left (scene) - 16 });
    }
}

static void
paint_selected (TlPainter *self)
{
  const TlScene *scene = self->scene;
  TlSubject subject = self->state->subject;
  const TlSceneRow *row = subject.kind == TL_SUBJECT_SLICE ? tl_scene_find_row (scene, subject.track) : NULL;
  TlRange span;

  if (!tl_subject_get_span (subject, scene->snapshot, &span) || span.to < scene->view.from
      || span.from > scene->view.to)
    return;

  if (row == NULL)
    {
      use_accent (self, 1);
      fill (self, to_x (scene, span.from), 0, 2, scene->height);
    }
  else if (subject.lane < row->n_lanes)
    {
      use_foreground (self, 1.25);
      cairo_rectangle (self->cr, to_x (scene, span.from), tl_scene_get_lane_y (scene, row, subject.lane),
                       MAX (to_x (scene, span.to) - to_x (scene, span.from) - 1, 2), scene->lane_height - 1);
      cairo_set_line_width (self->cr, 2);
      cairo_stroke (self->cr);
    }
}

static void
paint_rows (TlPainter *self)
{
  const TlScene *scene = self->scene;

  cairo_save (self->cr);
  cairo_rectangle (self->cr, 0, tl_scene_get_top (scene), scene->width, scene->height);
  cairo_clip (self->cr);

  for (guint i = 0; i < scene->rows->len; i++)
    {
      const TlSceneRow *row = &g_array_index (scene->rows, TlSceneRow, i);

      if (!is_in_view (scene, tl_scene_get_lane_y (scene, row, 0), row->height))
        continue;
      self->track = tl_snapshot_get_track (scene->snapshot, row->track);
      paint_row_heading (self, row);

      for (guint lane = 0; lane < row->n_lanes; lane++)
        {
          self->lane_y = tl_scene_get_lane_y (scene, row, lane);
          self->painted_to = 0;
          if (is_in_view (scene, self->lane_y, scene->lane_height))
            tl_lane_view_visit (&self->track->lanes[lane], scene->view,
                                (gint64) (3 * tl_scene_get_ns_per_pixel (scene)), collect_slice, self);
        }
    }

  cairo_rectangle (self->cr, tl_scene_get_left (scene), 0, scene->width, scene->height);
  cairo_clip (self->cr);
  paint_slices (self);
  paint_selected (self);
  cairo_restore (self->cr);
}

/* The least of 1, 2 and 5 times a power of ten that leaves room for a label. */
static gint64
choose_tick_step (const TlScene *scene)
{
  gint64 step = 1;

  for (guint i = 0; (double) step < TICK_SPACING * tl_scene_get_ns_per_pixel (scene); i++)
    step = i % 3 == 1 ? step / 2 * 5 : step * 2;
  return step;
}

static void
paint_ruler (TlPainter *self)
{
  const TlScene *scene = self->scene;
  TlTime origin = scene->snapshot->origin;
  gint64 step = choose_tick_step (scene);

  use_foreground (self, 0.04);
  fill (self, 0, 0, scene->width, tl_scene_get_top (scene));
  use_foreground (self, 0.15);
  fill (self, 0, tl_scene_get_top (scene) - 1, scene->width, 1);
  fill (self, tl_scene_get_left (scene) - 1, 0, 1, scene->height);

  for (gint64 tick = (scene->view.from - origin) / step * step; origin + tick <= scene->view.to; tick += step)
    {
      g_autofree char *text = tl_format_time (tick, step);
      int x = to_x (scene, origin + tick);

      if (x < tl_scene_get_left (scene))
        continue;
      use_foreground (self, 0.08);
      fill (self, x, 0, 1, scene->height);
      use_foreground (self, 0.75);
      draw_text (self, text, (Box){ x + 4, 2, TICK_SPACING });
    }
}

static void
paint_marks (TlPainter *self)
{
  const TlScene *scene = self->scene;
  int y = scene->lane_height + 4, free_to = scene->width + 2;

  use_foreground (self, 0.75);
  if (scene->snapshot->marks.len > 0)
    draw_text (self, _ ("Bookmarks"), (Box){ 10, y, tl_scene_get_left (scene) - 16 });

  for (guint32 i = scene->snapshot->marks.len; i-- > 0;)
    {
      const TlMark *mark = tl_rows_get (scene->snapshot->marks, TlMark, i);
      int x = to_x (scene, mark->time);

      if (!tl_range_contains (scene->view, mark->time) || x == free_to)
        continue;
      use_accent (self, 1);
      fill (self, x, y + 1, 2, scene->lane_height);
      if (free_to - x > NARROWEST_LABELLED)
        draw_text (self, mark->text, (Box){ x + 6, y, free_to - x - 8 });
      free_to = x;
    }
}

static void
paint_range (TlPainter *self)
{
  const TlScene *scene = self->scene;
  TlRange range = self->state->range;
  int left, right;

  if (tl_range_is_all (range) || range.to < scene->view.from || range.from > scene->view.to)
    return;

  left = MAX (to_x (scene, range.from), tl_scene_get_left (scene));
  right = to_x (scene, range.to);
  use_accent (self, 0.14);
  fill (self, left, 0, right - left, scene->height);
  use_accent (self, 1);
  fill (self, left, 0, 1, scene->height);
  fill (self, right, 0, 1, scene->height);
}

void
tl_painter_paint (TlPainter *self, cairo_t *cr, const TlScene *scene, const TlPaintState *state)
{
  self->cr = cr;
  self->scene = scene;
  self->state = state;

  paint_ruler (self);
  paint_marks (self);
  paint_rows (self);
  paint_range (self);
}
