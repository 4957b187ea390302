/* How much of a run's time went to files, and to which kind of call. */

#pragma once

#include "query/tl-report.h"

G_BEGIN_DECLS

/* The time in which any call on a file was under way. */
gint64 tl_file_time_measure (const TlRun *run);

/* Text lives as long as the trace. */
typedef struct
{
  const char *call; /* the kind that took most of the calls' time, such as "write" or "mkdir"; or NULL */
  const char *path; /* the file that took most of that kind's time, or NULL */
} TlFileTimeCause;

TlFileTimeCause tl_file_time_find_cause (const TlRun *run);

G_END_DECLS
