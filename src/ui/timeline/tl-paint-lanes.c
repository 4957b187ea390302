/* Slices of every kind, log messages and gaps. */

#include <glib/gi18n.h>

#include "base/text/tl-names.h"
#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "inspect/tl-details.h"
#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-metadata-track.h"
#include "model/tl-scheduling.h"
#include "model/tl-waits.h"
#include "ui/timeline/tl-painter-private.h"

#define NARROWEST_LABELLED 26

/* A name that does not fit is drawn only if this many line heights of it do. */
#define SHORTEST_STUB 3
#define DASH 4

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

static TlColor
choose_state_color (const TlPainter *self, guint32 item)
{
  switch (tl_rows_get (self->scene->snapshot->thread_states, TlThreadState, item)->kind)
    {
    case TL_THREAD_RUNNING:
      return self->palette->mark_fill;
    case TL_THREAD_RUNNABLE:
      return self->palette->warning_fill;
    case TL_THREAD_BLOCKED:
      return self->palette->hues[HUE_WRITE];
    default:
      return self->palette->wait_fill;
    }
}

static TlColor
choose_look_color (const TlPainter *self, const TlTrackType *type, guint32 item)
{
  TlSliceLook look = type->get_look (self->scene->snapshot, item);

  if (look.has_failed || look.is_wait)
    return look.has_failed ? self->palette->problem_fill : self->palette->wait_fill;
  return tl_palette_get_for_name (self->palette,
                                  look.shared_name != NULL ? look.shared_name : type->slice_title);
}

static inline TlColor
choose_color (const TlPainter *self, const TlTrackView *track, const TlStripe *stripe)
{
  const TlTrackType *type = track->type;
  const TlPalette *palette = self->palette;
  guint32 item = stripe->item & ~TL_SLICE_UNFINISHED;

  if (type->items == &tl_labels_table)
    {
      TlLabelColor *cached = &self->label_colors[item % TL_CACHED_COLORS];

      if (G_UNLIKELY (cached->label != item || cached->color == 0))
        {
          const char *name = tl_trace_get_label (self->scene->snapshot->trace, item)->name;

          *cached = (TlLabelColor){ item, tl_palette_get_for_name (palette, name), tl_name_is_wait (name) };
        }
      return cached->is_wait && tl_track_view_can_wait (track) ? palette->wait_fill : cached->color;
    }
  if (tl_track_type_has_frames (type))
    return tl_color_for_frame (item == stripe->item ? stripe->duration : 0, self->scene->frame_budget,
                               palette->plain_fill, palette->warning_fill, palette->problem_fill);

  if (type == &tl_file_track_type)
    return choose_file_color (self, item);
  if (type == &tl_thread_state_track_type)
    return choose_state_color (self, item);
  if (type->get_look != NULL)
    return choose_look_color (self, type, item);
  if (type == &tl_metadata_track_type)
    return palette->hues[item * 7 % TL_N_HUES];
  return type == &tl_gap_track_type ? palette->problem_fill
                                    : tl_palette_get_for_name (palette, type->slice_title);
}

/* Falls back on a frame's number, or on the last part of a qualified name. Returns the width that it took. */
static int
paint_name (const TlPainter *self, const TlTrackType *type, guint32 item, TlBox room, TlColor color)
{
  g_autofree char *name = tl_slice_dup_name (item, type, self->scene->snapshot);
  g_autofree char *brief = NULL;
  gboolean is_frame = tl_track_type_has_frames (type);

  if (tl_canvas_measure_text (self->canvas, name, TL_TEXT_PLAIN) <= room.width)
    return tl_canvas_draw_text (self->canvas, name, room, color, TL_TEXT_PLAIN);

  brief = is_frame ? g_strdup_printf ("%u", item) : tl_name_dup_last_part (name);
  if (tl_canvas_measure_text (self->canvas, brief, TL_TEXT_PLAIN) <= room.width
      || (!is_frame && room.width >= SHORTEST_STUB * self->scene->lane_height))
    tl_canvas_draw_text (self->canvas, brief, room, color, TL_TEXT_PLAIN);
  return room.width;
}

/* Draws the name, then the argument that tells this slice from its like, then the duration, as far as there
 * is room. Returns where that ends. */
static int
paint_label (const TlPainter *self, const TlTrackType *type, const TlStripe *stripe, TlArguments arguments,
             int y, TlColor color)
{
  guint32 item = stripe->item & ~TL_SLICE_UNFINISHED;
  TlBox room = { stripe->left + 4, y, stripe->right - stripe->left - 6, self->scene->lane_height - 1 };
  int end = room.x + room.width;
  g_autofree char *duration = NULL;
  TlField argument;

  room.x += paint_name (self, type, item, room, color) + 6;
  room.width = end - room.x;
  if (arguments != 0 && room.width >= SHORTEST_STUB * self->scene->lane_height
      && tl_trace_find_main_argument (self->scene->snapshot->trace, arguments, &argument))
    {
      g_autofree char *text = strchr (argument.text, '<') != NULL ? tl_name_shorten (argument.text)
                                                                  : tl_path_shorten (argument.text);
      gboolean fits = tl_canvas_measure_text (self->canvas, text, TL_TEXT_PLAIN) <= room.width;

      room.x += tl_canvas_draw_text (self->canvas, fits ? text : tl_text_get_basename (text), room, color,
                                     TL_TEXT_PLAIN)
                + 6;
      room.width = end - room.x;
    }
  if (room.width < self->scene->lane_height * 2)
    return room.x;

  duration = item == stripe->item ? tl_format_duration (stripe->duration) : g_strdup (_ ("unfinished"));
  if (tl_canvas_measure_text (self->canvas, duration, TL_TEXT_PLAIN) + 2 > room.width)
    return room.x;

  room.x += 2;
  return room.x
         + tl_canvas_draw_text (self->canvas, duration, room, self->palette->dim_on_fill, TL_TEXT_PLAIN) + 6;
}

/* The slice of a stripe that stands for only one. */
static guint32
find_ordinal (const TlPainter *self, const TlLaneView *lane, const TlStripe *stripe)
{
  return tl_lane_view_seek (lane, tl_scene_x_to_time (self->scene, (stripe->left + stripe->right) / 2.0));
}

static gboolean
is_muted (const TlPainter *self, const TlSceneRow *row, guint lane, const TlStripe *stripe)
{
  const TlMatches *matches = self->emphasis->matches;

  return matches != NULL && !self->emphasis->marks_only_samples
         && !tl_matches_take_item (matches, row->contents.type, stripe->item)
         && (stripe->merged || row->track < 0 || row->contents.lanes[lane].arguments.len == 0
             || !tl_matches_take_arguments (matches, row->track, lane,
                                            find_ordinal (self, &row->contents.lanes[lane], stripe)));
}

static void
choose_spans (const TlPainter *self, const TlSceneRow *row, guint lane, guint n_stripes)
{
  for (guint i = 0; i < n_stripes; i++)
    {
      const TlStripe *stripe = &self->stripes[i];
      gboolean leaves_gap = !stripe->merged && stripe->right - stripe->left > 3;
      gboolean touches_last = i > 0 && stripe[-1].right >= stripe->left;
      TlSpan *span = &self->spans[i];

      *span = (TlSpan){ stripe->left, stripe->right - leaves_gap, self->palette->muted_fill };
      if (is_muted (self, row, lane, stripe))
        continue;

      span->color = choose_color (self, &row->contents, stripe);
      /* A lone sliver in a label's background colour would be too faint to notice. */
      if (stripe->right - stripe->left == 1 && !touches_last
          && (i + 1 == n_stripes || stripe[1].left > stripe->right))
        span->color = tl_color_blend (span->color, self->palette->foreground, 70);
      /* Two names may get one hue, and side by side they would read as one. */
      else if (touches_last && leaves_gap && span->color == span[-1].color && stripe->item != stripe[-1].item
               && tl_track_view_has_labels (&row->contents) && span->color != self->palette->wait_fill)
        span->color = self->palette->hues[stripe->item * 7 % TL_N_HUES] != span->color
                          ? self->palette->hues[stripe->item * 7 % TL_N_HUES]
                          : self->palette->plain_fill;
    }
}

/* A wait is an outline of work: a pale bar, with dashes where the work would be. */
static void
paint_dashes (const TlPainter *self, int left, int right, int y)
{
  for (int x = left + DASH - left % DASH; x + DASH < right; x += 2 * DASH)
    tl_canvas_fill (self->canvas, (TlBox){ x, y, DASH, 1 },
                    tl_color_with_alpha (self->palette->foreground, 0.3));
}

/* The time that a slice spent in a queue is paler than its work. */
static void
paint_queue_times (const TlPainter *self, const TlSceneRow *row, guint n_stripes, int y)
{
  for (guint i = 0; i < n_stripes; i++)
    {
      const TlSpan *span = &self->spans[i];
      TlTime until = self->stripes[i].merged ? 0
                                             : row->contents.type
                                                   ->get_look (self->scene->snapshot,
                                                               self->stripes[i].item & ~TL_SLICE_UNFINISHED)
                                                   .queued_until;
      int right = until != 0 ? MIN (tl_scene_time_to_pixel (self->scene, until), span->right) : span->left;

      if (right > span->left)
        tl_canvas_fill (self->canvas, (TlBox){ span->left, y, right - span->left, row->lane_height - 1 },
                        tl_color_blend (self->palette->background, span->color, 100));
    }
}

static void
paint_lane (const TlPainter *self, const TlSceneRow *row, guint lane, int y)
{
  const TlLaneView *view = &row->contents.lanes[lane];
  guint n_stripes = tl_painter_sample (self, view);
  gboolean has_arguments = view->arguments.len > 0 || view->open_arguments != 0;

  choose_spans (self, row, lane, n_stripes);
  tl_canvas_fill_spans (self->canvas, y, row->lane_height - 1, self->spans, n_stripes);
  if (row->contents.type->get_look != NULL)
    paint_queue_times (self, row, n_stripes, y);

  for (guint i = 0; i < n_stripes && row->lane_height == self->scene->lane_height; i++)
    {
      const TlStripe *stripe = &self->stripes[i];
      gboolean is_wait = self->spans[i].color == self->palette->wait_fill;
      int end;

      if (stripe->right - stripe->left < NARROWEST_LABELLED)
        continue;

      end = paint_label (
          self, row->contents.type, stripe,
          has_arguments ? tl_lane_view_get_arguments (view, find_ordinal (self, view, stripe)) : 0, y,
          is_wait || self->spans[i].color == self->palette->muted_fill ? self->palette->dim
                                                                       : self->palette->foreground);
      if (is_wait)
        paint_dashes (self, end, stripe->right, y + row->lane_height / 2);
    }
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
      paint_lane (self, row, lane, y);
      if (matches != NULL)
        paint_ticks (self, matches, y, row->lane_height - 1, self->palette->accent);
    }

  paint_ticks (self, &row->failures, tl_scene_get_row_y (scene, row), row->height - 1,
               self->palette->problem);
}

/* Each is a flag, with its name where there is room before the next. */
void
tl_paint_moments (const TlPainter *self, const TlSceneRow *row)
{
  for (guint lane = 0; lane < MIN (row->n_lanes, row->contents.n_lanes); lane++)
    {
      guint n_stripes = tl_painter_sample (self, &row->contents.lanes[lane]);
      int y = tl_scene_get_lane_y (self->scene, row, lane);

      for (guint i = 0; i < n_stripes; i++)
        {
          int left = self->stripes[i].left,
              right = i + 1 < n_stripes ? self->stripes[i + 1].left : self->scene->width;

          tl_canvas_fill (self->canvas, (TlBox){ left - 2, y, 5, row->lane_height - 1 },
                          self->palette->accent);
          if (right - left >= NARROWEST_LABELLED && row->lane_height == self->scene->lane_height)
            paint_name (self, row->contents.type, self->stripes[i].item,
                        (TlBox){ left + 7, y, right - left - 12, row->lane_height - 1 },
                        self->palette->foreground);
        }
    }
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
        paint_label (self, &tl_gap_track_type, stripe, 0, area.y + TL_ROW_PADDING, self->palette->problem);
    }
}
