/* Lists slices in time order, by merging all lanes, so that the first rows cost no more than they print. */

#pragma once

#include "query/tl-report.h"

typedef struct
{
  guint32 ordinal;
  guint32 track;
  guint32 lane;
} TlListedSlice;

/* Adds a TlListedSlice for each slice that the run and the two functions take. Either may be NULL. */
void tl_run_list_slices (TlRun *run, gboolean (*takes_name) (const char *name),
                         gboolean (*takes_track) (const TlTrackView *track));

TlSubject tl_listed_slice_get_subject (const TlTable *table, gconstpointer item);
