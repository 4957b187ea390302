/* Decides which processes of two recordings are the same process. */

#pragma once

#include "model/tl-snapshot.h"

G_BEGIN_DECLS

/* Joins each process from the row @first_added on with the earlier process that it is, if there is one. Two
 * recordings in one format are of different processes, such as ranks, even if their ids are equal. */
void tl_trace_join_processes (TlTrace *trace, guint32 first_added);

G_END_DECLS
