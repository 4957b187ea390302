/* Each wait, and the work that it waited for. */

#include "base/system/tl-pages.h"
#include "model/tl-waits.h"
#include "reports/slices/tl-slice-list.h"
#include "reports/tl-reports.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *thread;
  const char *name;
  TlTime start;
  gint64 duration;
  TlSubject subject;
  gboolean has_cause;
  TlWaitCause cause;
} Record;

static void
load (const TlTable *table, gconstpointer item, gpointer record)
{
  const TlSnapshot *snapshot = table->snapshot;
  TlSubject subject = tl_listed_slice_get_subject (table, item);
  TlSlice slice = tl_subject_get_slice (subject, snapshot);

  *(Record *) record =
      (Record){ tl_snapshot_get_track_name (snapshot, tl_snapshot_get_track (snapshot, subject.track)),
                tl_snapshot_get_label (snapshot, &slice)->name, slice.start,
                tl_slice_is_finished (&slice) ? slice.end - slice.start : TL_NO_VALUE, subject };
}

/* The search costs far more than the other cells, so sorting by those must not pay for it. */
static const TlWaitCause *
get_cause (TlRow *row)
{
  Record *record = (Record *) row->record;

  if (!record->has_cause)
    record->cause = tl_wait_find_cause (record->subject, row->snapshot);
  record->has_cause = TRUE;

  return record->cause.basis != TL_WAIT_UNEXPLAINED ? &record->cause : NULL;
}

static TlCell
get_work (gconstpointer record, TlRow *row)
{
  const TlWaitCause *cause = get_cause (row);

  return cause != NULL ? tl_row_take_text (row, tl_instance_dup_name (cause->work, row->snapshot))
                       : TL_NULL_CELL;
}

static TlCell
get_work_thread (gconstpointer record, TlRow *row)
{
  const TlWaitCause *cause = get_cause (row);

  return tl_cell_text (cause != NULL ? tl_snapshot_get_track_name (
                           row->snapshot, tl_snapshot_get_track (row->snapshot, cause->work.track))
                                     : NULL);
}

static TlCell
get_basis (gconstpointer record, TlRow *row)
{
  const TlWaitCause *cause = get_cause (row);

  return tl_cell_text (cause == NULL ? NULL : cause->basis == TL_WAIT_RECORDED ? "recorded" : "inferred");
}

static const TlColumnSpec columns[] = {
  { "thread", N_ ("Thread"), TL_UNIT_TEXT, TL_MEMBER (Record, thread) },
  { "name", N_ ("Wait"), TL_UNIT_TEXT, TL_COLUMN_NAME, TL_MEMBER (Record, name) },
  { "start_ns", N_ ("Start"), TL_UNIT_TIME, TL_MEMBER (Record, start) },
  { "duration_ns", N_ ("Duration"), TL_UNIT_DURATION, TL_MEMBER (Record, duration) },
  { "waited_for", N_ ("Waited For"), TL_UNIT_TEXT, .get = get_work },
  { "waited_for_thread", N_ ("On Thread"), TL_UNIT_TEXT, .get = get_work_thread },
  { "basis", N_ ("Basis"), TL_UNIT_TEXT, .get = get_basis },
  { NULL },
};

static gboolean
collect (TlRun *run, GError **error)
{
  tl_run_list_slices (run, tl_name_is_wait, tl_track_view_can_wait);
  tl_table_add_remark (run->table, "%s",
                       _ ("Waits are told by their names. An inferred cause is the work on another track "
                          "that overlaps the wait and ends with it."));
  return TRUE;
}

const TlReport tl_waits_report = {
  .name = "waits",
  .title = N_ ("Waits"),
  .summary = N_ ("Each wait, with the work that it waited for"),
  .schema = { columns, sizeof (TlListedSlice), tl_listed_slice_get_subject, TL_LOAD (load, Record) },
  .options = TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (CATEGORY),
  .data = &tl_labels_table,
  .is_listing = TRUE,
  .has_data = tl_snapshot_has_slices,
  .run = collect,
};
