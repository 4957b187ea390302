#include "reports/slices/tl-timer-groups.h"

#include <glib/gi18n.h>

#include "base/system/tl-pages.h"
#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "model/tl-arguments.h"
#include "query/tl-slice-scan.h"
#include "reports/tl-group-keys.h"

static const TlGroupKey *const keys[] = { &tl_by_name, &tl_by_track, &tl_by_process, &tl_by_argument, NULL };

typedef struct
{
  guint track_plus_one;
  TlTimerGroup *innermost;
} Memo;

typedef struct
{
  TlRun *run;
  TlGroupBy groups;
  gboolean needs_arguments;
  TlArena *buckets; /* NULL with --exact */
  TlArena arena;

  /* By label. Without arguments, the slices of one label on one track share their groups. */
  Memo *memos;
} Collector;

static void
collector_clear (Collector *self)
{
  for (guint32 i = 0; i < self->groups.groups.len; i++)
    tl_distribution_clear (&tl_vector_row (&self->groups.groups, TlTimerGroup, i)->stat.durations);
  tl_group_by_clear (&self->groups);
  tl_arena_clear (&self->arena);
  tl_pages_free (self->memos);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collector, collector_clear)

gboolean
tl_timer_groups_check (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

gboolean
tl_run_takes_timer (const TlRun *run, const TlLabel *label)
{
  const char *name = tl_query_get (run->query, TL_OPTION_TIMER);

  return tl_pattern_match (run->category, label->category)
         && (name == NULL || g_str_equal (name, label->name));
}

static TlTimerGroup *
get_outer_group (const TlTimerGroup *group)
{
  return (TlTimerGroup *) group->group.parent;
}

/* Returns the current slice's innermost group, or NULL if its timer is not wanted. */
static TlTimerGroup *
enter_groups (Collector *self, const TlSliceScan *scan)
{
  const TlSnapshot *snapshot = self->run->snapshot;

  if (!tl_run_takes_timer (self->run, tl_snapshot_get_label (snapshot, &scan->slice)))
    return NULL;
  return tl_group_by_enter (
      &self->groups,
      (guint32[TL_N_FACETS]){
          [TL_FACET_LABEL] = tl_slice_get_item (&scan->slice),
          [TL_FACET_TRACK] = scan->track,
          [TL_FACET_PROCESS] =
              tl_snapshot_get_track_process (snapshot, tl_snapshot_get_track (snapshot, scan->track)),
          [TL_FACET_ARGUMENTS] = self->needs_arguments ? tl_slice_scan_get_arguments (scan) : 0,
      });
}

/* Counts the current slice in its group of each level, and returns the innermost. Returns NULL if it is in no
 * statistics. */
static TlTimerGroup *
count_slice (Collector *self, const TlSliceScan *scan)
{
  Memo *memo = &self->memos[tl_slice_get_item (&scan->slice)];
  TlTimerGroup *innermost;

  if (memo->track_plus_one != scan->track + 1 || self->needs_arguments)
    *memo = (Memo){ scan->track + 1, enter_groups (self, scan) };
  innermost = memo->innermost;

  for (TlTimerGroup *group = innermost; group != NULL; group = get_outer_group (group))
    {
      TlTimerStat *stat = &group->stat;

      if (stat->durations.count == 0 || (scan->is_finished && scan->duration > stat->durations.max))
        stat->longest = tl_slice_scan_get_instance (scan);
      stat->n_unfinished += !scan->is_finished;
      if (!scan->is_finished)
        continue;
      tl_distribution_add (&stat->durations, scan->duration, self->buckets);
      stat->in_children += scan->duration - scan->own_time;
      stat->recursive += stat->n_running > 0 ? scan->duration : 0;
      stat->n_running++;
    }
  return scan->is_finished ? innermost : NULL;
}

static void
leave_slice (TlTimerGroup *innermost)
{
  for (TlTimerGroup *group = innermost; group != NULL; group = get_outer_group (group))
    group->stat.n_running--;
}

static void
scan_track (Collector *self, guint track)
{
  g_auto (TlSliceScan) scan =
      tl_slice_scan_begin (self->run->snapshot, track, &self->run->when, self->run->cancellable);
  g_autofree TlTimerGroup **parents = g_new0 (TlTimerGroup *, tl_slice_scan_get_depth_limit (&scan));
  guint n_parents = 0;

  while (tl_slice_scan_next (&scan))
    {
      while (n_parents > scan.depth)
        leave_slice (parents[--n_parents]);
      g_assert (n_parents == scan.depth);
      for (TlTimerGroup *group = n_parents > 0 ? parents[n_parents - 1] : NULL; group != NULL;
           group = get_outer_group (group))
        group->stat.in_children += scan.duration;
      parents[n_parents++] = count_slice (self, &scan);
    }
  while (n_parents > 0)
    leave_slice (parents[--n_parents]);
}

gboolean
tl_timer_groups_collect (TlRun *run, void (*make_item) (gconstpointer group, gpointer item), GError **error)
{
  g_auto (Collector) self = { .run = run };

  if (!tl_group_by_read (&self.groups, keys, run->query, error))
    return FALSE;

  tl_group_by_start (&self.groups, run, sizeof (TlTimerGroup), NULL);
  self.buckets = tl_query_has (run->query, TL_OPTION_EXACT) ? NULL : &self.arena;
  self.memos = tl_pages_new (Memo, run->snapshot->labels.len);
  self.needs_arguments = tl_group_by_uses (&self.groups, TL_FACET_ARGUMENTS);
  for (guint i = 0; i < run->snapshot->tracks->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
      scan_track (&self, i);

  for (guint i = 0; self.groups.groups.len > 0 && i < self.groups.n_levels; i++)
    if (!self.groups.levels[i].has_value)
      tl_table_add_remark (run->table, _ ("No slice has a value for “%s”."), self.groups.levels[i].text);
  tl_group_by_finish (&self.groups, make_item);
  return TRUE;
}
