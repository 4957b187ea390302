#include "reports/files/tl-file-scan.h"

#include <glib/gi18n.h>

#include "base/containers/tl-interval-set.h"
#include "base/system/tl-pages.h"
#include "base/text/tl-units.h"

/* The bytes of one path that have been read. */
typedef struct
{
  TlIntervalSet bytes;
  guint32 version; /* of the path, when they were last known to be unchanged */
} AlreadyRead;

TlFileScan
tl_file_scan_begin (const TlRun *run)
{
  const char *path = tl_query_get (run->query, TL_OPTION_PATH);
  TlFileScan self = { run, tl_pages_new (TlSortItem, run->snapshot->file_ops.len),
                      .versions = TL_VECTOR_INIT (guint32), .already_read = TL_VECTOR_INIT (AlreadyRead),
                      .kinds = G_MAXUINT };

  for (guint32 i = 0; i < run->snapshot->file_ops.len; i++)
    {
      const TlFileOp *op = tl_snapshot_get_file_op (run->snapshot, i);

      if (path == NULL || g_strcmp0 (tl_file_op_get_path (op, run->snapshot), path) == 0)
        self.order[self.n_ops++] = (TlSortItem){ tl_sort_key_from_int (op->start), i };
    }
  tl_sort (self.order, self.n_ops);
  return self;
}

static guint64
get_end_offset (const TlFileOp *op)
{
  return op->offset + MIN (op->result, G_MAXUINT64 - op->offset);
}

static void
judge_read (TlFileScan *self, TlFileStep *step, TlIntervalSet *already_read)
{
  guint32 previous = tl_id_map_insert (&self->last_reads, step->op->file, step->row + 1);

  step->reread_bytes = tl_interval_set_add (already_read, step->op->offset, get_end_offset (step->op));
  step->is_seek =
      previous != 0
      && get_end_offset (tl_snapshot_get_file_op (self->run->snapshot, previous - 1)) != step->op->offset;
}

static void
remark_on_upper_bounds (TlFileScan *self)
{
  g_autofree char *count = tl_format_count (self->n_upper_bounds);

  if (self->n_upper_bounds > 0)
    tl_table_add_remark (
        self->run->table,
        ngettext (
            "%s read ran in the background and its end was recorded late, so its duration is an upper bound.",
            "%s reads ran in the background and their ends were recorded late, so their durations are upper "
            "bounds.",
            self->n_upper_bounds),
        count);
}

/* The owner of a set knows what its own write changes. Any other change makes all of the set stale. */
static void
follow_contents (TlFileScan *self, TlFileStep *step)
{
  const TlFileOp *op = step->op;
  guint32 *version = tl_vector_at (&self->versions, step->path);
  guint64 key = (guint64) (self->parts_processes ? step->image : 0) << 32 | step->path;
  gboolean reads = op->kind == TL_FILE_READ && step->has_offset;
  AlreadyRead *known =
      reads ? tl_vector_find_or_add (&self->already_read, &self->already_read_by_key, key, NULL)
      : op->kind == TL_FILE_WRITE ? tl_vector_find (&self->already_read, &self->already_read_by_key, key)
                                  : NULL;

  *version += (op->flags & TL_FILE_REPLACED) != 0;
  if (known != NULL && (known->version != *version || !step->has_offset))
    tl_interval_set_clear (&known->bytes);
  step->version = *version += op->kind == TL_FILE_WRITE;
  if (known == NULL)
    return;

  known->version = *version;
  if (reads)
    judge_read (self, step, &known->bytes);
  else
    tl_interval_set_remove (&known->bytes, op->offset, get_end_offset (op));
}

static guint32
find_image (TlFileScan *self, const TlFileStep *step)
{
  guint32 process = tl_snapshot_get_thread (self->run->snapshot, step->op->thread)->process;
  guint32 image = tl_id_map_lookup (&self->images, process);

  if (image == 0 || (step->op->kind == TL_FILE_EXEC && !step->outcome.failed))
    tl_id_map_insert (&self->images, process, image = ++self->n_images);
  return image;
}

gboolean
tl_file_scan_next (TlFileScan *self, TlFileStep *step)
{
  const TlSnapshot *snapshot = self->run->snapshot;
  const TlFileOp *op;
  guint32 row, path;

  if (self->position == self->n_ops)
    remark_on_upper_bounds (self);
  if (self->position == self->n_ops || tl_run_should_stop (self->run, self->position))
    return FALSE;
  row = self->order[self->position++].row;
  op = tl_snapshot_get_file_op (snapshot, row);
  path = tl_id_map_lookup (&self->paths, op->path);
  if (path == 0)
    {
      tl_vector_append (&self->versions);
      path = self->versions.len;
      tl_id_map_insert (&self->paths, op->path, path);
    }

  *step = (TlFileStep){ .row = row,
                        .op = op,
                        .source = tl_snapshot_get_thread_source (snapshot, op->thread),
                        .outcome = tl_file_op_get_outcome (op, snapshot),
                        .path = path - 1,
                        .is_chosen = tl_when_contains (&self->run->when, op->start)
                                     && self->run->threads[op->thread] && self->kinds >> op->kind & 1
                                     && tl_file_op_passes_filters (op, self->run) };
  step->image = find_image (self, step);
  step->has_offset =
      tl_file_op_transfers (op) && op->offset != TL_NO_OFFSET && !step->source->unreliable_offsets;
  if (!step->outcome.finished)
    return TRUE;
  step->duration = step->outcome.end - op->start;
  step->is_upper_bound = step->is_chosen && tl_file_op_ran_in_background (op, snapshot);
  self->n_upper_bounds += step->is_upper_bound;

  follow_contents (self, step);
  return TRUE;
}

void
tl_file_scan_clear (TlFileScan *self)
{
  tl_pages_free (self->order);
  tl_id_map_clear (&self->paths);
  tl_id_map_clear (&self->last_reads);
  tl_id_map_clear (&self->images);
  tl_id_map_clear (&self->already_read_by_key);
  tl_vector_clear (&self->versions);
  for (guint32 i = 0; i < self->already_read.len; i++)
    tl_interval_set_clear (&tl_vector_row (&self->already_read, AlreadyRead, i)->bytes);
  tl_vector_clear (&self->already_read);
}

gboolean
tl_query_get_file_op_kinds (const TlQuery *query, guint *kinds, GError **error)
{
  guint kind;

  if (!tl_query_get_choice (query, TL_OPTION_KIND, tl_file_op_names, &kind, error))
    return FALSE;
  *kinds = tl_query_has (query, TL_OPTION_KIND) ? 1u << kind : *kinds;
  return TRUE;
}

gboolean
tl_file_ops_check (const TlQuery *query, GError **error)
{
  return tl_query_get_file_op_kinds (query, &(guint){ 0 }, error);
}

gboolean
tl_file_ops_need_symbols (const TlSnapshot *snapshot, const TlQuery *query)
{
  return snapshot->has_file_callstacks;
}

void
tl_file_ops_omit_callers (const TlRun *run)
{
  if (run->snapshot->has_file_callstacks)
    return;
  tl_table_omit_column (run->table, "function");
  tl_table_omit_column (run->table, "location");
}

gboolean
tl_file_op_find_frame (const TlFileOp *op, const TlSnapshot *snapshot, TlFrameKind *kind, guint32 *index)
{
  for (*kind = 0; *kind < TL_N_FRAME_KINDS; (*kind)++)
    {
      guint32 count = tl_rows_count_below (snapshot->frames[*kind], offsetof (TlFrame, start), op->start + 1);

      *index = count - 1;
      if (count > 0 && tl_rows_get (snapshot->frames[*kind], TlFrame, *index)->thread == op->thread
          && op->start < tl_snapshot_get_frame_span (snapshot, *kind, *index).to)
        return TRUE;
    }
  return FALSE;
}

gboolean
tl_file_op_ran_in_background (const TlFileOp *op, const TlSnapshot *snapshot)
{
  const TlTrackView *track = tl_snapshot_get_thread_track (snapshot, op->thread);
  TlTime end = tl_snapshot_get_late_time (snapshot, &op->end);
  TlFrameKind kind;
  guint32 frame;
  TlSlice scope;

  if (op->kind != TL_FILE_READ || end == TL_TIME_OPEN || op->ending == TL_FILE_ENDED_ELSEWHERE)
    return FALSE;
  return op->ending == TL_FILE_ENDED_UNSEEN
         || (tl_file_op_find_frame (op, snapshot, &kind, &frame)
             && end > tl_snapshot_get_frame_span (snapshot, kind, frame).to)
         || (track != NULL && tl_track_view_find_innermost (track, op->start, &scope) && end > scope.end
             && tl_slice_is_finished (&scope));
}

guint32
tl_file_op_find_label (const TlFileOp *op, const TlSnapshot *snapshot)
{
  const TlTrackView *track = tl_snapshot_get_thread_track (snapshot, op->thread);
  TlSlice scope;

  return track != NULL && tl_track_view_find_innermost (track, op->start, &scope) ? tl_slice_get_item (&scope)
                                                                                  : TL_NO_ROW;
}

const char *
tl_file_op_find_scope (const TlFileOp *op, const TlSnapshot *snapshot)
{
  return tl_snapshot_get_row_name (snapshot, &tl_labels_table, tl_file_op_find_label (op, snapshot));
}
