/* What happened, in no format's terms.
 *
 * One thread writes a trace, and only ever appends: the loader's, and after it the unwinder's. Every other
 * thread reads a TlSnapshot. Cells that are filled late, such as an end or a name, are atomic. Strings are
 * interned, so pointers to equal text are equal, and all are valid UTF-8. */

#pragma once

#include <stdatomic.h>

#include "base/containers/tl-pool.h"
#include "base/text/tl-cursor.h"
#include "base/text/tl-diagnostics.h"
#include "model/tl-counter.h"
#include "model/tl-lane.h"

typedef struct _TlTrack TlTrack;
typedef struct _TlAddressSpaceIndex TlAddressSpaceIndex;

#define TL_MAX_THREADS 65535

/* Text that may be learned after it is first referred to. 0 is no name. */
typedef guint32 TlName;

typedef struct
{
  guint64 id; /* as the trace numbers it */
  const char *name;
  const char *group;
  const char *process;
  guint64 system_id;
  gint32 sort_hint;
  gboolean is_summary; /* it holds a producer's own totals, which reports leave out unless asked */
  gboolean is_idle;    /* it stands for a processor that has nothing to do */
} TlThread;

typedef struct _TlLabel TlLabel;

/* What slices of one kind are called. */
struct _TlLabel
{
  const char *name;
  const char *category;
  const char *file;
  guint32 line;
  guint32 address;         /* plus one, if the name is to come from its symbol */
  gconstpointer symbol;    /* the one that the name did come from, or NULL */
  const TlLabel *original; /* as the reader made it, for when the symbol is withdrawn; or NULL */
};

/* The rows of the tables of names and of labels. Either may be replaced while other threads read it. */
typedef const char *_Atomic TlNameCell;
typedef const TlLabel *_Atomic TlLabelCell;

typedef enum
{
  TL_FRAME_GAME,
  TL_FRAME_RENDERING,
  TL_N_FRAME_KINDS
} TlFrameKind;

typedef struct
{
  TlTime start;
  _Atomic TlTime end;
  guint32 thread;
} TlFrame;

typedef struct
{
  TlTime time;
  const char *text;
  guint32 thread;
  guint32 callstack;
  guint32 arguments;
} TlMark;

/* The most severe comes first. */
typedef enum
{
  TL_LOG_SILENT,
  TL_LOG_FATAL,
  TL_LOG_ERROR,
  TL_LOG_WARNING,
  TL_LOG_DISPLAY,
  TL_LOG_PLAIN,
  TL_LOG_VERBOSE,
  TL_LOG_VERY_VERBOSE,
  TL_LOG_UNKNOWN
} TlLogLevel;

/* By level. That of TL_LOG_UNKNOWN is NULL. */
extern const char *const tl_log_level_names[];

typedef struct
{
  TlTime time;
  const char *text;
  const TlLabel *source;
  TlLogLevel level;
  TlName category;
  guint32 thread;
} TlLog;

typedef enum
{
  TL_VALUE_SIGNED,
  TL_VALUE_UNSIGNED,
  TL_VALUE_REAL,
  TL_VALUE_TEXT,
  TL_VALUE_NAME
} TlValueKind;

/* What a field tells of the work, for those that reports group by. */
typedef enum
{
  TL_ROLE_NONE,
  TL_ROLE_ASSET,
  TL_ROLE_CLASS,
  TL_ROLE_PACKAGE
} TlRole;

/* Values are interned by their bytes, so there must be no padding here. */
typedef struct
{
  const char *name;
  TlValueKind kind;
  TlRole role;
  union
  {
    gint64 integer;
    guint64 natural;
    double real;
    const char *text;
    guint64 late_name;
  };
} TlField;

typedef struct
{
  const char *name;
  guint64 count;
  gboolean is_skipped; /* the reader counts records of this kind, and takes nothing from them */
} TlEventCount;

/* How to record what a report would need. */
typedef struct
{
  const char *report;
  const char *advice; /* marked with N_() */
} TlRecordingHint;

#define TL_ENVIRONMENT_SEPARATOR "\x1f"

/* What a reader says of its format, so that nothing else needs to know which format it was. */
typedef struct
{
  const char *format;
  const char *platform;
  const char *application;
  const char *host; /* the machine that it was recorded on */
  const char *kernel_release;
  const char *symbol_cache; /* where the recorder keeps binaries, below the home folder */
  const char *environment;  /* of the traced process: names and values, with the separator between */
  gint64 sample_interval;   /* between the samples of a busy thread, or 0 */
  guint64 n_lost_samples;
  const TlRecordingHint *hints; /* ends with an empty one */
  gboolean unreliable_offsets;
  gboolean lacks_durations; /* of file operations */
  gboolean has_file_callstacks;
  gboolean has_symbolic_labels; /* the names of slices come from symbols */
  gboolean lacks_closes;        /* files may have been closed unseen */
} TlTraits;

typedef struct
{
  TlTraits traits;
  TlDiagnostics diagnostics;
  TlTime origin;
  TlTime first;
  TlTime last;
  gboolean is_complete;
  guint n_snapshots;
  GData *caches; /* what reports keep between snapshots, from any thread */

  TlArena arena;
  TlPool strings;
  TlVector names;
  TlVector labels;
  GArray *properties;
  GArray *event_counts;
  GArray *threads;
  GPtrArray *tracks;
  TlVector custom_tracks;
  guint n_lanes;
  GPtrArray *counters;
  TlVector frames[TL_N_FRAME_KINDS];
  TlVector marks;
  TlVector logs;

  /* tl-metadata.h */
  TlVector records;
  TlVector metadata_types;
  TlPool metadata_values;
  TlPool metadata_stacks;

  /* tl-arguments.h */
  TlVector argument_words;
  TlPool argument_texts;

  /* tl-gpu.h */
  TlVector gpu_ops;
  TlVector links;

  /* tl-files.h */
  TlVector file_ops;

  /* tl-memory.h */
  TlVector blocks;
  TlVector memory_clock;
  TlPool block_contexts;
  guint32 n_memory_events;
  TlVector swaps;

  /* tl-samples.h */
  TlVector samples;
  TlVector stack_copies;
  TlPool sample_contexts;
  GArray *sample_events;
  GPtrArray *sample_lanes; /* by thread */

  /* tl-address-space.h */
  TlVector mappings;
  TlAddressSpaceIndex *space_index;

  /* tl-code.h */
  TlVector modules;
  TlVector addresses;
  TlVector stack_nodes;
  TlVector callstacks;
  TlIdMap stack_nodes_by_key;
  TlIdMap callstacks_by_node;
  GMutex symbols_lock;
  TlArena symbols_arena;
} TlTrace;

TlTrace *tl_trace_new (void);
TlTrace *tl_trace_ref (TlTrace *self);
void tl_trace_unref (TlTrace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlTrace, tl_trace_unref)

static inline const char *
tl_trace_intern (TlTrace *self, const char *text)
{
  return tl_pool_intern (&self->strings, text);
}

/* The same for text that has no NUL after it. */
const char *tl_trace_intern_span (TlTrace *self, TlCursor text);
/* Interns @text and frees it. */
const char *tl_trace_take_text (TlTrace *self, char *text);

static inline void
tl_trace_report (TlTrace *self, const TlAnomaly *anomaly)
{
  tl_diagnostics_add (&self->diagnostics, anomaly, 1);
}

/* Whether @time is near enough to those so far. Readers leave out the others. */
static inline gboolean
tl_trace_can_reach (const TlTrace *self, TlTime time)
{
  return time > TL_TIME_MIN / 2 && time < TL_TIME_MAX / 2
         && (self->first > self->last || MAX (self->last, time) - MIN (self->first, time) <= TL_TIME_REACH);
}

extern const TlAnomaly tl_impossible_time;

/* Widens the trace to include @time. */
static inline void
tl_trace_reach (TlTrace *self, TlTime time)
{
  self->first = MIN (self->first, time);
  self->last = MAX (self->last, time);
}

/* Text passed to these must be interned or static. */
void tl_trace_set_property (TlTrace *self, TlField property);

TlName tl_trace_add_name (TlTrace *self, const char *text);
void tl_trace_set_name (TlTrace *self, TlName name, const char *text);
const char *tl_trace_get_name (const TlTrace *self, TlName name);

guint32 tl_trace_add_label (TlTrace *self, const TlLabel *label);
void tl_trace_set_label (TlTrace *self, guint32 id, const TlLabel *label);
const TlLabel *tl_trace_get_label (const TlTrace *self, guint32 id);

/* Returns the thread's index. It is named after @id until the reader knows better. */
guint32 tl_trace_add_thread (TlTrace *self, guint64 id);

static inline TlThread *
tl_trace_edit_thread (TlTrace *self, guint32 thread)
{
  return &g_array_index (self->threads, TlThread, thread);
}

/* The trace owns the result. */
TlCounter *tl_trace_add_counter (TlTrace *self, TlName name, gboolean is_real);
TlCounter *tl_trace_add_memory_graph (TlTrace *self, TlName name, TlCounterKind kind);
