/* Tasks one by one, by name, and along a critical path. */

#include <glib/gi18n.h>

#include "base/text/tl-error.h"
#include "model/tl-critical-path.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

static const TlGroupKey *const keys[] = { &tl_by_task, &tl_by_thread, NULL };

typedef struct
{
  TlCell id;
  const char *name, *thread, *launcher;
  TlTime start;
  gint64 queued, run;
  guint32 row;
} Record;

typedef struct
{
  TlGroup group;
  guint64 count;
  gint64 run, queued, max_run, max_queued;
  guint32 longest;
} Group;

static const char *
get_thread_name (const TlSnapshot *snapshot, guint32 thread)
{
  return thread != TL_ANY_THREAD ? tl_snapshot_get_thread (snapshot, thread)->name : NULL;
}

static void
load (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlSnapshot *snapshot = table->snapshot;
  const TlTask *task = tl_snapshot_get_task (snapshot, *(const guint32 *) item);
  const TlTaskContext *context = tl_task_get_context (task, snapshot);

  *(Record *) record = (Record){
    .id = tl_cell_uint (task->id),
    .name = tl_snapshot_get_text (snapshot, context->name),
    .thread = get_thread_name (snapshot, context->thread),
    .launcher = get_thread_name (snapshot, context->launcher),
    .start = task->started,
    .queued = tl_task_was_queued (task) ? tl_task_get_queue_time (task) : TL_NO_VALUE,
    .run = tl_task_has_run (task) ? tl_task_get_run_time (task) : TL_NO_VALUE,
    .row = *(const guint32 *) item,
  };
}

static TlCell
get_last_prerequisite (gconstpointer record, TlRow *row)
{
  guint32 last = tl_task_find_last (row->snapshot, ((const Record *) record)->row, TL_TASK_PREREQUISITES);

  return last != TL_NO_ROW ? tl_cell_uint (tl_snapshot_get_task (row->snapshot, last)->id) : TL_NULL_CELL;
}

static const TlColumnSpec task_columns[] = {
  { "id", N_ ("ID"), TL_UNIT_PLAIN, TL_MEMBER (Record, id) },
  { "name", N_ ("Task"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, name) },
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Record, thread) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "queued_ns", N_ ("Queued"), TL_UNIT_DURATION, TL_MEMBER (Record, queued) },
  { "run_ns", N_ ("Run Time"), TL_UNIT_DURATION, TL_COLUMN_SUMMED, TL_MEMBER (Record, run) },
  { "launched_on", N_ ("Launched On"), TL_UNIT_TEXT, TL_COLUMN_MINOR, TL_MEMBER (Record, launcher) },
  { "last_prerequisite", N_ ("Last Prerequisite"), TL_UNIT_PLAIN, TL_COLUMN_MINOR,
    .get = get_last_prerequisite },
  { NULL },
};

static const TlColumnSpec group_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Group, group.name) },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Group, count) },
  { "run_ns", N_ ("Run Time"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, run) },
  { "max_run_ns", N_ ("Longest"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM, TL_MEMBER (Group, max_run) },
  { "queued_ns", N_ ("Queued"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, queued) },
  { "max_queued_ns", N_ ("Longest Queued"), TL_UNIT_DURATION,
    TL_COLUMN_METRIC | TL_COLUMN_STATISTIC | TL_COLUMN_MAXIMUM, TL_MEMBER (Group, max_queued) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Group, group.depth) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_instance (table->snapshot,
                                  tl_instance_for_task (table->snapshot, *(const guint32 *) item));
}

static TlSubject
get_group_subject (const TlTable *table, gconstpointer item)
{
  return get_subject (table, &((const Group *) item)->longest);
}

/* The start, or for a task that did not run the first stage that is known. */
static TlTime
get_moment (const TlTask *task)
{
  return task->started != TL_TIME_OPEN ? task->started
                                       : MIN (MIN (task->launched, task->scheduled), task->finished);
}

static gint64
get_item_moment (const TlTable *table, gconstpointer item)
{
  return get_moment (tl_snapshot_get_task (table->snapshot, *(const guint32 *) item));
}

static gboolean
takes (const TlRun *run, const TlTask *task)
{
  guint32 thread = tl_task_get_context (task, run->snapshot)->thread;

  return (thread != TL_ANY_THREAD ? run->threads[thread] : tl_query_takes_all_threads (run->query))
         && (tl_range_is_all (run->when.range)
             || tl_when_overlaps (&run->when, get_moment (task),
                                  task->started != TL_TIME_OPEN ? task->finished : get_moment (task)));
}

static gboolean
collect_tasks (TlRun *run, GError **error)
{
  for (guint32 i = 0; i < run->snapshot->tasks.len && !tl_run_should_stop (run, i); i++)
    if (takes (run, tl_snapshot_get_task (run->snapshot, i)))
      *tl_table_add (run->table, guint32) = i;

  tl_run_sort_items (run, get_item_moment);
  return TRUE;
}

static gboolean
check_groups (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

static gboolean
collect_groups (TlRun *run, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;

  tl_group_by_start (&groups, run, sizeof (Group), NULL);
  for (guint32 i = 0; i < run->snapshot->tasks.len && !tl_run_should_stop (run, i); i++)
    {
      const TlTask *task = tl_snapshot_get_task (run->snapshot, i);
      guint32 facets[TL_N_FACETS] = { [TL_FACET_TASK_CONTEXT] = task->context,
                                      [TL_FACET_THREAD] = tl_task_get_context (task, run->snapshot)->thread };
      gint64 time, queued;

      if (!tl_task_has_run (task) || !takes (run, task))
        continue;

      time = tl_when_clip (&run->when, task->started, task->finished);
      queued = tl_task_was_queued (task) ? tl_task_get_queue_time (task) : 0;
      for (Group *group = tl_group_by_enter (&groups, facets); group != NULL;
           group = (Group *) group->group.parent)
        {
          group->count++;
          group->run = tl_time_add_saturating (group->run, time);
          group->queued = tl_time_add_saturating (group->queued, queued);
          group->max_queued = MAX (group->max_queued, queued);
          group->longest = time >= group->max_run ? i : group->longest;
          group->max_run = MAX (group->max_run, time);
        }
    }

  tl_group_by_finish (&groups, NULL);
  return TRUE;
}

static guint32
find_by_id (const TlRun *run, guint64 id)
{
  for (guint32 i = 0; i < run->snapshot->tasks.len; i++)
    if (tl_snapshot_get_task (run->snapshot, i)->id == id)
      return i;

  return TL_NO_ROW;
}

static guint32
find_longest (const TlRun *run)
{
  guint32 found = TL_NO_ROW;
  gint64 longest = -1;

  for (guint32 i = 0; i < run->snapshot->tasks.len; i++)
    {
      const TlTask *task = tl_snapshot_get_task (run->snapshot, i);

      if (tl_task_get_run_time (task) > longest && takes (run, task))
        {
          longest = tl_task_get_run_time (task);
          found = i;
        }
    }

  return found;
}

/* Without --task, the path leads through what the frames' thread waited for longest, or else through the
 * longest task. */
static guint32
choose_task (TlRun *run)
{
  const TlSnapshot *snapshot = run->snapshot;
  guint32 task = TL_NO_ROW;

  if (tl_query_has (run->query, TL_OPTION_TASK))
    return find_by_id (run, tl_query_get_value (run->query, TL_OPTION_TASK)->number);

  if (tl_snapshot_has_frames (snapshot))
    task = tl_task_find_most_awaited (
        snapshot,
        tl_rows_get (snapshot->frames[tl_snapshot_get_main_frame_kind (snapshot)], TlFrame, 0)->thread,
        run->when.range);
  tl_table_add_remark (run->table, "%s",
                       task != TL_NO_ROW
                           ? _ ("The path leads through the task that a frame waited for longest.")
                           : _ ("The path leads through the longest task."));
  return task != TL_NO_ROW ? task : find_longest (run);
}

static gboolean
collect_path (TlRun *run, GError **error)
{
  guint32 task = choose_task (run);
  g_auto (TlCriticalPath) path = { 0 };

  if (task == TL_NO_ROW && tl_query_has (run->query, TL_OPTION_TASK))
    {
      g_set_error (error, TL_ERROR, TL_ERROR_NO_MATCH, _ ("no task has the id %s"),
                   tl_query_get (run->query, TL_OPTION_TASK));
      return FALSE;
    }
  if (task == TL_NO_ROW)
    return TRUE;

  path = tl_critical_path_find (run->snapshot, task, G_MAXUINT64, run->cancellable);
  for (guint i = 0; i < path.tasks->len; i++)
    *tl_table_add (run->table, guint32) = g_array_index (path.tasks, guint32, i);
  if (path.has_cycle)
    tl_table_add_remark (run->table, "%s",
                         _ ("The dependencies have a cycle, which the path does not follow."));
  return TRUE;
}

const TlReport tl_tasks_report = {
  .name = "tasks",
  .title = N_ ("Tasks"),
  .summary = N_ ("Each task, with its time in the queue and its run time"),
  .schema = { task_columns, sizeof (guint32), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .is_listing = TRUE,
  .data = &tl_tasks_table,
  .run = collect_tasks,
};

const TlReport tl_task_groups_report = {
  .name = "task-groups",
  .title = N_ ("Totals"),
  .summary = N_ ("The run time and queue time of the tasks of each name"),
  .schema = { group_columns, sizeof (Group), get_group_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (BY),
  .default_sort = "run_ns",
  .is_noisy = TRUE,
  .data = &tl_tasks_table,
  .check = check_groups,
  .run = collect_groups,
};

const TlReport tl_critical_path_report = {
  .name = "critical-path",
  .title = N_ ("Critical Path"),
  .summary = N_ ("Each task of the heaviest chain of dependent tasks through one task or frame"),
  .schema = { task_columns, sizeof (guint32), get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE | TL_TAKES (TASK),
  .is_listing = TRUE,
  .data = &tl_tasks_table,
  .run = collect_path,
};
