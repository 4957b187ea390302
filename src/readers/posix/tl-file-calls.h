/* Follows the system calls that concern files, and makes file operations of them. */

#pragma once

#include "readers/posix/tl-descriptors.h"

G_BEGIN_DECLS

/* One thread, as far as files go. */
typedef struct
{
  guint32 thread; /* these two are rows of the model */
  guint32 process;
  TlFileContext context;
  TlOpening *closing; /* with `is_closing`, between a TL_CALL_RELEASE and its close */
  gboolean is_closing;
  const char *missing_library; /* where the loader last looked in vain */
} TlFileUser;

/* One side of a transfer or a rename. Other calls have only the first. */
typedef struct
{
  TlDescriptor descriptor;
  gint64 offset;    /* or negative. For a seek, it is the new one */
  const char *path; /* below the descriptor, or NULL */
} TlCallEnd;

typedef struct
{
  TlCallKind kind;
  TlCallFlags flags;
  TlRange span;  /* it ends at TL_TIME_OPEN if the call never returned */
  gint64 result; /* negative on failure, and without a result */
  guint8 error;  /* the error number, or 0 */
  gint64 size;   /* of a transfer or a mapping, or the file's if the call shows that; or negative */
  TlCallEnd ends[2];
  TlCursor target;  /* of the descriptor that an open returned; may be empty */
  const char *name; /* of the system call; may be NULL */
  guint32 callstack;
  guint32 metadata;
} TlFileCall;

void tl_file_user_follow (TlFileUser *self, TlFileSystem *system, const TlFileCall *call);

G_END_DECLS
