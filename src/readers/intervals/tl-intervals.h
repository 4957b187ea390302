/* Builds a trace from slices, GPU operations and the links between them, given in any order.
 *
 * Everything waits in a stage, which is a thread, a GPU queue or an async track, until tl_intervals_finish()
 * sorts it into lanes. Ids of processes, threads and correlations hold within one scope, which is usually a
 * file. */

#pragma once

#include "model/tl-arguments.h"
#include "model/tl-gpu.h"
#include "model/tl-samples.h"
#include "model/tl-scheduling.h"
#include "readers/tl-reader.h"

G_BEGIN_DECLS

typedef struct _TlIntervals TlIntervals;

/* Numbered from 1. Where a limit leaves none, it is 0, and what is added to that is dropped. */
typedef guint32 TlStage;

#define TL_NO_LABEL G_MAXUINT32

typedef struct
{
  TlTime start;
  TlTime end; /* or TL_TIME_OPEN */
  guint32 label;
  guint32 arguments;
} TlInterval;

/* With @sets_origin, that is the earliest time. */
TlIntervals *tl_intervals_new (TlTrace *trace, gboolean sets_origin);
void tl_intervals_free (TlIntervals *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlIntervals, tl_intervals_free)

void tl_intervals_finish (TlIntervals *self);

/* The whole of a reader's work: calls @read_file for each file, in a scope of its own. @if_empty is the
 * clause to refuse with. */
typedef gboolean TlIntervalsReadFunc (TlReading *reading, TlIntervals *intervals, GError **error);
gboolean tl_intervals_read_files (TlReading *reading, TlIntervalsReadFunc *read_file, const char *if_empty,
                                  GError **error);

/* Whether anything with a time has been added. */
gboolean tl_intervals_has_events (const TlIntervals *self);

/* Enters the scope of this name. @process is a guess at whose work it holds, or TL_UNKNOWN_ID. */
void tl_intervals_enter_scope (TlIntervals *self, const char *name, guint64 process);

/* What users know the current scope by. @title must be interned. */
void tl_intervals_set_scope_title (TlIntervals *self, const char *title);

/* The wall-clock time that the current scope's times count from. Scopes are aligned if all have one. */
void tl_intervals_set_scope_epoch (TlIntervals *self, TlTime epoch);

/* Names the machine whose clock the times are on. */
void tl_intervals_note_host (TlIntervals *self, TlCursor host);

/* Counts a record of the file, for the events report. @kind must be interned or static. */
void tl_intervals_count (TlIntervals *self, const char *kind, guint64 count);
/* The same for records that the reader takes nothing from. */
void tl_intervals_count_skipped (TlIntervals *self, const char *kind, guint64 count);

guint32 tl_intervals_get_label (TlIntervals *self, TlCursor name, TlCursor category);

TlStage tl_intervals_get_thread (TlIntervals *self, guint64 process, guint64 thread);
TlStage tl_intervals_get_async_track (TlIntervals *self, guint64 process, const char *name);

/* A track that is no thread, but nests as one does. @id tells it from others of its process. */
TlStage tl_intervals_get_nested_track (TlIntervals *self, guint64 process, guint64 id, const char *name);
/* For a thread whose process is learned late. The thread can no longer be found by its ids. */
void tl_intervals_move_thread (TlIntervals *self, TlStage stage, guint64 process);
/* Any of the ids may be TL_UNKNOWN_ID. */
TlStage tl_intervals_get_queue (TlIntervals *self, guint64 process, guint64 device, guint64 queue);

/* The model's process. Its title and label are "Process 12" until the reader changes them. */
TlProcess *tl_intervals_edit_process (TlIntervals *self, guint64 process);

void tl_intervals_name_process (TlIntervals *self, guint64 process, const char *name);
/* @name must be interned. */
void tl_intervals_name_track (TlIntervals *self, TlStage stage, const char *name);

/* The model's thread, or NULL for another kind of stage. */
TlThread *tl_intervals_edit_thread (TlIntervals *self, TlStage stage);

/* Returns FALSE, and counts it, if its times are impossible. */
gboolean tl_intervals_add (TlIntervals *self, TlStage stage, TlInterval interval);

/* An end closes the latest begin with the same @key. In an async track, slices with the same key nest. */
void tl_intervals_begin (TlIntervals *self, TlStage stage, guint32 key, TlTime time, guint32 label,
                         guint32 arguments);
void tl_intervals_end (TlIntervals *self, TlStage stage, guint32 key, TlTime time, guint32 arguments);

/* @text must be interned. */
void tl_intervals_add_mark (TlIntervals *self, TlStage stage, TlTime time, const char *text,
                            guint32 arguments);
void tl_intervals_add_value (TlIntervals *self, const char *counter, TlTime time, double value);
/* For values that were added under a placeholder, which may be any address, before their name was known. */
void tl_intervals_name_counter (TlIntervals *self, const char *placeholder, const char *name);
/* The same for a graph of bytes in use. */
void tl_intervals_add_memory_value (TlIntervals *self, const char *counter, TlTime time, guint64 bytes);

/* Adds a host call that may have launched GPU operations. A @correlation of 0 is none. Those that have no
 * name get the label @subject, or the name of the call if that is TL_NO_LABEL. */
void tl_intervals_add_call (TlIntervals *self, TlStage stage, TlInterval interval, guint64 correlation,
                            guint32 subject);

typedef struct
{
  TlInterval interval; /* its label may be TL_NO_LABEL */
  TlStage queue;
  TlGpuOpKind kind;
  guint64 correlation;
  guint64 bytes;    /* or TL_UNKNOWN_ID */
  TlTime submitted; /* by the host, where only that is known of the launch; or 0 */
  guint64 dispatch; /* an id to find it by, or 0 */
} TlStagedOp;

void tl_intervals_add_gpu_op (TlIntervals *self, const TlStagedOp *op);

/* Returns an operation, whose arguments may be changed until the end; or NULL. */
TlStagedOp *tl_intervals_find_dispatch (TlIntervals *self, guint64 dispatch, TlTime start);

/* For formats that name an operation "CopyHostToDevice" or "FillBuffer", and tell its kind no other way. */
TlGpuOpKind tl_gpu_op_kind_from_name (TlCursor name);

typedef enum
{
  TL_FLOW_START,
  TL_FLOW_STEP,
  TL_FLOW_END,
  TL_FLOW_END_AT_NEXT, /* on the slice that starts next, rather than the one that is running */
  TL_FLOW_PASS,        /* a start or a step, whichever it turns out to be */
  TL_FLOW_RELEASE      /* an end, after which the key is free for another flow */
} TlFlowPhase;

/* Links the slices at the points that have one @key. The true time is up to @slack later than @time. */
void tl_intervals_add_flow (TlIntervals *self, TlStage stage, guint64 key, TlTime time, guint slack,
                            TlFlowPhase phase);

/* @sample has the time, the weight, the address and the recorded stack. @command may be 0, for the name of
 * the thread. */
void tl_intervals_add_sample (TlIntervals *self, TlStage thread, guint32 event, TlText command,
                              const TlSample *sample);

/* In place of the thread that an event happened on, for whichever thread its processor last switched to. */
#define TL_RUNNING_STAGE G_MAXUINT32

/* A context switch or a wake-up. A stage of 0 is the idle task. */
typedef struct
{
  TlTime time;
  TlStage from; /* the thread that stops, or the waker */
  TlStage to;   /* the thread that runs, or that is woken */
  guint16 cpu;
  guint8 state; /* the TlThreadStateKind of the thread that stops */
  guint8 is_wake_up;
  guint32 scope; /* callers leave this out */
} TlStagedSwitch;

void tl_intervals_add_switch (TlIntervals *self, TlStagedSwitch event);

G_END_DECLS
