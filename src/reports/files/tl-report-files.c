/* Totals of file activity, by path or by anything else that an operation has. */

#include <glib/gi18n.h>

#include "base/text/tl-text.h"
#include "model/tl-metadata.h"
#include "query/tl-groups.h"
#include "reports/calls/tl-callstack.h"
#include "reports/files/tl-file-scan.h"
#include "reports/tl-reports.h"

typedef enum
{
  BY_FILE,
  BY_FOLDER,
  BY_THREAD,
  BY_SCOPE,
  BY_METADATA,
  BY_FUNCTION,
  BY_LINE
} Grouping;

static const char *const groupings[] = { "file",     "folder",   "thread", "scope",
                                         "metadata", "function", "line",   NULL };

typedef struct
{
  TlGroup group;
  guint64 opens, failed_opens, reads, read_bytes, writes, write_bytes, reread_bytes, seeks;
  gint64 busy;
  TlTime busy_until;
  gint64 longest_duration;
  guint32 longest;
  gboolean is_used;
} Item;

typedef struct
{
  TlRun *run;
  Grouping levels[TL_MAX_GROUP_LEVELS];
  guint n_levels;
  TlIdMap names[BY_FUNCTION]; /* by what decides them, to an id plus one */
  TlCallerFinder callers;
} Grouper;

#define METRICS                                                                                              \
  { "opens", N_ ("Opens"), TL_UNIT_COUNT, TL_COLUMN_METRIC },                                                \
      { "failed_opens", N_ ("Failed"), TL_UNIT_COUNT, TL_COLUMN_METRIC },                                    \
      { "reads", N_ ("Reads"), TL_UNIT_COUNT, TL_COLUMN_METRIC },                                            \
      { "read_bytes", N_ ("Read"), TL_UNIT_BYTES, TL_COLUMN_METRIC },                                        \
      { "writes", N_ ("Writes"), TL_UNIT_COUNT, TL_COLUMN_METRIC },                                          \
      { "write_bytes", N_ ("Written"), TL_UNIT_BYTES, TL_COLUMN_METRIC },                                    \
      { "busy_ns", N_ ("Busy"), TL_UNIT_DURATION, TL_COLUMN_METRIC },                                        \
      { "reread_bytes", N_ ("Read Again"), TL_UNIT_BYTES, TL_COLUMN_METRIC },                                \
  {                                                                                                          \
    "seeks", N_ ("Seeks"), TL_UNIT_COUNT, TL_COLUMN_METRIC                                                   \
  }

static const TlColumnSpec file_columns[] = {
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  METRICS,
  { NULL },
};

static const TlColumnSpec group_columns[] = {
  { "name", N_ ("Name"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  METRICS,
  { "depth", N_ ("Depth"), TL_UNIT_PLAIN, TL_COLUMN_DEPTH | TL_COLUMN_MINOR },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;
  const TlTraits *traits = &table->snapshot->traits;

  tl_row_set (
      row, tl_cell_text (item->group.name), tl_cell_uint (item->opens), tl_cell_uint (item->failed_opens),
      tl_cell_uint (item->reads), tl_cell_uint (item->read_bytes), tl_cell_uint (item->writes),
      tl_cell_uint (item->write_bytes), tl_cell_if (!traits->lacks_durations, tl_cell_int (item->busy)),
      tl_cell_if (!traits->unreliable_offsets, tl_cell_uint (item->reread_bytes)),
      tl_cell_if (!traits->unreliable_offsets, tl_cell_uint (item->seeks)), tl_cell_uint (item->group.depth));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->longest);
}

static gboolean
read_levels (Grouper *self, const TlQuery *query, GError **error)
{
  g_auto (GStrv) keys = tl_query_dup_levels (query, groupings[BY_FILE], error);

  for (; keys != NULL && keys[self->n_levels] != NULL; self->n_levels++)
    if (!tl_option_choose (TL_OPTION_BY, keys[self->n_levels], groupings, &self->levels[self->n_levels],
                           error))
      return FALSE;
  return keys != NULL;
}

static gboolean
check (const TlQuery *query, GError **error)
{
  return read_levels (&(Grouper){ 0 }, query, error);
}

static char *
dup_name (const TlSnapshot *snapshot, Grouping by, const TlFileOp *op, const char *text)
{
  gsize length = by == BY_FOLDER ? tl_text_get_basename (text) - text : 0;

  if (by == BY_FOLDER)
    return length > 0 ? g_strndup (text, MAX (length - 1, 1)) : g_strdup (".");
  return by == BY_METADATA ? tl_trace_describe_metadata (snapshot->trace, op->metadata) : g_strdup (text);
}

static guint32
find_name (Grouper *self, Grouping by, const TlFileOp *op)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const char *text = by == BY_THREAD  ? tl_snapshot_get_thread (snapshot, op->thread)->name
                     : by == BY_SCOPE ? tl_file_op_find_scope (op, snapshot)
                                      : op->path;
  guint64 key = by == BY_METADATA ? op->metadata : (guintptr) text;
  guint32 name;

  if (by >= BY_FUNCTION)
    return tl_caller_finder_find (&self->callers, op->callstack,
                                  by == BY_LINE ? TL_CALLER_WITH_LINE : TL_CALLER_FUNCTION);
  if ((name = tl_id_map_lookup (&self->names[by], key)) == 0)
    {
      g_autofree char *made = key != 0 ? dup_name (snapshot, by, op, text) : NULL;

      tl_id_map_insert (&self->names[by], key, name = tl_table_add_string (self->run->table, made) + 1);
    }
  return name - 1;
}

static void
count_step (Item *item, const TlFileStep *step)
{
  TlFileOpKind kind = step->op->kind;

  if (!item->is_used)
    *item = (Item){ item->group, .busy_until = TL_TIME_MIN, .longest = step->row, .is_used = TRUE };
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
collect (TlRun *run, GError **error)
{
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  g_auto (TlGroups) groups = { 0 };
  gboolean has_writes = FALSE;
  Grouper self = { run };
  TlFileStep step;

  if (run->table->schema->columns == file_columns)
    self.levels[self.n_levels++] = BY_FILE;
  else if (!read_levels (&self, run->query, error))
    return FALSE;
  self.callers = tl_caller_finder_make_for_files (run);
  tl_groups_init (&groups, run->table);
  while (tl_file_scan_next (&scan, &step))
    {
      Item *item = NULL;

      has_writes |= step.op->kind == TL_FILE_WRITE;
      for (guint level = 0; step.is_chosen && level < self.n_levels; level++)
        count_step (item = tl_groups_enter (&groups, item, find_name (&self, self.levels[level], step.op)),
                    &step);
    }
  tl_groups_finish (&groups);
  if (!has_writes && run->table->schema->columns == group_columns)
    {
      tl_table_omit_column (run->table, "writes");
      tl_table_omit_column (run->table, "write_bytes");
    }

  tl_caller_finder_clear (&self.callers);
  for (gsize i = 0; i < G_N_ELEMENTS (self.names); i++)
    tl_id_map_clear (&self.names[i]);
  return TRUE;
}

const TlReport tl_files_report = {
  .name = "files",
  .title = N_ ("Files"),
  .summary = N_ ("The activity on each path"),
  .schema = { file_columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .default_sort = "busy_ns",
  .lead_metric = "read_bytes",
  .has_data = tl_snapshot_has_file_ops,
  .run = collect,
};

const TlReport tl_file_groups_report = {
  .name = "file-groups",
  .title = N_ ("Files"),
  .summary = N_ ("The file activity of each folder, thread, scope or caller"),
  .schema = { group_columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (BY) | TL_TAKES (SKIP_FRAMES),
  .default_sort = "busy_ns",
  .needs_symbols = tl_file_ops_need_symbols,
  .hint = "files",
  .lead_metric = "read_bytes",
  .has_data = tl_snapshot_has_file_ops,
  .check = check,
  .run = collect,
};
