/* Totals of file activity, by path or by anything else that an operation has. */

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-metadata.h"
#include "reports/calls/tl-callstack.h"
#include "reports/files/tl-file-scan.h"
#include "reports/tl-group-keys.h"
#include "reports/tl-reports.h"

static const TlGroupKey *const keys[] = { &tl_by_file,     &tl_by_folder, &tl_by_thread,
                                          &tl_by_process,  &tl_by_scope,  &tl_by_metadata,
                                          &tl_by_function, &tl_by_line,   &tl_by_op,
                                          &tl_by_error,    &tl_by_asset,  &tl_by_class,
                                          &tl_by_package,  &tl_by_field,  NULL };

typedef struct
{
  TlGroup group;
  guint64 opens, failed_opens, reads, read_bytes, writes, write_bytes, reread_bytes, seeks;
  guint64 stats, syncs, operations, errors;
  gint64 busy;
  TlTime busy_until;
  gint64 longest_duration;
  guint32 longest;
  gboolean is_used;
  gboolean has_durations; /* in any of its operations */
  gboolean has_offsets;
} Item;

static TlCell
get_busy (gconstpointer item, TlRow *row)
{
  return tl_cell_if (((const Item *) item)->has_durations, tl_cell_int (((const Item *) item)->busy));
}

static TlCell
get_reread_bytes (gconstpointer item, TlRow *row)
{
  return tl_cell_if (((const Item *) item)->has_offsets, tl_cell_uint (((const Item *) item)->reread_bytes));
}

static TlCell
get_seeks (gconstpointer item, TlRow *row)
{
  return tl_cell_if (((const Item *) item)->has_offsets, tl_cell_uint (((const Item *) item)->seeks));
}

#define METRICS                                                                                              \
  { "opens", N_ ("Opens"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, opens) },    \
      { "failed_opens",                                                                                      \
        N_ ("Failed"),                                                                                       \
        TL_UNIT_COUNT,                                                                                       \
        TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                                                                 \
        TL_MEMBER (Item, failed_opens),                                                                      \
        .get_tone = tl_tone_for_failure },                                                                   \
      { "reads", N_ ("Reads"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                           \
        TL_MEMBER (Item, reads) },                                                                           \
      { "read_bytes", N_ ("Read"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                       \
        TL_MEMBER (Item, read_bytes) },                                                                      \
      { "writes", N_ ("Writes"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                         \
        TL_MEMBER (Item, writes) },                                                                          \
      { "write_bytes", N_ ("Written"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                   \
        TL_MEMBER (Item, write_bytes) },                                                                     \
      { "busy_ns", N_ ("Busy"), TL_UNIT_DURATION, TL_COLUMN_METRIC, .get = get_busy },                       \
      { "reread_bytes", N_ ("Read Again"), TL_UNIT_BYTES, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,               \
        .get = get_reread_bytes },                                                                           \
  {                                                                                                          \
    "seeks", N_ ("Seeks"), TL_UNIT_COUNT, TL_COLUMN_METRIC, .get = get_seeks                                 \
  }

#define LATER_METRICS                                                                                        \
  { "stats", N_ ("Stats"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED, TL_MEMBER (Item, stats) },    \
      { "syncs", N_ ("Syncs"), TL_UNIT_COUNT, TL_COLUMN_METRIC | TL_COLUMN_SUMMED,                           \
        TL_MEMBER (Item, syncs) },                                                                           \
      { "operations", N_ ("Operations"), TL_UNIT_COUNT,                                                      \
        TL_COLUMN_METRIC | TL_COLUMN_SUMMED | TL_COLUMN_MINOR, TL_MEMBER (Item, operations) },               \
  {                                                                                                          \
    "errors", N_ ("Errors"), TL_UNIT_COUNT, TL_COLUMN_METRIC, TL_MEMBER (Item, errors)                       \
  }

static const TlColumnSpec file_columns[] = {
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, group.name) },
  METRICS,
  LATER_METRICS,
  { NULL },
};

static const TlColumnSpec group_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME, TL_MEMBER (Item, group.name) },
  METRICS,
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR, TL_MEMBER (Item, group.depth) },
  LATER_METRICS,
  { NULL },
};

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->longest);
}

static void
count_step (Item *item, const TlFileStep *step)
{
  TlFileOpKind kind = step->op->kind;

  if (!item->is_used)
    *item = (Item){ item->group, .busy_until = TL_TIME_MIN, .longest = step->row, .is_used = TRUE };
  item->has_durations |= !step->source->lacks_durations;
  item->has_offsets |= !step->source->unreliable_offsets;
  if (!step->outcome.finished)
    return;

  item->opens += kind == TL_FILE_OPEN;
  item->failed_opens += kind == TL_FILE_OPEN && step->outcome.failed;
  item->reads += kind == TL_FILE_READ;
  item->read_bytes += kind == TL_FILE_READ ? step->outcome.transferred : 0;
  item->writes += kind == TL_FILE_WRITE;
  item->write_bytes += kind == TL_FILE_WRITE ? step->outcome.transferred : 0;
  item->reread_bytes += step->reread_bytes;
  item->seeks += step->is_seek;
  item->stats += kind == TL_FILE_STAT;
  item->syncs += kind == TL_FILE_SYNC;
  item->operations++;
  item->errors += step->outcome.failed;
  if (step->outcome.end > item->busy_until)
    {
      item->busy += step->outcome.end - MAX (step->op->start, item->busy_until);
      item->busy_until = step->outcome.end;
    }
  if (step->duration >= item->longest_duration)
    {
      item->longest_duration = step->duration;
      item->longest = step->row;
    }
}

static gboolean
check (const TlQuery *query, GError **error)
{
  g_auto (TlGroupBy) groups = { 0 };

  return tl_group_by_read (&groups, keys, query, error);
}

static Item *
enter (TlGroupBy *groups, const TlFileOp *op, gboolean needs_scope)
{
  const TlSnapshot *snapshot = groups->run->snapshot;

  return tl_group_by_enter (
      groups, (guint32[TL_N_FACETS]){
                  [TL_FACET_PATH] = op->path,
                  [TL_FACET_FILE_OP_KIND] = op->kind,
                  [TL_FACET_ERROR] = op->error,
                  [TL_FACET_THREAD] = op->thread,
                  [TL_FACET_PROCESS] = tl_snapshot_get_thread (snapshot, op->thread)->process,
                  [TL_FACET_LABEL] = needs_scope ? tl_file_op_find_label (op, snapshot) : TL_NO_ROW,
                  [TL_FACET_METADATA] = op->metadata,
                  [TL_FACET_CALLSTACK] = op->callstack,
              });
}

static gboolean
collect (TlRun *run, GError **error)
{
  gboolean lists_groups = run->table->schema->columns == group_columns, needs_scope;
  guint kinds = 0;
  g_auto (TlCallerFinder) callers = tl_caller_finder_make_for_files (run);
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  g_auto (TlGroupBy) groups = { 0 };
  TlFileStep step;

  if (!tl_group_by_read (&groups, keys, lists_groups ? run->query : NULL, error))
    return FALSE;

  tl_group_by_start (&groups, run, sizeof (Item), &callers);
  needs_scope = tl_group_by_uses (&groups, TL_FACET_LABEL);
  while (tl_file_scan_next (&scan, &step))
    {
      kinds |= 1u << step.op->kind;
      for (Item *item = step.is_chosen ? enter (&groups, step.op, needs_scope) : NULL; item != NULL;
           item = (Item *) item->group.parent)
        count_step (item, &step);
    }
  tl_group_by_finish (&groups, NULL);

  if (!(kinds >> TL_FILE_SYNC & 1))
    tl_table_omit_column (run->table, "syncs");
  /* Without the kinds that only system calls have, the other columns say it all. */
  for (const char *const *name = (const char *[]){ "stats", "operations", "errors", NULL };
       kinds >> TL_FILE_STAT == 0 && *name != NULL; name++)
    tl_table_omit_column (run->table, *name);
  if (lists_groups && !(kinds >> TL_FILE_WRITE & 1))
    {
      tl_table_omit_column (run->table, "writes");
      tl_table_omit_column (run->table, "write_bytes");
    }
  return TRUE;
}

const TlReport tl_files_report = {
  .name = "files",
  .title = N_ ("Files"),
  .summary = N_ ("The activity on each path"),
  .schema = { file_columns, sizeof (Item), get_subject },
  .options = TL_TAKES_FILE_OPS,
  .default_sort = "busy_ns",
  .lead_metric = "read_bytes",
  .data = &tl_file_ops_table,
  .run = collect,
};

const TlReport tl_file_groups_report = {
  .name = "file-groups",
  .title = N_ ("Files"),
  .summary = N_ ("The file activity of each folder, thread, scope or caller"),
  .schema = { group_columns, sizeof (Item), get_subject },
  .options = TL_TAKES_FILE_OPS | TL_TAKES (BY) | TL_TAKES (SKIP_FRAMES),
  .default_sort = "busy_ns",
  .needs_symbols = tl_file_ops_need_symbols,
  .data = &tl_file_ops_table,
  .lead_metric = "read_bytes",
  .check = check,
  .run = collect,
};
