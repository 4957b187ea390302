/* Slices of every kind, log messages and gaps. */

#include <glib/gi18n.h>

#include "base/text/tl-units.h"
#include "inspect/tl-details.h"
#include "model/tl-files.h"
#include "ui/timeline/tl-painter-private.h"

#define NARROWEST_LABELLED 26

enum
{
  HUE_WRITE = 1,
  HUE_SYNC = 3,
  HUE_STAT = 6,
  HUE_READ = 9,
  HUE_OPEN = 15
};

static TlColor
choose_file_color (const TlPainter *self, guint32 item)
{
  const TlFileOp *op = tl_snapshot_get_file_op (self->scene->snapshot, item);

  if (tl_file_op_get_outcome (op, self->scene->snapshot).failed)
    return self->palette->problem_fill;
  return self->palette->hues[op->kind == TL_FILE_READ    ? HUE_READ
                             : op->kind == TL_FILE_WRITE ? HUE_WRITE
                             : op->kind == TL_FILE_SYNC  ? HUE_SYNC
                             : op->kind == TL_FILE_STAT  ? HUE_STAT
                                                         : HUE_OPEN];
}

static inline TlColor
choose_color (const TlPainter *self, const TlTrackType *type, const TlStripe *stripe)
{
  const TlPalette *palette = self->palette;
  guint32 item = stripe->item & ~TL_SLICE_UNFINISHED;

  if (self->emphasis->matches != NULL && !tl_matches_take_item (self->emphasis->matches, type, item))
    return palette->muted_fill;

  if (type->items == &tl_labels_table)
    {
      TlLabelColor *cached = &self->label_colors[item % TL_CACHED_COLORS];

      if (G_UNLIKELY (cached->label != item || cached->color == 0))
        *cached = (TlLabelColor){ item, tl_palette_get_for_name (
                                            palette,
                                            tl_trace_get_label (self->scene->snapshot->trace, item)->name) };
      return cached->color;
    }
  if (tl_track_type_has_frames (type))
    return tl_color_for_frame (item == stripe->item ? stripe->duration : 0, palette->plain_fill,
                               palette->warning_fill, palette->problem_fill);

  if (type == &tl_file_track_type)
    return choose_file_color (self, item);
  return type == &tl_gap_track_type ? palette->problem_fill
                                    : tl_palette_get_for_name (palette, type->slice_title);
}

static void
paint_label (const TlPainter *self, const TlTrackType *type, const TlStripe *stripe, int y, TlColor color)
{
  guint32 item = stripe->item & ~TL_SLICE_UNFINISHED;
  g_autofree char *name = tl_slice_dup_name (item, type, self->scene->snapshot);
  TlBox room = { stripe->left + 4, y, stripe->right - stripe->left - 6, self->scene->lane_height - 1 };
  int used = tl_canvas_draw_text (self->canvas, name, room, color, TL_TEXT_PLAIN) + 8;
  g_autofree char *duration = NULL;

  if (room.width - used < self->scene->lane_height * 3)
    return;

  duration = item == stripe->item ? tl_format_duration (stripe->duration) : g_strdup (_ ("unfinished"));
  tl_canvas_draw_text (self->canvas, duration, (TlBox){ room.x + used, y, room.width - used, room.height },
                       self->palette->dim_on_fill, TL_TEXT_PLAIN);
}

static void
paint_lane (const TlPainter *self, const TlTrackType *type, const TlLaneView *lane, int y)
{
  guint n_stripes = tl_painter_sample (self, lane);

  for (guint i = 0; i < n_stripes; i++)
    {
      const TlStripe *stripe = &self->stripes[i];
      gboolean leaves_gap = !stripe->merged && stripe->right - stripe->left > 3;

      self->spans[i] =
          (TlSpan){ stripe->left, stripe->right - leaves_gap, choose_color (self, type, stripe) };

      /* A lone sliver in a label's background colour would be too faint to notice. */
      if (stripe->right - stripe->left == 1 && (i == 0 || stripe[-1].right < stripe->left)
          && (i + 1 == n_stripes || stripe[1].left > stripe->right)
          && self->spans[i].color != self->palette->muted_fill)
        self->spans[i].color = tl_color_blend (self->spans[i].color, self->palette->foreground, 70);
    }
  tl_canvas_fill_spans (self->canvas, y, self->scene->lane_height - 1, self->spans, n_stripes);

  for (guint i = 0; i < n_stripes; i++)
    if (self->stripes[i].right - self->stripes[i].left >= NARROWEST_LABELLED)
      paint_label (self, type, &self->stripes[i], y,
                   self->spans[i].color == self->palette->muted_fill ? self->palette->dim
                                                                     : self->palette->foreground);
}

/* Marks what would be too narrow to notice. */
static void
paint_ticks (const TlPainter *self, const TlLaneView *lane, int y, int height, TlColor color)
{
  guint n_stripes = tl_painter_sample (self, lane);

  for (const TlStripe *stripe = self->stripes; stripe < self->stripes + n_stripes; stripe++)
    if (stripe->merged || stripe->right - stripe->left < 4)
      tl_canvas_fill (self->canvas, (TlBox){ stripe->left, y, MAX (stripe->right - stripe->left, 2), height },
                      color);
}

void
tl_paint_lanes (const TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;

  for (guint lane = 0; lane < MIN (row->n_lanes, row->contents.n_lanes); lane++)
    {
      int y = tl_scene_get_lane_y (scene, row, lane);
      const TlLaneView *matches = self->emphasis->matches != NULL && row->track >= 0
                                      ? tl_matches_get_lane (self->emphasis->matches, row->track, lane)
                                      : NULL;

      if (y + scene->lane_height < 0 || y >= scene->height)
        continue;
      paint_lane (self, row->contents.type, &row->contents.lanes[lane], y);
      if (matches != NULL)
        paint_ticks (self, matches, y, scene->lane_height - 1, self->palette->accent);
    }

  paint_ticks (self, &row->failures, tl_scene_get_row_y (scene, row), row->height - 1,
               self->palette->problem);
}

void
tl_paint_log (const TlPainter *self, const TlSceneRow *row)
{
  const TlScene *scene = self->scene;
  int y = tl_scene_get_lane_y (scene, row, 0);
  guint n_stripes;

  if (scene->derived_tracks == NULL)
    return;

  paint_ticks (self, &scene->derived_tracks->logs, y + scene->lane_height / 4, scene->lane_height / 2,
               self->palette->dim);
  n_stripes = tl_painter_sample (self, &scene->derived_tracks->log_problems);
  for (const TlStripe *stripe = self->stripes; stripe < self->stripes + n_stripes; stripe++)
    tl_canvas_fill (self->canvas,
                    (TlBox){ stripe->left, y, MAX (stripe->right - stripe->left, 3), scene->lane_height },
                    tl_rows_get (scene->snapshot->logs, TlLog, stripe->item)->level == TL_LOG_WARNING
                        ? self->palette->warning
                        : self->palette->problem);
}

void
tl_paint_gaps (const TlPainter *self, guint track, TlBox area)
{
  const TlTrackView *view = tl_snapshot_get_track (self->scene->snapshot, track);
  guint n_stripes = view->n_lanes > 0 ? tl_painter_sample (self, view->lanes) : 0;

  for (const TlStripe *stripe = self->stripes; stripe < self->stripes + n_stripes; stripe++)
    {
      TlBox box = { stripe->left, area.y, stripe->right - stripe->left, area.height };

      tl_canvas_fill (self->canvas, box,
                      tl_color_with_alpha (self->palette->problem, box.width < 4 ? 0.6 : 0.15));
      if (view->thread != TL_ANY_THREAD && box.width >= NARROWEST_LABELLED)
        paint_label (self, &tl_gap_track_type, stripe, area.y + TL_ROW_PADDING, self->palette->problem);
    }
}
