#include "reports/slices/tl-timer-groups.h"

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "base/text/tl-pattern.h"
#include "model/tl-arguments.h"
#include "query/tl-slice-scan.h"

#define ARGUMENT_PREFIX "arg:"

typedef enum
{
  BY_NAME,
  BY_THREAD,
  BY_PROCESS,
  BY_ARGUMENT
} Grouping;

typedef struct
{
  TlRun *run;
  GStrv keys;
  Grouping groupings[TL_MAX_GROUP_LEVELS];
  gboolean has_value[TL_MAX_GROUP_LEVELS];
  guint n_levels;
  TlGroups groups;
  TlArena buckets;
} Collector;

static void
collector_clear (Collector *self)
{
  for (guint32 i = 0; i < self->groups.items.len; i++)
    tl_distribution_clear (&tl_vector_row (&self->groups.items, TlTimerGroup, i)->stat.durations);
  tl_groups_clear (&self->groups);
  tl_arena_clear (&self->buckets);
  g_strfreev (self->keys);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Collector, collector_clear)

static gboolean
read_keys (Collector *self, const TlQuery *query, GError **error)
{
  static const char *const choices[] = { "name", "thread", "process", ARGUMENT_PREFIX "KEY", NULL };

  self->keys = tl_query_dup_levels (query, choices[BY_NAME], error);
  for (; self->keys != NULL && self->keys[self->n_levels] != NULL; self->n_levels++)
    if (g_str_has_prefix (self->keys[self->n_levels], ARGUMENT_PREFIX))
      self->groupings[self->n_levels] = BY_ARGUMENT;
    else if (!tl_option_choose (TL_OPTION_BY, self->keys[self->n_levels], choices,
                                &self->groupings[self->n_levels], error))
      return FALSE;
  return self->keys != NULL;
}

gboolean
tl_timer_groups_check (const TlQuery *query, GError **error)
{
  g_auto (Collector) self = { 0 };

  return read_keys (&self, query, error);
}

static guint32
find_argument (Collector *self, const TlSliceScan *scan, const char *key)
{
  g_autoptr (GPtrArray) list =
      tl_trace_list_arguments (self->run->snapshot->trace, tl_slice_scan_get_arguments (scan));

  for (guint i = 0; i < list->len; i += 2)
    if (g_str_equal (list->pdata[i], key))
      return tl_table_add_string (self->run->table, list->pdata[i + 1]);
  return 0;
}

/* Returns the current slice's value of a key, as an id among the table's strings. */
static guint32
find_value (Collector *self, const TlSliceScan *scan, guint level)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlTrackView *track = tl_snapshot_get_track (snapshot, scan->track);
  guint32 thread = tl_snapshot_get_track_thread (snapshot, track);

  switch (self->groupings[level])
    {
    case BY_NAME:
      return tl_table_add_string (self->run->table, tl_snapshot_get_label (snapshot, &scan->slice)->name);
    case BY_THREAD:
      return tl_table_add_string (self->run->table, tl_snapshot_get_track_name (snapshot, track));
    case BY_PROCESS:
      return thread != TL_ANY_THREAD
                 ? tl_table_add_string (self->run->table, tl_snapshot_get_thread (snapshot, thread)->process)
                 : 0;
    case BY_ARGUMENT:
      return find_argument (self, scan, self->keys[level] + strlen (ARGUMENT_PREFIX));
    }
  g_assert_not_reached ();
}

/* Counts the current slice in its group of each level, and returns the innermost. Returns NULL if it is in no
 * statistics. */
static TlTimerGroup *
count_slice (Collector *self, const TlSliceScan *scan)
{
  gboolean is_exact = tl_query_get (self->run->query, TL_OPTION_EXACT) != NULL;
  TlTimerGroup *group = NULL;

  if (!tl_pattern_match (self->run->category,
                         tl_snapshot_get_label (self->run->snapshot, &scan->slice)->category))
    return NULL;
  for (guint level = 0; level < self->n_levels; level++)
    {
      guint32 value = find_value (self, scan, level);
      TlTimerStat *stat;

      self->has_value[level] |= value != 0;
      group = tl_groups_enter (&self->groups, group, value);
      stat = &group->stat;
      if (stat->durations.count == 0 || (scan->is_finished && scan->duration > stat->durations.max))
        stat->longest = tl_slice_scan_get_instance (scan);
      stat->n_unfinished += !scan->is_finished;
      if (!scan->is_finished)
        continue;
      tl_distribution_add (&stat->durations, scan->duration, is_exact ? NULL : &self->buckets);
      stat->in_children += scan->duration - scan->own_time;
      stat->recursive += stat->n_running > 0 ? scan->duration : 0;
      stat->n_running++;
    }
  return scan->is_finished ? group : NULL;
}

static TlTimerGroup *
get_outer_group (const TlTimerGroup *group)
{
  return (TlTimerGroup *) group->group.parent;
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
tl_timer_groups_collect (TlRun *run, void (*add) (TlTable *table, const TlTimerGroup *group), GError **error)
{
  g_auto (Collector) self = { .run = run, .groups = { run->table, TL_VECTOR_INIT (TlTimerGroup) } };

  if (!read_keys (&self, run->query, error))
    return FALSE;
  for (guint i = 0; i < run->snapshot->tracks->len && !g_cancellable_is_cancelled (run->cancellable); i++)
    if (tl_run_takes_track (run, tl_snapshot_get_track (run->snapshot, i)))
      scan_track (&self, i);

  for (guint level = 0; self.groups.items.len > 0 && level < self.n_levels; level++)
    if (!self.has_value[level])
      tl_table_add_remark (run->table, _ ("No slice has a value for “%s”."), self.keys[level]);
  for (const TlGroup *group = self.groups.root.first_child; group != NULL; group = tl_group_get_next (group))
    add (run->table, (const TlTimerGroup *) group);
  run->table->is_nested = self.n_levels > 1;
  return TRUE;
}
