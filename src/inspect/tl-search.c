#include "inspect/tl-search.h"

#include "base/containers/tl-sort.h"
#include "base/system/tl-pages.h"
#include "base/system/tl-parallel.h"
#include "base/text/tl-pattern.h"
#include "model/tl-arguments.h"
#include "model/tl-files.h"
#include "model/tl-samples.h"
#include "query/tl-filters.h"
#include "table/tl-column.h"

#define MAX_KEPT 4000000

typedef struct
{
  guint64 count;
  TlLane *kept;
  TlLaneView view;
  guint8 *by_arguments; /* by ordinal, or NULL if no slice matches in that way */
} LaneMatches;

struct _TlMatches
{
  TlSnapshot *snapshot;
  guint8 *rows[TL_N_TABLES]; /* for marks, and the other tables of tracks' items that have a name; or NULL */
  gint64 frame;              /* or -1 */
  gboolean is_by_number;
  LaneMatches **tracks;
  TlArena arenas[TL_MAX_WORKERS];
  _Atomic guint64 count;

  /* These hold only while it is made. */
  GCancellable *cancellable;
  GPatternSpec *pattern; /* NULL for an exact name */
};

/* Texts are interned, so each is matched once. */
typedef struct
{
  GPatternSpec *pattern;
  TlIdMap verdicts;
} TextMatcher;

/* Places order matches by time, and then in a way that is merely consistent. */
typedef struct
{
  TlTime time;
  TlSubject subject;
} Place;

/* How the matches lie around a place. */
typedef struct
{
  guint64 n_before;
  guint64 n_after;
  Place first, previous, next, last;
} Census;

typedef struct
{
  const TlMatches *matches;
  Place from;
  GCancellable *cancellable;
  Census by_worker[TL_MAX_WORKERS];
} Step;

gboolean
tl_matches_take_item (const TlMatches *self, const TlTrackType *type, guint32 item)
{
  const TlTableInfo *items = type->items;

  item &= ~TL_SLICE_UNFINISHED;
  if (items == &tl_game_frames_table || items == &tl_rendering_frames_table)
    return item == self->frame;
  return items != NULL && self->rows[items->id] != NULL && item < self->snapshot->tables[items->id].len
         && self->rows[items->id][item];
}

gboolean
tl_matches_take_arguments (const TlMatches *self, guint track, guint lane, guint32 ordinal)
{
  const TlTrackView *view =
      track < self->snapshot->tracks->len ? tl_snapshot_get_track (self->snapshot, track) : NULL;

  return view != NULL && lane < view->n_lanes && self->tracks[track][lane].by_arguments != NULL
         && ordinal < tl_lane_view_get_size (&view->lanes[lane])
         && self->tracks[track][lane].by_arguments[ordinal];
}

static gboolean
matches_text (const char *text, gpointer data)
{
  TextMatcher *matcher = data;
  guint32 verdict = tl_id_map_lookup (&matcher->verdicts, (guintptr) text);

  if (verdict == 0)
    tl_id_map_insert (&matcher->verdicts, (guintptr) text,
                      verdict = 1 + tl_pattern_match (matcher->pattern, text));

  return verdict > 1;
}

static void
search_arguments (const TlMatches *self, const TlLaneView *lane, TextMatcher *matcher, LaneMatches *found,
                  TlArena *arena)
{
  guint32 ordinal;

  for (guint32 i = 0;
       i < lane->arguments.len && (i % 65536 != 0 || !g_cancellable_is_cancelled (self->cancellable)); i++)
    if (tl_trace_find_argument_text (
            self->snapshot->trace, tl_lane_view_get_nth_arguments (lane, i, &ordinal), matches_text, matcher))
      {
        if (found->by_arguments == NULL)
          found->by_arguments = tl_arena_new (arena, guint8, tl_lane_view_get_size (lane));
        found->by_arguments[ordinal] = TRUE;
      }
}

static inline gboolean
takes_slice (const TlMatches *self, const TlTrackType *type, const LaneMatches *lane, const TlLaneIter *iter)
{
  return tl_matches_take_item (self, type, tl_lane_iter_get (iter)->item)
         || (lane->by_arguments != NULL && lane->by_arguments[iter->ordinal]);
}

static void
search_track (guint track, guint worker, gpointer data)
{
  TlMatches *self = data;
  const TlTrackView *view = tl_snapshot_get_track (self->snapshot, track);
  TlArena *arena = &self->arenas[worker];
  TextMatcher matcher = { self->pattern };

  self->tracks[track] = tl_arena_new (arena, LaneMatches, view->n_lanes);
  for (guint i = 0; i < view->n_lanes && !g_cancellable_is_cancelled (self->cancellable); i++)
    {
      LaneMatches *lane = &self->tracks[track][i];
      guint64 room = MAX_KEPT - MIN (self->count, MAX_KEPT);
      TlLaneIter iter;

      if (self->pattern != NULL)
        search_arguments (self, &view->lanes[i], &matcher, lane, arena);

      tl_lane_iter_init (&iter, &view->lanes[i], 0);
      for (const TlSlice *slice; (slice = tl_lane_iter_get (&iter))->start != TL_TIME_MAX;
           tl_lane_iter_advance (&iter))
        if (takes_slice (self, view->type, lane, &iter) && lane->count++ < room)
          {
            lane->kept = lane->kept != NULL ? lane->kept : tl_lane_new (arena);
            tl_lane_append (lane->kept, slice->start, slice->end, slice->item);
          }

      self->count += lane->count;
      if (lane->kept != NULL)
        lane->view = tl_lane_view (lane->kept, 0, arena);
    }

  tl_id_map_clear (&matcher.verdicts);
}

static gboolean
takes_text (GPatternSpec *pattern, const char *exact, const char *text)
{
  return text != NULL && (pattern != NULL ? tl_pattern_match (pattern, text) : g_str_equal (exact, text));
}

/* Returns how many rows match. Neighbours often have one name, which is then matched once. @type may be NULL.
 */
static guint32
match_rows (TlMatches *self, const TlTableInfo *table, const TlTrackType *type, GPatternSpec *pattern,
            const char *exact)
{
  guint32 n_rows = self->snapshot->tables[table->id].len, count = 0;
  const char *previous = NULL;
  gboolean matches = FALSE;

  self->rows[table->id] = tl_pages_new (guint8, n_rows);
  for (guint32 i = 0; i < n_rows; i++)
    {
      const char *name = type != NULL && type->get_look != NULL
                             ? type->get_look (self->snapshot, i).shared_name
                             : tl_snapshot_get_row_name (self->snapshot, table, i);

      if (name != previous)
        matches = takes_text (pattern, exact, name);
      previous = name;
      self->rows[table->id][i] = matches;
      count += matches;
    }
  return count;
}

static void
match_samples (TlMatches *self, const guint8 *stacks)
{
  const TlSnapshot *snapshot = self->snapshot;

  self->rows[TL_TABLE_samples] = tl_pages_new (guint8, snapshot->samples.len);
  for (guint32 i = 0; i < snapshot->samples.len; i++)
    self->rows[TL_TABLE_samples][i] =
        stacks[tl_sample_get_stack (tl_snapshot_get_sample (snapshot, i), snapshot)];
}

/* Adds what the name of a row does not tell: errors, callstacks and the fields of metadata. */
static void
match_contents (TlMatches *self, GPatternSpec *pattern)
{
  const TlSnapshot *snapshot = self->snapshot;
  tl_autopages guint8 *stacks = tl_snapshot_match_stacks (snapshot, pattern);
  guint8 errors[G_MAXUINT8 + 1] = { FALSE };

  for (int i = 1; i <= G_MAXUINT8; i++)
    errors[i] =
        strerrorname_np (i) != NULL
        && (tl_pattern_match (pattern, strerrorname_np (i)) || tl_pattern_match (pattern, g_strerror (i)));

  for (guint32 i = 0; self->rows[TL_TABLE_file_ops] != NULL && i < snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, i);

      self->rows[TL_TABLE_file_ops][i] |=
          errors[op->error] || stacks[tl_snapshot_get_innermost (snapshot, op->callstack)];
    }

  match_samples (self, stacks);
  self->rows[TL_TABLE_metadata_values] = tl_snapshot_match_metadata (snapshot, pattern);
}

TlMatches *
tl_matches_new (TlSnapshot *snapshot, const char *text, TlSearchMode mode, GCancellable *cancellable)
{
  g_autoptr (GPatternSpec) pattern = mode == TL_SEARCH_PART ? tl_pattern_new_anywhere (text) : NULL;
  TlMatches *self = g_atomic_rc_box_new0 (TlMatches);
  guint64 number;

  self->snapshot = tl_snapshot_ref (snapshot);
  self->frame =
      mode == TL_SEARCH_PART
              && g_ascii_string_to_unsigned (text + (*text == '#'), 10, 0, G_MAXUINT32, &number, NULL)
          ? (gint64) number
          : -1;
  self->is_by_number = self->frame >= 0 && *text == '#';
  self->tracks = tl_pages_new (LaneMatches *, snapshot->tracks->len);
  self->count = match_rows (self, &tl_marks_table, NULL, pattern, text)
                + match_rows (self, &tl_logs_table, NULL, pattern, text);
  for (guint i = 0; i < snapshot->tracks->len; i++)
    {
      const TlTrackType *type = tl_snapshot_get_track (snapshot, i)->type;
      const TlTableInfo *items = type->items;

      if (items != NULL && self->rows[items->id] == NULL
          && (items == &tl_labels_table || type->get_look != NULL
              || tl_table_info_find_field (items, TL_TYPE_TEXT, NULL) != NULL))
        match_rows (self, items, type, pattern, text);
    }

  if (pattern != NULL)
    match_contents (self, pattern);
  else if (mode == TL_SEARCH_FUNCTION)
    {
      g_autoptr (GPatternSpec) function = tl_pattern_new (text);
      tl_autopages guint8 *stacks = tl_snapshot_match_stacks (snapshot, function);

      match_samples (self, stacks);
    }

  self->cancellable = cancellable;
  self->pattern = pattern;
  tl_parallel_run (snapshot->tracks->len, search_track, self);
  self->cancellable = NULL;
  self->pattern = NULL;
  return self;
}

static void
matches_clear (gpointer data)
{
  TlMatches *self = data;

  for (guint track = 0; track < self->snapshot->tracks->len; track++)
    for (guint i = 0; i < tl_snapshot_get_track (self->snapshot, track)->n_lanes; i++)
      g_clear_pointer (&self->tracks[track][i].kept, tl_lane_clear);
  for (guint i = 0; i < TL_MAX_WORKERS; i++)
    tl_arena_clear (&self->arenas[i]);

  for (TlTableId id = 0; id < TL_N_TABLES; id++)
    tl_pages_free (self->rows[id]);
  tl_pages_free (self->tracks);
  tl_snapshot_unref (self->snapshot);
}

TlMatches *
tl_matches_ref (TlMatches *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
tl_matches_unref (TlMatches *self)
{
  g_atomic_rc_box_release_full (self, matches_clear);
}

guint64
tl_matches_get_count (const TlMatches *self)
{
  return self->count;
}

gboolean
tl_matches_are_a_frame (const TlMatches *self)
{
  return self->is_by_number;
}

const TlLaneView *
tl_matches_get_lane (const TlMatches *self, guint track, guint lane)
{
  if (self->count > MAX_KEPT || track >= self->snapshot->tracks->len
      || lane >= tl_snapshot_get_track (self->snapshot, track)->n_lanes)
    return NULL;

  return self->tracks[track][lane].count > 0 ? &self->tracks[track][lane].view : NULL;
}

static inline int
compare_places (const Place *a, const Place *b)
{
  if (G_LIKELY (a->time != b->time))
    return TL_COMPARE (a->time, b->time);

  return a->subject.kind != b->subject.kind     ? TL_COMPARE (a->subject.kind, b->subject.kind)
         : a->subject.track != b->subject.track ? TL_COMPARE (a->subject.track, b->subject.track)
         : a->subject.lane != b->subject.lane   ? TL_COMPARE (a->subject.lane, b->subject.lane)
                                                : TL_COMPARE (a->subject.id, b->subject.id);
}

/* Keeps the earlier of the two for a @direction of -1, and the later for 1. */
static inline void
keep_outer (Place *kept, const Place *place, int direction)
{
  if (place->subject.kind != TL_SUBJECT_NONE
      && (kept->subject.kind == TL_SUBJECT_NONE || compare_places (place, kept) == direction))
    *kept = *place;
}

static inline void
count_place (Census *census, const Place *from, Place place)
{
  int order = compare_places (&place, from);

  census->n_before += order < 0;
  census->n_after += order > 0;
  keep_outer (&census->first, &place, -1);
  keep_outer (&census->last, &place, 1);
  if (order != 0)
    keep_outer (order < 0 ? &census->previous : &census->next, &place, -order);
}

static void
count_track (guint track, guint worker, gpointer data)
{
  Step *step = data;
  const TlTrackView *view = tl_snapshot_get_track (step->matches->snapshot, track);
  Census census = step->by_worker[worker];

  for (guint lane = 0; lane < view->n_lanes && !g_cancellable_is_cancelled (step->cancellable); lane++)
    {
      TlLaneIter iter;

      tl_lane_iter_init (&iter, &view->lanes[lane], 0);
      for (guint64 n_left = step->matches->tracks[track][lane].count; n_left > 0;
           tl_lane_iter_advance (&iter))
        if (takes_slice (step->matches, view->type, &step->matches->tracks[track][lane], &iter))
          {
            count_place (
                &census, &step->from,
                (Place){ tl_lane_iter_get (&iter)->start, { TL_SUBJECT_SLICE, iter.ordinal, track, lane } });
            n_left--;
          }
    }

  step->by_worker[worker] = census;
}

TlMatch
tl_matches_step (const TlMatches *self, TlSubject from, TlTime time, gboolean backwards,
                 GCancellable *cancellable)
{
  gboolean has_place =
      from.kind == TL_SUBJECT_SLICE || from.kind == TL_SUBJECT_MARK || from.kind == TL_SUBJECT_LOG;
  Step step = { self, { time, has_place ? from : TL_NO_SUBJECT }, cancellable };
  Census all = { 0 };

  tl_parallel_run (self->snapshot->tracks->len, count_track, &step);
  for (guint32 i = 0; i < self->snapshot->marks.len; i++)
    if (self->rows[TL_TABLE_marks][i])
      count_place (&all, &step.from,
                   (Place){ tl_rows_get (self->snapshot->marks, TlMark, i)->time, { TL_SUBJECT_MARK, i } });
  for (guint32 i = 0; i < self->snapshot->logs.len; i++)
    if (self->rows[TL_TABLE_logs][i])
      count_place (&all, &step.from,
                   (Place){ tl_rows_get (self->snapshot->logs, TlLog, i)->time, { TL_SUBJECT_LOG, i } });

  for (const Census *part = step.by_worker; part < step.by_worker + TL_MAX_WORKERS; part++)
    {
      all.n_before += part->n_before;
      all.n_after += part->n_after;
      keep_outer (&all.first, &part->first, -1);
      keep_outer (&all.previous, &part->previous, 1);
      keep_outer (&all.next, &part->next, -1);
      keep_outer (&all.last, &part->last, 1);
    }

  if (backwards)
    return all.n_before > 0 ? (TlMatch){ all.previous.subject, all.n_before }
                            : (TlMatch){ all.last.subject, self->count };
  return all.n_after > 0 ? (TlMatch){ all.next.subject, self->count - all.n_after + 1 }
                         : (TlMatch){ all.first.subject, MIN (self->count, 1) };
}
