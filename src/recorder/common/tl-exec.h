/* How a program that is about to start gets the agent. The recorder does this for the first program, and the
 * agent for each later one. */

#pragma once

#include "readers/tltrace/tl-tltrace-format.h"
#include "recorder/common/tl-ring.h"

/* Its value is "N:THREAD:TLS:PATH": how many variables were added, the id of the thread, the extra bytes of
 * static thread-local storage, and the ring's path. */
#define TL_RECORDING_VARIABLE "TRACELATHE_RECORDING="
#define TL_MAX_ADDED_VARIABLES 4

/* Says why the agent cannot record the program at @path, or returns TL_NOTICE_NONE. A program that gains
 * privileges is TL_NOTICE_UNRECORDED_PROGRAM, since ptrace would deny it those. */
TlNotice tl_exec_find_obstacle (const TlRing *ring, int folder, const char *path);

/* The bytes that tl_exec_build_environment() needs. @environment may be NULL. */
gsize tl_exec_measure_environment (char *const *environment);

/* Fills @room with @environment and the variables that load the agent, and returns the new list. The agent
 * takes them out again before the program starts. */
char **tl_exec_build_environment (const TlRing *ring, guint32 thread, char *const *environment,
                                  guint64 extra_tls, gpointer room);

/* These return the end of what they wrote, where they put a NUL. */
char *tl_append_text (char *out, const char *text);
char *tl_append_number (char *out, guint64 number);

gboolean tl_has_prefix (const char *text, const char *prefix);
const char *tl_find_base_name (const char *path);
