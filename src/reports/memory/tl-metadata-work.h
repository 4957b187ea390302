/* What was done under each metadata stack. */

#pragma once

#include "query/tl-report.h"

typedef struct
{
  guint64 allocations;
  guint64 bytes;
  guint64 live_bytes; /* of those allocations, at the end of the range */
  guint64 file_ops;
  guint64 read_bytes;
  gint64 file_time; /* the sum of the operations' durations */
} TlMetadataWork;

#define TL_TAKES_METADATA_WORK (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (METADATA) | TL_TAKES (STACK))

/* Returns pages with the work of each stack, without that of the stacks on top of it. */
TlMetadataWork *tl_run_count_metadata_work (const TlRun *run);

void tl_metadata_work_add (TlMetadataWork *self, const TlMetadataWork *other);

/* Omits the columns that the trace cannot fill. */
void tl_run_omit_unrecorded_work (const TlRun *run);
