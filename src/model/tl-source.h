/* One recording in a trace. A trace has several once recordings of one run are merged into it. */

#pragma once

#include "model/tl-table-info.h"

G_BEGIN_DECLS

/* The clocks by which recordings can be aligned. */
typedef enum
{
  TL_CLOCK_REALTIME,
  TL_CLOCK_MONOTONIC, /* this and those below start again at each boot */
  TL_CLOCK_MONOTONIC_RAW,
  TL_CLOCK_BOOTTIME,
  TL_CLOCK_SCHEDULER, /* the kernel's own, which perf uses without -k */
  TL_N_CLOCKS
} TlClock;

typedef struct
{
  gboolean is_known;
  gint64 offset; /* what to add to a time of the source to get the clock's reading */
} TlClockLink;

typedef enum
{
  TL_ALIGNED_AS_MAIN, /* the first source, whose times are the trace's */
  TL_ALIGNED_BY_CLOCK,
  TL_ALIGNED_BY_USER,
  TL_NOT_ALIGNED,
} TlAlignment;

/* How to record the data of a table that is empty. */
typedef struct
{
  const TlTableInfo *table;
  const char *advice; /* marked with N_() */
} TlRecordingHint;

#define TL_ENVIRONMENT_SEPARATOR "\x1f"

typedef struct
{
  const char *name; /* of its file or folder */
  const char *part; /* which part of a distributed run it is, such as "rank 1"; or NULL */

  /* What the reader says of its format, so that nothing else needs to know which format it was. */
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
  const char
      *timers_title; /* these two are its field's words for timers and bookmarks, marked with N_(); or NULL */
  const char *marks_title;
  const char
      *operator_argument; /* these two name arguments of a GPU operation that say what it is for; or NULL */
  const char *module_argument;
  gboolean lacks_times;           /* it has only sums, such as those of folded stacks */
  gboolean has_secondary_samples; /* its slices are what it is mainly about */
  gboolean unreliable_offsets;
  gboolean lacks_durations; /* of file operations */
  gboolean has_file_callstacks;
  gboolean has_symbolic_labels; /* the names of slices come from symbols */
  gboolean lacks_closes;        /* files may have been closed unseen */
  TlClockLink clocks[TL_N_CLOCKS];

  /* Where it lies in the trace. A snapshot fills these for a source that is alone. */
  TlTime origin;
  TlTime first;
  TlTime last;
  TlAlignment alignment;
  TlClock shared_clock; /* with TL_ALIGNED_BY_CLOCK */
} TlSource;

static inline void
tl_source_link_clock (TlSource *self, TlClock clock, gint64 offset)
{
  self->clocks[clock] = (TlClockLink){ .is_known = TRUE, .offset = offset };
}

const char *tl_clock_get_name (TlClock clock);

G_END_DECLS
