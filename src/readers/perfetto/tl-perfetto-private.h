/* What the parts of the Perfetto reader share. The numbers of fields are those of Perfetto's schema. */

#pragma once

#include "base/text/tl-protobuf.h"
#include "model/tl-arguments.h"
#include "readers/intervals/tl-intervals.h"
#include "readers/v8/tl-v8-profile.h"

G_BEGIN_DECLS

#define TL_PERFETTO_MONOTONIC 3
#define TL_PERFETTO_MONOTONIC_RAW 5
#define TL_PERFETTO_BOOTTIME 6

#define TL_PERFETTO_MAX_EXTRA_COUNTERS 8

/* The fields of InternedData that are read. */
typedef enum
{
  TL_INTERNED_CATEGORY = 1,
  TL_INTERNED_EVENT_NAME = 2,
  TL_INTERNED_ANNOTATION_NAME = 3,
  TL_INTERNED_STRING = 29,
} TlInternedKind;

/* The tracks of the counters whose values come with other events. */
typedef struct
{
  guint64 uuids[TL_PERFETTO_MAX_EXTRA_COUNTERS];
  guint count;
} TlExtraCounters;

/* The packets of one writer, which lean on the packets before them. */
typedef struct
{
  guint32 id;
  gboolean is_valid;  /* none of the packets that it leans on was lost */
  guint32 generation; /* unique in the file, and new each time that its state is cleared */
  TlIdMap interned;   /* to a TlText */
  guint64 default_clock;
  guint64 default_track;
  TlExtraCounters extra_counters[2]; /* of integers, and of doubles */
  guint64 process, thread;           /* the last that it described */
  TlTime legacy_time;
} TlPerfettoSequence;

typedef struct
{
  guint64 trace_clock;
  TlVector clocks;
  TlIdMap clocks_by_key;
} TlPerfettoClocks;

/* What a track event does to its track. */
typedef struct
{
  enum
  {
    TL_STEP_BEGIN,
    TL_STEP_END,
    TL_STEP_MARK,
    TL_STEP_FLOW,
    TL_STEP_VALUE
  } kind;
  guint32 track; /* its row */
  TlTime time;
  guint32 label;
  TlArguments arguments;

  union
  {
    const char *text;
    struct
    {
      guint64 id;
      TlFlowPhase phase;
    } flow;
    struct
    {
      double number;
      guint32 generation;
    } value;
  };
} TlPerfettoStep;

/* For one file. */
typedef struct
{
  TlTrace *trace;
  TlIntervals *intervals;
  TlPacker packer;
  TlPool keys;    /* of pairs, flows and counters */
  TlIdMap labels; /* by name and category, to the label plus one */
  TlPerfettoClocks clocks;
  TlV8Profiles profiles;

  /* tl-perfetto-tracks.c */
  TlVector threads, tracks, counters;
  TlIdMap threads_by_id, tracks_by_uuid, counters_by_key;
  TlVector early_steps; /* on tracks that were not described yet */
  guint n_nested_tracks;
} TlPerfetto;

extern const TlAnomaly tl_perfetto_bad_packet;

/* Empty text has the id 0. */
TlText tl_perfetto_get_interned (TlPerfetto *self, const TlPerfettoSequence *sequence, TlInternedKind kind,
                                 guint64 id);
guint32 tl_perfetto_get_label (TlPerfetto *self, TlText name, TlText category);
void tl_extra_counters_append (TlExtraCounters *self, TlCursor uuids);

/* tl-perfetto-clocks.c */
void tl_perfetto_clocks_init (TlPerfettoClocks *self);
void tl_perfetto_clocks_clear (TlPerfettoClocks *self);
void tl_perfetto_read_snapshot (TlPerfetto *self, guint32 sequence, TlCursor snapshot);
/* Gives a reading of any clock on the trace's clock, and advances an incremental one. The clock 0 is the
 * trace's. Returns TL_TIME_OPEN for a private clock that no snapshot has described. */
TlTime tl_perfetto_convert_time (TlPerfetto *self, guint32 sequence, guint64 clock, guint64 reading);

/* tl-perfetto-tracks.c */
void tl_perfetto_tracks_init (TlPerfetto *self);
/* With @has_siblings, other files of the trace may have counters of the same names. */
void tl_perfetto_tracks_finish (TlPerfetto *self, gboolean has_siblings);
/* @process may be TL_UNKNOWN_ID. */
TlStage tl_perfetto_get_thread (TlPerfetto *self, guint64 process, guint64 thread);
/* Says whose a thread is, unless that is known. */
void tl_perfetto_suggest_process (TlPerfetto *self, guint64 process, guint64 thread);
void tl_perfetto_name_thread (TlPerfetto *self, TlStage thread, TlCursor name);
/* What a counter is staged under, until the end shows whether its own @name is enough. */
const char *tl_perfetto_get_counter (TlPerfetto *self, const char *name, guint64 process, TlStage thread);
void tl_perfetto_read_process_tree (TlPerfetto *self, TlCursor tree);
void tl_perfetto_read_thread (TlPerfetto *self, TlPerfettoSequence *sequence, TlCursor descriptor);
void tl_perfetto_read_track (TlPerfetto *self, TlPerfettoSequence *sequence, TlCursor descriptor);
/* These return the row of a track. */
guint32 tl_perfetto_get_track (TlPerfetto *self, guint64 uuid);
guint32 tl_perfetto_get_thread_track (TlPerfetto *self, guint64 process, guint64 thread);
void tl_perfetto_take_step (TlPerfetto *self, const TlPerfettoStep *step);

/* tl-perfetto-rocm.c */

/* A slice of rocprofv3 that has begun. It is added whole, so that calls and GPU operations can be linked. */
typedef struct
{
  TlInterval interval;
  gboolean is_open;
} TlPerfettoRocmSlice;

gboolean tl_perfetto_is_rocm_slice (TlPerfetto *self, TlArguments arguments);
gboolean tl_perfetto_is_gpu_op (TlPerfetto *self, guint32 label);
void tl_perfetto_add_gpu_op (TlPerfetto *self, guint64 process, const char *track_name, TlInterval interval);
void tl_perfetto_add_rocm_call (TlPerfetto *self, TlStage stage, TlInterval interval);

/* tl-perfetto-annotations.c: adds one DebugAnnotation to `packer`. */
void tl_perfetto_pack_annotation (TlPerfetto *self, const TlPerfettoSequence *sequence, TlCursor annotation);
/* Gives the JSON that an annotation has, in whichever form. */
void tl_perfetto_append_json (TlPerfetto *self, const TlPerfettoSequence *sequence, TlCursor annotation,
                              GString *out);

/* tl-perfetto-events.c. Returns the kind of the event, for the events report. */
const char *tl_perfetto_read_event (TlPerfetto *self, TlPerfettoSequence *sequence, TlTime time,
                                    TlCursor event);

/* tl-perfetto-ftrace.c */
void tl_perfetto_read_ftrace (TlPerfetto *self, TlCursor bundle);

G_END_DECLS
