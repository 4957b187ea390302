/* Which timers run directly around, and directly inside, each timer. */

#include <glib/gi18n.h>

#include "query/tl-slice-scan.h"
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
    { "name", title, TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Call, neighbour) },            \
        { "timer", N_ ("Timer"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_MINOR, TL_MEMBER (Call, timer) },   \
        { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Call, count) },                 \
        { "total_ns", N_ ("Total"), TL_UNIT_DURATION, TL_COLUMN_METRIC, TL_MEMBER (Call, total) }, { NULL }, \
  }

static const TlColumnSpec caller_columns[] = COLUMNS (N_ ("Caller"));
static const TlColumnSpec callee_columns[] = COLUMNS (N_ ("Callee"));

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Call *) item)->longest);
}

static Call *
find_call (Finder *self, guint32 timer, guint32 neighbour)
{
  gboolean is_new;
  Call *call = tl_vector_find_or_add (&self->run->table->items, &self->rows,
                                      (guint64) timer << 32 | neighbour, &is_new);

  if (is_new)
    *call = (Call){ .neighbour = neighbour != NO_TIMER ? self->timers.labels[neighbour]->name : "[top]",
                    .timer = self->timers.labels[timer]->name,
                    .longest_duration = -1 };
  return call;
}

static void
scan_track (Finder *self, guint track)
{
  const TlRun *run = self->run;
  g_auto (TlSliceScan) scan = tl_slice_scan_begin (run->snapshot, track, &run->when, run->cancellable);
  g_autofree guint32 *stack = g_new (guint32, tl_slice_scan_get_depth_limit (&scan) + 1);

  stack[0] = NO_TIMER;
  while (tl_slice_scan_next (&scan))
    {
      guint32 outer = stack[scan.depth], inner = tl_timer_set_find_slice (&self->timers, &scan.slice);
      guint32 timer = self->lists_callers ? inner : outer;
      Call *call;

      stack[scan.depth + 1] = inner;
      if (timer == NO_TIMER || (self->wanted != NO_TIMER && timer != self->wanted) || !scan.is_finished)
        continue;

      call = find_call (self, timer, self->lists_callers ? outer : inner);
      call->count++;
      call->total += scan.duration;
      if (scan.duration > call->longest_duration)
        {
          call->longest_duration = scan.duration;
          call->longest = tl_slice_scan_get_instance (&scan);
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
  .schema = { caller_columns, sizeof (Call), get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (TIMER),
  .default_sort = "total_ns",
  .data = &tl_labels_table,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};

const TlReport tl_callees_report = {
  .name = "callees",
  .title = N_ ("Callees"),
  .summary = N_ ("The time that a timer spends in each timer directly inside it"),
  .schema = { callee_columns, sizeof (Call), get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (TIMER),
  .default_sort = "total_ns",
  .data = &tl_labels_table,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
