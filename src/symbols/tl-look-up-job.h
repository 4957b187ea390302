/* Names a batch of one module's addresses, after locating its symbols if the worker does not hold them. */

#pragma once

#include "symbols/tl-worker.h"

G_BEGIN_DECLS

typedef struct
{
  TlSnapshot *snapshot;
  TlSymbolRequest *query;
  GArray *addresses; /* guint32 rows */

  /* In and out. Without a finding, the job locates. A worker that fails is freed. */
  TlWorker *worker;
  TlSearchResult *searched;
  char *gaps;
  gint64 opening_time; /* what locating took, in microseconds */
} TlLookUpJob;

void tl_look_up_job_free (TlLookUpJob *self);

/* Blocks. Every failure but cancellation goes into the finding. */
void tl_look_up_job_run (TlLookUpJob *self, GCancellable *cancellable);

G_END_DECLS
