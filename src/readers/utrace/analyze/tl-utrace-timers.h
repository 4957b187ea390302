/* The labels and arguments of CPU or GPU scopes, by the ids that batches use. Either can be declared after
 * its first use, so an unknown id gets a placeholder that is renamed later. */

#pragma once

#include "readers/utrace/analyze/tl-utrace-session.h"

#define TL_UTRACE_TIMER_CACHE_SIZE 16384
#define TL_UTRACE_NO_LABEL G_MAXUINT32

typedef struct
{
  guint32 label;
  guint32 arguments;
} TlUtraceTimer;

typedef struct
{
  TlUtraceSession *session;
  const char *category;
  TlIdMap labels_by_name; /* from the pointer to the interned text, to the label plus one */
  TlVector specs;
  TlIdMap specs_by_id;
  TlVector instances; /* what a metadata id stands for */
  TlIdMap instances_by_id;
  GQueue unfinished; /* instances whose specs were not known yet */
  struct
  {
    guint32 id_plus_one;
    guint32 label;
  } cache[TL_UTRACE_TIMER_CACHE_SIZE];
} TlUtraceTimers;

void tl_utrace_timers_init (TlUtraceTimers *self, TlUtraceSession *session, const char *category);
void tl_utrace_timers_clear (TlUtraceTimers *self);
void tl_utrace_timers_finish (TlUtraceTimers *self);

void tl_utrace_timers_add_spec (TlUtraceTimers *self, const TlUtraceEvent *event);
void tl_utrace_timers_name (TlUtraceTimers *self, guint32 id, const char *name);
void tl_utrace_timers_add_formatted_spec (TlUtraceTimers *self, const TlUtraceEvent *event,
                                          TlUtraceKey id_key, TlUtraceKey name_key);
void tl_utrace_timers_add_metadata (TlUtraceTimers *self, const TlUtraceEvent *event);

guint32 tl_utrace_timers_get_by_name (TlUtraceTimers *self, const char *name);
TlUtraceTimer tl_utrace_timers_get_by_metadata (TlUtraceTimers *self, guint32 id);

/* For an event that has its spec and its values itself. */
TlUtraceTimer tl_utrace_timers_get_by_values (TlUtraceTimers *self, const TlUtraceEvent *event);

guint32 tl_utrace_timers_get_by_spec (TlUtraceTimers *self, guint32 id);

/* These change nothing, so several threads can call them. An id that is new has TL_UTRACE_NO_LABEL. */
TlUtraceTimer tl_utrace_timers_find_metadata (const TlUtraceTimers *self, guint32 id);
guint32 tl_utrace_timers_find_uncached_spec (const TlUtraceTimers *self, guint32 id);

static inline guint32
tl_utrace_timers_find_spec (const TlUtraceTimers *self, guint32 id)
{
  guint slot = id % TL_UTRACE_TIMER_CACHE_SIZE;

  return G_LIKELY (self->cache[slot].id_plus_one == (guint64) id + 1)
             ? self->cache[slot].label
             : tl_utrace_timers_find_uncached_spec (self, id);
}
