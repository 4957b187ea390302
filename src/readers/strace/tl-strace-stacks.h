/* The frames that -k prints below a call. */

#pragma once

#include "base/text/tl-scan.h"
#include "model/tl-code.h"

G_BEGIN_DECLS

typedef struct
{
  TlTrace *trace;
  TlPool lines;      /* each distinct frame is parsed once */
  GArray *by_line;   /* to its address plus one, or 0 */
  TlIdMap modules;   /* by interned path, to the module plus one */
  GArray *addresses; /* of the stack being read, innermost first */
} TlStraceStacks;

void tl_strace_stacks_init (TlStraceStacks *self, TlTrace *trace);
void tl_strace_stacks_clear (TlStraceStacks *self);

void tl_strace_stacks_add_frame (TlStraceStacks *self, TlCursor text);
/* Returns the callstack of the frames that were added since the last call, or 0. */
guint32 tl_strace_stacks_take (TlStraceStacks *self);

G_END_DECLS
