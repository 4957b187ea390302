/* Things worth fixing. Each source of them adds TlFinding items to the run's table. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

typedef enum
{
  TL_FINDING_REREAD,
  TL_FINDING_TINY_READS,
  TL_FINDING_TINY_WRITES,
  TL_FINDING_SCATTERED_READS,
  TL_FINDING_REPEATED_OPENS,
  TL_FINDING_NEVER_CLOSED,
  TL_FINDING_BLOCKED_FRAME,
  TL_N_FINDINGS_OF_A_PATH,
  TL_FINDING_FAILED_OPENS = TL_N_FINDINGS_OF_A_PATH,
  TL_FINDING_FREQUENT_SYNCS,
  TL_FINDING_MANY_STATS,
  TL_FINDING_GPU_IDLE,
  TL_FINDING_STEADY_GROWTH,
  TL_FINDING_PERIODIC_SPIKES,
  TL_FINDING_SYNCHRONOUS_LOAD,
  TL_FINDING_IO_REREAD,
  TL_FINDING_IO_QUEUE,
  TL_FINDING_IO_FAILURES,
  TL_FINDING_GPU_COMMUNICATION
} TlFindingKind;

/* By TlFindingKind, and then NULL. */
extern const char *const tl_finding_kinds[];

/* Text must live as long as the table. */
typedef struct
{
  const char *kind;
  const char *subject;
  gint64 cost; /* or TL_NO_VALUE if the trace has no durations */
  const char *detail;
  guint64 count;
  guint64 bytes;
  const char *function;
  const char *location;
  gboolean is_loaders; /* the dynamic loader's doing, which ranks below the program's */
  TlInstance evidence;
  TlRange span; /* empty if it is that of the evidence */
  double share; /* these two are filled last; the first is in percent of the range */
  gboolean is_minor;
} TlFinding;

void tl_find_file_waste (TlRun *run);
void tl_find_gpu_gaps (TlRun *run);
void tl_find_gpu_communication (TlRun *run);
void tl_find_timer_trends (TlRun *run);

void tl_find_loading_faults (TlRun *run);

G_END_DECLS
