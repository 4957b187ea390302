#include "ui/timeline/tl-scene.h"

#include "base/containers/tl-sort.h"
#include "base/text/tl-pattern.h"
#include "document/tl-settings.h"
#include "model/tl-files.h"
#include "model/tl-memory.h"
#include "model/tl-samples.h"
#include "model/tl-scheduling.h"

#define NARROWEST_VIEW 10

/* A compact row has this many thin lanes at most. */
#define COMPACT_LANES 6

/* The lanes of a flame chart that show at first. */
#define STACK_LANES 12

void
tl_scene_init (TlScene *self)
{
  *self = (TlScene){ .choices = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free),
                     .all_rows = g_array_new (FALSE, FALSE, sizeof (TlSceneRow)),
                     .rows = g_ptr_array_new (),
                     .guests = g_array_new (FALSE, FALSE, sizeof (TlGuest)),
                     .frame_budget = tl_settings_get_frame_budget (),
                     .lane_height = 20,
                     .view = { 0, 1 } };
}

void
tl_scene_clear (TlScene *self)
{
  g_clear_pointer (&self->snapshot, tl_snapshot_unref);
  g_clear_pointer (&self->derived_tracks, tl_derived_tracks_free);
  g_clear_pointer (&self->filter, g_pattern_spec_free);
  g_hash_table_unref (self->choices);
  g_array_unref (self->all_rows);
  g_array_unref (self->guests);
  tl_id_map_clear (&self->fits);
  g_ptr_array_unref (self->rows);
}

TlRowChoices
tl_scene_get_choices (const TlScene *self, TlRowKey key)
{
  const TlRowChoices *choices = g_hash_table_lookup (self->choices, &key);

  return choices != NULL ? *choices : (TlRowChoices){ 0 };
}

TlRowChoices *
tl_scene_edit_choices (TlScene *self, TlRowKey key)
{
  if (!g_hash_table_contains (self->choices, &key))
    g_hash_table_insert (self->choices, g_memdup2 (&key, sizeof key), g_new0 (TlRowChoices, 1));
  return g_hash_table_lookup (self->choices, &key);
}

void
tl_scene_show_hidden (TlScene *self)
{
  GHashTableIter iter;
  TlRowChoices *choices;

  g_hash_table_iter_init (&iter, self->choices);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &choices))
    choices->is_hidden = FALSE;
}

static TlSceneRow *
get_row (const TlScene *self, guint index)
{
  return &g_array_index (self->all_rows, TlSceneRow, index);
}

void
tl_scene_move_row (TlScene *self, const TlSceneRow *row, const TlSceneRow *target)
{
  guint order = 0;

  /* Siblings get even numbers, which leaves room on either side of the target. */
  for (guint i = 0; i < self->all_rows->len; i++)
    if (get_row (self, i)->group == row->group)
      tl_scene_edit_choices (self, get_row (self, i)->key)->order = order += 2;

  tl_scene_edit_choices (self, row->key)->order =
      tl_scene_get_choices (self, target->key).order + (row < target ? 1 : -1);
}

static int
compare_rows (gconstpointer first, gconstpointer second)
{
  const TlSceneRow *a = first, *b = second;

  return a->group_rank != b->group_rank ? TL_COMPARE (a->group_rank, b->group_rank)
                                        : TL_COMPARE (a->rank, b->rank);
}

/* @group is the row's, or NULL. */
static void
choose_lanes (TlScene *self, TlSceneRow *row, TlRowChoices choices, TlSceneRow *group)
{
  gboolean is_thin = self->is_compact && row->kind == TL_ROW_LANES
                     && row->contents.type != &tl_sample_track_type && !row->is_pinned
                     && !choices.shows_all_lanes;
  int page = self->height - tl_scene_get_top (self) - self->pinned_height;

  row->n_lanes_in_view = row->contents.n_lanes;
  row->lane_height = self->lane_height;
  if (row->kind == TL_ROW_LANES && (group == NULL || !group->is_collapsed || row->key == self->companion))
    tl_scene_fit_row (self, row);

  if (row->stack_depth > 1 && !row->is_empty)
    {
      row->n_lanes_in_view = 1 + row->stack_depth;
      row->n_lanes = self->is_compact ? 1 : MIN (row->n_lanes_in_view, STACK_LANES);
    }

  if (is_thin)
    {
      row->n_lanes = MIN (row->n_lanes, COMPACT_LANES);
      row->lane_height = MAX (self->lane_height / (int) MIN (row->n_lanes, 4), 3);
    }
  else if (row->kind == TL_ROW_GRAPH && (choices.graph_height != 0 || (self->is_compact && row->slot == 0)))
    row->n_lanes = MAX (choices.graph_height, 1);
  else if (row->key == self->host || row->key == self->companion)
    row->n_lanes =
        MIN (row->n_lanes, (guint) MAX (page / self->lane_height / (row->key == self->host ? 2 : 3), 2));
  if (row->is_collapsed || choices.shows_all_lanes)
    row->n_lanes = row->is_collapsed ? 1 : MAX (row->n_lanes_in_view, 1);

  for (guint i = 0; i < self->guests->len; i++)
    if (g_array_index (self->guests, TlGuest, i).row == row->key)
      {
        row->n_lanes = MAX (row->n_lanes, g_array_index (self->guests, TlGuest, i).lane + 1);
        row->is_guest = TRUE;
      }

  row->is_empty &= !row->is_guest && choices.pinned != TL_CHOICE_YES && self->filter == NULL;
  if (group != NULL && row->is_empty)
    group->is_empty = --group->n_members == 0;
}

static void
apply_choices (TlScene *self)
{
  g_auto (TlIdMap) groups = { 0 };

  for (guint i = 0; i < self->all_rows->len; i++)
    {
      TlSceneRow *row = get_row (self, i);
      TlRowChoices choices = tl_scene_get_choices (self, row->key);
      guint64 rank = choices.order != 0 ? choices.order : (guint64) G_MAXUINT + i;

      if (row->kind == TL_ROW_GROUP)
        tl_id_map_insert (&groups, row->key, i + 1);
      row->group_rank =
          row->group != 0 ? get_row (self, tl_id_map_lookup (&groups, row->group) - 1)->group_rank : rank;
      row->rank = row->group != 0 ? rank : 0;

      if (choices.collapsed != TL_CHOICE_DEFAULT)
        row->is_collapsed = choices.collapsed == TL_CHOICE_YES;
      if (choices.pinned != TL_CHOICE_DEFAULT)
        row->is_pinned = choices.pinned == TL_CHOICE_YES;
      choose_lanes (self, row, choices,
                    row->group != 0 ? get_row (self, tl_id_map_lookup (&groups, row->group) - 1) : NULL);
    }

  g_array_sort (self->all_rows, compare_rows);
}

static void
show_row (TlScene *self, TlSceneRow *row)
{
  row->y = self->content_height;
  row->height = MAX ((int) row->n_lanes * row->lane_height, self->lane_height) + 2 * TL_ROW_PADDING
                + (row->kind == TL_ROW_GRAPH && row->n_lanes > 1 ? self->lane_height / 2 : 0);
  self->content_height += row->height;
  g_ptr_array_add (self->rows, row);
}

static gboolean
passes_filter (const TlScene *self, const TlSceneRow *row)
{
  return tl_pattern_match (self->filter, row->path != NULL ? row->path : row->name);
}

/* A filter looks inside collapsed groups. A group whose own name passes shows as it would without. */
static gboolean
is_wanted (const TlScene *self, const TlSceneRow *row, const TlSceneRow *group)
{
  if (row->is_empty || tl_scene_get_choices (self, row->key).is_hidden
      || (group != NULL && tl_scene_get_choices (self, group->key).is_hidden))
    return FALSE;

  return group != NULL && passes_filter (self, group) ? !group->is_collapsed : passes_filter (self, row);
}

/* An annex has no thread in its name, so it must stay below its own. @companion may be NULL. */
static void
show_companion (TlScene *self, TlSceneRow *companion)
{
  if (companion == NULL || companion->height > 0)
    return;

  show_row (self, companion);
  for (TlSceneRow *row = companion + 1; row < get_row (self, self->all_rows->len) && row->is_annex; row++)
    if (!row->is_pinned && (row->is_guest || is_wanted (self, row, NULL)))
      show_row (self, row);
}

static void
show_scrolling_rows (TlScene *self)
{
  TlSceneRow *companion = (TlSceneRow *) tl_scene_find_row (self, self->companion);
  TlSceneRow *group = NULL;
  gboolean is_past_host = FALSE, is_companions = FALSE;

  for (guint i = 0; i < self->all_rows->len; i++)
    {
      TlSceneRow *row = get_row (self, i);

      if (is_past_host && !row->is_annex)
        show_companion (self, companion);
      is_past_host |= row->key == self->host;
      is_companions = row == companion || (is_companions && row->is_annex);
      group = row->group != 0 ? group : row->kind == TL_ROW_GROUP ? row : NULL;
      if (row->is_pinned || is_companions || row->key == TL_EMPTY_ROWS_KEY
          || !(row->is_guest || is_wanted (self, row, row->group != 0 ? group : NULL)))
        continue;

      if (group != NULL && group != row && group->height == 0)
        {
          group->is_collapsed = FALSE;
          show_row (self, group);
        }
      show_row (self, row);
    }

  show_companion (self, companion);
}

static void
show_empty_rows (TlScene *self)
{
  TlSceneRow *group = (TlSceneRow *) tl_scene_find_row (self, TL_EMPTY_ROWS_KEY);

  for (guint i = 0; i < self->all_rows->len; i++)
    {
      TlSceneRow *row = get_row (self, i);

      if (!row->is_empty || row->kind == TL_ROW_GROUP || row->is_annex || row->height > 0
          || tl_scene_get_choices (self, row->key).is_hidden)
        continue;
      if (group->n_members++ == 0)
        show_row (self, group);
      if (!group->is_collapsed)
        show_row (self, row);
    }
}

void
tl_scene_lay_out (TlScene *self, TlSnapshot *snapshot)
{
  g_autoptr (TlSnapshot) previous = g_steal_pointer (&self->snapshot);

  self->snapshot = tl_snapshot_ref (snapshot);
  tl_scene_rows_list (self->all_rows, snapshot, self->derived_tracks, self->graphs, self->files_by_path);
  apply_choices (self);

  g_ptr_array_set_size (self->rows, 0);
  self->content_height = 0;
  self->n_hidden = 0;
  for (guint i = 0; i < self->all_rows->len; i++)
    if (tl_scene_get_choices (self, get_row (self, i)->key).is_hidden)
      self->n_hidden++;
    else if (get_row (self, i)->is_pinned && !get_row (self, i)->is_empty)
      show_row (self, get_row (self, i));

  /* Pinned rows that would leave little room for the others scroll with them. */
  self->pinned_height = 0;
  for (guint i = 0; i < self->rows->len; i++)
    {
      const TlSceneRow *row = g_ptr_array_index (self->rows, i);

      if (row->y + row->height < (self->height - tl_scene_get_top (self)) * 3 / 4)
        self->pinned_height = row->y + row->height;
    }
  show_scrolling_rows (self);
  show_empty_rows (self);
}

gint64
tl_scene_limit_span (const TlScene *self, gint64 span)
{
  gint64 duration = MAX (self->snapshot->last - self->snapshot->first, NARROWEST_VIEW);

  return CLAMP (span, NARROWEST_VIEW, duration * 2);
}

void
tl_scene_set_view (TlScene *self, TlRange view)
{
  gint64 span = tl_scene_limit_span (self, view.to - view.from);
  TlTime from = view.from + (view.to - view.from - span) / 2;

  self->view.from = CLAMP (from, self->snapshot->first - span / 2, self->snapshot->last - span / 2);
  self->view.to = self->view.from + span;
}

TlRange
tl_scene_get_whole (const TlScene *self)
{
  gint64 margin = (self->snapshot->last - self->snapshot->first) / 100;

  return (TlRange){ self->snapshot->first - margin, self->snapshot->last + margin };
}

int
tl_scene_find_position (const TlScene *self, TlRowKey key)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (((const TlSceneRow *) g_ptr_array_index (self->rows, i))->key == key)
      return (int) i;
  return -1;
}

const TlSceneRow *
tl_scene_find_row (const TlScene *self, TlRowKey key)
{
  for (guint i = 0; i < self->all_rows->len; i++)
    if (get_row (self, i)->key == key)
      return get_row (self, i);
  return NULL;
}

const TlSceneRow *
tl_scene_find_graph_row (const TlScene *self, guint slot)
{
  for (guint i = 0; slot != TL_OVERVIEW_SLOT && i < self->all_rows->len; i++)
    if (get_row (self, i)->slot == slot)
      return get_row (self, i);

  return NULL;
}

const TlSceneRow *
tl_scene_find_thread_row (const TlScene *self, guint32 thread)
{
  for (guint i = 0; i < self->all_rows->len; i++)
    if (get_row (self, i)->thread == (int) thread)
      return get_row (self, i);
  return NULL;
}

static gboolean
holds_file_op (const TlScene *self, const TlSceneRow *row, TlSubject subject, guint *lane)
{
  TlSlice op = tl_subject_get_slice (subject, self->snapshot);

  if (row->path != NULL
      && row->path != tl_snapshot_get_row_name (self->snapshot, &tl_file_ops_table, tl_slice_get_item (&op)))
    return FALSE;

  for (*lane = 0; *lane < row->contents.n_lanes; (*lane)++)
    {
      const TlLaneView *view = &row->contents.lanes[*lane];
      TlLaneIter iter;

      tl_lane_iter_init (&iter, view, tl_lane_view_seek (view, op.start));
      for (; tl_lane_iter_get (&iter)->start <= op.end; tl_lane_iter_advance (&iter))
        if (tl_slice_get_item (tl_lane_iter_get (&iter)) == tl_slice_get_item (&op))
          return TRUE;
    }

  return FALSE;
}

static gboolean
holds (const TlScene *self, const TlSceneRow *row, TlSubject subject, guint *lane)
{
  *lane = subject.lane;
  switch (subject.kind)
    {
    case TL_SUBJECT_SLICE:
      if (row->track < 0 && row->contents.type == &tl_file_track_type)
        return tl_subject_is_on (subject, self->snapshot, &tl_file_track_type)
               && holds_file_op (self, row, subject, lane);
      if (tl_subject_is_on (subject, self->snapshot, &tl_absence_track_type))
        return row->thread == (int) tl_snapshot_get_track (self->snapshot, subject.track)->thread;
      return row->track == (int) subject.track || row->gaps == (int) subject.track;
    case TL_SUBJECT_THREAD:
      return row->thread == (int) subject.id;
    case TL_SUBJECT_PROCESS:
      return row->process == subject.id;
    case TL_SUBJECT_LOG:
      return row->kind == TL_ROW_LOG;
    case TL_SUBJECT_COUNTER_VALUE:
      return row->kind == TL_ROW_GRAPH && row->counter.name == subject.track;
    case TL_SUBJECT_BLOCK:
      return row->kind == TL_ROW_GRAPH
             && row->counter.name
                    == tl_snapshot_get_block_context (
                           self->snapshot, tl_snapshot_get_block (self->snapshot, subject.id)->context)
                           ->heap;
    default:
      return FALSE;
    }
}

const TlSceneRow *
tl_scene_find_subject (const TlScene *self, TlSubject subject, guint *lane)
{
  for (guint i = 0; subject.kind != TL_SUBJECT_NONE && i < self->all_rows->len; i++)
    if (holds (self, get_row (self, i), subject, lane))
      return get_row (self, i);
  return NULL;
}

const TlSceneRow *
tl_scene_pick_row (const TlScene *self, double y)
{
  y -= tl_scene_get_top (self);
  if (y >= self->pinned_height)
    y += self->scroll;

  for (guint i = 0; y >= 0 && i < self->rows->len; i++)
    {
      const TlSceneRow *row = g_ptr_array_index (self->rows, i);

      if (y < row->y + row->height)
        return row;
    }
  return NULL;
}
