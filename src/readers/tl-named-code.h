/* Modules and addresses for formats that have the names of their functions themselves. */

#pragma once

#include "model/tl-code.h"

G_BEGIN_DECLS

typedef struct
{
  TlTrace *trace;
  TlIdMap modules; /* by path, to the row plus one */
  TlPool keys;
  TlVector addresses; /* by key, less one */
  GArray *scratch;
} TlNamedCode;

void tl_named_code_init (TlNamedCode *self, TlTrace *trace);
void tl_named_code_clear (TlNamedCode *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TlNamedCode, tl_named_code_clear)

/* A module that is known only by its @path, which is interned. Without a path, it is TL_NO_MODULE. */
guint32 tl_named_code_get_module (TlNamedCode *self, const char *path);

/* Returns the address that has these frames, which is added only once. The innermost frame is first, and
 * their text is interned. With no frames, the address has no name and gets none later. */
guint32 tl_named_code_get_address (TlNamedCode *self, guint32 module, guint64 offset,
                                   const TlSourceFrame *frames, guint n_frames);

/* Returns the stack node for @addresses, which are guint32 with the innermost first. It is 0 if there are
 * none. */
guint32 tl_trace_add_stack (TlTrace *trace, const GArray *addresses);

G_END_DECLS
