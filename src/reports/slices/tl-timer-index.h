/* Makes timer statistics quick for any range. Time is cut into chunks of a few million slices, whose
 * statistics are kept with the trace once they can no longer change. A query scans only the chunks at its two
 * ends. */

#pragma once

#include "query/tl-report.h"
#include "reports/slices/tl-timer-stats.h"

/* Adds the slices that @run chooses to @stats, whose timers must be by name and category. */
void tl_timer_index_query (const TlRun *run, TlTimerStats *stats);

/* Does the work that later queries would otherwise have to. */
void tl_timer_index_update (const TlSnapshot *snapshot, GCancellable *cancellable);

/* Lets tests reach many chunks with few slices. */
void tl_timer_index_set_chunk_size (TlTrace *trace, guint64 n_slices);
