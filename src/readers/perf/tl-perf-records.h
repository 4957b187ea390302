/* Takes a recording's stream of records apart, and hands each to what it concerns. */

#pragma once

#include <zstd.h>

#include "readers/perf/tl-perf-queue.h"
#include "readers/tl-feed.h"

G_BEGIN_DECLS

#define TL_PERF_N_RECORD_TYPES 96

typedef struct
{
  TlTrace *trace;
  TlPerfEvents events;
  TlPerfSystem system;
  TlPerfQueue queue;
  gboolean holds_all; /* more files are to come, so rounds say nothing of the order */

  ZSTD_DCtx *inflater;
  guint64 n_compressed, n_inflated;
  GByteArray *inflated; /* the start of a record that the next compressed one ends */
  GByteArray *pieces;   /* of one that simpleperf has split */

  guint64 counts[TL_PERF_N_RECORD_TYPES];
  guint64 n_lost[2];  /* as the kernel says it, and as perf repeats it */
  guint64 n_filtered; /* on purpose, by perf record --filter */
} TlPerfRecords;

void tl_perf_records_init (TlPerfRecords *self, TlTrace *trace);
void tl_perf_records_clear (TlPerfRecords *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlPerfRecords, tl_perf_records_clear)

/* Reads @size bytes of records, or with G_MAXUINT64 all that there are. */
gboolean tl_perf_records_read (TlPerfRecords *self, TlReading *reading, guint64 size, GError **error);
/* Fails for a recording of a kind that has no samples. */
gboolean tl_perf_records_finish (TlPerfRecords *self, GError **error);

G_END_DECLS
