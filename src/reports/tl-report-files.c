/* Totals by path. Rereads and seeks look back past the range and across threads, since what makes a read
 * wasteful may have happened anywhere. */

#include <glib/gi18n.h>

#include "base/tl-interval-set.h"
#include "base/tl-pages.h"
#include "base/tl-sort.h"
#include "model/tl-files.h"
#include "reports/tl-reports.h"

typedef struct
{
  const char *path;
  guint64 opens, failed_opens, reads, read_bytes, writes, write_bytes, reread_bytes, seeks;
  gint64 busy;
  gint64 longest_duration;
  guint32 longest;
} File;

typedef struct
{
  File totals;
  gboolean is_listed;
  TlTime busy_until;
  TlIntervalSet *already_read;
} Tally;

static const TlColumnSpec columns[] = {
  { "path", N_ ("Path"), TL_UNIT_TEXT, TL_COLUMN_KEY | TL_COLUMN_NAME },
  { "opens", N_ ("Opens"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "failed_opens", N_ ("Failed"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "reads", N_ ("Reads"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "read_bytes", N_ ("Read"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "writes", N_ ("Writes"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { "write_bytes", N_ ("Written"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "busy_ns", N_ ("Busy"), TL_UNIT_DURATION, TL_COLUMN_METRIC },
  { "reread_bytes", N_ ("Read Again"), TL_UNIT_BYTES, TL_COLUMN_METRIC },
  { "seeks", N_ ("Seeks"), TL_UNIT_COUNT, TL_COLUMN_METRIC },
  { NULL },
};

static void
fill (const TlTable *table, gconstpointer item, TlRow *row)
{
  const File *file = item;
  gboolean has_offsets = !table->snapshot->traits.unreliable_offsets;

  tl_row_set (row, tl_cell_text (file->path), tl_cell_uint (file->opens), tl_cell_uint (file->failed_opens),
              tl_cell_uint (file->reads), tl_cell_uint (file->read_bytes), tl_cell_uint (file->writes),
              tl_cell_uint (file->write_bytes), tl_cell_int (file->busy),
              tl_cell_if (has_offsets && file->path != NULL, tl_cell_uint (file->reread_bytes)),
              tl_cell_if (has_offsets, tl_cell_uint (file->seeks)));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const File *) item)->longest);
}

static gboolean
has_data (const TlSnapshot *snapshot)
{
  return snapshot->file_ops.len > 0;
}

static Tally *
find_tally (TlColumn *tallies, TlIdMap *by_path, const char *path)
{
  guint32 id = tl_id_map_lookup (by_path, (guintptr) path);

  if (id == 0)
    {
      *tl_column_add (tallies, Tally) =
          (Tally){ .totals.path = path, .busy_until = TL_TIME_MIN, .already_read = tl_interval_set_new () };
      tl_id_map_insert (by_path, (guintptr) path, id = tallies->len);
    }

  return tl_column_at (tallies, id - 1);
}

static guint64
get_end_offset (const TlFileOp *op)
{
  return op->offset + MIN (op->result, G_MAXUINT64 - op->offset);
}

static void
count_op (Tally *tally, const TlFileOp *op, guint32 row, const TlFileOutcome *outcome)
{
  File *totals = &tally->totals;

  totals->opens += op->kind == TL_FILE_OPEN;
  totals->failed_opens += op->kind == TL_FILE_OPEN && outcome->failed;
  totals->reads += op->kind == TL_FILE_READ;
  totals->read_bytes += op->kind == TL_FILE_READ ? outcome->transferred : 0;
  totals->writes += op->kind == TL_FILE_WRITE;
  totals->write_bytes += op->kind == TL_FILE_WRITE ? outcome->transferred : 0;

  if (outcome->end > tally->busy_until)
    {
      totals->busy += outcome->end - MAX (op->start, tally->busy_until);
      tally->busy_until = outcome->end;
    }
  if (outcome->end - op->start >= totals->longest_duration)
    {
      totals->longest_duration = outcome->end - op->start;
      totals->longest = row;
    }
}

static gboolean
collect (TlRun *run, GError **error)
{
  const TlSnapshot *snapshot = run->snapshot;
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, snapshot->file_ops.len);
  g_auto (TlColumn) tallies = TL_COLUMN_INIT (Tally);
  g_auto (TlIdMap) by_path = { 0 };
  g_auto (TlIdMap) last_reads = { 0 };

  for (guint32 i = 0; i < snapshot->file_ops.len; i++)
    order[i] = (TlSortItem){ tl_sort_key_from_int (tl_snapshot_get_file_op (snapshot, i)->start), i };
  tl_sort (order, snapshot->file_ops.len);

  for (guint32 i = 0; i < snapshot->file_ops.len && !tl_run_should_stop (run, i); i++)
    {
      guint32 row = order[i].row;
      const TlFileOp *op = tl_snapshot_get_file_op (snapshot, row);
      TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);
      Tally *tally = find_tally (&tallies, &by_path, op->path);
      gboolean counts = tl_range_contains (run->range, op->start) && run->threads[op->thread];

      if (counts && !tally->is_listed)
        tally->totals.longest = row;
      tally->is_listed |= counts;
      if (!outcome.finished)
        continue;
      if (counts)
        count_op (tally, op, row, &outcome);

      if (op->kind == TL_FILE_WRITE)
        tl_interval_set_remove (tally->already_read, op->offset, get_end_offset (op));
      else if (op->kind == TL_FILE_READ)
        {
          guint64 again = tl_interval_set_add (tally->already_read, op->offset, get_end_offset (op));
          guint32 previous = tl_id_map_insert (&last_reads, op->file, row + 1);

          tally->totals.reread_bytes += counts ? again : 0;
          tally->totals.seeks +=
              counts && previous != 0
              && get_end_offset (tl_snapshot_get_file_op (snapshot, previous - 1)) != op->offset;
        }
    }

  for (guint32 i = 0; i < tallies.len; i++)
    {
      Tally *tally = tl_column_at (&tallies, i);

      if (tally->is_listed)
        *tl_table_add (run->table, File) = tally->totals;
      tl_interval_set_free (tally->already_read);
    }

  return TRUE;
}

const TlReport tl_files_report = {
  .name = "files",
  .title = N_ ("Files"),
  .summary = N_ ("The activity on each path"),
  .schema = { columns, sizeof (File), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD),
  .default_sort = "busy_ns",
  .has_data = has_data,
  .run = collect,
};
