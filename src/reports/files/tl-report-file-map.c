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

static TlCell
get_duration (gconstpointer item, TlRow *row)
{
  return tl_cell_int (((const Item *) item)->end - ((const Item *) item)->start);
}

static TlCell
get_size (gconstpointer item, TlRow *row)
{
  return tl_cell_uint (((const Item *) item)->to - ((const Item *) item)->from);
}

static const TlColumnSpec columns[] = {
  { "kind", N_ ("Kind"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Item, kind),
    .names = tl_access_kind_names },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Item, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, .get = get_duration },
  { "offset", N_ ("Offset"), TL_UNIT_BYTES, TL_MEMBER (Item, from) },
  { "size", N_ ("Size"), TL_UNIT_BYTES, .get = get_size },
  { "count", N_ ("Count"), TL_UNIT_COUNT, TL_MEMBER (Item, count) },
  { NULL },
};

const char *const tl_access_kind_names[] = { "read", "seek", "reread", "write" };

static TlSubject
get_subject (const TlTable *table, gconstpointer item)
{
  return tl_subject_for_file_op (table->snapshot, ((const Item *) item)->first);
}

static TlText
find_most_used_path (const TlRun *run)
{
  g_auto (TlIdMap) counts = { 0 };
  TlText path = 0;
  guint32 most = 0;

  for (guint32 i = 0; i < run->snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (run->snapshot, i);
      guint32 count = tl_id_map_lookup (&counts, op->path) + 1;

      if (!tl_file_op_transfers (op))
        continue;
      tl_id_map_insert (&counts, op->path, count);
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
  TlText only = !tl_query_has (run->query, TL_OPTION_PATH) ? find_most_used_path (run) : 0;
  Item all = { 0 };
  TlFileStep step;

  if (only != 0)
    tl_table_add_remark (run->table,
                         _ ("This is “%s”, the file with the most reads and writes. --path takes another."),
                         tl_snapshot_get_text (run->snapshot, only));
  while (tl_file_scan_next (&scan, &step))
    if (step.is_chosen && step.has_offset && step.outcome.transferred > 0
        && (only == 0 || step.op->path == only))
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

      merge (tl_vector_find_or_add (&run->table->items, &cells, cell, NULL), access);
    }
  return TRUE;
}

const TlReport tl_file_map_report = {
  .name = "file-map",
  .title = N_ ("Offsets"),
  .summary = N_ ("Which part of one file was read or written when"),
  .schema = { columns, sizeof (Item), get_subject },
  .options = TL_TAKES_FILE_OPS,
  .data = &tl_file_ops_table,

  .run = collect,
};
