/* Where in one file the reads and writes lie, and when. Those that would share a dot of a plot are one row.
 */

#include <glib/gi18n.h>

#include "reports/files/tl-file-scan.h"
#include "reports/tl-reports.h"

#define TIME_CELLS 400
#define OFFSET_CELLS 100

typedef struct
{
  TlAccessKind kind;
  TlTime start;
  TlTime end;
  guint64 from;
  guint64 to;
  guint64 count;
  guint32 first;
} Item;

static const TlColumnSpec columns[] = {
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_NAME },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION },
  { "offset", N_ ("Offset"), TL_UNIT_BYTES },
  { "size", N_ ("Size"), TL_UNIT_BYTES },
  { "count", N_ ("Count"), TL_UNIT_COUNT },
  { NULL },
};

const char *const tl_access_kind_names[] = { "read", "seek", "reread", "write" };

static void
fill (const TlTable *table, gconstpointer data, TlRow *row)
{
  const Item *item = data;

  tl_row_set (row, tl_cell_text (tl_access_kind_names[item->kind]), tl_table_time (table, item->start),
              tl_cell_int (item->end - item->start), tl_cell_uint (item->from),
              tl_cell_uint (item->to - item->from), tl_cell_uint (item->count));
}

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->first);
}

static const char *
find_most_used_path (const TlRun *run)
{
  g_auto (TlIdMap) counts = { 0 };
  const char *path = NULL;
  guint32 most = 0;

  for (guint32 i = 0; i < run->snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (run->snapshot, i);
      guint32 count = tl_id_map_lookup (&counts, (guintptr) op->path) + 1;

      if (!tl_file_op_transfers (op))
        continue;
      tl_id_map_insert (&counts, (guintptr) op->path, count);
      path = count > most ? op->path : path;
      most = MAX (most, count);
    }
  return path;
}

static void
merge (Item *item, const Item *other)
{
  *item = item->count == 0 ? *other
                           : (Item){ item->kind,
                                     item->start,
                                     MAX (item->end, other->end),
                                     MIN (item->from, other->from),
                                     MAX (item->to, other->to),
                                     item->count + 1,
                                     item->first };
}

static gboolean
collect (TlRun *run, GError **error)
{
  g_auto (TlVector) accesses = TL_VECTOR_INIT (Item);
  g_auto (TlFileScan) scan = tl_file_scan_begin (run);
  g_auto (TlIdMap) cells = { 0 };
  const char *only = tl_query_get (run->query, TL_OPTION_PATH) == NULL ? find_most_used_path (run) : NULL;
  Item all = { 0 };
  TlFileStep step;

  if (only != NULL)
    tl_table_add_remark (
        run->table, _ ("This is “%s”, the file with the most reads and writes. --path takes another."), only);
  while (tl_file_scan_next (&scan, &step))
    if (step.is_chosen && step.has_offset && step.outcome.transferred > 0
        && (only == NULL || step.op->path == only))
      {
        Item *access = tl_vector_append (&accesses);

        *access = (Item){ step.op->kind == TL_FILE_WRITE ? TL_ACCESS_WRITE
                          : step.reread_bytes > 0        ? TL_ACCESS_REREAD
                          : step.is_seek                 ? TL_ACCESS_SEEK
                                                         : TL_ACCESS_READ,
                          step.op->start,
                          step.outcome.end,
                          step.op->offset,
                          step.op->offset + MIN (step.outcome.transferred, G_MAXUINT64 - step.op->offset),
                          1,
                          step.row };
        merge (&all, access);
      }

  for (guint32 i = 0; i < accesses.len; i++)
    {
      const Item *access = tl_vector_at (&accesses, i);
      guint64 cell = (guint64) ((access->start - all.start) / ((all.end - all.start) / TIME_CELLS + 1)) << 32
                     | access->from / (all.to / OFFSET_CELLS + 1) << 2 | access->kind;
      guint32 number = tl_id_map_lookup (&cells, cell);

      if (number == 0)
        {
          tl_table_add (run->table, Item);
          tl_id_map_insert (&cells, cell, number = run->table->items.len);
        }
      merge (tl_vector_at (&run->table->items, number - 1), access);
    }
  return TRUE;
}

const TlReport tl_file_map_report = {
  .name = "file-map",
  .title = N_ ("Offsets"),
  .summary = N_ ("Which part of one file was read or written when"),
  .schema = { columns, sizeof (Item), fill, get_subject },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (PATH),
  .hint = "files",
  .has_data = tl_snapshot_has_file_ops,

  .run = collect,
};
