/* What the analyzers share: the trace they write, the clock, the threads, and ids that are named late. */

#pragma once

#include "model/tl-frames.h"
#include "model/tl-metadata-track.h"
#include "model/tl-metadata.h"
#include "readers/utrace/wire/tl-utrace-delivery.h"

/* Keeps UE 4's operating system thread ids apart from stream ids. */
#define TL_UTRACE_SYSTEM_THREAD ((guint64) 1 << 32)

typedef struct _TlUtraceScopes TlUtraceScopes;
typedef struct _TlUtraceBacklog TlUtraceBacklog;
typedef struct _TlUtraceModules TlUtraceModules;

typedef struct
{
  guint64 key;
  guint32 index; /* in the model, plus one; threads that show nothing never get there */
  const char *announcing_group;
  TlUtraceScopes *scopes;
  gboolean has_ended;
  guint32 metadata;
  GArray *parked_metadata;
  TlMetadataWriter metadata_track;
  GArray *tags;
  guint32 pending_file_ops[3];
  guint64 stats_cycle;
  guint32 block_context;
} TlUtraceThread;

/* Sets of ids that get names. Definition events follow these, one set per uid. */
typedef enum
{
  TL_UTRACE_NAMES_LOG_CATEGORY,
  TL_UTRACE_NAMES_COUNTER,
  TL_UTRACE_NAMES_STAT,
  TL_UTRACE_NAMES_PACKAGE,
  TL_UTRACE_NAMES_CLASS,
  TL_UTRACE_NAMES_IO_BACKEND,
  TL_UTRACE_NAMES_DEFINITION
} TlUtraceNames;

typedef struct
{
  TlTrace *trace;
  const TlUtraceSink *wire;

  gboolean is_windows;
  gboolean has_clock;
  guint64 start_cycle;
  TlTime origin; /* the trace's, where the loader's writes do not slow down other cores that read it */
  guint64 frequency;
  guint64 ns_per_cycle; /* 0 unless it is a whole number */
  guint64 max_cycles;

  /* The latest time that the loader has read. The trace's own last time also has those of the CPU batches, as
   * far as other cores have got with them. */
  TlTime present;
  TlUtraceBacklog *backlog;

  GPtrArray *threads;
  TlIdMap threads_by_key;
  TlIdMap rows_by_system_id; /* to a thread of the model plus one */
  TlUtraceThread *last_thread;
  TlPool name_keys;
  GArray *names;
  TlIdMap callstacks;
  TlPool encoded_texts; /* these two remember what was decoded */
  GArray *decoded_texts;
  TlUtraceModules *modules;
} TlUtraceSession;

void tl_utrace_session_init (TlUtraceSession *self, TlTrace *trace, const TlUtraceSink *wire);
void tl_utrace_session_clear (TlUtraceSession *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlUtraceSession, tl_utrace_session_clear)

/* Fixes the clock. If the trace has not given one, it is assumed to start at @fallback_cycle. */
void tl_utrace_session_start_clock (TlUtraceSession *self, guint64 fallback_cycle);

/* Whether a cycle is near enough to the start to be a time. The clock must be fixed. */
static inline gboolean
tl_utrace_session_reaches (const TlUtraceSession *self, guint64 cycle)
{
  return cycle - self->start_cycle + self->max_cycles <= 2 * self->max_cycles;
}

/* For a cycle that the session reaches. */
static inline TlTime
tl_utrace_session_convert (const TlUtraceSession *self, guint64 cycle)
{
  gint64 elapsed = (gint64) (cycle - self->start_cycle);

  if (G_LIKELY (self->ns_per_cycle != 0))
    return self->origin + elapsed * (gint64) self->ns_per_cycle;

  return self->origin + (gint64) ((__int128) elapsed * 1000000000 / (__int128) self->frequency);
}

static inline void
tl_utrace_session_reach (TlUtraceSession *self, TlTime time)
{
  self->present = MAX (self->present, time);
  tl_trace_reach (self->trace, time);
}

/* Converts any cycle, and widens the trace to it. An impossible one is reported, and reads as "now". */
TlTime tl_utrace_session_time (TlUtraceSession *self, guint64 cycle);
extern const TlAnomaly tl_utrace_bad_time;

static inline TlTime
tl_utrace_session_event_time (TlUtraceSession *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_time (self, tl_utrace_uint (event, KEY_Cycle));
}

TlUtraceThread *tl_utrace_session_find_thread (TlUtraceSession *self, guint64 key);

/* The thread that logged @event. */
static inline TlUtraceThread *
tl_utrace_session_get_thread (TlUtraceSession *self, const TlUtraceEvent *event)
{
  guint32 system_id = self->wire->header.protocol < 5 ? tl_utrace_uint (event, KEY_ThreadId) : 0;
  guint64 key = system_id != 0 ? system_id | TL_UTRACE_SYSTEM_THREAD : event->stream;

  return self->last_thread != NULL && self->last_thread->key == key
             ? self->last_thread
             : tl_utrace_session_find_thread (self, key);
}

/* The thread's index in the model, where this puts it. */
guint32 tl_utrace_session_show_thread (TlUtraceSession *self, TlUtraceThread *thread);

/* The model's row for the thread that logged @event. */
static inline guint32
tl_utrace_session_show_logger (TlUtraceSession *self, const TlUtraceEvent *event)
{
  return tl_utrace_session_show_thread (self, tl_utrace_session_get_thread (self, event));
}

/* The stack node of a sample, from 64-bit addresses of which the innermost is first. */
guint32 tl_utrace_modules_intern_sample (TlUtraceModules *self, TlCursor addresses);

TlName tl_utrace_session_get_name (TlUtraceSession *self, guint names, guint64 id);
guint32 tl_utrace_session_get_callstack (TlUtraceSession *self, guint64 id);

/* tl_utrace_dup_text(), interned. With a non-zero @unit, UE 4's attachment stands in for the field. */
const char *tl_utrace_session_get_text (TlUtraceSession *self, const TlUtraceEvent *event, TlUtraceKey key,
                                        gsize unit);

/* The same for a string that millions of events repeat, which is decoded only once. An empty one gives 0. */
TlText tl_utrace_session_get_recurring_text (TlUtraceSession *self, const TlUtraceEvent *event,
                                             TlUtraceKey key);

/* Converts all of an event's fields, of which there are fewer than TL_MAX_FIELDS. Returns their number. */
guint tl_utrace_session_read_fields (TlUtraceSession *self, const TlUtraceEvent *event, TlField *fields);

/* Names a definition event's id after its first string that is not empty. */
void tl_utrace_session_define (TlUtraceSession *self, const TlUtraceEvent *event);
