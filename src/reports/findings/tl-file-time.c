#include "reports/findings/tl-file-time.h"

#include "base/system/tl-pages.h"
#include "query/tl-row-cursor.h"
#include "reports/files/tl-file-scan.h"

typedef struct
{
  TlRange span;
  const char *name;
  const char *path;
} Call;

typedef struct
{
  const char *text;
  double time;
} Sum;

static void
list_calls (const TlRun *run, TlVector *calls)
{
  const TlSnapshot *snapshot = run->snapshot;

  for (TlRowCursor ops = tl_row_cursor_begin (run, &tl_file_ops_table); tl_row_cursor_next (&ops);)
    {
      const TlFileOp *op = ops.row;
      TlFileOutcome outcome = tl_file_op_get_outcome (op, snapshot);

      /* A read of a terminal or a FIFO waits for someone else, and not for a file. */
      if (outcome.finished && !(op->flags & TL_FILE_SPECIAL) && !tl_file_op_ran_in_background (op, snapshot))
        *tl_vector_add (calls, Call) = (Call){ { op->start, outcome.end },
                                               tl_file_op_names[op->kind],
                                               tl_file_op_get_path (op, snapshot) };
    }

  for (TlRowCursor rows = tl_row_cursor_begin (run, &tl_file_upkeep_table); tl_row_cursor_next (&rows);)
    {
      const TlFileUpkeep *upkeep = rows.row;

      *tl_vector_add (calls, Call) =
          (Call){ { upkeep->start, upkeep->end }, tl_snapshot_get_text (snapshot, upkeep->name) };
    }
}

static gint64
measure_union (const TlRun *run, const TlVector *calls)
{
  tl_autopages TlSortItem *order = tl_pages_new (TlSortItem, calls->len);
  TlTime until = TL_TIME_MIN;
  gint64 busy = 0;

  for (guint32 i = 0; i < calls->len; i++)
    order[i] = (TlSortItem){ tl_sort_key_from_int (tl_vector_row (calls, Call, i)->span.from), i };
  tl_sort (order, calls->len);

  for (guint32 i = 0; i < calls->len; i++)
    {
      TlRange span = tl_vector_row (calls, Call, order[i].row)->span;

      if (span.to > MAX (span.from, until))
        {
          busy += tl_when_clip (&run->when, MAX (span.from, until), span.to);
          until = span.to;
        }
    }
  return busy;
}

/* Without a @name, returns the name of the calls that take over half of the time. With one, returns the path
 * that does so among those calls. */
static const char *
find_majority (const TlVector *calls, const char *name)
{
  g_auto (TlVector) sums = TL_VECTOR_INIT (Sum);
  g_auto (TlIdMap) by_text = { 0 };
  Sum most = { 0 };
  double total = 0;

  for (guint32 i = 0; i < calls->len; i++)
    {
      const Call *call = tl_vector_at (calls, i);
      const char *text = name == NULL ? call->name : call->path;
      double time = (double) call->span.to - (double) call->span.from;
      Sum *sum;

      if (name != NULL && call->name != name)
        continue;
      sum = tl_vector_find_or_add (&sums, &by_text, (guintptr) text, NULL);
      *sum = (Sum){ text, sum->time + time };
      total += time;
      most = sum->time > most.time ? *sum : most;
    }
  return 2 * most.time > total ? most.text : NULL;
}

gint64
tl_file_time_measure (const TlRun *run)
{
  g_auto (TlVector) calls = TL_VECTOR_INIT (Call);

  list_calls (run, &calls);
  return measure_union (run, &calls);
}

TlFileTimeCause
tl_file_time_find_cause (const TlRun *run)
{
  g_auto (TlVector) calls = TL_VECTOR_INIT (Call);
  const char *name;

  list_calls (run, &calls);
  name = find_majority (&calls, NULL);
  return (TlFileTimeCause){ name, name != NULL ? find_majority (&calls, name) : NULL };
}
