/* Range statistics and search, against brute force over the scopes that a trace was built from. */

#include "inspect/tl-search.h"
#include "query/tl-report.h"
#include "reports/slices/tl-timer-index.h"
#include "reports/tl-reports.h"

#define N_THREADS 4
#define N_TIMERS 5
#define N_STEPS 40000

typedef struct
{
  TlTime start, end;
  guint timer;
  int parent;
} Scope;

typedef struct
{
  GRand *rand;
  TlTrace *trace;
  GArray *scopes;
  TlTrack *tracks[N_THREADS];
  int open[N_THREADS];
  TlTime times[N_THREADS];
} Fixture;

typedef struct
{
  gint64 count, unfinished, total, inclusive, self, max;
} Truth;

static const char *const names[N_TIMERS] = { "Alpha", "Beta", "Gamma", "Delta", "Alphabet" };

static Scope *
get_scope (const Fixture *self, int index)
{
  return &g_array_index (self->scopes, Scope, index);
}

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->rand = g_rand_new_with_seed (5);
  self->trace = tl_trace_new ();
  self->scopes = g_array_new (FALSE, FALSE, sizeof (Scope));
  tl_timer_index_set_chunk_size (self->trace, 600);
  for (guint i = 0; i < N_TIMERS; i++)
    tl_trace_add_label (self->trace, &(TlLabel){ names[i], "cpu" });
  for (guint i = 0; i < N_THREADS; i++)
    {
      self->tracks[i] =
          tl_trace_add_track (self->trace, &tl_scope_track_type, tl_trace_add_thread (self->trace, i));
      self->open[i] = -1;
    }
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_rand_free (self->rand);
  tl_trace_unref (self->trace);
  g_array_unref (self->scopes);
}

/* Threads run at different paces, times often tie, and the first thread never leaves its outermost scope. */
static void
grow (Fixture *self, guint n_steps)
{
  while (n_steps-- > 0)
    {
      guint thread = g_rand_int_range (self->rand, 0, N_THREADS);
      TlTrack *track = self->tracks[thread];
      TlTime time = self->times[thread] +=
          g_rand_int_range (self->rand, 0, 3) * g_rand_int_range (self->rand, 1, 20 + (int) thread * 5);

      tl_trace_reach (self->trace, time);
      if (track->depth > (thread == 0) && (track->depth > 6 || g_rand_boolean (self->rand)))
        {
          tl_track_pop (track, get_scope (self, self->open[thread])->end = time);
          self->open[thread] = get_scope (self, self->open[thread])->parent;
        }
      else
        {
          Scope scope = { time, TL_TIME_OPEN, g_rand_int_range (self->rand, 0, N_TIMERS),
                          self->open[thread] };

          self->open[thread] = (int) g_array_append_val (self->scopes, scope)->len - 1;
          tl_track_push (track, time, scope.timer);
        }
    }
}

static void
find_truth (const Fixture *self, TlRange range, Truth *truths)
{
  for (int i = 0; i < (int) self->scopes->len; i++)
    {
      const Scope *scope = get_scope (self, i);
      TlTime end = MIN (scope->end, self->trace->last);
      gint64 duration = MIN (end, range.to) - MAX (scope->start, range.from);
      Truth *truth = &truths[scope->timer];
      gboolean is_recursive = FALSE;

      if (duration < 0 || (duration == 0 && (scope->start < range.from || scope->start >= range.to)))
        continue;
      if (scope->parent >= 0 && get_scope (self, scope->parent)->end != TL_TIME_OPEN)
        truths[get_scope (self, scope->parent)->timer].self -= duration;
      truth->unfinished += scope->end == TL_TIME_OPEN;
      if (scope->end == TL_TIME_OPEN)
        continue;

      for (int outer = scope->parent; outer >= 0; outer = get_scope (self, outer)->parent)
        is_recursive |=
            get_scope (self, outer)->timer == scope->timer && get_scope (self, outer)->end != TL_TIME_OPEN;
      truth->count++;
      truth->total += duration;
      truth->self += duration;
      truth->inclusive += is_recursive ? 0 : duration;
      truth->max = MAX (truth->max, duration);
    }
}

static gint64
get_number (const TlTable *table, guint32 index, const char *column)
{
  g_auto (TlRow) row = { 0 };

  tl_table_get_row (table, index, &row);
  return row.cells[tl_schema_find_column (table->schema, column)].integer;
}

static TlTable *
ask (const char *report, TlSnapshot *snapshot, TlRange range, const char *match, TlOption flag)
{
  g_autoptr (TlQuery) query = tl_query_new ();

  query->range = range;
  tl_query_add (query, TL_OPTION_MATCH, match);
  if (flag != TL_N_OPTIONS)
    tl_query_add (query, flag, "");
  return tl_report_run (tl_report_find (report, NULL), snapshot, query, NULL, NULL);
}

static void
check_timer (TlSnapshot *snapshot, TlRange range, const char *name, Truth truth)
{
  g_autoptr (TlTable) table = ask ("timers", snapshot, range, name, TL_N_OPTIONS);
  g_autoptr (TlTable) exact = ask ("timers", snapshot, range, name, TL_OPTION_EXACT);
  g_autoptr (TlTable) tree = ask ("call-tree", snapshot, range, name, TL_N_OPTIONS);
  gint64 self_in_tree = 0;

  g_assert_true ((table != NULL) == (truth.count + truth.unfinished > 0));
  if (table == NULL)
    return;

  g_assert_cmpint (get_number (table, 0, "count"), ==, truth.count);
  g_assert_cmpint (get_number (table, 0, "unfinished"), ==, truth.unfinished);
  g_assert_cmpint (get_number (table, 0, "total_ns"), ==, truth.total);
  g_assert_cmpint (get_number (table, 0, "inclusive_ns"), ==, truth.inclusive);
  g_assert_cmpint (get_number (table, 0, "self_ns"), ==, truth.self);
  g_assert_cmpint (get_number (table, 0, "max_ns"), ==, truth.max);
  g_assert_cmpint (ABS (get_number (table, 0, "p95_ns") - get_number (exact, 0, "p95_ns")) * 50, <=,
                   get_number (exact, 0, "p95_ns"));
  g_assert_cmpint (tl_table_get_subject (table, 0).kind, ==, TL_SUBJECT_SLICE);

  for (guint32 i = 0; i < tl_table_get_n_rows (tree); i++)
    self_in_tree += get_number (tree, i, "self");
  g_assert_cmpint (self_in_tree, ==, truth.self);
}

static void
test_ranges (Fixture *self, gconstpointer unused)
{
  for (guint stage = 0; stage < 8; stage++)
    {
      g_autoptr (TlSnapshot) snapshot = NULL;

      grow (self, N_STEPS / 8);
      self->trace->is_complete = stage == 7;
      snapshot = tl_snapshot_new (self->trace);
      if (stage % 2 == 0)
        tl_timer_index_update (snapshot, NULL);

      for (guint round = 0; round < 5; round++)
        {
          TlTime from = g_rand_int_range (self->rand, 0, (int) snapshot->last);
          TlRange range = {
            from, from + 1 + g_rand_int_range (self->rand, 0, round == 1 ? 50 : (int) snapshot->last)
          };
          Truth truths[N_TIMERS] = { 0 };

          range = round == 0 ? TL_RANGE_ALL : range;
          find_truth (self, range, truths);
          for (guint i = 0; i < N_TIMERS; i++)
            check_timer (snapshot, range, names[i], truths[i]);
        }
    }
}

static void
test_search (Fixture *self, gconstpointer unused)
{
  g_autoptr (TlSnapshot) snapshot = NULL;
  g_autoptr (TlMatches) part = NULL;
  g_autoptr (TlMatches) exact = NULL;
  guint64 counts[N_TIMERS] = { 0 };
  TlMatch match = { 0 };
  TlRange span = { 0 };

  grow (self, 1000);
  for (int i = 0; i < (int) self->scopes->len; i++)
    counts[get_scope (self, i)->timer]++;

  snapshot = tl_snapshot_new (self->trace);
  part = tl_matches_new (snapshot, "ALPHA", TL_SEARCH_PART, NULL);
  exact = tl_matches_new (snapshot, "Alpha", TL_SEARCH_EXACT, NULL);
  g_assert_cmpuint (tl_matches_get_count (part), ==, counts[0] + counts[4]);
  g_assert_cmpuint (tl_matches_get_count (exact), ==, counts[0]);

  /* Stepping visits each in order of time, wraps around, and can be undone. */
  for (guint64 i = 0; i <= counts[0]; i++)
    {
      TlMatch previous = match;
      TlTime previous_start = span.from;

      match = tl_matches_step (exact, previous.subject, span.from, FALSE, NULL);
      tl_subject_get_span (match.subject, snapshot, &span);
      g_assert_cmpuint (match.rank, ==, i % counts[0] + 1);
      g_assert_cmpstr (tl_subject_get_shared_name (match.subject, snapshot), ==, "Alpha");
      g_assert_true (span.from >= previous_start || i == counts[0]);
      g_assert_true (
          i == 0
          || tl_subject_equal (tl_matches_step (exact, match.subject, span.from, TRUE, NULL).subject,
                               previous.subject));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/reports/timers/ranges", Fixture, NULL, set_up, test_ranges, tear_down);
  g_test_add ("/reports/search/steps", Fixture, NULL, set_up, test_search, tear_down);
  return g_test_run ();
}
