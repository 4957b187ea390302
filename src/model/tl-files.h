/* File operations, in the order in which they began. */

#pragma once

#include "model/tl-snapshot.h"

#define TL_NO_HANDLE G_MAXUINT64
#define TL_NO_OFFSET G_MAXUINT64

typedef enum
{
  TL_FILE_OPEN,
  TL_FILE_REOPEN,
  TL_FILE_CLOSE,
  TL_FILE_READ,
  TL_FILE_WRITE,
  TL_FILE_STAT, /* also a test of access, or the reading of a link */
  TL_FILE_SYNC,
  TL_FILE_MAP,
  TL_FILE_LIST,
  TL_FILE_EXEC,
  TL_FILE_RENAME,
  TL_FILE_REMOVE,
  TL_N_FILE_OP_KINDS
} TlFileOpKind;

typedef enum
{
  TL_FILE_SPECIAL = 1 << 0, /* a device, a FIFO or a file of the kernel's, where reading again is no waste */
  TL_FILE_BY_LOADER = 1 << 1,   /* the dynamic loader's work, not the program's */
  TL_FILE_REPLACED = 1 << 2,    /* the path has had other contents since it was last used */
  TL_FILE_FAILED = 1 << 3,      /* an open fails by having no handle instead */
  TL_FILE_SYNCHRONOUS = 1 << 4, /* a write that waits for the disk, as after an open with O_DSYNC */
  TL_FILE_WRITABLE = 1 << 5,    /* a mapping through which the file can change unseen */
} TlFileOpFlags;

/* What the end of an operation says of it. */
typedef enum
{
  TL_FILE_ENDED_ON_ITS_THREAD,
  TL_FILE_ENDED_ELSEWHERE, /* on another thread, so its own did not wait */
  TL_FILE_ENDED_UNSEEN,    /* no end was recorded, but the file was used again or closed */
} TlFileEnding;

typedef struct
{
  TlTime start;
  TlLateTime end;
  guint64 handle;
  guint64 offset;
  guint64 size;
  guint64 result; /* the bytes transferred, or the handle opened; valid once `end` is set */
  TlText path;
  TlText destination; /* of a rename */
  guint32 file;       /* the first operation on the same open file */
  guint32 metadata;
  guint32 thread;
  guint32 callstack;
  guint8 kind;           /* a TlFileOpKind */
  guint8 flags;          /* TlFileOpFlags */
  guint8 error;          /* Linux's number for why it failed, or 0 */
  _Atomic guint8 ending; /* a TlFileEnding, valid once `end` is set */
} TlFileOp;

/* A call on a file that is none of the operations, such as mkdir, chmod or flock. Only its time matters. */
typedef struct
{
  TlTime start;
  TlTime end;
  TlText name;
  guint32 thread;
} TlFileUpkeep;

extern const TlTrackType tl_file_track_type;

/* Adds an unfinished operation as the last row, and puts it on its thread's track. Returns the lane to end it
 * in, which is NULL past the limits. */
TlLane *tl_trace_begin_file_op (TlTrace *trace, const TlFileOp *op);

/* `result` and `ending` must be set first. */
void tl_trace_end_file_op (TlTrace *trace, guint32 row, TlLane *lane, TlTime time);

static inline TlFileOp *
tl_trace_edit_file_op (TlTrace *trace, guint32 row)
{
  g_assert (row < trace->file_ops.len);
  return tl_vector_at (&trace->file_ops, row);
}

/* How an operation turned out, as far as a snapshot knows. */
typedef struct
{
  gboolean finished;
  gboolean failed;
  TlTime end; /* the end of the trace when unfinished */
  guint64 handle;
  guint64 transferred;
} TlFileOutcome;

static inline gboolean
tl_file_op_transfers (const TlFileOp *op)
{
  return op->kind == TL_FILE_READ || op->kind == TL_FILE_WRITE;
}

static inline gboolean
tl_snapshot_has_file_ops (const TlSnapshot *snapshot)
{
  return snapshot->file_ops.len > 0;
}

/* Whether any operation says how long it took. */
gboolean tl_snapshot_has_file_durations (const TlSnapshot *snapshot);

static inline const TlFileOp *
tl_snapshot_get_file_op (const TlSnapshot *snapshot, guint32 row)
{
  return tl_rows_get (snapshot->file_ops, TlFileOp, row);
}

/* NULL if the file was opened before the recording. */
static inline const char *
tl_file_op_get_path (const TlFileOp *op, const TlSnapshot *snapshot)
{
  return tl_snapshot_get_text (snapshot, op->path);
}

static inline TlFileOutcome
tl_file_op_get_outcome (const TlFileOp *op, const TlSnapshot *snapshot)
{
  TlTime end = tl_snapshot_get_late_time (snapshot, &op->end);
  TlFileOutcome outcome = { .finished = end != TL_TIME_OPEN,
                            .end = end != TL_TIME_OPEN ? end : snapshot->last,
                            .failed = (op->flags & TL_FILE_FAILED) != 0,
                            .handle = op->handle };

  if (outcome.finished && tl_file_op_transfers (op))
    outcome.transferred = op->result;
  else if (outcome.finished && (op->kind == TL_FILE_OPEN || op->kind == TL_FILE_REOPEN))
    {
      outcome.handle = op->result;
      outcome.failed = op->result == TL_NO_HANDLE;
    }

  return outcome;
}

/* By TlFileOpKind, and then NULL. */
extern const char *const tl_file_op_names[];

/* Such as "ENOENT", or NULL. */
static inline const char *
tl_file_op_get_error (const TlFileOp *op)
{
  return op->error != 0 ? strerrorname_np (op->error) : NULL;
}

static inline gboolean
tl_file_op_has_extent (const TlFileOp *op)
{
  return tl_file_op_transfers (op) || op->kind == TL_FILE_MAP;
}
