#include "ui/timeline/tl-picking.h"

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "base/text/tl-units.h"
#include "inspect/tl-details.h"
#include "model/tl-scheduling.h"
#include "reports/frames/tl-timer-series.h"

#define PICK_SLACK 3
#define LONGEST_LINE 300
#define MAX_TOOLTIP_FIELDS 5

/* Comparing slices stops after this many, so that input stays instant. */
#define MAX_COMPARED 100000

/* The longest slice that touches @range, as drawing would favour. With @inside, it must lie within. */
static gboolean
find_longest (const TlLaneView *lane, TlRange range, gboolean inside, guint32 *ordinal)
{
  gint64 longest = -1;
  TlLaneIter iter;

  tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, range.from));
  for (guint i = 0; i < MAX_COMPARED && tl_lane_iter_get (&iter)->start <= range.to;
       i++, tl_lane_iter_advance (&iter))
    {
      const TlSlice *slice = tl_lane_iter_get (&iter);

      if (slice->end - slice->start > longest
          && (!inside || (slice->start >= range.from && slice->end <= range.to)))
        {
          longest = slice->end - slice->start;
          *ordinal = iter.ordinal;
        }
    }

  return longest >= 0;
}

static gboolean
find_nearest (const TlLaneView *lane, TlTime time, gint64 slack, guint32 *ordinal)
{
  guint32 next = tl_lane_view_seek (lane, time);
  gint64 to_next =
      next < tl_lane_view_get_size (lane) ? tl_lane_view_get (lane, next).start - time : G_MAXINT64;
  gint64 to_previous = next > 0 ? time - tl_lane_view_get (lane, next - 1).end : G_MAXINT64;

  *ordinal = next - (to_previous < to_next);
  return MIN (to_next, to_previous) <= slack;
}

static gboolean
find_at (const TlScene *self, const TlLaneView *lane, double x, guint32 *ordinal)
{
  TlTime time = tl_scene_x_to_time (self, x);

  return find_longest (lane, (TlRange){ time, tl_scene_x_to_time (self, x + 1) }, FALSE, ordinal)
         || find_nearest (lane, time, (gint64) (PICK_SLACK * tl_scene_get_ns_per_pixel (self)), ordinal);
}

static guint32
get_item (const TlLaneView *lane, guint32 ordinal)
{
  TlSlice slice = tl_lane_view_get (lane, ordinal);

  return tl_slice_get_item (&slice);
}

static const TlLaneView *
get_lane (const TlScene *self, const TlSceneRow *row, guint lane)
{
  static const TlLaneView empty;

  if (row->kind == TL_ROW_LOG && lane == 0 && self->derived_tracks != NULL)
    return &self->derived_tracks->logs;
  return lane < row->contents.n_lanes ? &row->contents.lanes[lane] : &empty;
}

static TlSubject
get_subject (const TlScene *self, const TlSceneRow *row, guint lane, guint32 ordinal)
{
  if (row->track >= 0)
    return (TlSubject){ TL_SUBJECT_SLICE, ordinal, row->track, lane };
  if (row->kind == TL_ROW_LOG)
    return (TlSubject){ TL_SUBJECT_LOG, get_item (get_lane (self, row, lane), ordinal) };
  return tl_subject_for_file_op (self->snapshot, get_item (get_lane (self, row, lane), ordinal));
}

/* A mark's label lies to its right, and is part of it. */
static TlSubject
pick_mark (const TlScene *self, double x)
{
  const TlLaneView *marks = &self->derived_tracks->marks;
  guint32 next = tl_lane_view_seek (marks, tl_scene_x_to_time (self, x + PICK_SLACK));

  if (next == 0
      || x - tl_scene_time_to_x (self, tl_lane_view_get (marks, next - 1).start) > self->lane_height * 5)
    return TL_NO_SUBJECT;
  return (TlSubject){ TL_SUBJECT_MARK, get_item (marks, next - 1) };
}

/* A point of a timer's graph stands for the timer's longest instance in that frame. */
static TlSubject
get_counter_value (const TlScene *self, const TlSceneRow *row, TlTime time)
{
  guint32 count = tl_counter_view_count_before (&row->counter, time + 1);
  const TlGraph *graphs[TL_MAX_OVERLAID];

  if (count > 0 && row->slot != 0 && tl_graphs_find (self->graphs, row->slot, graphs) > 0
      && graphs[0]->table != NULL)
    return count <= graphs[0]->table->items.len ? tl_table_get_subject (graphs[0]->table, count - 1)
                                                : TL_NO_SUBJECT;

  return count > 0 && row->counter.name != 0
             ? (TlSubject){ TL_SUBJECT_COUNTER_VALUE, count - 1, row->counter.name }
             : TL_NO_SUBJECT;
}

/* A sample stands for three quarters of an interval on either side, which closes the gaps that jitter leaves.
 */
guint32
tl_scene_find_sample (const TlScene *self, const TlSceneRow *row, double x, gboolean *is_waiting)
{
  TlTime time = tl_scene_x_to_time (self, x + 0.5);
  gint64 reach =
      MAX (tl_scene_get_sample_interval (self, row) * 3 / 4, (gint64) (tl_scene_get_ns_per_pixel (self) / 2));
  guint32 absence = tl_snapshot_find_absence (self->snapshot, row->contents.thread, time), ordinal;

  *is_waiting = absence != TL_NO_ROW;
  return !*is_waiting && find_nearest (get_lane (self, row, 0), time, reach, &ordinal)
             ? get_item (get_lane (self, row, 0), ordinal)
             : absence;
}

TlSubject
tl_scene_pick (const TlScene *self, double x, double y)
{
  const TlSceneRow *row = tl_scene_pick_row (self, y);
  guint32 ordinal;
  guint lane;

  if (x < tl_scene_get_left (self))
    return TL_NO_SUBJECT;
  if (y < tl_scene_get_top (self))
    return y > tl_scene_get_ruler_height (self) && y < tl_scene_get_marks_y (self)
                   && self->derived_tracks != NULL
               ? pick_mark (self, x)
               : TL_NO_SUBJECT;
  if (row == NULL)
    return TL_NO_SUBJECT;
  if (row->kind == TL_ROW_GRAPH)
    return get_counter_value (self, row, tl_scene_x_to_time (self, x));

  /* What is drawn on top comes first. */
  if (find_at (self, &row->failures, x, &ordinal))
    return tl_subject_for_file_op (self->snapshot, get_item (&row->failures, ordinal));
  if (row->kind == TL_ROW_LOG && self->derived_tracks != NULL
      && find_at (self, &self->derived_tracks->log_problems, x, &ordinal))
    return (TlSubject){ TL_SUBJECT_LOG, get_item (&self->derived_tracks->log_problems, ordinal) };

  lane = MIN ((guint) MAX (y - tl_scene_get_lane_y (self, row, 0), 0) / row->lane_height, row->n_lanes - 1);
  if (row->stack_depth > 1 && lane > 0)
    {
      guint32 sample = tl_scene_find_sample (self, row, x, &(gboolean){ FALSE });

      return sample != TL_NO_ROW ? tl_subject_for_sample (self->snapshot, sample) : TL_NO_SUBJECT;
    }
  if (find_at (self, get_lane (self, row, lane), x, &ordinal))
    return get_subject (self, row, lane, ordinal);
  if (row->gaps >= 0 && find_at (self, tl_snapshot_get_track (self->snapshot, row->gaps)->lanes, x, &ordinal))
    return (TlSubject){ TL_SUBJECT_SLICE, ordinal, row->gaps };
  return TL_NO_SUBJECT;
}

char *
tl_scene_describe_subject (const TlScene *self, TlSubject subject)
{
  g_autoptr (TlDetails) details = tl_details_new (subject, self->snapshot, NULL);
  g_autofree char *title = tl_text_dup_excerpt (details->title, LONGEST_LINE);
  GString *text;

  if (subject.kind == TL_SUBJECT_NONE)
    return NULL;

  text = g_string_new (title);
  for (guint i = 0; i < MIN (details->lines->len, MAX_TOOLTIP_FIELDS); i++)
    {
      const TlDetailLine *line = &g_array_index (details->lines, TlDetailLine, i);
      g_autofree char *value = tl_text_dup_excerpt (line->value, LONGEST_LINE);

      if (line->kind != TL_LINE_FIELD || line->name == NULL)
        break;
      /* Translators: a field's name and its value. */
      g_string_append_printf (g_string_append_c (text, '\n'), _ ("%s: %s"), line->name, value);
    }
  return g_string_free (text, FALSE);
}

const TlUserMark *
tl_scene_pick_user_mark (const TlScene *self, double x, double y)
{
  if (y < tl_scene_get_marks_y (self) || y >= tl_scene_get_top (self) || x < tl_scene_get_left (self))
    return NULL;

  /* A mark's note lies to its right, and is part of it. */
  for (guint i = self->user_marks->len; i-- > 0;)
    {
      const TlUserMark *mark = &g_array_index (self->user_marks, TlUserMark, i);
      double start = tl_scene_time_to_x (self, mark->span.from);

      if (x >= start - PICK_SLACK
          && x <= MAX (tl_scene_time_to_x (self, mark->span.to) + PICK_SLACK, start + self->lane_height * 4))
        return mark;
    }

  return NULL;
}

/* The value of each graph at @x, or over their names what is known of them as a whole. */
static char *
describe_user_graphs (const TlScene *self, const TlSceneRow *row, double x)
{
  const TlGraph *graphs[TL_MAX_OVERLAID];
  GString *text = g_string_new (NULL);

  for (guint i = 0, n_graphs = tl_graphs_find (self->graphs, row->slot, graphs); i < n_graphs; i++)
    {
      TlUnit unit;
      TlCounterView values = tl_graph_get_values (graphs[i], self->snapshot, &unit);
      guint32 count = tl_counter_view_count_before (&values, tl_scene_x_to_time (self, x) + 1);
      const TlTable *table = graphs[i]->table;
      g_autofree char *name = tl_text_dup_excerpt (graphs[i]->name, LONGEST_LINE);
      g_autofree char *value =
          count > 0 ? tl_cell_to_string (tl_cell_real (tl_counter_view_get (&values, count - 1)), unit)
                    : NULL;

      if (x < tl_scene_get_left (self))
        g_string_append_printf (text, "%s\n%s\n", name,
                                table != NULL && table->remark != NULL ? table->remark : "");
      else if (value != NULL && table != NULL && count <= table->items.len)
        g_string_append_printf (text, _ ("%s: %s in frame %u\n"), name, value,
                                tl_vector_row (&table->items, TlSeriesPoint, count - 1)->index);
      else if (value != NULL && table == NULL)
        g_string_append_printf (text, "%s: %s\n", name, value);
    }

  g_strchomp (text->str);
  return g_string_free (text, text->len == 0);
}

char *
tl_scene_describe_point (const TlScene *self, double x, double y)
{
  const TlSceneRow *row = tl_scene_pick_row (self, y);
  guint32 count;

  if (tl_scene_pick_user_mark (self, x, y) != NULL)
    return tl_text_dup_excerpt (tl_scene_pick_user_mark (self, x, y)->note, LONGEST_LINE);
  if (row != NULL && row->slot != 0)
    return describe_user_graphs (self, row, x);
  if (row != NULL && row->process != 0)
    return tl_scene_describe_subject (self, (TlSubject){ TL_SUBJECT_PROCESS, row->process });
  if (row != NULL && x < tl_scene_get_left (self))
    return tl_text_dup_excerpt (row->path != NULL ? row->path : row->name, LONGEST_LINE);
  if (row == NULL || row->kind != TL_ROW_GRAPH || row->counter.name != 0)
    return tl_scene_describe_subject (self, tl_scene_pick (self, x, y));

  count = tl_counter_view_count_before (&row->counter, tl_scene_x_to_time (self, x) + 1);
  return count > 0 ? tl_cell_to_string (
             tl_cell_int (tl_rows_get (row->counter.values, TlCounterValue, count - 1)->integer), row->unit)
                   : NULL;
}

static TlSubject
enter_row (const TlScene *self, const TlSceneRow *row, guint lane, TlTime time)
{
  guint32 ordinal;

  if (row->kind == TL_ROW_GRAPH)
    return get_counter_value (self, row, time);
  return find_nearest (get_lane (self, row, lane), time, 2 * TL_TIME_REACH, &ordinal)
             ? get_subject (self, row, lane, ordinal)
             : TL_NO_SUBJECT;
}

/* Enters the first row from @position on, in @direction, that has anything. */
static TlSubject
enter_next_row (const TlScene *self, int position, int direction, TlTime time)
{
  TlSubject found = TL_NO_SUBJECT;

  for (; found.kind == TL_SUBJECT_NONE && position >= 0 && position < (int) self->rows->len;
       position += direction)
    found = enter_row (self, g_ptr_array_index (self->rows, position), 0, time);
  return found;
}

/* Finds an item that is known to touch @time. */
static guint32
find_item (const TlLaneView *lane, TlTime time, guint32 item)
{
  TlLaneIter iter;

  tl_lane_iter_init (&iter, lane, tl_lane_view_seek (lane, time));
  while (tl_lane_iter_get (&iter)->start != TL_TIME_MAX
         && tl_slice_get_item (tl_lane_iter_get (&iter)) != item)
    tl_lane_iter_advance (&iter);
  return iter.ordinal;
}

static TlSubject
step_across (const TlScene *self, const TlSceneRow *row, guint lane, TlSubject from, TlTime start, int across)
{
  const TlLaneView *view = get_lane (self, row, lane);
  guint32 ordinal = from.id;

  if (row->kind == TL_ROW_GRAPH)
    return from.kind == TL_SUBJECT_COUNTER_VALUE && from.id + across < row->counter.values.len
               ? (TlSubject){ from.kind, from.id + across, from.track }
               : from;

  if (from.kind == TL_SUBJECT_SLICE && (int) from.track == row->gaps)
    return from.id + across < tl_snapshot_get_track (self->snapshot, from.track)->n_slices
               ? (TlSubject){ from.kind, from.id + across, from.track }
               : from;

  if (row->kind == TL_ROW_LOG)
    ordinal = find_item (view, start, from.id);
  else if (row->track < 0)
    ordinal = find_item (view, start, tl_subject_get_item (from, self->snapshot));

  return ordinal + across < tl_lane_view_get_size (view) ? get_subject (self, row, lane, ordinal + across)
                                                         : from;
}

TlSubject
tl_scene_step (const TlScene *self, TlSubject from, TlRowKey start, int across, int down)
{
  TlSubject next = TL_NO_SUBJECT;
  const TlSceneRow *row;
  guint32 ordinal;
  TlTime middle;
  TlRange span;
  guint lane;

  if ((row = tl_scene_find_subject (self, from, &lane)) == NULL
      || !tl_subject_get_span (from, self->snapshot, &span))
    return enter_next_row (self, MAX (tl_scene_find_position (self, start), 0), 1,
                           self->view.from + (self->view.to - self->view.from) / 2);
  if (across != 0)
    return step_across (self, row, lane, from, span.from, across);

  middle = span.from + (span.to - span.from) / 2;
  if (row->thread >= 0 && down > 0)
    {
      if (find_longest (get_lane (self, row, lane + 1), span, TRUE, &ordinal))
        next = get_subject (self, row, lane + 1, ordinal);
    }
  else if (lane + down < row->contents.n_lanes)
    next = enter_row (self, row, lane + down, middle);

  /* Past the top or the bottom of a row lies its neighbour. */
  if (next.kind == TL_SUBJECT_NONE)
    next = enter_next_row (self, tl_scene_find_position (self, row->key) + down, down, middle);
  return next.kind != TL_SUBJECT_NONE ? next : from;
}
