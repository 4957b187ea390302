/* Marks up a C or C++ program for `tracelathe-cli run`. There is no library to link. While nothing records,
 * each call costs one branch. Define TRACELATHE_DISABLE to compile the calls away.
 *
 * Text is copied, so it need only live until the call returns. Any thread may call any function.
 *
 * SPDX-License-Identifier: MIT */

#ifndef TRACELATHE_H
#define TRACELATHE_H

#include <stddef.h>
#include <stdint.h>

/* The interface to the recorder. Programs that were built with it go on using it, so it only ever grows. */

#define TRACELATHE_CONNECT 0x544c0101
#define TRACELATHE_SEND 0x544c0102

enum
{
  TRACELATHE_EVENT_SCOPE_BEGIN = 1,
  TRACELATHE_EVENT_SCOPE_END = 2,
  TRACELATHE_EVENT_FRAME = 3,
  TRACELATHE_EVENT_BOOKMARK = 4,
  TRACELATHE_EVENT_COUNTER = 5,
  TRACELATHE_EVENT_METADATA_PUSH = 6,
  TRACELATHE_EVENT_METADATA_POP = 7,
  TRACELATHE_EVENT_METADATA_SAVE = 8,
  TRACELATHE_EVENT_METADATA_RESTORE = 9
};

/* A saved metadata stack. 0 is the empty one. */
typedef uint64_t TracelatheMetadata;

typedef struct
{
  int64_t kind;
  const char *name;
  const char *text;
  double value;
  TracelatheMetadata metadata;
} TracelatheEvent;

typedef struct
{
  void (*send) (TracelatheEvent *event);
  void (*send_by_system_call) (TracelatheEvent *event);
} TracelatheConnection;

#if defined(__linux__) && defined(__GNUC__) && !defined(TRACELATHE_DISABLE)

#include <errno.h>
#include <sys/ioctl.h>

static TracelatheConnection tracelathe_connection;

/* The call fails at once, since there is no descriptor -1, but a recorder sees it and answers. */
static inline void
tracelathe_ask_recorder (int request, void *argument)
{
  int saved = errno;

  ioctl (-1, request, argument);
  errno = saved;
}

static inline void
tracelathe_send_by_system_call (TracelatheEvent *event)
{
  tracelathe_ask_recorder (TRACELATHE_SEND, event);
}

__attribute__ ((constructor (101))) static void
tracelathe_connect (void)
{
  tracelathe_connection.send_by_system_call = tracelathe_send_by_system_call;
  tracelathe_ask_recorder (TRACELATHE_CONNECT, &tracelathe_connection);
}

/* Whether a recorder is listening, for a program that would have to work to build a name. */
static inline int
tracelathe_is_recording (void)
{
  return __builtin_expect (tracelathe_connection.send != 0, 0) != 0;
}

static inline TracelatheMetadata
tracelathe_send (int kind, const char *name, const char *text, double value, TracelatheMetadata metadata)
{
  if (tracelathe_is_recording ())
    {
      TracelatheEvent event = { kind, name, text, value, metadata };

      tracelathe_connection.send (&event);
      return event.metadata;
    }
  return 0;
}

#else

static inline int
tracelathe_is_recording (void)
{
  return 0;
}

static inline TracelatheMetadata
tracelathe_send (int kind, const char *name, const char *text, double value, TracelatheMetadata metadata)
{
  (void) kind, (void) name, (void) text, (void) value, (void) metadata;
  return 0;
}

#endif

/* Scopes nest on each thread. */
static inline void
tracelathe_scope_begin (const char *name)
{
  tracelathe_send (TRACELATHE_EVENT_SCOPE_BEGIN, name, "", 0, 0);
}

static inline void
tracelathe_scope_end (void)
{
  tracelathe_send (TRACELATHE_EVENT_SCOPE_END, "", "", 0, 0);
}

/* Ends the current frame, if there is one, and begins the next. */
static inline void
tracelathe_frame (void)
{
  tracelathe_send (TRACELATHE_EVENT_FRAME, "", "", 0, 0);
}

static inline void
tracelathe_bookmark (const char *text)
{
  tracelathe_send (TRACELATHE_EVENT_BOOKMARK, text, "", 0, 0);
}

static inline void
tracelathe_counter (const char *name, double value)
{
  tracelathe_send (TRACELATHE_EVENT_COUNTER, name, "", value, 0);
}

/* Says on whose behalf this thread works until the matching pop, as in ("Asset", "rock.mesh"). The thread's
 * file operations and allocations keep the whole stack. */
static inline void
tracelathe_metadata_push (const char *type, const char *value)
{
  tracelathe_send (TRACELATHE_EVENT_METADATA_PUSH, type, value, 0, 0);
}

static inline void
tracelathe_metadata_pop (void)
{
  tracelathe_send (TRACELATHE_EVENT_METADATA_POP, "", "", 0, 0);
}

/* Returns this thread's stack, to hand to another thread with a job. It needs no freeing. */
static inline TracelatheMetadata
tracelathe_metadata_save (void)
{
  return tracelathe_send (TRACELATHE_EVENT_METADATA_SAVE, "", "", 0, 0);
}

/* Puts a saved stack in force on this thread. tracelathe_metadata_pop() brings back the one before. */
static inline void
tracelathe_metadata_restore (TracelatheMetadata saved)
{
  tracelathe_send (TRACELATHE_EVENT_METADATA_RESTORE, "", "", 0, saved);
}

/* TRACELATHE_SCOPE (name), TRACELATHE_METADATA (type, value) and TRACELATHE_RESTORE_METADATA (saved) each
 * last until the end of the enclosing block. In C they need GCC or Clang. */

#define TRACELATHE_JOIN(a, b) a##b
#define TRACELATHE_UNIQUE(number) TRACELATHE_JOIN (tracelathe_guard_, number)

#ifdef __cplusplus

struct TracelatheGuard
{
  void (*end) (void);

  ~TracelatheGuard ()
  {
    end ();
  }
};

#define TRACELATHE_GUARD(begin, end) TracelatheGuard TRACELATHE_UNIQUE (__COUNTER__) = { ((begin), (end)) }

#else

typedef void (*TracelatheGuard) (void);

static inline void
tracelathe_end_guard (const TracelatheGuard *end)
{
  (*end) ();
}

#define TRACELATHE_GUARD(begin, end)                                                                         \
  __attribute__ ((cleanup (tracelathe_end_guard), unused)) TracelatheGuard TRACELATHE_UNIQUE (__COUNTER__) = \
      ((begin), (end))

#endif

#define TRACELATHE_SCOPE(name) TRACELATHE_GUARD (tracelathe_scope_begin (name), tracelathe_scope_end)
#define TRACELATHE_METADATA(type, value)                                                                     \
  TRACELATHE_GUARD (tracelathe_metadata_push (type, value), tracelathe_metadata_pop)
#define TRACELATHE_RESTORE_METADATA(saved)                                                                   \
  TRACELATHE_GUARD (tracelathe_metadata_restore (saved), tracelathe_metadata_pop)

#endif
