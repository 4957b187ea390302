/* One CPU profile of V8, from the JSON that a .cpuprofile has whole and a trace has in pieces. */

#pragma once

#include "readers/intervals/tl-intervals.h"
#include "readers/tl-named-code.h"

G_BEGIN_DECLS

typedef struct _TlV8Profile TlV8Profile;

TlV8Profile *tl_v8_profile_new (TlNamedCode *code);
void tl_v8_profile_free (TlV8Profile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlV8Profile, tl_v8_profile_free)

/* Starts a JSON value, which has the name @key in a profile. "" is a whole profile or a chunk. */
void tl_v8_profile_begin (TlV8Profile *self, const char *key);
/* Takes the next piece of that value. Returns FALSE once it is invalid. */
gboolean tl_v8_profile_parse (TlV8Profile *self, TlCursor json);
/* Counts the value as damage, unless it is complete. */
void tl_v8_profile_end (TlV8Profile *self);

TlTime tl_v8_profile_get_start (const TlV8Profile *self);
void tl_v8_profile_set_start (TlV8Profile *self, TlTime start);

/* From the first sample to the last. */
TlRange tl_v8_profile_get_span (const TlV8Profile *self);

/* Each @rank is an event of its own, for profiles that sample one thread at the same time. */
void tl_v8_profile_add_samples (TlV8Profile *self, TlIntervals *intervals, TlStage thread, guint rank);

/* The profiles inside a trace. It starts as zeros. */
typedef struct
{
  TlNamedCode code;
  TlPool keys;
  TlVector entries; /* by key, less one */
} TlV8Profiles;

/* Returns the profile with this id in this process. @thread is 0, except for the event that starts the
 * profile. */
TlV8Profile *tl_v8_profiles_get (TlV8Profiles *self, TlTrace *trace, guint64 process, guint64 id,
                                 TlStage thread);

/* Adds all their samples, and frees them. */
void tl_v8_profiles_finish (TlV8Profiles *self, TlIntervals *intervals);

extern const TlReader tl_cpuprofile_reader;

G_END_DECLS
