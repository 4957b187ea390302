/* Which timers run directly around, and directly inside, each timer. */

#include <glib/gi18n.h>

#include "model/tl-walk.h"
#include "query/tl-timer-set.h"
#include "reports/tl-reports.h"

#define NO_TIMER G_MAXUINT32

/* The figures are those of the inner timer's instances. */
typedef struct
{
  const char *neighbour;
  const char *timer;
  guint64 count;
  guint64 total;
  gint64 longest_duration;
  TlInstance longest;
} Call;

typedef struct
{
  TlRun *run;
  gboolean lists_callers;
  TlTimerSet timers;
  guint32 wanted;
  TlIdMap rows;
} Finder;

#define COLUMNS(title)                                                                                       \
  {                                                                                                          \
    { "name", title, TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },                                         \
        { "timer", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR },                            \
        { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC },                                          \
        { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC }, { NULL },                          \
  }

static const TlColumnSpec caller_columns[] = COLUMNS (N_ ("Caller"));
static const TlColumnSpec callee_columns[] = COLUMNS (N_ ("Callee"));

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const Call *call = item;

  tl_row_set (row, tl_cell_text (call->neighbour), tl_cell_text (call->timer), tl_cell_uint (call->count),
              tl_cell_uint (call->total));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Call *) item)->longest);
}

static Call *
find_call (Finder *self, guint32 timer, guint32 neighbour)
{
  TlTable *table = self->run->table;
  guint64 key = (guint64) timer << 32 | neighbour;
  guint32 row = tl_id_map_lookup (&self->rows, key);

  if (row == 0)
    {
      *tl_table_add (table, Call) =
          (Call){ neighbour != NO_TIMER ? self->timers.labels[neighbour]->name : "[top]",
                  self->timers.labels[timer]->name, .longest_duration = -1 };
      tl_id_map_insert (&self->rows, key, row = table->items.len);
    }

  return tl_vector_at (&table->items, row - 1);
}

static void
scan_track (Finder *self, guint track)
{
  const TlRun *run = self->run;
  const TlTrackView *view = tl_snapshot_get_track (run->snapshot, track);
  g_auto (TlWalk) walk = tl_walk_begin (view, run->when.range);
  g_autofree guint32 *stack = g_new0 (guint32, view->n_lanes + 1);
  guint depth, step = 0;
  TlSlice slice;

  stack[0] = NO_TIMER;
  while (tl_walk_next (&walk, &slice, &depth) && !tl_run_should_stop (run, ++step))
    {
      guint32 inner = stack[depth + 1] = tl_timer_set_find_slice (&self->timers, &slice);
      guint32 timer = self->lists_callers ? inner : stack[depth];
      gint64 duration = tl_when_clip (&run->when, slice.start, slice.end);
      Call *call;

      if (timer == NO_TIMER || (self->wanted != NO_TIMER && timer != self->wanted)
          || !tl_slice_is_finished (&slice) || !tl_when_overlaps (&run->when, slice.start, slice.end))
        continue;

      call = find_call (self, timer, self->lists_callers ? stack[depth] : inner);
      call->count++;
      call->total += duration;
      if (duration > call->longest_duration)
        {
          call->longest_duration = duration;
          call->longest = tl_instance_of (&slice, track);
        }
    }
}

static gboolean
collect (TlRun *run, GError **error)
{
  const char *name = tl_query_get (run->query, TL_OPTION_TIMER);
  Finder self = { run, run->table->schema->columns == caller_columns,
                  tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME), NO_TIMER };
  gboolean found = name == NULL || tl_timer_set_find_name (&self.timers, name, &self.wanted, error);

  for (guint i = 0; found && i < run->snapshot->tracks->len && !g_cancellable_is_cancelled (run->cancellable);
       i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
      scan_track (&self, i);

  tl_timer_set_clear (&self.timers);
  tl_id_map_clear (&self.rows);
  return found;
}

const TlReport tl_callers_report = {
  .name = "callers",
  .title = N_ ("Callers"),
  .summary = N_ ("The time that a timer takes inside each of its callers"),
  .schema = { caller_columns, sizeof (Call), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (TIMER),
  .default_sort = "total_ns",
  .hint = "timers",
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};

const TlReport tl_callees_report = {
  .name = "callees",
  .title = N_ ("Callees"),
  .summary = N_ ("The time that a timer spends in each timer directly inside it"),
  .schema = { callee_columns, sizeof (Call), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (TIMER),
  .default_sort = "total_ns",
  .hint = "timers",
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
