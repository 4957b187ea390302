/* Goes through the rows of any table of the model that lie in a run's time and on its threads. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

typedef struct
{
  guint32 id; /* these two are the current row */
  gconstpointer row;

  const TlRun *run;
  TlRows rows;
  const TlFieldInfo *time;   /* or NULL, to take all times */
  const TlFieldInfo *thread; /* likewise */
  const TlFieldInfo *end;    /* if set, a row is taken when it overlaps the run's time */
  guint32 next;
} TlRowCursor;

TlRowCursor tl_row_cursor_begin (const TlRun *run, const TlTableInfo *table);

/* Returns FALSE at the end, or once the run is cancelled. */
gboolean tl_row_cursor_next (TlRowCursor *self);

/* For a report whose schema has a `table`, and whose items are ids of its rows. Adds the rows of the cursor
 * that @takes accepts, in time order. @takes may be NULL. A row with a field called `end` only has to overlap
 * the run's time. */
void tl_run_list_rows (TlRun *run,
                       gboolean (*takes) (const TlRun *run, gconstpointer row, gconstpointer data),
                       gconstpointer data);

/* A report's `run` that lists all the rows of the cursor. */
gboolean tl_report_list_rows (TlRun *run, GError **error);

G_END_DECLS
