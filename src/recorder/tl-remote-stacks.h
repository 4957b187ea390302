/* Unwinds another process's stack from its registers and a copy of its top, for the tracer and the sampler.
 * The copy may hold the environment, so only the callstack goes into the trace. */

#pragma once

#include "base/text/tl-cursor.h"
#include "recorder/tl-session.h"

G_BEGIN_DECLS

/* The registers that unwinding starts from, in the order in which perf gives them. */
typedef struct
{
  guint64 others[2]; /* rbx and rbp; or x29 and x30 */
  guint64 sp;
  guint64 pc;
} TlRegisters;

/* perf's mask for those. */
extern const guint64 tl_register_mask;

typedef struct _TlRemoteStacks TlRemoteStacks;

TlRemoteStacks *tl_remote_stacks_new (TlSession *session);
void tl_remote_stacks_free (TlRemoteStacks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlRemoteStacks, tl_remote_stacks_free)

/* The executable mappings of one process. */
typedef GArray TlCodeMap;

TlCodeMap *tl_code_map_new (void);
void tl_remote_stacks_add_mapping (TlRemoteStacks *self, TlCodeMap *map, guint64 start, guint64 end,
                                   guint64 file_offset, guint64 inode, const char *path);

/* Returns the session's stack. @is_cut may be NULL. */
guint32 tl_remote_stacks_unwind (TlRemoteStacks *self, const TlCodeMap *map, const TlRegisters *registers,
                                 TlCursor stack, gboolean *is_cut);

G_END_DECLS
