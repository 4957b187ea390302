/* Goes through the file operations in time order, and says what each read owes to those before it. It looks
 * back past the range and across threads, since what makes a read wasteful may have happened anywhere. */

#pragma once

#include "base/containers/tl-sort.h"
#include "model/tl-files.h"
#include "query/tl-report.h"

G_BEGIN_DECLS

#define TL_TAKES_FILE_OPS                                                                                    \
  (TL_TAKES_RANGE | TL_TAKES (THREAD) | TL_TAKES (PATH) | TL_TAKES (METADATA) | TL_TAKES (STACK))

static inline gboolean
tl_file_op_passes_filters (const TlFileOp *op, const TlRun *run)
{
  return tl_filters_take_metadata (&run->filters, op->metadata)
         && tl_filters_take_callstack (&run->filters, run->snapshot, op->callstack);
}

/* What a row of `file-map` shows. */
typedef enum
{
  TL_ACCESS_READ,
  TL_ACCESS_SEEK,
  TL_ACCESS_REREAD,
  TL_ACCESS_WRITE,
  TL_N_ACCESS_KINDS
} TlAccessKind;

extern const char *const tl_access_kind_names[TL_N_ACCESS_KINDS];

typedef struct
{
  guint32 row;
  const TlFileOp *op;
  const TlSource *source;
  TlFileOutcome outcome;
  gint64 duration;         /* 0 while unfinished */
  gboolean is_upper_bound; /* of `duration`; see tl_file_op_ran_in_background() */
  guint32 path;            /* paths are numbered from 0, by first use */
  guint32 version;         /* of the path, which each write, rename or removal changes */
  guint32 image;           /* one program's run in one process, from an exec to the next */
  gboolean is_chosen;      /* by the range, the threads and the filters */
  gboolean has_offset;     /* one that can be trusted */
  guint64 reread_bytes;
  gboolean is_seek; /* it does not start where the last read of this open file ended */
} TlFileStep;

typedef struct
{
  const TlRun *run;
  TlSortItem *order;
  guint32 n_ops;
  guint32 position;
  TlIdMap paths;
  TlVector versions; /* by path */
  TlIdMap images;    /* by process */
  guint32 n_images;
  TlVector already_read;
  TlIdMap already_read_by_key;
  TlIdMap last_reads;
  guint64 n_upper_bounds;

  /* A report may set these before the first step. */
  gboolean parts_processes; /* only what the same image has read makes a reread */
  guint kinds;              /* a bit for each kind of operation that is chosen */
} TlFileScan;

/* With --path, it covers that path alone. */
TlFileScan tl_file_scan_begin (const TlRun *run);
gboolean tl_file_scan_next (TlFileScan *self, TlFileStep *step);
void tl_file_scan_clear (TlFileScan *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlFileScan, tl_file_scan_clear)

/* Reads --kind as a kind of operation, and gives its bit, or else @kinds. */
gboolean tl_query_get_file_op_kinds (const TlQuery *query, guint *kinds, GError **error);

/* The `check` of a report that takes --kind in that way. */
gboolean tl_file_ops_check (const TlQuery *query, GError **error);

/* The `needs_symbols` of a report that names the callers of file operations. */
gboolean tl_file_ops_need_symbols (const TlSnapshot *snapshot, const TlQuery *query);

/* Omits the columns `function` and `location`, if the trace cannot fill them. */
void tl_file_ops_omit_callers (const TlRun *run);

/* Whether a finished read was left running while its thread went on, so that its end is only when that was
 * noticed. A Windows game logs the end of a read-ahead at the next seek or close. */
gboolean tl_file_op_ran_in_background (const TlFileOp *op, const TlSnapshot *snapshot);

/* The frame of @op's own thread in which it began. Returns FALSE if there is none. */
gboolean tl_file_op_find_frame (const TlFileOp *op, const TlSnapshot *snapshot, TlFrameKind *kind,
                                guint32 *index);

/* The label of the innermost slice around the start of @op, or TL_NO_ROW; and its name, or NULL. */
guint32 tl_file_op_find_label (const TlFileOp *op, const TlSnapshot *snapshot);
const char *tl_file_op_find_scope (const TlFileOp *op, const TlSnapshot *snapshot);

G_END_DECLS
