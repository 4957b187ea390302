/* GPU time by the framework's operator, module or annotation around each launch. */

#include "model/tl-gpu-callers.h"
#include "query/tl-group-by.h"
#include "reports/gpu/tl-gpu-scan.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>

typedef struct
{
  TlGroup group;
  guint64 count;
  gint64 time, longest_time;
  double share;
  TlInstance longest;
} Group;

static guint32
name_caller (TlGroupBy *groups, TlLabelRole role)
{
  const TlGpuCaller *caller = tl_gpu_callers_find (groups->context, role);

  return caller != NULL ? tl_table_add_string (groups->run->table, caller->name) : 0;
}

static guint32
name_operator (TlGroupBy *groups, guint32 op, const char *unused)
{
  return name_caller (groups, TL_LABEL_OPERATOR);
}

static guint32
name_module (TlGroupBy *groups, guint32 op, const char *unused)
{
  return name_caller (groups, TL_LABEL_MODULE);
}

static guint32
name_annotation (TlGroupBy *groups, guint32 op, const char *unused)
{
  return name_caller (groups, TL_LABEL_ANNOTATION);
}

static guint32
name_kernel (TlGroupBy *groups, guint32 label, const char *unused)
{
  return tl_table_add_string (groups->run->table,
                              tl_trace_get_label (groups->run->snapshot->trace, label)->name);
}

/* The group-by's context is the callers of the current operation. */
static const TlGroupKey *const keys[] = {
  &(const TlGroupKey){ "operator", TL_FACET_GPU_OP, name_operator, TL_REFERS_TO_TIMER },
  &(const TlGroupKey){ "module", TL_FACET_GPU_OP, name_module, TL_REFERS_TO_TIMER },
  &(const TlGroupKey){ "annotation", TL_FACET_GPU_OP, name_annotation, TL_REFERS_TO_TIMER },
  &(const TlGroupKey){ "kernel", TL_FACET_LABEL, name_kernel, TL_REFERS_TO_TIMER },
  NULL,
};

static const TlColumnSpec columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Group, group.name) },
  { "count", N_ ("Operations"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, count) },
  { "gpu_ns", N_ ("GPU Time"), TL_UNIT_DURATION, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,
    TL_MEMBER (Group, time) },
  { "percent", N_ ("Share"), TL_UNIT_PERCENT, TL_COLUMN_METRIC | TL_COLUMN_STATISTIC,
    TL_MEMBER (Group, share) },
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Group, group.depth) },
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_longest (table->snapshot, ((const Group *) item)->longest);
}

static gboolean
check (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_autoptr (GArray) callers = g_array_new (FALSE, FALSE, sizeof (TlGpuCaller));
  g_auto (TlGpuScan) scan = tl_gpu_scan_begin (run);
  g_auto (TlGroupBy) groups = { 0 };
  gint64 total = 0, unlaunched = 0;

  if (!tl_group_by_read (&groups, keys, run->query, error))
    return FALSE;

  tl_group_by_start (&groups, run, sizeof (Group), callers);
  while (tl_gpu_scan_next (&scan))
    {
      guint32 facets[TL_N_FACETS] = { [TL_FACET_LABEL] = scan.op->slice.item };
      gint64 time = tl_when_clip (&run->when, scan.op->slice.start, scan.op->end);

      tl_gpu_op_list_callers (scan.op, run->snapshot, callers);
      total = tl_time_add_saturating (total, time);
      unlaunched = tl_time_add_saturating (
          unlaunched, callers->len == 0 && scan.op->launch.track == TL_NO_TRACK ? time : 0);
      for (Group *group = tl_group_by_enter (&groups, facets); group != NULL;
           group = (Group *) group->group.parent)
        {
          group->count++;
          group->time = tl_time_add_saturating (group->time, time);
          group->longest = time >= group->longest_time ? scan.op->slice : group->longest;
          group->longest_time = MAX (group->longest_time, time);
        }
    }
  tl_group_by_finish (&groups, NULL);

  for (guint32 i = 0; i < run->table->items.len; i++)
    tl_vector_row (&run->table->items, Group, i)->share =
        100.0 * (double) tl_vector_row (&run->table->items, Group, i)->time / (double) MAX (total, 1);
  if (total > 0 && !groups.levels[0].has_value)
    tl_table_add_remark (run->table, _ ("The trace has no %s around any launch."), groups.levels[0].text);
  else if (unlaunched > total / 2000)
    tl_table_add_remark (run->table, _ ("%.1f%% of the GPU time has no recorded launch, and so no name."),
                         100.0 * (double) unlaunched / (double) total);

  return TRUE;
}

const TlReport tl_gpu_operators_report = {
  .name = "gpu-operators",
  .title = N_ ("Operators"),
  .summary = N_ ("The GPU time of each framework operator, module or annotation"),
  .schema = { columns, sizeof (Group), get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (BY),
  .default_sort = "gpu_ns",
  .is_noisy = TRUE,
  .data = &tl_gpu_ops_table,
  .has_data = tl_snapshot_has_gpu_callers,
  .check = check,
  .run = collect,
};
