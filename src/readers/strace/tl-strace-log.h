/* Puts a log's lines together into calls, each on its thread. */

#pragma once

#include "readers/tl-reader.h"

G_BEGIN_DECLS

typedef struct _TlStraceLog TlStraceLog;

TlStraceLog *tl_strace_log_new (TlReading *reading);
void tl_strace_log_free (TlStraceLog *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlStraceLog, tl_strace_log_free)

/* @pid is that in the name of a file of -ff, or 0. */
void tl_strace_log_begin_file (TlStraceLog *self, guint32 pid);
void tl_strace_log_add_line (TlStraceLog *self, TlCursor text);
/* Comes before each snapshot. */
void tl_strace_log_update_source (TlStraceLog *self);
void tl_strace_log_finish (TlStraceLog *self);

G_END_DECLS
