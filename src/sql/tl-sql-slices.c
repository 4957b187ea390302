/* The tables `slices` and `args`, which read the lanes in place. */

#include <math.h>

#include "base/system/tl-pages.h"
#include "model/tl-arguments.h"
#include "reports/tl-reports.h"
#include "sql/tl-sql-private.h"

enum
{
  SLICE_TRACK,
  SLICE_TRACK_ID,
  SLICE_DEPTH,
  SLICE_NAME,
  SLICE_CATEGORY,
  SLICE_START,
  SLICE_DURATION,
  SLICE_ARGUMENTS,
  SLICE_ID,
  SLICE_PARENT,
  SLICE_END,
  N_SLICE_COLUMNS
};

enum
{
  ARGUMENT_SLICE,
  ARGUMENT_KEY,
  ARGUMENT_VALUE
};

/* A plan's text has two bytes for each value: this plus the column, and one of the comparisons. */
#define FIRST_COLUMN_LETTER 'a'
#define EQUAL '='
#define AT_LEAST '>'
#define AT_MOST '<'

/* A plan's number. */
enum
{
  PLAN_IN_LANES,
  PLAN_BY_NAME
};

#define ASSUMED_ROWS 1e7

typedef struct
{
  sqlite3_vtab base;
  TlSqlConnection *connection;
  gboolean has_arguments; /* it is `args` */
} Table;

/* What the constraints leave. It may be too much, since SQLite checks each again. */
typedef struct
{
  guint32 first_lane, end_lane;
  guint32 first_ordinal, last_ordinal;
  TlTime first_start, last_start, first_end;
  gint64 depth, track_id; /* these two are negative for any */
  char *texts[SLICE_CATEGORY + 1];
} Search;

/* Slices that have one name. */
typedef struct
{
  const TlLabel *label;
  guint64 count;
} Group;

typedef struct
{
  sqlite3_vtab_cursor base;
  const TlSqlConnection *connection;
  const TlSnapshot *snapshot;
  Search search;
  gboolean has_ended;

  guint32 lane; /* of the connection's */
  TlLaneIter iter;

  GArray *fields; /* of the current slice, in `args` */
  guint field;

  GArray *groups; /* with PLAN_BY_NAME */
  guint group;
  guint64 n_given;
} Cursor;

static const TlTrackView *
get_track (const TlSqlConnection *self, guint32 lane)
{
  return tl_snapshot_get_track (self->run->snapshot, g_array_index (self->lanes, TlSqlLane, lane).track);
}

static const TlLaneView *
get_lane (const TlSqlConnection *self, guint32 lane)
{
  return &get_track (self, lane)->lanes[g_array_index (self->lanes, TlSqlLane, lane).lane];
}

static gint64
make_id (guint32 lane, guint32 ordinal)
{
  return (gint64) lane << 32 | ordinal;
}

TlSubject
tl_sql_find_slice (const TlSqlConnection *self, gint64 id)
{
  guint64 lane = (guint64) id >> 32;

  if (lane >= self->lanes->len || (guint32) id >= tl_lane_view_get_size (get_lane (self, lane)))
    return TL_NO_SUBJECT;
  return (TlSubject){ TL_SUBJECT_SLICE, (guint32) id, g_array_index (self->lanes, TlSqlLane, lane).track,
                      g_array_index (self->lanes, TlSqlLane, lane).lane };
}

static int
on_connect (sqlite3 *handle, void *table, int argc, const char *const *argv, sqlite3_vtab **vtab,
            char **message)
{
  int status = sqlite3_declare_vtab (
      handle, ((Table *) table)->has_arguments
                  ? "CREATE TABLE x (slice_id " TL_SQL_SLICE_ID ", key TEXT, value)"
                  : "CREATE TABLE x (track TEXT, track_id INT, depth INT, name TEXT, category TEXT, start_ns "
                    "INT, duration_ns INT, arguments TEXT, "
                    "id " TL_SQL_SLICE_ID ", parent_id " TL_SQL_SLICE_ID ", end_ns INT HIDDEN)");

  *vtab = status == SQLITE_OK ? g_memdup2 (table, sizeof (Table)) : NULL;
  return status;
}

static int
on_disconnect (sqlite3_vtab *vtab)
{
  g_free (vtab);
  return SQLITE_OK;
}

/* Returns 0 for a constraint that does not narrow the search. */
static char
classify (sqlite3_index_info *info, int index, int column)
{
  gboolean is_time = column == SLICE_START || column == SLICE_END;

  if (!info->aConstraint[index].usable || column < 0 || column == SLICE_DURATION || column == SLICE_ARGUMENTS)
    return 0;

  switch (info->aConstraint[index].op)
    {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      return g_ascii_strcasecmp (sqlite3_vtab_collation (info, index), "BINARY") == 0 ? EQUAL : 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
      return is_time ? AT_LEAST : 0;
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      return is_time ? AT_MOST : 0;
    default:
      return 0;
    }
}

/* A query that reads only names and groups by them needs just a count of each. That spares SQLite a sort of
 * all slices. */
static gboolean
can_go_by_name (const Table *self, sqlite3_index_info *info)
{
  return !self->has_arguments && (info->colUsed & ~(1u << SLICE_NAME | 1u << SLICE_CATEGORY)) == 0
         && info->nOrderBy == 1 && info->aOrderBy[0].iColumn == SLICE_NAME && !info->aOrderBy[0].desc;
}

static int
on_best_index (sqlite3_vtab *vtab, sqlite3_index_info *info)
{
  static const double shares[N_SLICE_COLUMNS] = {
    [SLICE_TRACK] = 8, [SLICE_TRACK_ID] = 8,      [SLICE_DEPTH] = 4,
    [SLICE_NAME] = 2,  [SLICE_CATEGORY] = 1.5,    [SLICE_START] = 100,
    [SLICE_END] = 100, [SLICE_ID] = ASSUMED_ROWS, [SLICE_PARENT] = ASSUMED_ROWS / 10,
  };
  const Table *self = (Table *) vtab;
  g_autoptr (GString) plan = g_string_new (NULL);

  info->estimatedCost = ASSUMED_ROWS;
  for (int i = 0; i < info->nConstraint; i++)
    {
      int column = info->aConstraint[i].iColumn;
      char comparison;

      if (self->has_arguments)
        column = column == ARGUMENT_SLICE ? SLICE_ID : -1;
      if ((comparison = classify (info, i, column)) == 0)
        continue;

      g_string_append_c (g_string_append_c (plan, (char) (FIRST_COLUMN_LETTER + column)), comparison);
      info->aConstraintUsage[i].argvIndex = (int) plan->len / 2;
      info->estimatedCost = MAX (info->estimatedCost / shares[column], 1);
    }

  info->estimatedRows = (sqlite3_int64) info->estimatedCost;
  info->idxNum = can_go_by_name (self, info) ? PLAN_BY_NAME : PLAN_IN_LANES;
  info->orderByConsumed = info->idxNum == PLAN_BY_NAME;
  info->idxStr = sqlite3_mprintf ("%s", plan->str);
  info->needToFreeIdxStr = TRUE;
  return SQLITE_OK;
}

static void
keep_to_lane (Search *self, guint64 lane)
{
  self->first_lane = MAX (self->first_lane, MIN (lane, self->end_lane));
  self->end_lane = MIN (self->end_lane, lane + 1);
}

static void
keep_to_children (Cursor *self, gint64 id)
{
  TlSubject parent = tl_sql_find_slice (self->connection, id);
  TlSlice slice;

  if (parent.kind == TL_SUBJECT_NONE)
    {
      self->search.end_lane = 0;
      return;
    }

  slice = tl_subject_get_slice (parent, self->snapshot);
  keep_to_lane (&self->search, ((guint64) id >> 32) + 1);
  self->search.first_start = MAX (self->search.first_start, slice.start);
  self->search.last_start = MIN (self->search.last_start, slice.end);
}

static void
bound_time (Cursor *self, int column, char comparison, double value)
{
  TlTime time = self->snapshot->origin + (TlTime) CLAMP (value, -2.0 * TL_TIME_REACH, 2.0 * TL_TIME_REACH);
  TlTime *first = column == SLICE_START ? &self->search.first_start : &self->search.first_end;

  /* The margin allows for fractions, and for the precision of a double. */
  if (comparison != AT_MOST)
    *first = MAX (*first, time - 4);
  if (comparison != AT_LEAST)
    self->search.last_start = MIN (self->search.last_start, time + 4);
}

static void
constrain (Cursor *self, int column, char comparison, sqlite3_value *value)
{
  gboolean is_text = column == SLICE_TRACK || column == SLICE_NAME || column == SLICE_CATEGORY;
  int type = sqlite3_value_type (value);
  gint64 number = type == SQLITE_INTEGER ? sqlite3_value_int64 (value) : 0;
  Search *search = &self->search;

  if (type == SQLITE_NULL)
    search->end_lane = 0;
  else if (is_text)
    {
      if (type == SQLITE_TEXT && search->texts[column] == NULL)
        search->texts[column] = g_strdup ((const char *) sqlite3_value_text (value));
    }
  else if ((column == SLICE_START || column == SLICE_END) && (type == SQLITE_INTEGER || type == SQLITE_FLOAT))
    bound_time (self, column, comparison, sqlite3_value_double (value));
  else if (type != SQLITE_INTEGER)
    return;
  else if (column == SLICE_ID)
    {
      keep_to_lane (search, (guint64) number >> 32);
      search->first_ordinal = search->last_ordinal = (guint32) number;
    }
  else if (column == SLICE_PARENT)
    keep_to_children (self, number);
  else
    *(column == SLICE_DEPTH ? &search->depth : &search->track_id) = number;
}

static gboolean
matches (const char *wanted, const char *text)
{
  return wanted == NULL || (*wanted == *text && g_str_equal (wanted, text));
}

static gboolean
takes_lane (const Cursor *self)
{
  const TlTrackView *track = get_track (self->connection, self->lane);
  const Search *search = &self->search;

  return tl_run_takes_track (self->connection->run, track)
         && (search->depth < 0
             || search->depth == g_array_index (self->connection->lanes, TlSqlLane, self->lane).lane)
         && (search->track_id < 0
             || (track->thread != TL_ANY_THREAD
                 && tl_snapshot_get_thread (self->snapshot, track->thread)->id == (guint64) search->track_id))
         && matches (search->texts[SLICE_TRACK], tl_snapshot_get_track_name (self->snapshot, track));
}

/* Goes to the first lane from `lane` on that the search takes. */
static void
enter_lane (Cursor *self)
{
  const Search *search = &self->search;
  const TlLaneView *lane;
  TlTime from = MAX (MAX (search->first_start, search->first_end), self->connection->run->when.range.from);

  while (self->lane < search->end_lane && !takes_lane (self))
    self->lane++;
  if ((self->has_ended = self->lane >= search->end_lane))
    return;

  lane = get_lane (self->connection, self->lane);
  tl_lane_iter_init (&self->iter, lane,
                     search->first_ordinal > 0 ? search->first_ordinal : tl_lane_view_seek (lane, from));
}

static gboolean
takes_slice (const Cursor *self, const TlSlice *slice)
{
  char *const *texts = self->search.texts;
  const TlLabel *label;

  if (!tl_when_overlaps (&self->connection->run->when, slice->start, slice->end))
    return FALSE;
  if (texts[SLICE_NAME] == NULL && texts[SLICE_CATEGORY] == NULL)
    return TRUE;

  label = tl_snapshot_get_label (self->snapshot, slice);
  return matches (texts[SLICE_NAME], label->name) && matches (texts[SLICE_CATEGORY], label->category);
}

static gboolean
load_fields (Cursor *self)
{
  TlArguments set = tl_lane_view_get_arguments (self->iter.view, self->iter.ordinal);

  if (set == 0)
    return FALSE;

  g_clear_pointer (&self->fields, g_array_unref);
  self->fields = tl_trace_list_arguments (self->snapshot->trace, set);
  self->field = 0;
  return self->fields->len > 0;
}

/* Stays on the current slice if the search takes it, or else moves on to the next that it does. */
static inline void
settle (Cursor *self)
{
  gboolean has_arguments = ((Table *) self->base.pVtab)->has_arguments;
  TlTime end = MIN (self->search.last_start + 1, self->connection->run->when.range.to);

  while (!self->has_ended)
    {
      const TlSlice *slice = tl_lane_iter_get (&self->iter);
      const TlLaneView *lane = self->iter.view;

      if (slice->start >= end || self->iter.ordinal > self->search.last_ordinal
          || (has_arguments && lane->arguments.len == 0 && lane->open_arguments == 0))
        {
          self->lane++;
          enter_lane (self);
          self->has_ended |= g_cancellable_is_cancelled (self->connection->run->cancellable);
        }
      else if (takes_slice (self, slice) && (!has_arguments || load_fields (self)))
        return;
      else
        tl_lane_iter_advance (&self->iter);
    }
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Group *) a)->label->name, ((const Group *) b)->label->name);
}

static void
count_by_name (Cursor *self)
{
  tl_autopages guint64 *counts = tl_pages_new (guint64, self->snapshot->labels.len);

  for (; !self->has_ended; tl_lane_iter_advance (&self->iter), settle (self))
    counts[tl_slice_get_item (tl_lane_iter_get (&self->iter))]++;

  self->groups = g_array_new (FALSE, FALSE, sizeof (Group));
  for (guint32 i = 0; i < self->snapshot->labels.len; i++)
    if (counts[i] > 0)
      g_array_append_val (self->groups,
                          ((Group){ tl_trace_get_label (self->snapshot->trace, i), counts[i] }));
  g_array_sort (self->groups, compare_groups);

  self->group = 0;
  self->n_given = 0;
  self->has_ended = self->groups->len == 0;
}

static void
cursor_clear (Cursor *self)
{
  for (gsize i = 0; i < G_N_ELEMENTS (self->search.texts); i++)
    g_free (self->search.texts[i]);
  g_clear_pointer (&self->fields, g_array_unref);
  g_clear_pointer (&self->groups, g_array_unref);
}

static int
on_filter (sqlite3_vtab_cursor *cursor, int number, const char *plan, int n_values, sqlite3_value **values)
{
  Cursor *self = (Cursor *) cursor;

  tl_sql_connection_check_data (self->connection, &tl_slices_report);
  cursor_clear (self);
  self->search = (Search){
    .end_lane = self->connection->lanes->len,
    .last_ordinal = G_MAXUINT32,
    .first_start = TL_TIME_MIN,
    .last_start = TL_TIME_MAX - 1,
    .first_end = TL_TIME_MIN,
    .depth = -1,
    .track_id = -1,
  };
  for (int i = 0; i < n_values; i++, plan += 2)
    constrain (self, plan[0] - FIRST_COLUMN_LETTER, plan[1], values[i]);

  self->lane = self->search.first_lane;
  enter_lane (self);
  settle (self);
  if (number == PLAN_BY_NAME)
    count_by_name (self);
  return SQLITE_OK;
}

static int
on_next (sqlite3_vtab_cursor *cursor)
{
  Cursor *self = (Cursor *) cursor;

  if (self->groups != NULL)
    {
      if (++self->n_given < g_array_index (self->groups, Group, self->group).count)
        return SQLITE_OK;
      self->n_given = 0;
      self->has_ended = ++self->group == self->groups->len;
    }
  else if (self->fields == NULL || ++self->field == self->fields->len)
    {
      tl_lane_iter_advance (&self->iter);
      settle (self);
    }

  return SQLITE_OK;
}

/* The parent is the first slice of the lane above that reaches as far, as for a walk. */
static TlCell
get_parent (const Cursor *self, const TlSlice *slice)
{
  if (self->iter.view->depth == 0)
    return TL_NULL_CELL;
  return tl_cell_int (
      make_id (self->lane - 1, tl_lane_view_seek (get_lane (self->connection, self->lane - 1), slice->end)));
}

static TlCell
get_slice_cell (const Cursor *self, int column)
{
  const TlTrackView *track = get_track (self->connection, self->lane);
  const TlSlice *slice = tl_lane_iter_get (&self->iter);

  switch (column)
    {
    case SLICE_TRACK:
      return tl_cell_text (tl_snapshot_get_track_name (self->snapshot, track));
    case SLICE_TRACK_ID:
      return track->thread != TL_ANY_THREAD
                 ? tl_cell_uint (tl_snapshot_get_thread (self->snapshot, track->thread)->id)
                 : TL_NULL_CELL;
    case SLICE_DEPTH:
      return tl_cell_uint (g_array_index (self->connection->lanes, TlSqlLane, self->lane).lane);
    case SLICE_NAME:
      return tl_cell_text (tl_snapshot_get_label (self->snapshot, slice)->name);
    case SLICE_CATEGORY:
      return tl_cell_text (tl_snapshot_get_label (self->snapshot, slice)->category);
    case SLICE_START:
      return tl_cell_int (slice->start - self->snapshot->origin);
    case SLICE_DURATION:
      return tl_cell_if (tl_slice_is_finished (slice), tl_cell_int (slice->end - slice->start));
    case SLICE_END:
      return tl_cell_if (tl_slice_is_finished (slice), tl_cell_int (slice->end - self->snapshot->origin));
    case SLICE_ID:
      return tl_cell_int (make_id (self->lane, self->iter.ordinal));
    case SLICE_PARENT:
      return get_parent (self, slice);
    default:
      g_assert_not_reached ();
    }
}

/* JSON gives fractions and negative numbers to the model as text. */
static TlCell
type_text (const char *text)
{
  const char *digits = text + (*text == '-');
  gint64 integer;
  char *end;
  double real;

  if (!g_ascii_isdigit (*digits) || (digits[0] == '0' && digits[1] != '\0' && digits[1] != '.'))
    return tl_cell_text (text);
  if (*text == '-' && g_ascii_string_to_signed (text, 10, G_MININT64, 0, &integer, NULL))
    return tl_cell_int (integer);

  real = g_ascii_strtod (text, &end);
  return *end == '\0' && strchr (text, '.') != NULL && isfinite (real) ? tl_cell_real (real)
                                                                       : tl_cell_text (text);
}

static TlCell
get_value_cell (const TlTrace *trace, const TlField *field)
{
  switch (field->kind)
    {
    case TL_VALUE_SIGNED:
      return tl_cell_int (field->integer);
    case TL_VALUE_REAL:
      return tl_cell_real (field->real);
    case TL_VALUE_TEXT:
      return field->text != NULL ? type_text (field->text) : TL_NULL_CELL;
    case TL_VALUE_NAME:
      return tl_cell_text (tl_trace_get_name (trace, field->late_name));
    default:
      return tl_cell_uint (field->natural);
    }
}

static void
return_argument (const Cursor *self, sqlite3_context *context, int column)
{
  const TlField *field = &g_array_index (self->fields, TlField, self->field);

  if (column == ARGUMENT_SLICE)
    sqlite3_result_int64 (context, make_id (self->lane, self->iter.ordinal));
  else if (column == ARGUMENT_KEY)
    tl_sql_return_cell (context, tl_cell_text (field->name), TL_UNIT_TEXT);
  else
    tl_sql_return_cell (context, get_value_cell (self->snapshot->trace, field),
                        field->kind == TL_VALUE_ADDRESS ? TL_UNIT_ADDRESS : TL_UNIT_PLAIN);
}

static int
on_column (sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
  const Cursor *self = (Cursor *) cursor;

  if (self->groups != NULL)
    {
      const TlLabel *label = g_array_index (self->groups, Group, self->group).label;

      sqlite3_result_text (context, column == SLICE_NAME ? label->name : label->category, -1, SQLITE_STATIC);
    }
  else if (self->fields != NULL)
    return_argument (self, context, column);
  else if (column == SLICE_ARGUMENTS)
    sqlite3_result_text (
        context,
        tl_trace_describe_arguments (self->snapshot->trace,
                                     tl_lane_view_get_arguments (self->iter.view, self->iter.ordinal)),
        -1, g_free);
  else
    tl_sql_return_cell (context, get_slice_cell (self, column), TL_UNIT_PLAIN);
  return SQLITE_OK;
}

/* SQLite tells rows apart by this when it joins the searches of an OR. */
static int
on_rowid (sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
  const Cursor *self = (Cursor *) cursor;

  *id = self->groups != NULL ? (gint64) ((guint64) self->group << 40 | self->n_given)
                             : make_id (self->lane, self->iter.ordinal);
  if (self->fields != NULL)
    *id |= (gint64) (self->field % 2048) << 52;
  return SQLITE_OK;
}

static int
on_eof (sqlite3_vtab_cursor *cursor)
{
  return ((Cursor *) cursor)->has_ended;
}

static int
on_open (sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor)
{
  Cursor *self = g_new0 (Cursor, 1);

  self->connection = ((Table *) vtab)->connection;
  self->snapshot = self->connection->run->snapshot;
  *cursor = &self->base;
  return SQLITE_OK;
}

static int
on_close (sqlite3_vtab_cursor *cursor)
{
  cursor_clear ((Cursor *) cursor);
  g_free (cursor);
  return SQLITE_OK;
}

void
tl_sql_add_slice_tables (TlSqlConnection *self, const char *prefix)
{
  static const sqlite3_module module = {
    .xConnect = on_connect,
    .xBestIndex = on_best_index,
    .xDisconnect = on_disconnect,
    .xOpen = on_open,
    .xClose = on_close,
    .xFilter = on_filter,
    .xNext = on_next,
    .xEof = on_eof,
    .xColumn = on_column,
    .xRowid = on_rowid,
  };
  const TlSnapshot *snapshot = self->run->snapshot;

  /* A statement that is only compiled has no snapshot. */
  for (guint32 track = 0; snapshot != NULL && track < snapshot->tracks->len; track++)
    for (guint32 lane = 0; tl_track_view_has_labels (tl_snapshot_get_track (snapshot, track))
                           && lane < tl_snapshot_get_track (snapshot, track)->n_lanes;
         lane++)
      g_array_append_val (self->lanes, ((TlSqlLane){ track, lane }));

  for (gboolean has_arguments = FALSE; has_arguments <= TRUE; has_arguments++)
    {
      g_autofree char *name = g_strconcat (prefix, has_arguments ? "args" : "slices", NULL);

      sqlite3_create_module_v2 (
          self->handle, name, &module,
          g_memdup2 (&(Table){ .connection = self, .has_arguments = has_arguments }, sizeof (Table)), g_free);
    }
}
