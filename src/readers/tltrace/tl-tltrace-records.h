/* Turns the records of a .tltrace file into the model. */

#pragma once

#include "model/tl-frames.h"
#include "model/tl-gauges.h"
#include "model/tl-metadata-track.h"
#include "model/tl-scheduling.h"
#include "readers/posix/tl-file-calls.h"
#include "readers/tltrace/tl-tltrace-format.h"

G_BEGIN_DECLS

typedef struct _TlTltraceThread TlTltraceThread;

typedef struct
{
  guint32 row;
  TlFileContext files;
  TlTltraceThread *latest_thread; /* which leads to the others */
  TlIdMap blocks;                 /* by address, to a row plus one */
  guint64 live_bytes;
  gboolean has_parents_blocks;
  gboolean has_exited;
} TlTltraceProcess;

struct _TlTltraceThread
{
  TlFileUser user;
  TlTltraceProcess *process;
  TlTltraceThread *earlier;
  TlFileCall exec; /* one that has begun, if its kind says so */

  TlTrack *scopes;
  guint32 n_unshown_scopes; /* past the limit on depth */
  TlTime scope_time;
  guint32 metadata;
  TlMetadataWriter metadata_track;
  GArray *outer_metadata; /* what each pop brings back */

  guint32 block_context; /* or 0 when it must be looked up again */
};

typedef struct
{
  TlTrace *trace;
  TlFileSystem files;
  TlTime time; /* the last that was read, from which the next counts */
  gboolean has_ended;

  TlVector processes;
  TlVector threads;
  TlTltraceThread *thread; /* the selected one, or NULL if it is past the limit */
  TlVector forks;
  TlIdMap forks_by_id;
  guint64 n_copied_descriptors;

  GArray *stack_nodes; /* by the file's numbers */
  TlIdMap addresses;
  GPtrArray *call_counts;
  TlEventCount *record_counts[TL_N_RECORD_KINDS];
  guint64 n_lost_samples;
  TlScheduler scheduler;

  /* tl-tltrace-memory.c */
  guint64 last_address;
  TlTime memory_time;
  TlGauge heap;
  TlGauges *changed;

  /* tl-tltrace-annotations.c */
  TlFrameWriter frames;
  TlTime frame_time;
  TlIdMap labels; /* these four lead to a row plus one */
  TlIdMap counters;
  TlIdMap metadata_types;
  TlIdMap saved_metadata;
} TlTltrace;

void tl_tltrace_init (TlTltrace *self, TlTrace *trace);
void tl_tltrace_clear (TlTltrace *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlTltrace, tl_tltrace_clear)

/* Returns FALSE at the first record that is malformed. */
gboolean tl_tltrace_read_records (TlTltrace *self, TlCursor records);

/* Comes before each snapshot. */
void tl_tltrace_settle (TlTltrace *self);

/* The rest is for the files of this folder. Each reader of a record fails its cursor if the record is
 * malformed. */

TlTime tl_tltrace_read_time (TlTltrace *self, TlCursor *record);
guint32 tl_tltrace_read_stack (TlTltrace *self, TlCursor *record);

static inline TlCursor
tl_tltrace_read_text (TlCursor *record)
{
  return tl_cursor_split (record, tl_cursor_leb (record));
}

static inline gint64
tl_tltrace_read_signed (TlCursor *record)
{
  return tl_unzigzag (tl_cursor_leb (record));
}

/* Whether a record about the selected thread, which has been read whole, is to be applied. */
static inline gboolean
tl_tltrace_takes (const TlTltrace *self, const TlCursor *record)
{
  return self->thread != NULL && !record->failed;
}

void tl_tltrace_read_allocation (TlTltrace *self, TlCursor *record);
void tl_tltrace_read_free (TlTltrace *self, TlCursor *record);
void tl_tltrace_tick (TlTltrace *self);
void tl_tltrace_free_all (TlTltrace *self, const TlTltraceThread *thread);

void tl_tltrace_read_annotation (TlTltrace *self, TlCursor *record);

/* Ends the scopes that are still open, as unfinished. */
void tl_tltrace_abandon_scopes (TlTltraceThread *thread, TlTime time);

G_END_DECLS
