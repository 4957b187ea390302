/* The system calls that concern files, and what each of them does. */

#pragma once

#include "readers/posix/tl-call-kinds.h"
#include "recorder/common/tl-syscall.h"

#define TL_MAX_SYSCALL 512

/* A call with its arguments decoded. A negative offset or size is unknown. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint64 result; /* or a negative error number */
  gint64 offsets[2];
  gint64 size;
  gint32 descriptors[2];
  guint16 number;
  guint8 kind;  /* a TlCallKind */
  guint8 flags; /* TlCallFlags */
} TlCall;

/* What follows a TlCall: the path below each descriptor, and the file that an open led to. */
enum
{
  TL_CALL_FIRST_PATH,
  TL_CALL_SECOND_PATH,
  TL_CALL_TARGET,
  TL_N_CALL_TEXTS
};

/* Copies from the memory of the thread that made the call. It is used only after the kernel has done so. */
typedef gboolean (*TlReadFunc) (gpointer thread, gpointer buffer, guint64 address, gsize size);

/* Whether the callstack of a call is worth its cost. */
static inline gboolean
tl_call_needs_stack (const TlCall *call)
{
  return call->kind != TL_CALL_OTHER && call->kind != TL_CALL_SEEK && call->kind != TL_CALL_UPKEEP;
}

/* NULL for a call that does not concern files. */
const char *tl_call_get_name (guint64 number);

/* Whether a call with these arguments is worth recording. */
gboolean tl_call_is_wanted (guint64 number, const guint64 arguments[6]);

/* Completes a @call that has its number and its result. @paths gets the address of each path, or 0. */
void tl_call_decode (TlCall *call, const guint64 arguments[6], guint64 paths[2], TlReadFunc read,
                     gpointer thread);

/* Whether @path, if it was opened with these arguments, may be a link or pass through one. */
gboolean tl_call_may_follow_links (guint64 number, const guint64 arguments[6], const char *path);
