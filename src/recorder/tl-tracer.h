/* Records with ptrace the programs that the agent cannot enter, and all that they start.
 *
 * It stops at every system call. A seccomp filter would be faster, but takes away the right to gain
 * privileges, and makes calls fail if the recorder dies. */

#pragma once

#include "recorder/common/tl-ring.h"
#include "recorder/tl-remote-stacks.h"

G_BEGIN_DECLS

typedef struct _TlTracer TlTracer;

TlTracer *tl_tracer_new (TlSession *session, TlRing *ring, TlRemoteStacks *stacks);
void tl_tracer_free (TlTracer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TlTracer, tl_tracer_free)

/* Starts to trace the announced thread @id, and answers it through the ring. Returns FALSE, with errno set,
 * if the system forbids that. */
gboolean tl_tracer_attach (TlTracer *self, guint32 id, const TlRingAttach *request);

/* Takes what waitpid() said of any child or traced thread. */
void tl_tracer_handle_status (TlTracer *self, guint32 tid, int status);

G_END_DECLS
