/* The frame of the picture: row names, and the marks of what is selected. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "model/tl-samples.h"
#include "ui/timeline/tl-painter-private.h"

guint
tl_painter_sample (const TlPainter *self, const TlLaneView *lane)
{
  guint n_stripes = tl_lane_view_get_stripes (lane, self->scene->view, tl_scene_get_lane_width (self->scene),
                                              self->stripes);
  int left = tl_scene_get_left (self->scene);

  for (guint i = 0; i < n_stripes; i++)
    {
      self->stripes[i].left += left;
      self->stripes[i].right += left;
    }
  return n_stripes;
}

static void
paint_name (const TlPainter *self, const TlSceneRow *row, int clip_top)
{
  const TlScene *scene = self->scene;
  int indent = ((row->group != 0 && !row->is_pinned && row->key != scene->companion) + row->is_annex)
               * scene->lane_height * 2 / 3;
  gboolean is_thin = row->lane_height < scene->lane_height;
  guint n_more = is_thin ? 0 : tl_scene_row_count_more_lanes (row);
  int lowest = tl_scene_get_lane_y (
      scene, row,
      row->kind == TL_ROW_GRAPH || is_thin ? 0 : row->n_lanes - 1 - (n_more > 0 && row->n_lanes > 1));
  /* The name of a tall row stays in view while any of the row does. */
  int y = CLAMP (clip_top + TL_ROW_PADDING, tl_scene_get_lane_y (scene, row, 0), lowest);
  TlBox box = { indent + scene->lane_height + 2, y, 0, scene->lane_height };
  int used;

  box.width = tl_scene_get_left (scene) - box.x - (row->slot != 0 ? scene->lane_height + 4 : TL_NAME_MARGIN);
  if (tl_scene_row_can_collapse (row))
    tl_canvas_draw_arrow (self->canvas, (TlBox){ indent + 2, y, scene->lane_height, scene->lane_height },
                          !row->is_collapsed, self->palette->dim);

  if (row->kind == TL_ROW_GROUP)
    box.width = scene->width / 2;
  used = tl_canvas_draw_text (self->canvas, row->name, box,
                              row->is_annex ? self->palette->dim : self->palette->foreground,
                              row->kind == TL_ROW_GROUP ? TL_TEXT_BOLD : TL_TEXT_PLAIN);

  if (row->kind == TL_ROW_GROUP || row->detail != NULL)
    {
      g_autofree char *count =
          row->detail == NULL && row->process == 0 ? tl_format_count (row->n_members) : NULL;
      int right = row->kind == TL_ROW_GROUP ? scene->width : tl_scene_get_left (scene);
      TlBox rest = { box.x + used + TL_NAME_MARGIN, box.y, right - box.x - used - 2 * TL_NAME_MARGIN,
                     box.height };

      if ((count != NULL || row->detail != NULL) && rest.width > scene->lane_height)
        tl_canvas_draw_text (self->canvas, count != NULL ? count : row->detail, rest, self->palette->dim,
                             TL_TEXT_PLAIN);
    }
  if (n_more > 0 && row->n_lanes > 1)
    {
      g_autofree char *more =
          g_strdup_printf (ngettext ("Show %u more level", "Show %u more levels", n_more), n_more);

      box.y = tl_scene_get_lane_y (scene, row, row->n_lanes - 1);
      tl_canvas_draw_text (self->canvas, more, box, self->palette->accent, TL_TEXT_PLAIN);
    }
}

static void
paint_selected (const TlPainter *self, const TlSceneRow *row, guint lane)
{
  const TlScene *scene = self->scene;
  TlRange span;
  int left;

  if (self->emphasis->subject.kind != TL_SUBJECT_SLICE || lane >= row->n_lanes
      || !tl_subject_get_span (self->emphasis->subject, scene->snapshot, &span))
    return;

  left = tl_scene_time_to_pixel (scene, span.from);
  tl_canvas_outline (self->canvas,
                     (TlBox){ left - 1, tl_scene_get_lane_y (scene, row, lane) - 1,
                              MAX (tl_scene_time_to_pixel (scene, span.to) - left + 1, 4),
                              row->lane_height + 1 },
                     2, self->palette->foreground);
}

static void
paint_row (const TlPainter *self, const TlSceneRow *row, const TlSceneRow *selected, guint selected_lane)
{
  const TlScene *scene = self->scene;
  int left = tl_scene_get_left (scene);
  int clip_top = tl_scene_get_top (scene) + (tl_scene_row_scrolls (scene, row) ? scene->pinned_height : 0);
  TlBox box = { 0, tl_scene_get_row_y (scene, row), scene->width, row->height };
  gboolean ends_pinned = row->y + row->height == scene->pinned_height;

  if (box.y + box.height <= clip_top || box.y >= scene->height)
    return;

  tl_canvas_set_clip (self->canvas, (TlBox){ 0, clip_top, scene->width, scene->height });
  /* A group's heading runs across the line that parts the names from the lanes. */
  if (row->kind == TL_ROW_GROUP)
    {
      tl_canvas_fill (self->canvas, (TlBox){ left, box.y, 1, box.height }, self->palette->background);
      tl_canvas_fill (self->canvas, box, self->palette->group_band);
    }
  if (row->key == self->emphasis->current_row || row->key == self->emphasis->drop_target)
    tl_canvas_fill (
        self->canvas, (TlBox){ 0, box.y, left, box.height },
        tl_color_with_alpha (self->palette->accent, row->key == self->emphasis->drop_target ? 0.3 : 0.1));
  for (int i = 0; i <= ends_pinned; i++)
    tl_canvas_fill (self->canvas, (TlBox){ 0, box.y + box.height - 1 - i, scene->width, 1 + i },
                    self->palette->line);
  if (row->is_pinned)
    tl_canvas_fill (self->canvas, (TlBox){ 0, box.y, 3, box.height - 1 }, self->palette->accent);
  paint_name (self, row, clip_top);

  if (row->kind == TL_ROW_GRAPH)
    tl_paint_graph (self, row);

  tl_canvas_set_clip (self->canvas, (TlBox){ left, clip_top, scene->width, scene->height });
  if (row->contents.type == &tl_sample_track_type && row->contents.n_lanes > 0)
    tl_paint_samples (self, row);
  else if (row->kind == TL_ROW_LANES && row->contents.type != NULL
           && row->contents.type->layout == TL_LAYOUT_MOMENTS)
    tl_paint_moments (self, row);
  else if (row->kind == TL_ROW_LANES)
    tl_paint_lanes (self, row);
  if (row->stack_depth > 1 && row->n_lanes > 1)
    tl_paint_stacks (self, row);
  if (row->kind == TL_ROW_LOG)
    tl_paint_log (self, row);
  if (row->gaps >= 0)
    tl_paint_gaps (self, row->gaps, box);
  if (row == selected)
    paint_selected (self, row, selected_lane);
}

static void
paint_edge (const TlPainter *self, TlTime time, int width, TlColor color)
{
  tl_canvas_fill (self->canvas,
                  (TlBox){ tl_scene_time_to_pixel (self->scene, time),
                           tl_scene_get_ruler_height (self->scene), width, self->scene->height },
                  color);
}

/* A moment, a frame or a process is followed down through all rows. */
static void
paint_subject_edges (const TlPainter *self)
{
  TlSubject subject = self->emphasis->subject;
  TlRange span;

  if (!tl_subject_get_span (subject, self->scene->snapshot, &span))
    return;

  if (subject.kind != TL_SUBJECT_SLICE && subject.kind != TL_SUBJECT_PROCESS)
    paint_edge (self, span.from, 2, self->palette->accent);
  else if (subject.kind == TL_SUBJECT_PROCESS || tl_subject_is_frame (subject, self->scene->snapshot, NULL))
    {
      paint_edge (self, span.from, 1, tl_color_with_alpha (self->palette->foreground, 0.5));
      paint_edge (self, span.to, 1, tl_color_with_alpha (self->palette->foreground, 0.5));
    }
}

static void
paint_range (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  TlRange range = self->emphasis->range;
  g_autofree char *duration = NULL;
  TlBox box;
  int width;

  if (tl_range_is_all (range) || range.to < scene->view.from || range.from > scene->view.to)
    return;

  box = (TlBox){ tl_scene_time_to_pixel (scene, range.from), 0, 0, scene->height };
  box.width = MAX (tl_scene_time_to_pixel (scene, range.to) - box.x, 1);
  tl_canvas_fill (self->canvas, box, tl_color_with_alpha (self->palette->accent, 0.1));
  paint_edge (self, range.from, 1, self->palette->accent);
  paint_edge (self, range.to, 1, self->palette->accent);

  duration = tl_format_duration (range.to - range.from);
  width = tl_canvas_measure_text (self->canvas, duration, TL_TEXT_BOLD);
  tl_canvas_fill (self->canvas, (TlBox){ box.x, 0, box.width + 1, 3 }, self->palette->accent);

  box = (TlBox){ box.x + (box.width - width - TL_NAME_MARGIN) / 2, 0, width + TL_NAME_MARGIN,
                 tl_scene_get_ruler_height (scene) };
  tl_canvas_fill (self->canvas, box, self->palette->accent);
  box.x += TL_NAME_MARGIN / 2;
  tl_canvas_draw_text (self->canvas, duration, box, self->palette->background, TL_TEXT_BOLD);
}

static void
paint_markers (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  const TlMarkers *markers = &self->emphasis->markers;

  for (guint i = 0; i < markers->count; i++)
    {
      const char letter[] = { (char) ('A' + i), '\0' };
      TlBox flag = { tl_scene_get_flag_x (scene, markers->times, i), 3, scene->lane_height - 1,
                     tl_scene_get_ruler_height (scene) - 3 };

      paint_edge (self, markers->times[i], 2, self->palette->warning);
      if (markers->times[i] < scene->view.from || markers->times[i] > scene->view.to)
        continue;
      tl_canvas_fill (self->canvas, flag, self->palette->warning);
      flag.x += (flag.width - tl_canvas_measure_text (self->canvas, letter, TL_TEXT_BOLD)) / 2;
      tl_canvas_draw_text (self->canvas, letter, flag, self->palette->background, TL_TEXT_BOLD);
    }
}

static void
paint_emptiness (const TlPainter *self)
{
  const TlScene *scene = self->scene;
  int top = tl_scene_get_top (scene) + scene->pinned_height;
  const char *text = scene->filter != NULL ? _ ("No track matches the filter")
                                           : _ ("This trace has nothing to show on a timeline");

  if (scene->filter != NULL ? scene->content_height == scene->pinned_height
                            : scene->snapshot->first == scene->snapshot->last)
    tl_canvas_draw_text (self->canvas, text,
                         (TlBox){ (tl_scene_get_left (scene) + scene->width
                                   - tl_canvas_measure_text (self->canvas, text, TL_TEXT_BOLD))
                                      / 2,
                                  top, scene->width, scene->height - top },
                         self->palette->dim, TL_TEXT_BOLD);
}

void
tl_paint_scene (TlCanvas *canvas, const TlScene *scene, const TlEmphasis *emphasis)
{
  g_autofree TlStripe *stripes = g_new (TlStripe, tl_scene_get_lane_width (scene));
  g_autofree TlSpan *spans = g_new (TlSpan, tl_scene_get_lane_width (scene));
  g_autofree TlLabelColor *label_colors = g_new0 (TlLabelColor, TL_CACHED_COLORS);
  TlPainter self = { canvas, tl_canvas_get_palette (canvas), scene, emphasis, stripes, spans, label_colors };
  int left = tl_scene_get_left (scene),
      gaps = (int) tl_snapshot_find_track (scene->snapshot, &tl_gap_track_type, TL_ANY_THREAD);
  guint selected_lane = 0;
  const TlSceneRow *selected = tl_scene_find_subject (scene, emphasis->subject, &selected_lane);

  tl_paint_ruler (&self);
  tl_canvas_set_clip (canvas, (TlBox){ left, 0, scene->width, scene->height });
  tl_canvas_fill (canvas, (TlBox){ left, 0, 1, scene->height }, self.palette->line);
  for (guint i = 0; i < scene->rows->len; i++)
    paint_row (&self, g_ptr_array_index (scene->rows, i), selected, selected_lane);

  tl_canvas_set_clip (canvas, (TlBox){ left, 0, scene->width, scene->height });
  tl_paint_grid (&self);
  if (gaps >= 0)
    tl_paint_gaps (&self, gaps, (TlBox){ 0, tl_scene_get_top (scene), scene->width, scene->height });
  tl_paint_user_marks (&self);
  paint_subject_edges (&self);
  paint_range (&self);
  paint_markers (&self);
  paint_emptiness (&self);
  tl_canvas_set_clip (canvas, (TlBox){ left, tl_scene_get_top (scene), scene->width, scene->height });
  tl_paint_links (&self);
}
