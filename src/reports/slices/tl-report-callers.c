/* Which timers run directly around, and directly inside, each timer. */

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "query/tl-level-scan.h"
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

/* A slice's node is its timer plus one, so the paths are only two steps long. */
static void
add_depth (Finder *self, TlVector *tallies)
{
  tl_autopages TlSortItem *order = tl_path_tallies_sort (tallies);

  for (guint32 i = 0; i < tallies->len; i++)
    {
      TlPathTally *tally = tl_vector_at (tallies, order[i].row);
      guint32 outer = tally->parent > 0 ? tally->parent - 1 : NO_TIMER;
      guint32 timer = self->lists_callers ? tally->timer : outer;
      Call *call;

      tally->node = tally->timer + 1;
      if (timer == NO_TIMER || (self->wanted != NO_TIMER && timer != self->wanted) || tally->count == 0)
        continue;

      call = find_call (self, timer, self->lists_callers ? outer : tally->timer);
      call->count += tally->count;
      call->total += tally->total;
      if (tally->longest_duration > call->longest_duration)
        {
          call->longest_duration = tally->longest_duration;
          call->longest = tally->longest;
        }
    }
}

static void
add_calls (Finder *self)
{
  const TlRun *run = self->run;
  g_autoptr (TlLevelScan) scan = tl_level_scan_new (run, &self->timers);

  for (guint i = 0; i < run->snapshot->tracks->len; i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
      tl_level_scan_add_track (scan, i, 0);
  do
    add_depth (self, tl_level_scan_count (scan, NULL, G_MAXUINT32));
  while (tl_level_scan_descend (scan));
}

static gboolean
collect (TlRun *run, GError **error)
{
  const char *name = tl_query_get (run->query, TL_OPTION_TIMER);
  Finder self = { run, run->table->schema->columns == caller_columns,
                  tl_timer_set_make (run->snapshot, TL_TIMERS_BY_NAME), NO_TIMER };
  gboolean found = name == NULL || tl_timer_set_find_name (&self.timers, name, &self.wanted, error);

  if (found)
    add_calls (&self);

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
